/* A whole block in its plain form: slow, and the reference for every fast form. Values are
 * zero-extended bit patterns, and a block that overhangs an edge is already completed. */
#ifndef ZEST_CODEC_PLAIN_BLOCK_H
#define ZEST_CODEC_PLAIN_BLOCK_H

#include "codec/order.h"
#include "codec/plain_fit.h"
#include "codec/plain_planes.h"
#include "codec/plain_rate_fit.h"

/* The stream's order, in negabinary. */
ZEST_INLINE void zest_plain_digits(const zest_coding *coding, const uint64_t *coefficients,
                                   uint64_t *digits) {
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    digits[i] = ZEST_TO_NEGABINARY(coefficients[zest_order(coding->dims, i)], ZEST_NEGABINARY_MASK);
  }
}

/* Destroys `integers`. */
ZEST_INLINE void zest_plain_analyze(const zest_coding *coding, uint64_t *integers,
                                    uint64_t *digits) {
  zest_plain_forward(coding, integers);
  zest_plain_digits(coding, integers, digits);
}

ZEST_INLINE void zest_plain_synthesize(const zest_coding *coding, const uint64_t *digits,
                                       uint64_t *integers) {
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    integers[zest_order(coding->dims, i)] = ZEST_FROM_NEGABINARY(digits[i], ZEST_NEGABINARY_MASK);
  }
  zest_plain_inverse(coding, integers);
}

/* Writes a lossy block's header and returns the number of its planes. The headers here do not use
 * block_header.h, since they are what that is tested against. */
ZEST_INLINE unsigned zest_plain_begin_lossy(const zest_coding *coding, const uint64_t *values,
                                            const bool *inside, uint64_t *digits,
                                            zest_plain_bits *out, uint32_t *warnings) {
  zest_plain_coded coded = {coding->floating ? zest_plain_exponent(coding, values) : 0, 0, {0}};
  zest_plain_coded fitted = coded;
  *warnings = zest_plain_integers(coding, values, coded.exponent, coded.coefficients);
  zest_plain_forward(coding, coded.coefficients);
  coded.planes = zest_plain_lossy_planes(coding, coded.exponent);
  if (zest_fits_to_bound(coding) && zest_plain_fit(coding, values, &fitted, warnings)) {
    coded = fitted;
  }
  if (zest_fits_to_rate(coding)) {
    zest_plain_fit_rate(coding, values, inside, &coded);
  }
  zest_plain_digits(coding, coded.coefficients, digits);
  if (coding->floating) {
    unsigned biased = coded.exponent + zest_exponent_bias(coding->width);
    coded.planes = biased ? coded.planes : 0;
    zest_plain_put(out, coded.planes != 0, 1);
    zest_plain_put(out, biased, coded.planes ? zest_exponent_bits(coding->width) : 0);
  }
  return coded.planes;
}

/* Writes which form a reversible floating-point block takes; false for a block of +0. */
ZEST_INLINE bool zest_plain_choose_form(const zest_coding *coding, const uint64_t *values,
                                        uint64_t *integers, zest_plain_bits *out) {
  unsigned count = zest_block_values(coding->dims), width = coding->width;
  int exponent = zest_plain_exponent(coding, values);
  bool exact = !zest_is_tiny(exponent, width), empty = true;
  for (unsigned i = 0; i < count; i++) {
    empty = empty && !values[i];
    exact = exact && !zest_is_nonfinite(values[i], width);
    if (exact) {
      integers[i] = zest_plain_quantize(values[i], exponent, width);
      exact = zest_plain_dequantize(integers[i], exponent, width) == values[i];
    }
  }
  zest_plain_put(out, !empty, 1);
  if (empty) {
    return false;
  }
  zest_plain_put(out, !exact, 1);
  zest_plain_put(out, exponent + zest_exponent_bias(width), exact ? zest_exponent_bits(width) : 0);
  for (unsigned i = 0; i < count && !exact; i++) {
    integers[i] = zest_ordered_bits(values[i], width);
  }
  return true;
}

ZEST_INLINE unsigned zest_plain_begin_reversible(const zest_coding *coding, const uint64_t *values,
                                                 uint64_t *digits, zest_plain_bits *out) {
  uint64_t integers[ZEST_MAX_BLOCK_VALUES] = {0}, any = zest_sign_bit(coding->width);
  unsigned count = zest_block_values(coding->dims);
  __builtin_memcpy(integers, values, count * sizeof *values);
  if (coding->floating && !zest_plain_choose_form(coding, values, integers, out)) {
    return 0;
  }
  zest_plain_analyze(coding, integers, digits);
  for (unsigned i = 0; i < count; i++) {
    any |= digits[i];
  }
  unsigned planes = (unsigned)zest_min(coding->width - __builtin_ctzll(any), coding->maxprec);
  zest_plain_put(out, planes - 1, zest_precision_bits(coding->width));
  return planes;
}

ZEST_INLINE zest_plain_bits zest_plain_budget(const zest_coding *coding,
                                              const zest_plain_bits *stream) {
  zest_plain_bits block = *stream;
  block.end = zest_min(stream->end, stream->bit + coding->maxbits);
  return block;
}

/* Returns the warnings, except those of the coding's checks, which take decoding. `inside` tells
 * the field's own values from those that complete the block. */
ZEST_INLINE uint32_t zest_plain_encode_block(const zest_coding *coding, const uint64_t *values,
                                             const bool *inside, zest_plain_bits *out) {
  uint64_t digits[ZEST_MAX_BLOCK_VALUES] = {0}, start = out->bit;
  uint32_t warnings = 0;
  zest_plain_bits block = zest_plain_budget(coding, out);
  unsigned planes = zest_is_reversible(coding)
                        ? zest_plain_begin_reversible(coding, values, digits, &block)
                        : zest_plain_begin_lossy(coding, values, inside, digits, &block, &warnings);
  for (unsigned known = 0, k = coding->width; k-- > coding->width - planes;) {
    known = zest_plain_encode_plane(&block, digits, zest_block_values(coding->dims), k, known);
  }
  out->bit = zest_min(block.bit, start + coding->maxbits);
  if (out->bit < start + coding->minbits) {
    zest_plain_put(out, 0, (unsigned)(start + coding->minbits - out->bit));
  }
  return warnings;
}

/* Returns false if the block ends beyond the stream. */
ZEST_INLINE bool zest_plain_decode_block(const zest_coding *coding, zest_plain_bits *in,
                                         uint64_t *values) {
  uint64_t digits[ZEST_MAX_BLOCK_VALUES] = {0};
  unsigned count = zest_block_values(coding->dims), width = coding->width, planes = 0;
  zest_plain_bits block = zest_plain_budget(coding, in);
  bool reversible = zest_is_reversible(coding), scaled = false;
  int exponent = 0;
  if (!coding->floating || zest_plain_get(&block, 1)) {
    scaled = coding->floating && !(reversible && zest_plain_get(&block, 1));
    if (scaled) {
      exponent = (int)zest_plain_get(&block, zest_exponent_bits(width)) - zest_exponent_bias(width);
    }
    planes = reversible ? (unsigned)zest_plain_get(&block, zest_precision_bits(width)) + 1
                        : zest_plain_lossy_planes(coding, exponent);
  }
  uint64_t budget = in->bit + coding->maxbits;
  for (unsigned known = 0, k = width; k-- > width - planes && block.bit < budget;) {
    known = zest_plain_decode_plane(&block, digits, count, k, known, budget);
  }
  zest_plain_synthesize(coding, digits, values);
  for (unsigned i = 0; i < count; i++) {
    uint64_t integer = width == 32 ? (uint32_t)values[i] : values[i];
    values[i] = scaled             ? zest_plain_dequantize(integer, exponent, width)
                : coding->floating ? zest_ordered_bits(integer, width)
                                   : integer;
  }
  in->bit += zest_max(zest_min(block.bit - in->bit, coding->maxbits), coding->minbits);
  return in->bit <= in->end;
}

#endif
