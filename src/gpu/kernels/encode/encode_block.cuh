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
#include "gpu/kernels/encode/wrapping.cuh"

// The plane coder has no register to spare for a thread's warnings.
template <int Dims, int Threads = GROUP_THREADS<Dims>>
DEVICE u8 &noted_warnings() {
  SHARED u8 noted[Threads];
  return noted[thread_index()];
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
  u32 biased = quantize_lossy(values, coding, team, warnings).biased;
  to_coefficients<false>(coefficients, values, team);
  if (!coding.floating) {
    return {{}, (int)lesser(coding.maxprec, width)};
  }
  int exponent = (int)biased - zest_exponent_bias(width);
  int wanted = biased ? zest_planes_wanted(exponent, coding.minexp, Dims) : 0;
  bool may_wrap = warnings & FULL_BLOCK;
  warnings &= ~FULL_BLOCK;
  // A 4D team does not pool its magnitudes for this, so its first member judges every block.
  if ((Dims == 4 || may_wrap) && wanted == 2 * Dims + 1) {
    may_wrap = team.member == 0 && drops_enough_to_wrap<Dims>(coefficients);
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

// From the array to coefficients.
template <bool Reversible, class Access, class Word, int Dims, int Values>
DEVICE BlockHeader prepare_block(Word (&coefficients)[Values], const zest_coding &coding,
                                 BlockNumber<Dims> number, const Team<Dims> &team) {
  Word values[Values];
  Access::load(values, number, team);
  if constexpr (Reversible) {
    return prepare_reversible(coefficients, values, coding, team);
  } else {
    u32 warnings = 0;
    BlockHeader header = prepare_lossy(coefficients, values, coding, team, warnings);
    if (warnings) {
      noted_warnings<Dims>() |= warnings;
    }
    return header;
  }
}

// The block may overshoot the budget. In a team, only the first member's writer counts.
template <class Word, int Dims, int Values, class Table>
DEVICE void put_block(Writer &out, const BlockHeader &header, Word (&coefficients)[Values],
                      const Table &table, const Team<Dims> &team) {
  if constexpr (Dims < 3) {
    out.put(header.code.bits, header.code.length);
  } else { // the row is empty
    out.hold(header.code.bits, header.code.length);
  }
  encode_planes(out, coefficients, header.planes, table, team);
  ZEST_ASSERT(team.member || out.position() / 32 <= out.budget / 32 + gpu_encoder_slack(Dims));
}
