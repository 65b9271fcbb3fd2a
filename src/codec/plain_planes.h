/* The bit-plane code in its plain form, one bit at a time. The fast forms are tested against it. */
#ifndef ZEST_CODEC_PLAIN_PLANES_H
#define ZEST_CODEC_PLAIN_PLANES_H

#include "codec/inline.h"

/* Bits from `end` on are dropped when written and zero when read; `bit` counts them all the same.
 */
typedef struct zest_plain_bits {
  uint8_t *bytes;
  uint64_t bit;
  uint64_t end;
} zest_plain_bits;

/* Keeps the earlier bits of the byte and clears the later ones. */
ZEST_INLINE void zest_plain_put(zest_plain_bits *out, uint64_t value, unsigned count) {
  for (unsigned i = 0; i < count; i++, out->bit++, value >>= 1) {
    if (out->bit < out->end) {
      uint8_t *byte = &out->bytes[out->bit / 8];
      unsigned place = out->bit % 8;
      *byte = (uint8_t)((place ? *byte & ((1U << place) - 1) : 0) | (value & 1) << place);
    }
  }
}

ZEST_INLINE uint64_t zest_plain_get(zest_plain_bits *in, unsigned count) {
  uint64_t value = 0;
  for (unsigned i = 0; i < count; i++, in->bit++) {
    if (in->bit < in->end) {
      value |= (uint64_t)(in->bytes[in->bit / 8] >> in->bit % 8 & 1) << i;
    }
  }
  return value;
}

/* Writes plane `k` of `count` negabinary coefficients, of which earlier planes have reached the
 * first `known`. Returns how many are known after it. */
ZEST_INLINE unsigned zest_plain_encode_plane(zest_plain_bits *out, const uint64_t *digits,
                                             unsigned count, unsigned k, unsigned known) {
  unsigned reach = count;
  while (reach > known && !(digits[reach - 1] >> k & 1)) {
    reach--;
  }
  for (unsigned i = 0; i < known; i++) {
    zest_plain_put(out, digits[i] >> k, 1);
  }
  if (known < count) {
    zest_plain_put(out, reach > known, 1);
  }
  for (unsigned i = known; i < reach && i < count - 1; i++) {
    zest_plain_put(out, digits[i] >> k, 1);
    if (digits[i] >> k & 1) {
      zest_plain_put(out, i + 1 < reach, 1);
    }
  }
  return reach;
}

/* Adds plane `k` to `digits`. The block's budget ends at bit `budget`. */
ZEST_INLINE unsigned zest_plain_decode_plane(zest_plain_bits *in, uint64_t *digits, unsigned count,
                                             unsigned k, unsigned known, uint64_t budget) {
  for (unsigned i = 0; i < known; i++) {
    digits[i] |= zest_plain_get(in, 1) << k;
  }
  while (known < count && zest_plain_get(in, 1)) {
    while (known < count - 1 && in->bit < budget && !zest_plain_get(in, 1)) {
      known++;
    }
    digits[known++] |= (uint64_t)1 << k;
  }
  return known;
}

#endif
