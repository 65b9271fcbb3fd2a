// One block, from the array to a row.
#pragma once

#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/occupancy.cuh"
#include "gpu/kernels/common/quantize.cuh"
#include "gpu/kernels/common/transform.cuh"
#include "gpu/kernels/encode/encode_planes.cuh"
#include "gpu/kernels/encode/encode_planes_4d.cuh"

// The plane coder has no register to spare for a thread's warnings.
template <int Dims>
DEVICE u8 &noted_warnings() {
  SHARED u8 noted[GROUP_THREADS<Dims>];
  return noted[thread_index()];
}

// Whether dropping all but 2d + 1 planes could make an error of 2^exponent, without which nothing
// wraps. The inverse transform multiplies by at most 3/2 along each axis. One thread's check holds
// up its whole tile, so this is worth asking first.
template <int Dims, class Word, int Values>
DEVICE bool drops_enough_to_wrap(const Word (&coefficients)[Values]) {
  constexpr u32 dropped = ~0U >> (2 * Dims + 1);
  constexpr u32 harmless = (1U << 30) / (Dims == 1 ? 3 : Dims == 2 ? 9 : 27) << Dims;
  u32 sum = 1U << 16; // for the low words and the transform's rounding
  UNROLLED for (int i = 0; i < Values; i++) {
    auto loss = (int32_t)ZEST_FROM_NEGABINARY(word_part(coefficients[i], 0) & dropped,
                                              (u32)ZEST_NEGABINARY_MASK & dropped);
    sum += greater(loss, -loss);
  }
  return sum >= harmless;
}

// A block's header, and the planes that are to follow it.
struct Opening {
  u32 bits;
  u32 length;
  int planes;
};

template <class Word, int Dims, int Values>
DEVICE Opening prepare_lossy(Word (&coefficients)[Values], Word (&values)[Values],
                             const zest_coding &coding, const Team<Dims> &team, u32 &warnings) {
  constexpr u32 width = Width<Word>::bits;
  u32 biased = quantize_lossy(values, coding, team, warnings);
  to_coefficients<false>(coefficients, values, team);
  if (!coding.floating) {
    return {0, 0, (int)lesser(coding.maxprec, width)};
  }
  int exponent = (int)biased - zest_exponent_bias(width);
  int wanted = biased ? zest_planes_wanted(exponent, coding.minexp, Dims) : 0;
  bool may_wrap = warnings & FULL_BLOCK;
  warnings &= ~FULL_BLOCK;
  if (Dims < 4 && may_wrap && wanted == 2 * Dims + 1) {
    may_wrap = drops_enough_to_wrap<Dims>(coefficients);
  }
  if (coding.check_tolerance && zest_may_break_tolerance(exponent, wanted, may_wrap, Dims, width)) {
    warnings |= SUSPECT_BLOCK;
  }
  return {wanted > 0 ? 2 * biased + 1 : 0, wanted > 0 ? 1 + zest_exponent_bits(width) : 1,
          (int)zest_planes_coded(wanted, coding.maxprec, width)};
}

template <class Word, int Dims, int Values>
DEVICE Opening prepare_reversible(Word (&coefficients)[Values], Word (&values)[Values],
                                  const zest_coding &coding, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  u32 head = 0;
  u32 length = 0;
  if (coding.floating) {
    u32 biased;
    bool as_patterns = quantize_reversible(values, team, biased);
    head = as_patterns ? 3 : biased ? 4 * biased + 1 : 0;
    length = as_patterns ? 2 : biased ? 2 + zest_exponent_bits(width) : 1;
  }
  to_coefficients<true>(coefficients, values, team);
  Word any = 0;
  UNROLLED for (int i = 0; i < Values; i++) { any |= coefficients[i]; }
  u32 planes = greater(lesser(width - trailing_zeros(team_or(team, any)), coding.maxprec), 1U);
  if (length == 1) { // all +0
    return {0, 1, 0};
  }
  return {head | (planes - 1) << length, length + zest_precision_bits(width), (int)planes};
}

// The block may overshoot the budget. In a team, only the first member's writer counts.
template <class Word, bool Reversible, int Dims, class Table>
DEVICE void encode_block(Writer &out, const gpu_encode_launch &launch, char *data,
                         BlockNumber<Dims> number, const Table &table, const Team<Dims> &team) {
  Word values[Team<Dims>::values];
  Word coefficients[Team<Dims>::values];
  load_block(values, launch.box, data, number, team);
  Opening opening;
  if constexpr (Reversible) {
    opening = prepare_reversible(coefficients, values, launch.coding, team);
  } else {
    u32 warnings = 0;
    opening = prepare_lossy(coefficients, values, launch.coding, team, warnings);
    if (warnings) {
      noted_warnings<Dims>() |= warnings;
    }
  }
  out.put(opening.bits, opening.length);
  encode_planes(out, coefficients, opening.planes, table, team);
}
