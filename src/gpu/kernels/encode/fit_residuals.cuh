// The search on residuals: a level's error is the inverse transform of what its rounding takes
// away.
#pragma once

#include "gpu/kernels/encode/fit_block.cuh"

// The residuals at one level, as floats. Their transform is exact, so fusing changes no verdict,
// and it leaves the integer pipe to the plane coder. A residual's bits stay where they are, in the
// fraction of 2^23, which takes one instruction.
struct Residuals {
  u32 mask;
  u32 offset; // 2^23 and half a step

  MEMBER explicit Residuals(int shift)
      : mask(low_mask(shift) & ~low_mask(greater(shift - ZEST_RESIDUAL_BITS, 0))),
        offset((u32)zest_power_of_two(23, 32) | 1U << (shift - 1)) {}

  MEMBER float of(u32 coefficient) const {
    return real_of((coefficient & mask) ^ offset) - real_of(offset);
  }
};

// The inverse lifting takes (a, b, c, d) to two pairs of values: (a + c) +- (2b + 5d) / 4, and
// (a - c) +- (d - 6b) / 4.
template <int Step, int Values>
DEVICE void unlift_errors(float (&v)[Values]) {
  UNROLLED for (int i = 0; i < Values; i++) {
    if (!(i & 3 * Step)) {
      float a = v[i], b = v[i + Step], c = v[i + 2 * Step], d = v[i + 3 * Step];
      float inner = multiply_add(2.5F, d, b), outer = multiply_add(-6, b, d);
      v[i] = multiply_add(-0.25F, outer, a - c);
      v[i + Step] = multiply_add(0.5F, inner, a + c);
      v[i + 2 * Step] = multiply_add(-0.5F, inner, a + c);
      v[i + 3 * Step] = multiply_add(0.25F, outer, a - c);
    }
  }
}

// Along x, only the larger of each pair is needed.
DEVICE float worst_in_line(const float *line) {
  float a = line[0], b = line[1], c = line[2], d = line[3];
  return larger_of(multiply_add(0.5F, magnitude_of(multiply_add(2.5F, d, b)), magnitude_of(a + c)),
                   multiply_add(0.25F, magnitude_of(multiply_add(-6, b, d)), magnitude_of(a - c)));
}

template <int Values>
DEVICE float worst_in_slices(float (&errors)[Values]) {
  if constexpr (Values > 4) {
    unlift_errors<4>(errors);
  }
  float worst = worst_in_line(errors);
  UNROLLED for (int i = 4; i < Values; i += 4) {
    worst = larger_of(worst, worst_in_line(errors + i));
  }
  return worst;
}

template <class Word, int Values>
DEVICE float worst_error(const Word (&coefficients)[Values], const Residuals &residuals) {
  float errors[Values];
  UNROLLED for (int i = 0; i < Values; i++) { errors[i] = residuals.of((u32)coefficients[i]); }
  return worst_in_slices(errors);
}

// In 3D the registers hold only two slices beside the coefficients, or one beside wide ones.
template <class Word>
DEVICE float worst_error(const Word (&coefficients)[64], const Residuals &residuals) {
  constexpr u32 SLICES = sizeof(Word) == 4 ? 2 : 1;
  float worst = 0;
  ROLLED for (u32 z = 0; z < 4; z += SLICES) {
    Residuals again = residuals;
    again.mask += opaque(z) >> 30; // nothing, but else all 64 residuals are kept for every turn
    float sign = z % 2 ? -1 : 1;
    float of_b = sign * (z < 2 ? 0.5F : -1.5F), of_c = z < 2 ? 1 : -1,
          of_d = sign * (z < 2 ? 1.25F : 0.25F);
    float errors[16 * SLICES];
    UNROLLED for (int i = 0; i < 16; i++) {
      auto at = [&](int slice) { return again.of((u32)coefficients[16 * slice + i]); };
      float middle = multiply_add(of_c, at(2), at(0));
      float spread = multiply_add(of_d, at(3), of_b * at(1));
      UNROLLED for (u32 j = 0; j < SLICES; j++) {
        errors[16 * j + i] = j ? middle - spread : middle + spread;
      }
    }
    worst = larger_of(worst, worst_in_slices(errors));
  }
  return worst;
}

// `shift` is the bits that the level rounds away, and `limit` its zest_residual_limit.
template <class Word, int Dims, int Values>
DEVICE bool level_fits(const Word (&coefficients)[Values], int shift, int32_t limit,
                       const Team<Dims> & /*team*/) {
  return worst_error(coefficients, Residuals(shift)) <=
         (float)limit * power_of_two<u32>(shift - ZEST_RESIDUAL_BITS - 2 * Dims);
}

// In 4D only integers are exact.
template <class Word>
DEVICE bool level_fits(const Word (&coefficients)[32], int shift, int32_t limit,
                       const Team<4> &team) {
  u32 errors[32];
  UNROLLED for (int i = 0; i < 32; i++) {
    errors[i] = (u32)((int32_t)((u32)coefficients[i] << (32 - shift)) >> (32 - ZEST_RESIDUAL_BITS))
                << 8;
  }
  unlift_block<false>(errors, team);
  int32_t most = 0;
  int32_t least = 0;
  UNROLLED for (int i = 0; i < 32; i++) {
    most = greater(most, (int32_t)errors[i]);
    least = lesser(least, (int32_t)errors[i]);
  }
  return team_max(team, greater(most, -least)) <= limit;
}

// Tries the likeliest level, and then its neighbour. `shift` is that of level 0.
template <class Word, int Dims, int Values>
DEVICE int find_level(const Word (&coefficients)[Values], int shift, const zest_coding &coding,
                      const Team<Dims> &team) {
  int found = 0;
  int level = greater(Dims - 1, 1);
  ROLLED for (int trial = 0; trial < (Dims == 1 ? 1 : 2); trial++) {
    bool fits =
        level_fits(coefficients, shift + level, zest_residual_limit(&coding, Dims, level), team);
    found = fits ? level : found;
    level += fits ? 1 : -1;
  }
  return found;
}

// As zest_plain_fit_residuals. Takes the block from values to rounded coefficients.
template <class Word, int Dims, int Values>
DEVICE FittedHeader fit_residuals(Word (&block)[Values], const Survey<Word> &survey,
                                  const zest_coding &coding, const Team<Dims> &team) {
  using Real = typename Width<Word>::Real;
  constexpr int width = Width<Word>::bits;
  constexpr int NO_PLANES = INT16_MIN;
  Real reach = real_of(survey.largest) + real_of((Word)coding.fit.absolute);
  // An empty block gets an exponent that has no planes. Opaque, or the search has to keep more.
  int own = exponent_of(same_bits<Word>(reach * (Real)ZEST_FIT_HEADROOM)) - 1;
  own = survey.empty ? NO_PLANES : own;
  own = Dims == 3 ? (int)opaque((u32)own) : own;
  // Refused values would overflow the integers.
  int exponent = survey.refusals ? zest_exponent_bias(width) + 1 : coding.fit.exponent;
  convert_and_lift(block, survey.missing, exponent, coding, team);

  // No level looks at the bits below level 0's residual. Without them, all are in a float's
  // fraction.
  int shift = zest_bits_rounded_away(&coding, width);
  if (width == 64 || shift + Dims > 23) {
    int unused = greater(shift - ZEST_RESIDUAL_BITS, 0);
    UNROLLED for (int i = 0; i < Values; i++) {
      block[i] = (Word)((typename Width<Word>::Signed)block[i] >> unused);
    }
    shift -= unused;
  }
  int level = team.must_follow(own != NO_PLANES) ? find_level(block, shift, coding, team) : 0;
  int overstated = coding.fit.exponent - 1 + level;
  level = zest_overstating_pays(Dims, level, overstated - own) ? level : 0;
  FittedHeader header = header_storing<Word, Dims>(coding, level ? overstated : own);
  round_coefficients(block, shift + level, (width - header.planes) % width);
  return header;
}
