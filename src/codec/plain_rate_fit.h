/* The fit at a fixed rate in its plain form: slow, and the reference for every fast form. */
#ifndef ZEST_CODEC_PLAIN_RATE_FIT_H
#define ZEST_CODEC_PLAIN_RATE_FIT_H

#include "codec/order.h"
#include "codec/plain_fit.h"
#include "codec/plain_planes.h"
#include "codec/rate_fit.h"

ZEST_INLINE uint64_t zest_plain_digits_at(const zest_coding *coding, const zest_plain_coded *coded,
                                          unsigned rank) {
  uint64_t coefficient = coded->coefficients[zest_order(coding->dims, rank)];
  return ZEST_TO_NEGABINARY(coefficient, ZEST_NEGABINARY_MASK) << (64 - coding->width) >>
         (64 - coding->width);
}

ZEST_INLINE zest_cut zest_plain_cut(const zest_coding *coding, const zest_plain_coded *coded) {
  int count = (int)zest_block_values(coding->dims), lengths[ZEST_MAX_BLOCK_VALUES + 1] = {0};
  bool is_one[ZEST_MAX_BLOCK_VALUES] = {0}; /* where the search reaches it */
  for (int rank = count; rank-- > 0;) {
    uint64_t digits = zest_plain_digits_at(coding, coded, rank);
    int own = digits ? 64 - __builtin_clzll(digits) : 0;
    is_one[rank] = own >= lengths[rank + 1];
    lengths[rank] = is_one[rank] ? own : lengths[rank + 1];
  }
  int budget = zest_bits_for_planes(coding);
  int rank = 0, place = (int)coding->width - lengths[0] + 1;
  for (; place < budget && rank < count - 1; rank++) {
    place += 1 + is_one[rank] + (rank + 2) * (lengths[rank] - lengths[rank + 1]);
  }
  return zest_cut_before(rank, lengths[rank], place - budget);
}

/* Codes the block and decodes it again. */
ZEST_INLINE void zest_plain_received(const zest_coding *coding, const zest_plain_coded *coded,
                                     uint64_t *integers) {
  uint8_t bytes[ZEST_DEFAULT_MAXBITS / 8 + 1];
  uint64_t digits[ZEST_MAX_BLOCK_VALUES] = {0}, decoded[ZEST_MAX_BLOCK_VALUES] = {0};
  unsigned count = zest_block_values(coding->dims);
  uint64_t budget = (uint64_t)zest_bits_for_planes(coding);
  zest_plain_bits out = {bytes, 0, budget}, in = out;
  for (unsigned rank = 0; rank < count; rank++) {
    digits[rank] = zest_plain_digits_at(coding, coded, rank);
  }
  for (unsigned known = 0, k = coding->width; k-- > 0 && in.bit < budget;) {
    zest_plain_encode_plane(&out, digits, count, k, known);
    known = zest_plain_decode_plane(&in, decoded, count, k, known, budget);
  }
  for (unsigned rank = 0; rank < count; rank++) {
    integers[zest_order(coding->dims, rank)] =
        ZEST_FROM_NEGABINARY(decoded[rank], ZEST_NEGABINARY_MASK);
  }
  zest_plain_inverse(coding, integers);
}

typedef struct zest_plain_errors {
  double squares;
  double largest;
} zest_plain_errors;

/* In units of the plain code's integers, each of which is `unit` of this code's. */
ZEST_INLINE zest_plain_errors zest_plain_errors_of(const zest_coding *coding,
                                                   const uint64_t *values, const bool *inside,
                                                   const zest_plain_coded *coded, double unit) {
  unsigned width = coding->width, count = zest_block_values(coding->dims);
  uint64_t integers[ZEST_MAX_BLOCK_VALUES] = {0};
  zest_plain_received(coding, coded, integers);
  double total = 0, largest = 0;
  for (unsigned first = 0; first < count; first += ZEST_SUMMED_RUN) {
    double sum = unit * unit;
    for (unsigned i = first; i < zest_min(first + ZEST_SUMMED_RUN, count); i++) {
      if (inside[i] && !zest_is_missing(values[i], width, coding)) {
        double decoded = zest_plain_rounded((double)zest_plain_signed(integers[i], width), width);
        double scaled =
            zest_plain_scale(zest_plain_real(values[i], width), (int)width - 2 - coded->exponent);
        double error = zest_plain_rounded(decoded - zest_plain_rounded(scaled, width), width);
        sum = zest_plain_rounded(sum + zest_plain_rounded(error * error, width), width);
        largest = __builtin_fabs(error) > largest ? __builtin_fabs(error) : largest;
      }
    }
    total = zest_plain_rounded(total + sum, width);
  }
  zest_plain_errors errors = {total / (unit * unit), largest / unit};
  return errors;
}

ZEST_INLINE uint32_t zest_plain_leading_bits(const zest_coding *coding, const uint64_t *values) {
  uint64_t largest = 0;
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    if (!zest_is_missing(values[i], coding->width, coding)) {
      largest = zest_max(largest, values[i] & ~zest_sign_bit(coding->width));
    }
  }
  return (uint32_t)(coding->width == 32 ? largest : largest >> 32);
}

/* Replaces the plain code by its rival if that errs less on the valid values inside the field. */
ZEST_INLINE void zest_plain_fit_rate(const zest_coding *coding, const uint64_t *values,
                                     const bool *inside, zest_plain_coded *plain) {
  unsigned width = coding->width, dims = coding->dims;
  if (!zest_has_rival(plain->exponent + zest_exponent_bias(width), width)) {
    return;
  }
  zest_plain_coded rival = *plain;
  rival.exponent--;
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    rival.coefficients[i] *= 2;
  }
  zest_cut own = zest_plain_cut(coding, plain), cut = zest_plain_cut(coding, &rival);
  bool lowers = zest_cuts_no_sooner(cut, own) &&
                zest_has_headroom(zest_plain_leading_bits(coding, values), own.plane, width, dims);
  if (!lowers) {
    rival = *plain;
    cut = own;
  }
  for (int rank = 0; rank < (int)zest_block_values(dims); rank++) {
    uint64_t dropped = ((uint64_t)1 << cut.plane << (rank >= cut.served)) - 1;
    rival.coefficients[zest_order(dims, rank)] += ZEST_ROUNDING_BIAS(dropped, ZEST_NEGABINARY_MASK);
  }
  zest_plain_errors before = zest_plain_errors_of(coding, values, inside, plain, 1);
  zest_plain_errors after = zest_plain_errors_of(coding, values, inside, &rival, lowers ? 2 : 1);
  if (zest_plain_rounded(after.squares * ZEST_RIVAL_MARGIN, width) < before.squares &&
      after.largest <= before.largest) {
    *plain = rival;
  }
}

#endif
