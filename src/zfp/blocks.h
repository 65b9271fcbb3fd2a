#ifndef ZEST_ZFP_BLOCKS_H
#define ZEST_ZFP_BLOCKS_H

#include "zfp.h"

/* Decodes a valid field that is one block, whole or partial, as the calls on single blocks do. */
size_t zest_zfp_decode_as_block(const zfp_stream *stream, const zfp_field *field);

#endif
