/* A shorter path to the type names. */
#include "internal/zfp/types.h"
