/* Reads the planes of a 2D or 3D block that no budget cuts. The time goes to
 * the chain from one search's place to the next one's, and to the branch that ends the loop. A 3D
 * string must be zeroed; a 2D one is left with other bits after its planes. */
#ifndef ZEST_SERIAL_PLANES_DECODE_SEARCHES_H
#define ZEST_SERIAL_PLANES_DECODE_SEARCHES_H

#include "serial/planes/decode_planes.h"

/* A window still holds a whole 2D search after this many empty planes. */
enum { SEARCHES_FEW_EMPTY = 16 };

typedef struct plane_place {
  uint8_t *end;  /* of the string's planes */
  uint64_t left; /* planes after this one */
  uint64_t search_bit;
  uint64_t known;
} plane_place;

/* `found` is the plane's bits from the known coefficients up. */
ZEST_INLINE void store_plane(const block_reader *in, const plane_place *at, uint64_t found,
                             uint64_t values) {
  if (in->stores) {
    uint64_t start = at->search_bit - at->known;
    uint64_t bits = values < 64 ? peek(in->bytes, start) : peek_word(in->bytes, start);
    bits = low_bits(bits, at->known) | found << at->known;
    memcpy(at->end - (at->left + 1) * (values / 8), &bits, zest_min(values, 64) / 8);
  }
}

typedef struct whole_search {
  uint64_t end;
  uint64_t found;
  uint64_t reach;
} whole_search;

static __attribute__((noinline)) whole_search get_long_search(const uint8_t *bytes, uint64_t bit,
                                                              uint64_t known) {
  block_reader in = {bytes, bit, UINT64_MAX, .stores = true};
  uint8_t plane[16] = {0};
  uint64_t reach = get_search(&in, plane, 0, known, 64);
  return (whole_search){in.bit, load_word(plane) >> known, reach};
}

/* The last coefficient's 1 is not written, so what was taken for it belongs to the next plane. */
ZEST_INLINE whole_search trim_search(const plane_place *at, uint64_t found, uint64_t reach,
                                     uint64_t values) {
  uint64_t span = zest_min(reach, values - 1) - at->known;
  found = low_bits(found, span);
  return (whole_search){at->search_bit + 1 + span + count_ones(found),
                        found | (uint64_t)(reach >= values) << span, reach};
}

/* Goes on to the last plane that has a search, and returns that search. */
ZEST_INLINE whole_search pass_searches(const block_reader *in, plane_place *at, uint64_t window,
                                       uint64_t values) {
  for (;; at->left--) {
    /* In 2D two searches and the known bits between them fit a window, so the load can go first. */
    uint64_t loaded = peek(in->bytes, at->search_bit);
    search_window search = parse_window((values < 64 ? window : loaded) << 1, 1);
    uint64_t length = trailing_zeros(search.stops), ones = count_ones(search.ones);
    uint64_t next = (values < 64 ? 0 : at->search_bit) + at->known + 2 * length;
    __asm__("" : "+r"(next)); /* `ones` comes last, and must be subtracted last */
    uint64_t reach = at->known + length - ones, found = drop_followers(search.ones) >> 1;
    next -= ones;
    if (values == 64 && UNLIKELY(length >= PEEK_BITS)) {
      whole_search whole = get_long_search(in->bytes, at->search_bit, at->known);
      if (!at->left || whole.reach >= values - 1) {
        return whole;
      }
      found = whole.found;
      reach = whole.reach;
      next = whole.end + reach;
    } else if (!at->left || reach >= values - 1) {
      return trim_search(at, found, reach, values);
    }
    store_plane(in, at, found, values);
    window = loaded >> next % 64;
    at->search_bit = (values < 64 ? at->search_bit : 0) + next;
    at->known = reach;
  }
}

/* Copying too much is cheaper than a loop of the right length. */
ZEST_INLINE void get_last_planes(block_reader *in, const plane_place *at, uint64_t values) {
  uint64_t bit = in->bit;
  in->bit += at->left * values;
  if (in->stores) {
    uint8_t *to = at->end - at->left * (values / 8);
    do {
      copy_four_words(to, in->bytes, bit);
      to += sizeof(four_words);
      bit += 8 * sizeof(four_words);
    } while (to < at->end);
    if (values == 64) {
      memset(at->end, 0, sizeof(four_words));
    }
  }
}

/* False if the block has more empty planes than a window shows. */
ZEST_INLINE bool get_searches(block_reader *in, uint8_t *string, uint64_t planes, uint64_t values) {
  uint64_t window = peek(in->bytes, in->bit), empty = zest_min(trailing_zeros(window), planes - 1);
  if (UNLIKELY(empty >= PEEK_BITS)) {
    return false;
  }
  if (values < 64 && in->stores) {
    memset(string, 0, SEARCHES_FEW_EMPTY * values / 8);
  }
  window >>= empty;
  if (values < 64 && UNLIKELY(empty > SEARCHES_FEW_EMPTY)) {
    window = peek(in->bytes, in->bit + empty);
    if (in->stores) {
      /* A call of memset would cost the whole loop its registers. */
      for (size_t word = 0; word * 64 < empty * values; word++) {
        store_word(string + 8 * word, 0);
        __asm__("");
      }
    }
  }
  plane_place at = {in->stores ? string + planes * (values / 8) : NULL, planes - 1 - empty,
                    in->bit + empty, 0};
  whole_search last = pass_searches(in, &at, window, values);
  store_plane(in, &at, last.found, values);
  in->bit = last.end;
  get_last_planes(in, &at, values);
  return true;
}

#endif
