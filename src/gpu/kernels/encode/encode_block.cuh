// One block, from the array to a row.
#pragma once

#include "codec/block_header.h"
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

// What a block's header is to say.
struct BlockHeader {
  u32 biased; // or ZEST_PATTERNS
  u32 planes;
};

template <class Word, int Dims, int Values>
DEVICE BlockHeader prepare_lossy(Word (&coefficients)[Values], Word (&values)[Values],
                                 const zest_coding &coding, const Team<Dims> &team, u32 &warnings) {
  constexpr u32 width = Width<Word>::bits;
  u32 biased = quantize_lossy(values, coding, team, warnings);
  to_coefficients<false>(coefficients, values, team);
  if (!coding.floating) {
    return {0, lesser(coding.maxprec, width)};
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
  return {biased, zest_planes_coded(wanted, coding.maxprec, width)};
}

template <class Word, int Dims, int Values>
DEVICE BlockHeader prepare_reversible(Word (&coefficients)[Values], Word (&values)[Values],
                                      const zest_coding &coding, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  u32 biased = ZEST_PATTERNS; // which integers are too, though their header does not say so
  if (coding.floating) {
    u32 found;
    biased = quantize_reversible(values, team, found) ? biased : found;
  }
  to_coefficients<true>(coefficients, values, team);
  Word any = 0;
  UNROLLED for (int i = 0; i < Values; i++) { any |= coefficients[i]; }
  u32 planes = greater(lesser(width - trailing_zeros(team_or(team, any)), coding.maxprec), 1U);
  return {biased, biased ? planes : 0}; // an exponent of 0 is a block of +0
}

// The block may overshoot the budget. In a team, only the first member's writer counts.
template <class Word, bool Reversible, int Dims, class Table>
DEVICE void encode_block(Writer &out, const gpu_encode_launch &launch, char *data,
                         BlockNumber<Dims> number, const Table &table, const Team<Dims> &team) {
  Word values[Team<Dims>::values];
  Word coefficients[Team<Dims>::values];
  load_block(values, launch.box, data, number, team);
  BlockHeader header;
  if constexpr (Reversible) {
    header = prepare_reversible(coefficients, values, launch.coding, team);
  } else {
    u32 warnings = 0;
    header = prepare_lossy(coefficients, values, launch.coding, team, warnings);
    if (warnings) {
      noted_warnings<Dims>() |= warnings;
    }
  }
  zest_block_header_code code = zest_code_block_header(&launch.coding, Width<Word>::bits,
                                                       Reversible, header.biased, header.planes);
  out.put(code.bits, code.length);
  encode_planes(out, coefficients, (int)header.planes, table, team);
  ZEST_ASSERT(team.member || out.position / 32 <= out.budget / 32 + gpu_encoder_slack(Dims));
}
