/* The interval in which each value of a block may decode. */
#ifndef ZEST_SERIAL_THOROUGH_INTERVALS_H
#define ZEST_SERIAL_THOROUGH_INTERVALS_H

#include "codec/fit.h"
#include "serial/common/bundle.h"
#include "serial/thorough/block_words.h"

typedef struct intervals {
  const zest_coding *coding;
  const word *values;
  int exponent; /* with which they were converted to integers; it leaves a bit to spare */
  int holding;  /* the least exponent with which none wraps */
  unsigned bound_count;
  word
      bound[ZEST_MAX_BLOCK_VALUES]; /* all ones, but zeros at a *free* place: missing, or padding */
  word middles[ZEST_MAX_BLOCK_VALUES];
  word radii[ZEST_MAX_BLOCK_VALUES];
} intervals;

ZEST_INLINE real real_of(word bits) {
  real number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

ZEST_INLINE word bits_of(real number) {
  word bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

ZEST_INLINE real magnitude_of(real number) { return real_of(bits_of(number) << 1 >> 1); }
ZEST_INLINE word ordered_word(word bits) { return bits ^ shift_down(bits, WIDTH - 1) >> 1; }

ZEST_INLINE bool is_finite_word(word bits) {
  return (word)(bits << 1 >> 1) < (word)zest_infinity_bits(WIDTH);
}

/* A power of two as two factors, each of which the type can hold. */
typedef struct factors {
  real first, second;
} factors;

ZEST_INLINE factors factors_of(int exponent) {
  return (factors){real_of((word)zest_power_of_two(exponent / 2, WIDTH)),
                   real_of((word)zest_power_of_two(exponent - exponent / 2, WIDTH))};
}

ZEST_INLINE word integer_of(word bits, factors scale) {
  return (word)(signed_word)(real_of(bits) * scale.first * scale.second);
}

/* As zest_plain_allowed, in a block that is more than a single 0. */
ZEST_INLINE real allowed_for(real absolute, real fraction, real value) {
  real allowed = absolute + fraction * magnitude_of(value);
  return real_of(bits_of(allowed) & ~shift_down(bits_of(allowed), WIDTH - 1));
}

/* Rounding keeps order, so an error that is computed to be less truly is. */
ZEST_INLINE bool is_allowed(real decoded, real value, real allowed) {
  return (magnitude_of(decoded - value) < allowed) | (decoded == value);
}

/* The integer from which on the decoder would round to a number that is too far. This matters where
 * the tolerance is near the last bit. `away` is 1 or -1. */
ZEST_INLINE word interval_end(real value, real allowed, signed_word away, factors scale) {
  real end = value + (real)away * allowed;
  word inner =
      ordered_word(bits_of(end)) - ((word)away & ((word)is_allowed(end, value, allowed) - 1));
  word outer = ordered_word(inner + (word)away);
  word within = integer_of(ordered_word(inner), scale);
  return within + halve(integer_of(outer - !is_finite_word(outer), scale) - within);
}

ZEST_INLINE int exponent_of(real magnitude) {
  return (int)zest_biased_exponent(bits_of(magnitude), WIDTH) - zest_exponent_bias(WIDTH);
}

ZEST_INLINE int decodable_exponent(int exponent) {
  return exponent > zest_least_zfp_exponent(WIDTH) ? exponent : zest_least_zfp_exponent(WIDTH);
}

/* For a block that is more than a single 0, so that no interval reaches twice its largest value. */
ZEST_INLINE void find_intervals(unsigned dims, const zest_coding *coding, const word *values,
                                unsigned inside, intervals *found) {
  unsigned count = zest_block_values(dims), bound_count = 0;
  word fill = coding->has_fill ? (word)coding->fill : ~(word)0, largest = 0;
  word valid[ZEST_MAX_BLOCK_VALUES];
  for (unsigned i = 0; i < count; i++) {
    found->bound[i] = -(word)((values[i] != fill) & is_finite_word(values[i]));
    valid[i] = values[i] & found->bound[i];
    word magnitude = valid[i] << 1 >> 1;
    largest = magnitude > largest ? magnitude : largest;
  }
  real absolute = real_of((word)coding->fit.absolute),
       fraction = real_of((word)coding->fit.fraction);
  real top = real_of(largest);
  found->coding = coding;
  found->values = values;
  found->exponent = decodable_exponent(exponent_of(top)) + 1;
  found->holding = decodable_exponent(exponent_of(top + allowed_for(absolute, fraction, top)) - 1);
  factors scale = factors_of(WIDTH - 2 - found->exponent);
  word cut = -(word)coding->fit.non_negative;
  for (unsigned i = 0; i < count; i++) {
    real value = real_of(valid[i]), allowed = allowed_for(absolute, fraction, value);
    word low = interval_end(value, allowed, -1, scale),
         high = interval_end(value, allowed, 1, scale);
    low &= ~(shift_down(low, WIDTH - 1) & cut);
    found->radii[i] = (high - low) >> 1;
    found->middles[i] = low + found->radii[i];
  }
  for (unsigned i = 0; i < count && inside != ZEST_WHOLE_BLOCK; i++) {
    found->bound[i] &= -(word)zest_is_inside(inside, i);
  }
  for (unsigned i = 0; i < count; i++) {
    bound_count += found->bound[i] & 1;
  }
  found->bound_count = bound_count;
}

/* Decodes as zfp does, for any exponent from zest_least_zfp_exponent up, and judges the values
 * themselves: nothing that the search assumed counts here. */
ZEST_INLINE bool decodes_within(unsigned dims, const intervals *block, const word *ranked,
                                int exponent) {
  const zest_fit *fit = &block->coding->fit;
  word integers[ZEST_MAX_BLOCK_VALUES], broken = 0, non_negative = fit->non_negative;
  decode_ranked(dims, ranked, integers);
  factors scale = factors_of(exponent + 2 - WIDTH);
  real unit = scale.first * scale.second;
  real absolute = real_of((word)fit->absolute), fraction = real_of((word)fit->fraction);
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    real value = real_of(block->values[i] & block->bound[i]);
    real decoded = (real)(signed_word)integers[i] * unit;
    word too_far = !is_allowed(decoded, value, allowed_for(absolute, fraction, value));
    broken |= block->bound[i] & (too_far | (non_negative & integers[i] >> (WIDTH - 1)));
  }
  return !broken;
}

#endif
