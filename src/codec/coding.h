/* What governs the coding of a block, and the sizes that follow from it. */
#ifndef ZEST_CODEC_CODING_H
#define ZEST_CODEC_CODING_H

#include "codec/inline.h"

enum { ZEST_MIN_EXPONENT = -1074, ZEST_DEFAULT_MAXBITS = 16658 };

typedef enum zest_fit_search {
  ZEST_SEARCH_NONE,
  ZEST_SEARCH_RESIDUALS, /* an absolute tolerance well above the type's roundoff */
  ZEST_SEARCH_DECODING,  /* any other bound */
  ZEST_SEARCH_RATE       /* a fixed rate; see rate_fit.h */
} zest_fit_search;

/* What a fitted encoder needs beyond the four parameters; see fit.h. */
typedef struct zest_fit {
  uint8_t search; /* a zest_fit_search */
  bool thorough;
  bool non_negative;
  int32_t exponent; /* no valid magnitude reaches 2 to this power */
  int32_t limit;    /* see zest_residual_limit */
  /* Bit patterns in the field's type. Trials allow `absolute` plus `fraction` of a magnitude. */
  uint64_t absolute;
  uint64_t fraction;
  uint64_t most;    /* the largest magnitude that is not refused */
  double pointwise; /* as it was given */
} zest_fit;

typedef struct zest_coding {
  uint32_t width; /* of a value: 32 or 64 */
  uint32_t dims;
  uint32_t minbits;
  uint32_t maxbits; /* at least 1, and at least the block header */
  uint32_t maxprec;
  int32_t minexp; /* within +-2^20, so that exponent arithmetic cannot overflow */
  bool floating;
  bool keep_missing; /* never with the reversible coder, which loses nothing */
  bool has_fill;     /* only with keep_missing, except in a range scan */
  /* The warnings that the lossy encoder is to look for among those of losses.h, and the tolerance's
   * for floating-point blocks that no budget cuts. The fill's outlasts has_fill in a field that
   * holds none. */
  uint32_t checks;
  uint64_t fill; /* bit pattern, zero-extended */
  double tolerance;
  bool passes_over; /* a range scan counts one more pattern as missing */
  uint64_t passed_over;
  zest_fit fit;
} zest_coding;

ZEST_INLINE unsigned zest_block_values(unsigned dims) { return 1U << (2 * dims); }
ZEST_INLINE unsigned zest_exponent_bits(unsigned width) { return width == 32 ? 8 : 11; }
ZEST_INLINE int zest_exponent_bias(unsigned width) { return width == 32 ? 127 : 1023; }
ZEST_INLINE unsigned zest_fraction_bits(unsigned width) { return width == 32 ? 23 : 52; }
ZEST_INLINE unsigned zest_precision_bits(unsigned width) { return width == 32 ? 5 : 6; }

ZEST_INLINE bool zest_is_reversible(const zest_coding *coding) {
  return coding->minexp < ZEST_MIN_EXPONENT;
}

ZEST_INLINE bool zest_is_fixed_rate(const zest_coding *coding) {
  return coding->minbits == coding->maxbits;
}

/* The most bits that precede a block's planes. */
ZEST_INLINE unsigned zest_block_header_bits(const zest_coding *coding) {
  unsigned exponent = coding->floating ? 1 + zest_exponent_bits(coding->width) : 0;
  if (!zest_is_reversible(coding)) {
    return exponent;
  }
  return exponent + (coding->floating ? 1 : 0) + zest_precision_bits(coding->width);
}

/* The most bits that a block can fill, before the padding to minbits. */
ZEST_INLINE unsigned zest_block_content_bits(const zest_coding *coding) {
  unsigned values = zest_block_values(coding->dims);
  unsigned planes = (unsigned)zest_min(coding->maxprec, coding->width);
  return (unsigned)zest_min(zest_block_header_bits(coding) + values - 1 + values * planes,
                            coding->maxbits);
}

/* A reversible block states its own precision, and a damaged one can state more than maxprec.
 * Decoders size their margins by the coding, so theirs allows every plane within the budget. */
ZEST_INLINE zest_coding zest_coding_for_reading(zest_coding coding) {
  coding.maxprec = zest_is_reversible(&coding) ? coding.width : coding.maxprec;
  return coding;
}

ZEST_INLINE unsigned zest_block_max_bits(const zest_coding *coding) {
  return (unsigned)zest_max(zest_block_content_bits(coding), coding->minbits);
}

ZEST_INLINE unsigned zest_block_min_bits(const zest_coding *coding) {
  return coding->minbits > 1 ? coding->minbits : 1;
}

/* The planes that reach down to minexp in a lossy floating-point block; may be negative. */
ZEST_INLINE int zest_planes_wanted(int exponent, int minexp, unsigned dims) {
  return exponent - minexp + 2 * (int)dims + 2;
}

/* The planes that such a block codes. */
ZEST_INLINE unsigned zest_planes_coded(int wanted, unsigned maxprec, unsigned width) {
  int most = (int)(maxprec < width ? maxprec : width);
  return (unsigned)(wanted < 0 ? 0 : wanted < most ? wanted : most);
}

/* Only these blocks can exceed the tolerance: the planes run out, the inverse transform wraps, or a
 * value near the largest finite number decodes as infinity. */
ZEST_INLINE bool zest_may_break_tolerance(int exponent, int wanted, bool may_wrap, unsigned dims,
                                          unsigned width) {
  return wanted > (int)width || (may_wrap && wanted == 2 * (int)dims + 1) ||
         (wanted > 0 && exponent >= zest_exponent_bias(width));
}

/* Judges the field's own valid values: not those that complete a block or stand for missing ones.
 */
ZEST_INLINE bool zest_breaks_tolerance(double original, double decoded, double tolerance) {
  return original - decoded > tolerance || decoded - original > tolerance;
}

#endif
