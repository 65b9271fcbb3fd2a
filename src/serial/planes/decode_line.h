/* Reads the planes of a 1D block that no budget cuts, with no loop and no branch on its bits.
 *
 * From the first plane that is not empty, a plane takes two bits while one coefficient is known,
 * three while two are, and four from then on. Two searches find the tests that end the first two
 * stretches, and those settle the place of every bit: see zest_1d_shape. */
#ifndef ZEST_SERIAL_PLANES_DECODE_LINE_H
#define ZEST_SERIAL_PLANES_DECODE_LINE_H

#include "serial/common/bundle.h"
#include "serial/planes/block_reader.h"

#if defined(ZEST_USE_PDEP)

/* What is left of a window after this many empty planes still has all that a shape needs. */
enum { LINE_FEW_EMPTY = 4 };

/* `bits` starts at a test that is 1, or would be. Then comes a coefficient: if that is 0 the next
 * one needs no test, and otherwise `tests` has their places. The search gives up at `limit`. */
ZEST_INLINE uint64_t find_test(uint64_t bits, uint64_t tests, unsigned limit) {
  return trailing_zeros((bits & (low_bits(tests, limit) | 2)) ^ ((uint64_t)1 << limit | 2));
}

ZEST_INLINE const zest_1d_shape *find_shape(uint64_t bits) {
  uint64_t second = find_test(bits, 0x5555555555555554, ZEST_1D_SECOND_LIMIT);
  const zest_1d_shape(*by_third)[2] = zest_coder_tables.shapes_1d[second / 2];
  __asm__("" : "+r"(by_third)); /* each term is added as soon as it is known */
  bits >>= second;
  uint64_t third = find_test(bits, 0x4924924924924924, ZEST_1D_THIRD_LIMIT);
  const zest_1d_shape *pair = by_third[third];
  __asm__("" : "+r"(pair));
  return pair + (bits >> 1 >> third & 1);
}

/* Planes past the block's last are left as they come, and may reach into later strings. */
ZEST_INLINE void store_line(const block_reader *in, const zest_1d_shape *shape, uint64_t bits,
                            uint64_t empty, uint8_t *string) {
  uint64_t head = _pdep_u64(_pext_u64(bits, shape->digits), shape->places);
  head |= (uint64_t)1 << shape->implied;
  store_word(string + empty / 2, head << empty % 2 * 4);

  uint64_t byte = (empty + shape->third) / 2 + 1;
  copy_four_words(string + byte, in->bytes, in->bit + shape->lengths[2 * byte - empty]);
}

/* False if the third coefficient comes too late for a shape, and before the block's end. */
ZEST_INLINE bool get_line(block_reader *in, uint8_t *string, uint64_t planes) {
  uint64_t bits = peek(in->bytes, in->bit), empty = trailing_zeros(bits);
  bits >>= empty % 64;
  if (in->stores) {
    store_word(string, 0);
  }
  if (UNLIKELY(empty > LINE_FEW_EMPTY)) {
    if (in->stores) {
      memset(string, 0, zest_block_bytes(1, 64));
    }
    empty = zest_min(empty, planes);
    if (empty >= PEEK_BITS) {
      return false;
    }
    bits = peek(in->bytes, in->bit + empty);
  }
  const zest_1d_shape *shape = find_shape(bits);
  empty = zest_min(empty, planes);
  planes -= empty;
  if (UNLIKELY(zest_min(shape->third, planes) > ZEST_1D_SHAPE_PLANES - 2)) {
    return false;
  }
  in->bit += empty;
  if (in->stores) {
    store_line(in, shape, bits, empty, string);
  }
  uint64_t shaped = zest_min(planes, ZEST_1D_SHAPE_PLANES);
  in->bit += 4 * (planes - shaped);
  __asm__("" : "+r"(in->bit)); /* the next term comes last, and must be added last */
  in->bit += shape->lengths[shaped];
  return true;
}

#endif

#endif
