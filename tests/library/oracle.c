/* Compares bytes and decoded values with those of the system's libzfp. */
#include "hard_bounds.h"
#include "round_trip.h"

#include <float.h>
#include <zfp.h>

/* zfp reads and writes whole words, and does not check the size of its buffer. */
enum { SLACK = 4096 };

static zfp_field *field_for_zfp(const array *values) {
  const uint64_t *size = values->field.size;
  const int64_t *stride = values->field.stride;
  unsigned dims = values->field.dims;
  zfp_field *field =
      zfp_field_4d(array_data(values), (zfp_type)values->field.type, size[0],
                   dims > 1 ? size[1] : 0, dims > 2 ? size[2] : 0, dims > 3 ? size[3] : 0);
  zfp_field_set_stride_4d(field, stride[0], stride[1], stride[2], stride[3]);
  return field;
}

static zfp_stream *open_zfp(const sample *given, blob buffer) {
  const settings *chosen = &given->settings;
  const zest_field *field = &given->values.field;
  zfp_stream *zfp = zfp_stream_open(stream_open(buffer.bytes, buffer.size));
  if (chosen->mode == ZEST_MODE_RATE) {
    zfp_stream_set_rate(zfp, chosen->number, (zfp_type)field->type, field->dims, zfp_false);
  } else if (chosen->mode == ZEST_MODE_PRECISION) {
    zfp_stream_set_precision(zfp, (unsigned)chosen->number);
  } else if (chosen->mode == ZEST_MODE_ACCURACY) {
    zfp_stream_set_accuracy(zfp, chosen->number);
  } else if (chosen->mode == ZEST_MODE_EXPERT) {
    const zest_params *params = &chosen->params;
    CHECK(zfp_stream_set_params(zfp, params->minbits, params->maxbits, params->maxprec,
                                params->minexp));
  } else {
    zfp_stream_set_reversible(zfp);
  }
  return zfp;
}

static void close_zfp(zfp_stream *zfp, zfp_field *field) {
  stream_close(zfp_stream_bit_stream(zfp));
  zfp_stream_close(zfp);
  zfp_field_free(field);
}

/* The result is padded to 8 bytes, whatever the size of zfp's words. */
static blob compress_by_zfp(const sample *given) {
  blob stream = new_blob(zest_compress_bound(subject, &given->values.field) + SLACK);
  memset(stream.bytes, 0, stream.size);
  zfp_stream *zfp = open_zfp(given, stream);
  zfp_field *field = field_for_zfp(&given->values);
  CHECK(given->settings.no_header || zfp_write_header(zfp, field, ZFP_HEADER_FULL));
  stream.size = padded_bytes(8 * zfp_compress(zfp, field));
  close_zfp(zfp, field);
  return stream;
}

static array decompress_by_zfp(const sample *given, blob stream) {
  array decoded = new_array(given->values.field);
  blob padded = new_blob(stream.size + SLACK);
  memcpy(padded.bytes, stream.bytes, stream.size);
  zfp_stream *zfp = open_zfp(given, padded);
  zfp_field *field = field_for_zfp(&decoded);
  if (!given->settings.no_header) {
    zfp_field *described = zfp_field_alloc();
    zfp_stream_set_precision(zfp, 1);
    CHECK(zfp_read_header(zfp, described, ZFP_HEADER_FULL));
    CHECK(zfp_field_metadata(described) == zfp_field_metadata(field));
    zfp_field_free(described);
  }
  CHECK(zfp_decompress(zfp, field));
  close_zfp(zfp, field);
  free(padded.bytes);
  return decoded;
}

static void check_against_zfp(sample *given) {
  round_trip trip = subject_trip(given);
  blob stream = compress_by_zfp(given);
  array decoded = decompress_by_zfp(given, stream);
  CHECK(same_blobs(trip.stream, stream));
  CHECK(same_blobs(trip.decoded.memory, decoded.memory));
  free(stream.bytes);
  free_array(&decoded);
  free_trip(&trip);
}

static void seeded_fields_equal_zfp(void) { for_each_sample(2000, 0, check_against_zfp); }
static void large_fields_equal_zfp(void) { for_each_sample(6, LARGE, check_against_zfp); }
static void real_fields_equal_zfp(void) { for_each_real_field(check_against_zfp); }

static void check_read_by_zfp(sample *given) {
  round_trip trip = subject_trip(given);
  array decoded = decompress_by_zfp(given, trip.stream);
  bool agree = true;
  for (uint64_t place = 0; place < decoded.count; place++) {
    agree &= is_missing(given, place) || bits_at(&decoded, place) == bits_at(&trip.decoded, place);
  }
  CHECK(agree);
  free_array(&decoded);
  free_trip(&trip);
}

static void zfp_reads_streams_with_trailers(void) {
  for_each_sample(500, WITH_TRAILERS, check_read_by_zfp);
}

static bool zfp_keeps_tolerance(sample *given) {
  use_plain_tolerance(given);
  blob stream = compress_by_zfp(given);
  array decoded = decompress_by_zfp(given, stream);
  bool kept = keeps_bound(given, &decoded, given->settings.number);
  free(stream.bytes);
  free_array(&decoded);
  return kept;
}

/* zfp is the judge: a breach must warn, and is allowed only where zfp's own stream has one. */
static void check_bound_in_zfp(sample *given) {
  if (!use_hard_bound(given)) {
    return;
  }
  round_trip trip = subject_trip(given);
  array decoded = decompress_by_zfp(given, trip.stream);
  double tolerance = given->settings.number;
  bool warned = trip.result.warnings & ZEST_WARNING_TOLERANCE;
  CHECK(keeps_bound(given, &decoded, tolerance) || warned);
  CHECK(warned || same_blobs(decoded.memory, trip.decoded.memory));
  given->settings.non_negative = false;
  CHECK(keeps_bound(given, &decoded, tolerance) || !zfp_keeps_tolerance(given));
  free_array(&decoded);
  free_trip(&trip);
}

static void seeded_fitted_fields_keep_their_bounds_in_zfp(void) {
  for_each_sample(6000, SMALL, check_bound_in_zfp);
  for_each_sample(400, 0, check_bound_in_zfp);
}

static void check_fitted_with_trailer(sample *given) {
  if (given->settings.mode == ZEST_MODE_ACCURACY || given->settings.mode == ZEST_MODE_RATE) {
    given->settings.fit = ZEST_FIT_FAST;
    given->settings.no_header = false;
    use_sample(given);
    check_read_by_zfp(given);
  }
}

static void zfp_reads_fitted_streams_with_trailers(void) {
  for_each_sample(800, WITH_TRAILERS, check_fitted_with_trailer);
  for_each_real_field(check_fitted_with_trailer);
}

static void check_four(zest_type type, const void *values, zest_mode mode, double number) {
  sample given =
      sample_of(zest_field_1d(type, 4), values, (settings){.mode = mode, .number = number});
  check_against_zfp(&given);
  free_array(&given.values);
}

static void warnings_leave_the_bytes_alone(void) {
  check_four(ZEST_FLOAT, (float[]){10, 11, 1e36F, 13}, ZEST_MODE_ACCURACY, 0.01);
  check_four(ZEST_FLOAT, (float[]){1e6F, 0.001F, 0.002F, 0.003F}, ZEST_MODE_ACCURACY, 1e-4);
  check_four(ZEST_FLOAT, (float[]){30, -31, -25, 4}, ZEST_MODE_ACCURACY, 64);
  check_four(ZEST_FLOAT, (float[]){FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX}, ZEST_MODE_ACCURACY, 1e36);
  check_four(ZEST_INT32, (int32_t[]){10, 21, 33, 47}, ZEST_MODE_ACCURACY, 1);
  check_four(ZEST_INT32, (int32_t[]){INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX}, ZEST_MODE_RATE,
             8);
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(seeded_fields_equal_zfp),
                                      TEST(large_fields_equal_zfp),
                                      TEST(real_fields_equal_zfp),
                                      TEST(zfp_reads_streams_with_trailers),
                                      TEST(seeded_fitted_fields_keep_their_bounds_in_zfp),
                                      TEST(zfp_reads_fitted_streams_with_trailers),
                                      TEST(warnings_leave_the_bytes_alone),
                                      CU_TEST_INFO_NULL};
  return run_on_policy(argc, argv, (const CU_TestInfo *const[]){tests, NULL});
}
