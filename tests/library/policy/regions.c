#include "round_trip.h"

static zest_region choose_region(uint64_t *random, const zest_field *field) {
  zest_region region = {.box = *field};
  for (unsigned axis = 0; axis < field->dims; axis++) {
    if (!one_in(random, 4)) {
      region.origin[axis] = random_below(random, field->size[axis]);
      region.box.size[axis] = 1 + random_below(random, field->size[axis] - region.origin[axis]);
    }
    note("%s %u+%u", axis ? "" : "; region", (unsigned)region.origin[axis],
         (unsigned)region.box.size[axis]);
  }
  choose_strides(random, &region.box);
  return region;
}

static void check_box(uint64_t *random, const zest_field *field, const zest_region *region,
                      blob bytes, const array *due) {
  array decoded = new_array(region->box);
  placed data = place_array(random, &decoded, ANY_MEMORY);
  placed buffer = place(random, bytes, 1, ANY_MEMORY);
  uint8_t *first = data.bytes + decoded.first;
  if (region->window) {
    CHECK_STATUS(
        zest_decompress_region(subject, field, region, first, buffer.bytes, bytes.size - 1),
        ZEST_ERROR_TRUNCATED);
  }
  CHECK_OK(zest_decompress_region(subject, field, region, first, buffer.bytes, bytes.size));
  take_back(&buffer, NULL);
  take_back(&data, decoded.memory.bytes);
  CHECK(same_blobs(decoded.memory, due->memory));
  free_array(&decoded);
}

static void check_window(sample *given, const round_trip *trip, zest_region region,
                         const array *due) {
  const zest_field *field = &given->values.field;
  size_t padded = padded_bytes(trip->result.bits);
  zest_header header = {0};
  zest_trailer *trailer = NULL;
  if (!given->settings.no_header) {
    CHECK_OK(zest_read_header(subject, trip->stream.bytes, trip->stream.size, &header));
    CHECK_OK(zest_stream_set_params(subject, &header.params));
  }
  if (has_trailer(trip)) {
    CHECK_OK(zest_trailer_read(subject, field, trip->stream.bytes + padded,
                               trip->stream.size - padded, &trailer));
  }
  zest_window window = {.first_block_bit = header.bits, .trailer = trailer};
  uint64_t end;
  region.window = &window;
  zest_status status = zest_locate_region(subject, field, &region, &window.offset, &end);
  if (status == ZEST_OK && CHECK(window.offset < end && end <= padded)) {
    note("; window");
    blob bytes = {trip->stream.bytes + window.offset, end - window.offset};
    check_box(&given->random, field, &region, bytes, due);
  } else {
    CHECK_STATUS(status, ZEST_ERROR_UNSUPPORTED);
    CHECK(!given->settings.index && given->settings.mode != ZEST_MODE_RATE);
  }
  zest_trailer_close(trailer);
}

static void check_region(sample *given) {
  round_trip trip = reference_trip(given);
  zest_region region = choose_region(&given->random, &given->values.field);
  array due = crop(&trip.decoded, region.origin, region.box);
  blob stream = new_blob(trip.stream.size + (one_in(&given->random, 6) ? 24 : 0));
  memcpy(stream.bytes, trip.stream.bytes, trip.stream.size);
  check_box(&given->random, &given->values.field, &region, stream, &due);
  check_window(given, &trip, region, &due);
  free(stream.bytes);
  free_array(&due);
  free_trip(&trip);
}

static void regions_equal_the_whole_field(void) {
  for_each_sample(800, ANY, check_region);
  for_each_sample(4, ANY | LARGE, check_region);
}

/* The last row of blocks of a field of 2^34 values, whose stream exists only in that window. */
static void regions_reach_beyond_32_bits(void) {
  enum { SIDE = 1 << 14, DEPTH = 1 << 10, VALUES = SIDE * 16 };
  static float values[VALUES];
  for (unsigned place = 0; place < VALUES; place++) {
    values[place] = (float)(place % 1001) / 7;
  }
  sample row = sample_of(zest_field_3d(ZEST_FLOAT, SIDE, 4, 4), values,
                         (settings){.mode = ZEST_MODE_RATE, .number = 5.3, .no_header = true});
  round_trip trip = reference_trip(&row);
  zest_field field = zest_field_3d(ZEST_FLOAT, SIDE, DEPTH, DEPTH);
  zest_window window = {0};
  zest_region region = {{0, DEPTH - 4, DEPTH - 4}, row.values.field, &window, {0}};
  uint64_t end = 0;
  CHECK_OK(zest_locate_region(subject, &field, &region, &window.offset, &end));
  CHECK(end == zest_compress_bound(subject, &field) && end - window.offset == trip.stream.size);
  check_box(&row.random, &field, &region, trip.stream, &trip.decoded);
  free_trip(&trip);
  free_array(&row.values);
}

const CU_TestInfo region_tests[] = {TEST(regions_equal_the_whole_field),
                                    TEST(regions_reach_beyond_32_bits), CU_TEST_INFO_NULL};
