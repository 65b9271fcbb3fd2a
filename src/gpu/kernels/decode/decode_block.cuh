// One block, from a row to registers.
#pragma once

#include "gpu/kernels/common/quantize.cuh"
#include "gpu/kernels/common/transform.cuh"
#include "gpu/kernels/decode/decode_planes.cuh"
#include "gpu/kernels/decode/decode_planes_4d.cuh"

template <bool Reversible, class Word, int Dims, int Values, class Table, class In>
DEVICE void decode_integers(Word (&integers)[Values], In &in, int planes, const Table &table,
                            const Team<Dims> &team) {
  Word coefficients[Values];
  if constexpr (Dims == 3) {
    Word offset = decode_planes_3d(in, coefficients, planes, table);
    from_offset_coefficients<Reversible>(integers, coefficients, offset, team);
  } else {
    decode_planes(in, coefficients, planes, table, team);
    from_coefficients<Reversible>(integers, coefficients, team);
  }
}

// Leaves the reader after the block, or past its end. In a team, only the first member's moves.
template <bool Reversible, class Word, int Dims, int Values, class Table>
DEVICE void decode_block(Word (&values)[Values], Reader &in, const zest_coding &coding,
                         const Table &table, const Team<Dims> &team) {
  zest_block_header header = read_block_header(in, coding, Width<Word>::bits, Dims, Reversible);
  decode_integers<Reversible>(values, in, header.planes, table, team);
  if constexpr (Reversible) {
    restore_reversible(values, coding, header.as_patterns, header.exponent);
  } else if (coding.floating) {
    integers_to_values(values, header.exponent);
  }
}
