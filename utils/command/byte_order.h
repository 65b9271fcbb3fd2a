#ifndef COMMAND_BYTE_ORDER_H
#define COMMAND_BYTE_ORDER_H

#include "common/program.h"

/* Whether neighbouring values leap about as they are, and would not with their bytes swapped. The
 * type is a real one. */
bool looks_byte_swapped(zest_type type, const void *values, uint64_t count);

#endif
