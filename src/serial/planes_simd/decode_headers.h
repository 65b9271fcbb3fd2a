/* How the decoders across lanes begin a block: with its place, its header, and the planes that are
 * empty in every block. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_HEADERS_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_HEADERS_H

#include "serial/common/stages.h"
#include "serial/planes/bits.h"
#include "serial/simd/bitwise.h"
#include "serial/transform/numbers.h"

enum { MOST_VECTORS = ZEST_BUNDLE_BLOCKS / LANES, MOST_EMPTY = 20 };

/* Unrolled, these loops spill their constants and run slower. */
#define EACH_VECTOR(v, vectors) ROLLED for (size_t v = 0; (v) < (vectors); (v)++)

/* The lanes jump about too much for the processor to see that the stream is read in order. */
typedef struct bundle_input {
  const uint8_t *bytes;
  unsigned first_bit;
  uintptr_t ahead; /* goes over the next bundle's bytes */
  uintptr_t ahead_end;
  bool claimed;
} bundle_input;

ZEST_INLINE bundle_input open_bundle(const zest_coding *coding, const zest_input *input,
                                     const zest_claims *claims, unsigned blocks) {
  const uint8_t *bytes = input->bytes + input->bit / 8;
  uintptr_t span = (claims ? claims->end : blocks * coding->maxbits) / 8 + 64;
  return (bundle_input){bytes, input->bit % 8, (uintptr_t)bytes + span, (uintptr_t)bytes + 2 * span,
                        claims != NULL};
}

ZEST_INLINE void prefetch_step(bundle_input *input) {
  __builtin_prefetch((const void *)input->ahead);
  input->ahead = zest_min(input->ahead + 64, input->ahead_end);
}

typedef struct lane_headers_read {
  vector start;
  vector room;
  vector end;   /* of the budget. A claimed block's is a bit past its room, so that passing shows */
  vector left;  /* of the budget, after the header */
  vector coded; /* lanes whose block is more than a single 0 */
  vector planes;
  vector bits; /* after the header */
} lane_headers_read;

/* Spare lanes get the first block's start, and no room. This is the lossy case of
 * zest_parse_block_header, whose branches keep a loop over the lanes from becoming vector code. */
ZEST_INLINE lane_headers_read read_headers(const zest_coding *coding, unsigned dims,
                                           const bundle_input *input, const zest_claims *claims,
                                           unsigned first, unsigned blocks, zest_bundle *bundle) {
  vector number = lane_numbers() + first, present = is_less(number, splat(blocks));
  vector room = (claims ? load_lanes(claims->room + first) : splat(coding->maxbits)) & present;
  vector start =
      input->first_bit + (claims ? load_lanes(claims->start + first) & present
                                 : (vector)X86(mullo_epi32)((native)number, (native)room));
  unsigned header = zest_block_header_bits(coding);
  vector biased = {0}, budget = room + (word)input->claimed;
  window next = peek_lanes(input->bytes, start);
  vector bits = next.low, coded = (vector)(room != 0);
  vector planes = splat(zest_min(coding->maxprec, coding->width));
  if (coding->floating) {
    coded &= -(bits & 1);
    biased = (bits & ((1U << header) - 1)) >> 1 & coded;
    planes = lossy_planes(coding, dims, biased);
  }
  store_lanes(bundle->exponent + first, biased);
  return (lane_headers_read){start,
                             room,
                             start + budget,
                             at_least_zero(budget - header) & coded,
                             coded,
                             planes & coded,
                             shift_window(next, splat(header)).low};
}

/* A 1 where each block's empty planes end, and none before. Its last plane never counts as one. */
ZEST_INLINE vector ends_of_empty(const lane_headers_read *read) {
  return (read->bits | shift_up(splat(1), lesser(read->planes - 1, splat(MOST_EMPTY)))) &
         read->coded;
}

/* From the union of the vectors' ends. */
ZEST_INLINE unsigned empty_in_all_lanes(vector next) {
  word all = (word)1 << MOST_EMPTY;
  for (unsigned lane = 0; lane < LANES; lane++) {
    all |= next[lane];
  }
  return __builtin_ctzll(all);
}

#endif
