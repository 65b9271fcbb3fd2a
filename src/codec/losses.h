/* Values that a valid lossy stream loses, and the cheap tests that clear nearly all blocks of it.
 * A block that is not cleared is a suspect, which the encoder decodes and compares. So the warnings
 * are exact, and a back end may suspect more blocks than it must. */
#ifndef ZEST_CODEC_LOSSES_H
#define ZEST_CODEC_LOSSES_H

#include "codec/values.h"
#include "zest.h"

ZEST_INLINE bool zest_is_real_zero(uint64_t bits, unsigned width) {
  return !(bits & ~zest_sign_bit(width));
}

/* The warnings that are due if a valid value has become `decoded`, which is another bit pattern.
 * Readers compare with the fill as a number, so either zero is a fill of zero. */
ZEST_INLINE uint32_t zest_warnings_of_change(const zest_coding *coding, unsigned width,
                                             uint64_t decoded) {
  bool is_fill = decoded == coding->fill ||
                 (coding->floating && zest_is_real_zero(decoded | coding->fill, width));
  return coding->checks & ((zest_is_nonfinite(decoded, width) ? ZEST_WARNING_OVERFLOW : 0) |
                           (is_fill ? ZEST_WARNING_DECODES_AS_FILL : 0));
}

/* No value decodes above twice 2^exponent, so only a block with this magnitude in it can overflow.
 * The patterns of NaNs and infinities lie above it, and one comparison finds all three. */
ZEST_INLINE uint64_t zest_overflowing_magnitude(unsigned width) {
  return zest_power_of_two(zest_exponent_bias(width) - 1, width);
}

ZEST_INLINE unsigned zest_exponent_field(uint64_t bits, unsigned width) {
  return (unsigned)((bits & ~zest_sign_bit(width)) >> zest_fraction_bits(width));
}

/* What a coding adds to the test for the fill. Worked out once, it leaves a loop over blocks no
 * branch, so that it becomes vector code. */
typedef struct zest_fill_rule {
  int width;
  int dims;
  int floating;      /* all ones or zeros */
  int least_biased;  /* below this exponent, twice 2^exponent falls short of the fill */
  int room;          /* for the planes, in bits */
  int rounding_bits; /* more than conversions and lifting put a coefficient off by */
} zest_fill_rule;

ZEST_INLINE zest_fill_rule zest_make_fill_rule(const zest_coding *coding, unsigned width,
                                               unsigned dims) {
  zest_fill_rule rule = {(int)width,
                         (int)dims,
                         -(int)coding->floating,
                         coding->floating ? (int)zest_exponent_field(coding->fill, width) - 1 : 0,
                         (int)(coding->maxbits - zest_block_header_bits(coding)),
                         coding->floating ? 10 : 4};
  return rule;
}

/* What tells how near a block's values can come to the fill. */
typedef struct zest_fill_clues {
  int biased; /* the block's exponent; for integers, anything not negative */
  int planes; /* to be coded */
  int flat;   /* leading planes in which only the first coefficient has ones */
  /* Of the least distance from a valid value to the fill: its exponent field, or for integers its
   * length in bits. ZEST_NO_GAP if no value is valid. */
  int gap;
} zest_fill_clues;

enum { ZEST_NO_GAP = 4096 };

/* The planes that no budget cuts. A flat plane takes two bits, any other a bit a coefficient, and
 * finding the coefficients' first ones another bit each. */
ZEST_INLINE int zest_planes_intact(zest_fill_rule rule, zest_fill_clues block) {
  int cheap = block.flat < (rule.room - 1) / 2 ? block.flat : (rule.room - 1) / 2;
  int rest = rule.room - 2 * cheap - (int)zest_block_values(rule.dims);
  int fitting = cheap + ((rest > 0 ? rest : 0) >> 2 * rule.dims);
  return block.planes < fitting ? block.planes : fitting;
}

/* Does not hold for integers outside the lossy range. A coefficient is off by less than its lowest
 * intact plane and what rounding adds, and each axis multiplies that by less than 4. An error that
 * could make the inverse transform wrap has no bound. */
ZEST_INLINE bool zest_may_decode_as_fill(zest_fill_rule rule, zest_fill_clues block) {
  int lost_bits = rule.width - zest_planes_intact(rule, block);
  int error_bits =
      (lost_bits > rule.rounding_bits ? lost_bits : rule.rounding_bits) + 1 + 2 * rule.dims;
  int gap_bits = block.gap + ((rule.width - 2 - block.biased) & rule.floating & -(block.gap != 0));
  return (block.biased >= rule.least_biased) & (block.gap != ZEST_NO_GAP) &
         ((error_bits > rule.width - 3) | (gap_bits <= error_bits));
}

/* The least n for which a number's magnitude is below 2^n, if it is normal. */
ZEST_INLINE int zest_magnitude_bits(double number) {
  uint64_t bits;
  __builtin_memcpy(&bits, &number, sizeof bits);
  return (int)zest_exponent_field(bits, 64) + 1 - zest_exponent_bias(64);
}

/* The same for every block whose valid values lie in a range, such as the field's. A block of
 * smaller values has no larger an error, but for a factor of 4 if it wraps. No coefficient but the
 * first exceeds half of the range and some rounding, and negabinary takes two more digits. */
ZEST_INLINE bool zest_range_may_decode_as_fill(const zest_coding *coding, unsigned width,
                                               unsigned dims, double min, double max) {
  int bias = zest_exponent_bias(width), top = (int)width - 2;
  double largest = max > -min ? max : -min;
  int exponent = zest_magnitude_bits(largest);
  if (coding->floating ? exponent >= bias : exponent > top) {
    return true;
  }
  exponent = !coding->floating ? top : exponent > 1 - bias ? exponent : 1 - bias;
  double fill = coding->floating ? zest_plain_real(coding->fill, width)
                                 : (double)zest_plain_signed(coding->fill, width);
  double gap = fill < min ? min - fill : fill - max;
  /* A double rounds the largest integers. */
  gap -= coding->floating ? 0 : (largest + (fill < 0 ? -fill : fill)) * 0x1p-51;
  int gap_bits = gap > 0 ? zest_magnitude_bits(gap) - 2 + (coding->floating ? bias - 1 : 0) : 0;
  int spread_bits = zest_magnitude_bits(max - min) + top - exponent,
      rounding_bits = width == 32 ? 6 : 12;
  int flat = top - (spread_bits > rounding_bits ? spread_bits : rounding_bits);
  int wanted = coding->floating ? zest_planes_wanted(exponent, coding->minexp, dims) : (int)width;
  zest_fill_clues worst = {exponent + bias, (int)zest_planes_coded(wanted, coding->maxprec, width),
                           flat > 0 ? flat : 0, gap_bits > 0 ? gap_bits : 0};
  return zest_may_decode_as_fill(zest_make_fill_rule(coding, width, dims), worst);
}

/* A block of integers decodes as zeros unless it has a one in this many top planes, since an empty
 * plane takes a bit. */
ZEST_INLINE unsigned zest_integer_planes_in_reach(const zest_coding *coding) {
  return (unsigned)zest_min(zest_min(coding->maxprec, coding->maxbits), coding->width);
}

/* Integers are too small only if a whole field is wiped, but warnings are OR-ed from its parts. So
 * a part raises ZEST_WARNING_SMALL_INTEGERS if it has any valid integer but 0, and this private bit
 * if a block of it keeps a one. */
#define ZEST_KEPT_AN_INTEGER 0x80000000U

/* The verdict on a field, from the warnings of all its parts. */
ZEST_INLINE uint32_t zest_public_warnings(uint32_t raised) {
  return raised & ZEST_KEPT_AN_INTEGER
             ? raised & ~(ZEST_KEPT_AN_INTEGER | ZEST_WARNING_SMALL_INTEGERS)
             : raised;
}

/* The checks that can still change that verdict. */
ZEST_INLINE uint32_t zest_open_checks(uint32_t checks, uint32_t raised) {
  uint32_t settled = raised & ~(uint32_t)ZEST_WARNING_SMALL_INTEGERS;
  return checks & ~(raised & ZEST_KEPT_AN_INTEGER ? raised | ZEST_WARNING_SMALL_INTEGERS : settled);
}

/* The checks that a coding calls for, apart from the tolerance's. A mode that reaches every plane
 * wipes no integers, beyond the rounding of its transform. */
ZEST_INLINE uint32_t zest_checks_due(const zest_coding *coding) {
  if (zest_is_reversible(coding)) {
    return 0;
  }
  uint32_t fill = coding->has_fill ? ZEST_WARNING_DECODES_AS_FILL : 0;
  if (coding->floating) {
    return fill | ZEST_WARNING_OVERFLOW;
  }
  return fill |
         (zest_integer_planes_in_reach(coding) < coding->width ? ZEST_WARNING_SMALL_INTEGERS : 0);
}

#endif
