#ifndef ZEST_ZFP_FIELD_H
#define ZEST_ZFP_FIELD_H

#include "zest.h"
#include "zfp.h"

/* The same array as zest describes it. The two number their types and spell their strides alike. */
zest_field zest_field_from_zfp(const zfp_field *field);

#endif
