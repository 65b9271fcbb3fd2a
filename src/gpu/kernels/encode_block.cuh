// One block, from the array to a row.
#pragma once

#include "gpu/kernels/array.cuh"
#include "gpu/kernels/encode_planes.cuh"
#include "gpu/kernels/quantize.cuh"
#include "gpu/kernels/transform.cuh"

// Travels with the warning bits: the block is of a kind that can break the tolerance.
constexpr u32 SUSPECT_BLOCK = 1U << 31;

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
  if (coding.check_tolerance && zest_may_break_tolerance(exponent, wanted, Dims, width)) {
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
                        const Table &table, const Team<Dims> &team, u32 &warnings) {
  const zest_coding &coding = launch.coding;
  Word values[Team<Dims>::values];
  Word coefficients[Team<Dims>::values];
  load_block(values, launch.box, data, number, team);
  Writer out = {row, 0, 0, launch.tile.content_bits};
  int planes;
  if constexpr (Reversible) {
    planes = prepare_reversible(out, coefficients, values, coding, team);
  } else {
    planes = prepare_lossy(out, coefficients, values, coding, team, warnings);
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

template <class Word, int Dims, int Values>
DEVICE bool differs_from_array(const Word (&decoded)[Values], const gpu_encode_launch &launch,
                               char *data, u64 number, const Team<Dims> &team) {
  using Real = typename Width<Word>::Real;
  Place<Dims> place = locate_block<Dims>(launch.box, data, number);
  u32 lines = lines_inside(place, team.member);
  bool differs = false;
  UNROLLED for (int i = 0; i < Values; i++) {
    if (lines >> i / 4 & 1 && i % 4 < (int)place.to[0]) {
      Word original =
          *(const Word *)(place.corner + line_offset<Dims>(launch.box, team.member, i / 4) +
                          i % 4 * launch.box.stride[0]);
      differs |= !zest_is_missing(original, Width<Word>::bits, &launch.coding) &&
                 zest_breaks_tolerance(same_bits<Real>(original), same_bits<Real>(decoded[i]),
                                       launch.coding.tolerance);
    }
  }
  return differs;
}

// Does what a decoder would with the planes that were coded. It starts again from the array so that
// the ordinary path holds nothing in registers for it.
template <class Word, int Dims>
DEVICE bool breaks_tolerance(const gpu_encode_launch &launch, char *data, u64 number,
                             const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  Word values[Team<Dims>::values];
  Word coefficients[Team<Dims>::values];
  load_any_block(values, launch.box, locate_block<Dims>(launch.box, data, number), team.member);
  Writer head = {};
  u32 warnings = 0;
  int planes = prepare_lossy(head, coefficients, values, launch.coding, team, warnings);
  Word coded = planes ? ~(Word)0 << (width - planes) : 0;
  UNROLLED for (int i = 0; i < Team<Dims>::values; i++) { coefficients[i] &= coded; }
  from_coefficients<false>(values, coefficients, team);
  integers_to_values(values, (int)(head.pending / 2) - zest_exponent_bias(width));
  return warnings & SUSPECT_BLOCK &&
         differs_from_array(values, launch, data, number + opaque(0), team);
}
