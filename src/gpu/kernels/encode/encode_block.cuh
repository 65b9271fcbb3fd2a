// One block, from the array to a row.
#pragma once

#include "codec/block_header.h"
#include "codec/losses.h"
#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/occupancy.cuh"
#include "gpu/kernels/common/quantize.cuh"
#include "gpu/kernels/common/transform.cuh"
#include "gpu/kernels/encode/encode_planes.cuh"
#include "gpu/kernels/encode/encode_planes_4d.cuh"

// The plane coder has no register to spare for a thread's warnings.
template <int Dims, int Threads = GROUP_THREADS<Dims>>
DEVICE u8 &noted_warnings() {
  SHARED u8 noted[Threads];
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

template <class Word, int Dims, int Values>
DEVICE bool may_decode_as_fill(const Word (&values)[Values], const zest_coding &coding,
                               const Team<Dims> &team) {
  using Signed = typename Width<Word>::Signed;
  constexpr u32 width = Width<Word>::bits;
  auto in_order = [&](Word bits) {
    return coding.floating ? (Word)zest_ordered_bits(bits, width) : bits;
  };
  auto most = (Signed)zest_sign_bit(width);
  Signed least = ~most;
  UNROLLED for (int i = 0; i < Values; i++) {
    if (!zest_is_missing(values[i], width, &coding)) {
      least = lesser(least, (Signed)in_order(values[i]));
      most = greater(most, (Signed)in_order(values[i]));
    }
  }
  least = ~team_max(team, ~least);
  most = team_max(team, most);
  auto number = [&](Signed key) {
    return coding.floating ? zest_plain_real(in_order(key), width) : (double)key;
  };
  return least <= most &&
         zest_range_may_decode_as_fill(&coding, width, Dims, number(least), number(most));
}

// A block's header, and the planes that are to follow it.
struct BlockHeader {
  zest_block_header_code code;
  int planes;
};

template <class Word, int Dims, int Values>
DEVICE BlockHeader prepare_lossy(Word (&coefficients)[Values], Word (&values)[Values],
                                 const zest_coding &coding, const Team<Dims> &team, u32 &warnings) {
  constexpr u32 width = Width<Word>::bits;
  if (coding.checks & ZEST_WARNING_DECODES_AS_FILL && may_decode_as_fill(values, coding, team)) {
    warnings |= SUSPECT_BLOCK;
  }
  u32 biased = quantize_lossy(values, coding, team, warnings).biased;
  to_coefficients<false>(coefficients, values, team);
  if (!coding.floating) {
    return {{}, (int)lesser(coding.maxprec, width)};
  }
  int exponent = (int)biased - zest_exponent_bias(width);
  int wanted = biased ? zest_planes_wanted(exponent, coding.minexp, Dims) : 0;
  bool may_wrap = warnings & FULL_BLOCK;
  warnings &= ~FULL_BLOCK;
  if (Dims < 4 && may_wrap && wanted == 2 * Dims + 1) {
    may_wrap = drops_enough_to_wrap<Dims>(coefficients);
  }
  if (coding.checks & ZEST_WARNING_TOLERANCE &&
      zest_may_break_tolerance(exponent, wanted, may_wrap, Dims, width)) {
    warnings |= SUSPECT_BLOCK;
  }
  u32 planes = zest_planes_coded(wanted, coding.maxprec, width);
  return {zest_code_block_header(&coding, width, false, biased, planes), (int)planes};
}

// This has its own form of zest_code_block_header, with which AMD's compiler spills 3D doubles.
template <class Word, int Dims, int Values>
DEVICE BlockHeader prepare_reversible(Word (&coefficients)[Values], Word (&values)[Values],
                                      const zest_coding &coding, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  u32 bits = 0;
  u32 length = 0;
  if (coding.floating) {
    u32 biased;
    bool as_patterns = quantize_reversible(values, team, biased);
    bits = as_patterns ? 3 : biased ? 4 * biased + 1 : 0;
    length = as_patterns ? 2 : biased ? 2 + zest_exponent_bits(width) : 1;
  }
  to_coefficients<true>(coefficients, values, team);
  Word any = 0;
  UNROLLED for (int i = 0; i < Values; i++) { any |= coefficients[i]; }
  u32 planes = greater(lesser(width - trailing_zeros(team_or(team, any)), coding.maxprec), 1U);
  if (length == 1) { // all +0
    return {{0, 1}, 0};
  }
  return {{bits | (planes - 1) << length, length + zest_precision_bits(width)}, (int)planes};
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
  out.put(header.code.bits, header.code.length);
  encode_planes(out, coefficients, header.planes, table, team);
  ZEST_ASSERT(team.member || out.position / 32 <= out.budget / 32 + gpu_encoder_slack(Dims));
}
