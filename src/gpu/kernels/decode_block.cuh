// One block, from a row to registers.
#pragma once

#include "gpu/kernels/decode_planes.cuh"
#include "gpu/kernels/quantize.cuh"
#include "gpu/kernels/transform.cuh"

// The block is bits [start, end) of the row. Returns the bits that it used, without padding.
template <bool Reversible, class Word, int Dims, int Values, class Table>
DEVICE u32 decode_block(Word (&values)[Values], u32 *row, u32 start, u32 end,
                        const zest_coding &coding, const Table &table, const Team<Dims> &team) {
  if (team.member == 0) {
    row[end / 32] &= low_mask(end % 32);
    UNROLLED for (u32 i = 1; i <= gpu_decoder_slack(Dims); i++) { row[end / 32 + i] = 0; }
  }
  if constexpr (Dims == 4) {
    group_sync();
  }
  Reader in = {row, start, end};
  BlockHead head = read_block_head(in, coding, Width<Word>::bits, Dims, Reversible);
  Word coefficients[Values];
  decode_planes(in, coefficients, head.planes, table, team);
  from_coefficients<Reversible>(values, coefficients, team);
  if constexpr (Reversible) {
    restore_reversible(values, coding, head.as_patterns, head.exponent);
  } else if (coding.floating) {
    integers_to_values(values, head.exponent);
  }
  return lesser(in.position, end) - start;
}
