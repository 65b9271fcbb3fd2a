/* Tolerances relative to the range, and the extremes that should not have set them. */
#include "round_trip.h"

#include <math.h>

enum { NX = 150, NY = 120, SLAB = 8 };

typedef struct scene {
  double level; /* the values are this plus up to `swing` */
  double swing;
  double extremes[2]; /* NAN for none */
  uint64_t copies;    /* of each */
  double fill;        /* declared and present, unless 0 */
  const char *named;  /* in the warning; NULL if none is due */
} scene;

static array make_scene(const scene *chosen, zest_type type) {
  array values = new_array(zest_field_2d(type, NX, NY));
  for (uint64_t place = 0; place < values.count; place++) {
    set_number(&values, place, chosen->level + chosen->swing * fabs(sin((double)place / 50)));
  }
  for (uint64_t copy = 0; copy < chosen->copies; copy++) {
    uint64_t place = values.count - 3 - copy * (values.count - 3) / chosen->copies;
    for (unsigned side = 0; side < 2 && !isnan(chosen->extremes[side]); side++) {
      set_number(&values, place + side, chosen->extremes[side]);
    }
  }
  set_number(&values, 1, chosen->fill ? chosen->fill : NAN);
  return values;
}

static double set_in_parts(const array *values, const uint8_t *data, uint64_t thickness) {
  zest_field part = zest_field_2d(values->field.type, NX, thickness);
  double tolerance = -1;
  CHECK_OK(zest_stream_set_relative_accuracy(subject, 1e-3, &part, data, &tolerance));
  for (uint64_t y = thickness; y < NY; y += thickness) {
    CHECK_OK(zest_stream_extend_relative_accuracy(subject, &part,
                                                  data + y * NX * values->value_bytes, &tolerance));
  }
  return tolerance;
}

static void check_scene(const scene *chosen, zest_type type) {
  sample given = {1, {.mode = ZEST_MODE_REVERSIBLE}, make_scene(chosen, type), "a scene"};
  given.settings.has_fill = given.settings.keep_missing = chosen->fill != 0;
  given.settings.fill = bits_at(&given.values, 1);
  use_sample(&given);
  note("; extreme %g", chosen->extremes[0]);
  placed data = place_array(&given.random, &given.values, on_gpu() ? DEVICE : ANY_MEMORY);
  zest_range range;
  CHECK_OK(zest_field_range(subject, &given.values.field, data.bytes, &range));
  for (uint64_t thickness = SLAB; thickness <= NY; thickness += NY - SLAB) {
    CHECK(set_in_parts(&given.values, data.bytes, thickness) == 1e-3 * (range.max - range.min));
    zest_result result;
    free(subject_compress(&given, 4 * given.values.memory.size, &result).bytes);
    CHECK(!(result.warnings & ZEST_WARNING_UNDECLARED_FILL) == !chosen->named);
    CHECK(!chosen->named ||
          strstr(zest_stream_warning(subject, ZEST_WARNING_UNDECLARED_FILL), chosen->named));
  }
  CHECK_OK(zest_stream_set_accuracy(subject, 1));
  CHECK_REFUSED(
      zest_stream_extend_relative_accuracy(subject, &given.values.field, data.bytes, NULL),
      ZEST_ERROR_ARGUMENT, "no relative tolerance");
  take_back(&data, NULL);
  free_array(&given.values);
}

static void a_repeated_extreme_that_wipes_out_the_rest_is_named(void) {
  static const scene scenes[] = {
      {5, 20, {1e10, NAN}, 2, 0, "value 1"},  {5, 20, {-99999, NAN}, 5000, 0, "-99999"},
      {5, 20, {1e6, -1e6}, 10, 0, "1000000"}, {5, 20, {-99999, NAN}, 10, 1e30, "-99999"},
      {5, 0, {99999, NAN}, 10, 0, "99999"},   {5, 20, {1e10, NAN}, 1, 0, NULL}, /* a spike */
      {5, 20, {-999, NAN}, 10, 0, NULL}, /* the rest keeps some detail */
      {0, 0, {1, NAN}, 5000, 0, NULL},   /* a mask */
      {0, 1, {0, 1}, 5000, 0, NULL},     /* a fraction, clipped at both ends */
      {-1, -1, {0.0, -0.0}, 5000, 0, NULL},   {7, 0, {NAN}, 0, 0, NULL}};
  for (size_t at = 0; at < sizeof scenes / sizeof *scenes; at++) {
    check_scene(&scenes[at], ZEST_FLOAT);
    check_scene(&scenes[at], ZEST_DOUBLE);
  }
}

const CU_TestInfo relative_tests[] = {TEST(a_repeated_extreme_that_wipes_out_the_rest_is_named),
                                      CU_TEST_INFO_NULL};
