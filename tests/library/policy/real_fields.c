#include "round_trip.h"

#include <stdio.h>

static void check_real_field(sample *given) {
  check_round_trip(given);
  if (given->settings.mode != ZEST_MODE_ACCURACY) {
    return;
  }
  given->settings.index = true;
  use_sample(given);
  check_round_trip(given);
  round_trip trip = reference_trip(given);
  size_t stream_bytes = padded_bytes(trip.result.bits);
  double share = (double)(trip.stream.size - stream_bytes) / (double)stream_bytes;
  printf("\n    %s: the index adds %.2f%% ", given->pattern, 100 * share);
  CHECK(share < 0.05);
  free_trip(&trip);
}

static void real_fields_with_a_small_index(void) { for_each_real_field(check_real_field); }

static void a_real_land_mask_costs_less_than_zeros(void) {
  const float fill = 9.96921e36F;
  sample ocean;
  if (!load_real_field("pop_temp_fill_320x384.f32", &ocean)) {
    return;
  }
  settings plain = {.mode = ZEST_MODE_ACCURACY, .number = 0.01};
  ocean.settings = plain;
  use_sample(&ocean);
  round_trip undeclared = subject_trip(&ocean);
  CHECK(undeclared.result.warnings == ZEST_WARNING_TOLERANCE);

  ocean.settings.keep_missing = ocean.settings.has_fill = true;
  memcpy(&ocean.settings.fill, &fill, sizeof fill);
  use_sample(&ocean);
  check_round_trip(&ocean);
  round_trip declared = subject_trip(&ocean);
  CHECK(!declared.result.warnings && largest_error(&ocean, &declared.decoded) <= 0.01);

  for (uint64_t place = 0; place < ocean.values.count; place++) {
    if (is_missing(&ocean, place)) {
      set_number(&ocean.values, place, 0);
    }
  }
  ocean.settings = plain;
  use_sample(&ocean);
  round_trip zeros = reference_trip(&ocean);
  printf("%zu bytes, against %zu with zeros ", declared.stream.size,
         whole_bytes(zeros.result.bits));
  CHECK(declared.stream.size <= whole_bytes(zeros.result.bits));
  free_trip(&undeclared);
  free_trip(&declared);
  free_trip(&zeros);
  free_array(&ocean.values);
}

const CU_TestInfo real_field_tests[] = {TEST(real_fields_with_a_small_index),
                                        TEST(a_real_land_mask_costs_less_than_zeros),
                                        CU_TEST_INFO_NULL};
