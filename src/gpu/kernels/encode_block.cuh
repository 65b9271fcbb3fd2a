// One block, from the array to a row.
#pragma once

#include "gpu/kernels/array.cuh"
#include "gpu/kernels/encode_planes.cuh"
#include "gpu/kernels/quantize.cuh"
#include "gpu/kernels/transform.cuh"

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

// These two write the block's header and return its number of planes.
template <class Word, int Dims, int Values>
DEVICE int prepare_lossy(Writer &out, Word (&coefficients)[Values], Word (&values)[Values],
                         const zest_coding &coding, const Team<Dims> &team, u32 &warnings) {
  constexpr u32 width = Width<Word>::bits;
  u32 biased = quantize_lossy(values, coding, team, warnings);
  to_coefficients<false>(coefficients, values, team);
  if (!coding.floating) {
    return (int)lesser(coding.maxprec, width);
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
  out.pending = wanted > 0 ? 2 * biased + 1 : 0;
  out.position = wanted > 0 ? 1 + zest_exponent_bits(width) : 1;
  return (int)zest_planes_coded(wanted, coding.maxprec, width);
}

template <class Word, int Dims, int Values>
DEVICE int prepare_reversible(Writer &out, Word (&coefficients)[Values], Word (&values)[Values],
                              const zest_coding &coding, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  if (coding.floating) {
    u32 biased;
    bool as_patterns = quantize_reversible(values, team, biased);
    out.pending = as_patterns ? 3 : biased ? 4 * biased + 1 : 0;
    out.position = as_patterns ? 2 : biased ? 2 + zest_exponent_bits(width) : 1;
  }
  to_coefficients<true>(coefficients, values, team);
  Word any = 0;
  UNROLLED for (int i = 0; i < Values; i++) { any |= coefficients[i]; }
  u32 planes = greater(lesser(width - trailing_zeros(team_or(team, any)), coding.maxprec), 1U);
  if (out.position == 1) { // all +0
    return 0;
  }
  out.pending |= (planes - 1) << out.position;
  out.position += zest_precision_bits(width);
  return (int)planes;
}

// Returns the block's length. In a team, only the first member's is right.
template <class Word, bool Reversible, int Dims, class Table>
DEVICE u32 encode_block(u32 *row, const gpu_encode_launch &launch, char *data, u64 number,
                        const Table &table, const Team<Dims> &team, u8 &noted_warnings) {
  const zest_coding &coding = launch.coding;
  Word values[Team<Dims>::values];
  Word coefficients[Team<Dims>::values];
  load_block(values, launch.box, data, number, team);
  Writer out = {row, 0, 0, launch.tile.content_bits};
  int planes;
  if constexpr (Reversible) {
    planes = prepare_reversible(out, coefficients, values, coding, team);
  } else {
    u32 warnings = 0;
    planes = prepare_lossy(out, coefficients, values, coding, team, warnings);
    if (warnings) {
      noted_warnings |= warnings;
    }
  }
  encode_planes(out, coefficients, planes, table, team);
  u32 length = greater(lesser(out.position, out.budget), coding.minbits);
  if (team.member == 0) {
    u32 end = lesser((length + 31) / 32, launch.tile.row_words + 1);
    ROLLED for (u32 word = out.position / 32; word < end; word++, out.pending = 0) {
      row[word] = out.pending;
    }
  }
  return length;
}
