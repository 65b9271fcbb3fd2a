#ifndef ZEST_ZFP_MODES_H
#define ZEST_ZFP_MODES_H

#include "codec/header_codes.h"
#include "zfp.h"

ZEST_INLINE zest_params zest_zfp_params(const zfp_stream *stream) {
  return (zest_params){stream->minbits, stream->maxbits, stream->maxprec, stream->minexp};
}

ZEST_INLINE bool zest_zfp_valid(uint minbits, uint maxbits, uint maxprec) {
  return minbits <= maxbits && maxprec >= 1 && maxprec <= ZFP_MAX_PREC;
}

ZEST_INLINE uint32_t zest_zfp_width(zfp_type type) {
  return type == zfp_type_int32 || type == zfp_type_float ? 32 : 64;
}

/* Callers write the parameters themselves, so the result need not be valid. */
ZEST_INLINE zest_coding zest_zfp_coding(const zfp_stream *stream, zfp_type type, unsigned dims) {
  int minexp = stream->minexp > ZEST_HIGHEST_MINEXP ? ZEST_HIGHEST_MINEXP : stream->minexp;
  return (zest_coding){.width = zest_zfp_width(type),
                       .dims = dims,
                       .minbits = stream->minbits,
                       .maxbits = stream->maxbits,
                       .maxprec = stream->maxprec,
                       .minexp = stream->minexp < ZFP_MIN_EXP ? ZFP_MIN_EXP - 1 : minexp,
                       .floating = type == zfp_type_float || type == zfp_type_double};
}

/* Lossy integers have no block header, so their rate can round to 0 bits. zfp then writes nothing
 * and reads zeros. zest's own calls refuse such a mode. */
ZEST_INLINE bool zest_zfp_takes_no_bits(const zest_coding *coding) {
  return !coding->maxbits && !zest_block_header_bits(coding) &&
         zest_zfp_valid(coding->minbits, coding->maxbits, coding->maxprec);
}

#endif
