/* Reads a block's planes into a zeroed string. Each get_planes function stops when planes become
 * verbatim or a limit is reached, and returns the plane that is next. */
#ifndef ZEST_SERIAL_PLANES_DECODE_PLANES_H
#define ZEST_SERIAL_PLANES_DECODE_PLANES_H

#include "codec/coding.h"
#include "serial/planes/block_reader.h"

/* In a search every 1 is followed by a bit that says whether another 1 is to come. The search's
 * first bit does the same, so a window gets a 1 put before it, which stands for the last known
 * coefficient. A subtraction then carries through every run of ones at once and marks the first of
 * each pair; the first 0 in second place ends the search. */
typedef struct search_window {
  uint64_t ones; /* the firsts of pairs, up to the stop */
  uint64_t stops;
} search_window;

/* `first` is 1 if the bit before the search is to be taken as 1, whatever it is. */
ZEST_INLINE search_window parse_window(uint64_t window, uint64_t first) {
  uint64_t marks = ((window << 1 | ODD_BITS) - (window | first)) ^ ODD_BITS;
  uint64_t stops = marks & ~(window | first);
  return (search_window){marks & (window | first) & (stops - 1), stops};
}

/* Reads a search of any length into the plane at bit `start` of the string, and returns the new
 * count of known coefficients. */
ZEST_INLINE uint64_t get_search(block_reader *in, uint8_t *string, uint64_t start, uint64_t known,
                                uint64_t values) {
  for (uint64_t paired = 1;;) {
    expect_bits(in, 1);
    uint64_t room = zest_min(zest_min(in->budget, sight(in)) - in->bit, PEEK_BITS - 2);
    search_window search = parse_window(low_bits(peek_at(in, in->bit), room) << 1, paired);
    uint64_t length = trailing_zeros(search.stops | (uint64_t)1 << room);
    uint64_t stopped = search.stops >> length & 1, unpaired = search.ones >> length;
    uint64_t searching = 1 ^ (stopped | unpaired), found = drop_followers(search.ones) >> 1;
    uint64_t span = length - count_ones(search.ones) + unpaired;
    if (known + span + searching >= values) { /* the last coefficient's 1 is not written */
      span = values - 1 - known;
      found = low_bits(found, span);
      in->bit += paired + span + count_ones(found);
      deposit(in, string, start + known, found | (uint64_t)1 << span % 64);
      return values;
    }
    in->bit += length;
    if (stopped | (in->bit == in->budget)) {
      deposit(in, string, start + known, found | searching << span);
      return known + span;
    }
    deposit(in, string, start + known, found);
    known += span;
    paired = unpaired;
  }
}

/* Decodes up to 14 planes from one window, up to four a step, and returns their number. A careful
 * reader stops short of what it cannot see, so that at most one step has to be taken again. */
ZEST_INLINE uint64_t get_window_1d(block_reader *in, uint64_t planes, uint64_t *known,
                                   uint64_t *found) {
  enum { FULL = 1 << ZEST_1D_WINDOW, MOST_PLANES = PEEK_BITS / 4 };
  uint64_t room = zest_min(in->budget - in->bit, PEEK_BITS - 1), count = 0;
  uint64_t window = low_bits(peek_at(in, in->bit), room) | (uint64_t)1 << room;
  uint64_t last_start = zest_min(planes - 1, MOST_PLANES - ZEST_1D_STEP_PLANES);
  do {
    const zest_1d_step *step =
        &zest_coder_tables.decode_1d[*known][zest_min(window, window % FULL + FULL)];
    uint64_t length = step->length[zest_min(planes - count, ZEST_1D_STEP_PLANES) - 1];
    *found |= (uint64_t)step->planes << 4 * count;
    *known = step->known;
    count += step->count;
    window >>= length;
    in->bit += length;
  } while ((count <= last_start) & (*known < ZEST_1D_STATES) & (window > 1) &
           (in->bit <= sight(in) - ZEST_1D_WINDOW));
  count = zest_min(count, planes);
  *found = low_bits(*found, 4 * count);
  return count;
}

ZEST_INLINE uint64_t get_planes_1d(block_reader *in, uint8_t *string, uint64_t plane,
                                   uint64_t planes) {
  for (uint64_t known = 0; plane < planes && known < ZEST_1D_STATES && in->bit < in->budget;) {
    expect_bits(in, (planes - plane) * (known + 1));
    uint64_t start = in->bit, reach = known, found = 0;
    uint64_t count = get_window_1d(in, planes - plane, &reach, &found);
    if (in->bit > sight(in)) { /* so the block has another byte */
      in->sure++;
      in->bit = start;
      continue;
    }
    deposit(in, string, 4 * plane, found);
    plane += count;
    known = reach;
  }
  return plane;
}

/* For 2D and 3D, where a plane fits a word and a search nearly always fits one window. The time
 * goes to the chain from one search's place to the next one's, so that is kept as short as it can
 * be. */
ZEST_INLINE uint64_t get_short_planes(block_reader *in, uint8_t *string, uint64_t plane,
                                      uint64_t planes, uint64_t values, uint64_t *known) {
  uint64_t before_search = in->bit + *known - 1, window = peek_at(in, before_search);
  bool shifts =
      values < 64 && !in->careful; /* two searches fit a window, so the load can go first */
  for (; plane < planes; plane++) {
    expect_bits(in, (planes - plane) * (*known + 1));
    uint64_t loaded = peek_at(in, before_search);
    search_window search = parse_window(shifts ? window : loaded, 1);
    uint64_t length = trailing_zeros(search.stops), ones = count_ones(search.ones);
    uint64_t reach = *known + length - ones, end = before_search + 1 + length;
    uint64_t next = (shifts ? 0 : before_search) + *known + 2 * length;
    __asm__("" : "+r"(next)); /* `ones` comes last, and must be subtracted last */
    if (UNLIKELY(reach >= values || end > zest_min(in->budget, sight(in)) ||
                 (values == 64 && length >= PEEK_BITS))) {
      break;
    }
    if (in->stores) {
      uint64_t bits = values < 64 ? peek_at(in, in->bit) : peek_word_at(in, in->bit);
      bits = low_bits(bits, *known) | drop_followers(search.ones) >> 1 << *known;
      memcpy(string + plane * values / 8, &bits, values < 64 ? 2 : 8);
    }
    in->bit = end;
    *known = reach;
    window = loaded >> (next - ones) % 64;
    before_search = (shifts ? before_search : 0) + next - ones;
  }
  return plane;
}

ZEST_INLINE uint64_t get_planes_large(block_reader *in, uint8_t *string, uint64_t plane,
                                      uint64_t planes, uint64_t values) {
  for (uint64_t known = 0; known < values - 1 && in->bit < in->budget; plane++) {
    if (values <= 64 && LIKELY(in->bit)) { /* that loop looks one bit back */
      plane = get_short_planes(in, string, plane, planes, values, &known);
    }
    if (plane == planes) {
      break;
    }
    expect_bits(in, (planes - plane) * (known + 1));
    get_verbatim(in, string, plane * values, values <= 64 ? known % 64 : known, true);
    known = get_search(in, string, plane * values, known, values);
  }
  return plane;
}

/* Returns the number of planes that were reached. */
ZEST_INLINE uint64_t get_planes(block_reader *in, uint8_t *string, uint64_t planes, unsigned dims) {
  uint64_t values = zest_block_values(dims);
  uint64_t most = zest_min(zest_min(planes, in->budget - in->bit), PEEK_BITS);
  expect_bits(in, planes);
  uint64_t plane = zest_min(trailing_zeros(peek_at(in, in->bit)), most);
  in->bit += plane;
  plane = dims == 1 ? get_planes_1d(in, string, plane, planes)
                    : get_planes_large(in, string, plane, planes, values);
  uint64_t rest = get_verbatim(in, string, plane * values, (planes - plane) * values, dims > 1);
  return plane + (rest + values - 1) / values;
}

#endif
