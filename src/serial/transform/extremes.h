/* The least and the greatest valid value among consecutive ones, and the count of the missing. */
#ifndef ZEST_SERIAL_TRANSFORM_EXTREMES_H
#define ZEST_SERIAL_TRANSFORM_EXTREMES_H

#include "serial/common/stages.h"
#include "serial/transform/numbers.h"

typedef struct lane_extremes {
  vector least;
  vector most;
  vector missing;
} lane_extremes;

/* Maps a value to the integer that sorts like it, and back. */
ZEST_INLINE vector key_of(const zest_coding *coding, vector bits) {
  return bits ^ (is_less(bits, splat(0)) & (coding->floating ? ~SIGN_BIT : 0));
}

ZEST_INLINE void scan_vector(const zest_coding *coding, vector bits, vector present,
                             lane_extremes *found) {
  vector missing = is_missing(coding, bits);
  if (coding->passes_over) {
    missing |= (vector)(bits == splat(coding->passed_over));
  }
  vector valid = present & ~missing;
  vector key = key_of(coding, bits);
  found->least = least_of(found->least, select_bits(valid, key, splat(~SIGN_BIT)));
  found->most = most_of(found->most, select_bits(valid, key, splat(SIGN_BIT)));
  found->missing -= present & missing;
}

enum { STRETCH_VALUES = 32 * LANES, CAREFUL_VALUES = 8 * STRETCH_VALUES };

ZEST_INLINE bool spans(const zest_coding *coding, vector least, vector most, uint64_t pattern) {
  vector key = key_of(coding, splat((word)pattern));
  return any_bit(~(is_less(key, least) | is_less(most, key)));
}

/* Takes every value of a stretch as valid. False, with nothing added, unless its range shows that
 * to be so. */
ZEST_INLINE bool scan_valid_stretch(const zest_coding *coding, const word *values,
                                    lane_extremes *found) {
  vector least = splat(~SIGN_BIT), most = splat(SIGN_BIT), one, other;
  ROLLED for (size_t i = 0; i < STRETCH_VALUES; i += 2 * LANES) {
    memcpy(&one, values + i, sizeof one);
    memcpy(&other, values + i + LANES, sizeof other);
    least = least_of(least, least_of(key_of(coding, one), key_of(coding, other)));
    most = most_of(most, most_of(key_of(coding, one), key_of(coding, other)));
  }
  if (any_bit(is_missing(coding, key_of(coding, least)) |
              is_missing(coding, key_of(coding, most))) ||
      (coding->has_fill && spans(coding, least, most, coding->fill)) ||
      (coding->passes_over && spans(coding, least, most, coding->passed_over))) {
    return false;
  }
  found->least = least_of(found->least, least);
  found->most = most_of(found->most, most);
  return true;
}

/* `count` is below 2^32. */
static void scan(const zest_coding *shared, const void *values, size_t count,
                 zest_extremes *found) {
  const zest_coding coding = *shared;
  const word *next = values;
  lane_extremes lanes = {splat(~SIGN_BIT), splat(SIGN_BIT), {0}};
  vector bits, present = {0};
  while (count >= LANES) {
    while (count >= STRETCH_VALUES && scan_valid_stretch(&coding, next, &lanes)) {
      count -= STRETCH_VALUES;
      next += STRETCH_VALUES;
    }
    /* Missing values come in crowds. */
    size_t careful = zest_min(count - count % LANES, CAREFUL_VALUES);
    count -= careful;
    for (const word *end = next + careful; next < end; next += LANES) {
      memcpy(&bits, next, sizeof bits);
      scan_vector(&coding, bits, splat(-1), &lanes);
    }
  }
  vector rest = {0};
  memcpy(&rest, next, count * sizeof(word));
  memset(&present, 0xff, count * sizeof(word));
  scan_vector(&coding, rest, present, &lanes);
  for (unsigned lane = 0; lane < LANES; lane++) {
    zest_extremes one = {(signed_word)lanes.least[lane], (signed_word)lanes.most[lane],
                         lanes.missing[lane]};
    zest_merge_extremes(found, &one);
  }
}

#endif
