// Checks a block of a kind that can break the tolerance, by decoding its row.
#pragma once

#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/decode/decode_block.cuh"

// Decoded values whose pattern without its sign is below `harmless` are not compared.
template <class Word, int Dims, int Values>
DEVICE bool differs_from_array(const Word (&decoded)[Values], Word harmless,
                               const gpu_encode_launch &launch, char *data,
                               BlockNumber<Dims> number, const Team<Dims> &team) {
  using Real = typename Width<Word>::Real;
  Place<Dims> place(launch.box, data, number);
  u32 lines = lines_inside(place, team.member);
  bool differs = false;
  UNROLLED for (int i = 0; i < Values; i++) {
    if (decoded[i] << 1 >> 1 >= harmless && lines >> i / 4 & 1 && i % 4 < (int)place.to(0)) {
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

// Checks `count` blocks that follow each other from a Reader's `position`. No budget cuts them, so
// each ends by itself.
template <class Word, int Dims>
DEVICE bool row_breaks_tolerance(u32 position, const gpu_encode_launch &launch, char *data,
                                 BlockNumber<Dims> first, u32 count, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  const zest_coding &coding = launch.coding;
  bool broken = false;
  u32 block = 0;
  ROLLED do {
    Reader in = {position, count ? INT32_MAX : position};
    Word values[Team<Dims>::values];
    Reader again = in;
    decode_block<false>(values, in, coding, decoding_table<Dims>(), team);
    position = greater(in.position, position + coding.minbits);
    zest_block_header header = read_block_header(again, coding, width, Dims, false);
    int wanted = header.planes ? zest_planes_wanted(header.exponent, coding.minexp, Dims) : 0;
    // With 2d + 1 planes the tolerance is at least twice 2^exponent, which bounds the original
    // values.
    Word harmless = wanted == 2 * Dims + 1 ? (Word)zest_power_of_two(header.exponent, width) : 0;
    broken |= count && zest_may_break_tolerance(header.exponent, wanted, true, Dims, width) &&
              differs_from_array(values, harmless, launch, data, first + block, team);
  }
  while (Dims < 3 && ++block < count)
    ;
  return broken;
}
