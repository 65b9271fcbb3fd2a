/* Missing values in fields so large that threads find and restore them in parts. */
#include "round_trip.h"

#include <math.h>

/* Runs and gaps of up to `longest` values, of two patterns, some of which end just where a part
 * does. */
static sample make_mask(zest_field field, uint64_t longest, uint64_t seed) {
  sample given = {.random = seed, .pattern = "a mask"};
  given.settings = (settings){ZEST_MODE_PRECISION, .number = 3, .threads = 3, .keep_missing = true,
                              .index = true};
  choose_strides(&given.random, &field);
  given.values = new_array(field);
  for (uint64_t place = 0; place < given.values.count;) {
    double number = (double[]){1, NAN, INFINITY}[random_below(&given.random, 3)];
    uint64_t end = place + 1 + random_below(&given.random, longest);
    end = one_in(&given.random, 2) && end >> 16 > place >> 16 ? end >> 16 << 16 : end;
    for (; place < end && place < given.values.count; place++) {
      set_number(&given.values, place, number);
    }
  }
  use_sample(&given);
  return given;
}

static void check_inner_region(sample *given) {
  round_trip trip = reference_trip(given);
  zest_region region = {.origin = {1}, .box = given->values.field};
  region.box.size[0] -= 3;
  array due = crop(&trip.decoded, region.origin, region.box);
  array decoded = new_array(region.box);
  CHECK_OK(zest_decompress_region(subject, &given->values.field, &region, array_data(&decoded),
                                  trip.stream.bytes, trip.stream.size));
  CHECK(same_blobs(decoded.memory, due.memory));
  free_array(&decoded);
  free_array(&due);
  free_trip(&trip);
}

static void runs_of_any_length_cross_parts(void) {
  const zest_field fields[] = {zest_field_1d(ZEST_FLOAT, 6 << 16),
                               zest_field_2d(ZEST_DOUBLE, 1001, 333),
                               zest_field_3d(ZEST_FLOAT, 20, 128, 128)};
  const uint64_t longest[] = {2, 300, 100000, 400000};
  for (unsigned number = 0; number < (on_gpu() ? 4 : 24); number++) {
    sample given = make_mask(fields[number % 3], longest[number % 4], number);
    check_round_trip(&given);
    check_inner_region(&given);
    free_array(&given.values);
  }
}

static void move_chapters(uint64_t *directory, uint64_t first, uint64_t end, int64_t places) {
  for (uint64_t chapter = first; chapter < end; chapter++) {
    directory[2 * chapter] += (uint64_t)places;
  }
}

/* All chapters from one on are moved back, so only a reader that crosses into that one can tell. */
static void no_damaged_chapter_is_passed_over(void) {
  enum { TRAILER_HEAD_WORDS = 4, LIST_HEAD_WORDS = 3, CHAPTER_RUNS = 128, SHIFT = 12000 };
  sample given = make_mask(zest_field_3d(ZEST_FLOAT, 64, 64, 48), 100, 1);
  given.settings.index = false;
  use_sample(&given);
  round_trip trip = reference_trip(&given);
  uint64_t *list =
      (uint64_t *)trip.stream.bytes + padded_bytes(trip.result.bits) / 8 + TRAILER_HEAD_WORDS;
  uint64_t chapters = (list[1] + CHAPTER_RUNS - 1) / CHAPTER_RUNS;
  CHECK(chapters > 10 && chapters < 30);
  for (uint64_t chapter = 2; chapter < chapters; chapter += on_gpu() ? 8 : 1) {
    move_chapters(list + LIST_HEAD_WORDS, chapter, chapters, -SHIFT);
    CHECK_STATUS(subject_decompress(&given, trip.stream, NULL).status, ZEST_ERROR_CORRUPT);
    move_chapters(list + LIST_HEAD_WORDS, chapter, chapters, SHIFT);
  }
  check_decoding(&given, &trip, trip.stream, trip.stream.size);
  free_trip(&trip);
  free_array(&given.values);
}

const CU_TestInfo mask_tests[] = {TEST(runs_of_any_length_cross_parts),
                                  TEST(no_damaged_chapter_is_passed_over), CU_TEST_INFO_NULL};
