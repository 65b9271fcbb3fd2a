/* A stream's settings, and how its calls report failure. */
#ifndef ZEST_CORE_STREAM_H
#define ZEST_CORE_STREAM_H

#include "backend/fp_environment.h"
#include "backend/gpu_calls.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(size_t) == 8,
               "zest needs a 64-bit little-endian machine");

/* One end of the values that a relative tolerance has seen. The low end holds them negated. */
typedef struct zest_range_end {
  double extreme;
  double next;    /* the nearest other value that was seen, or -infinity */
  uint64_t count; /* of the extreme, as far as it was counted */
} zest_range_end;

/* How a search for a target reaches sizes and errors that no tolerance gives by itself. */
typedef struct zest_tuning {
  /* The fit tries the tolerance's steps, but accepts only errors this many octaves below it. */
  double restraint;
  bool by_decoding; /* even where residuals would do, since its results step at other places */
} zest_tuning;

typedef struct zest_relative {
  bool is_set;
  double fraction;
  double magnitude;
  zest_tuning tuning;
  zest_range_end high;
  zest_range_end low;
  char warning[ZEST_SENTENCE_BYTES];        /* empty unless an extreme looks like a fill value */
  char excess_warning[ZEST_SENTENCE_BYTES]; /* empty unless it exceeds a target's margin */
} zest_relative;

/* The fields of zest_stream_reserve_shapes. */
typedef struct zest_shapes {
  zest_field *fields;
  size_t count;
  size_t largest; /* the one with the most blocks */
} zest_shapes;

struct zest_stream {
  const zest_backend *backend;
  zest_exec exec;

  /* A rate gives its bits only with a field's type and dimensions, so it is kept apart. */
  zest_params params;
  bool has_rate;
  uint32_t rate_bits[4];
  bool has_tolerance;
  bool tolerance_was_given; /* not only spelled by parameters, which a fit must leave alone */
  double tolerance;

  zest_fit_effort fit;
  bool non_negative;
  bool has_pointwise;
  bool has_magnitude;
  double pointwise;
  double magnitude;

  zest_checksum checksum;
  bool header;
  bool index;
  bool keep_missing;
  bool expect_trailer;
  bool empty_trailer;
  uint32_t fill_type; /* 0 if no fill value is declared */
  uint64_t fill;

  zest_relative relative;
  zest_shapes shapes;
  zest_context context;
  char error[ZEST_SENTENCE_BYTES];
};

__attribute__((cold, format(printf, 2, 3))) void zest_set_error(zest_stream *stream,
                                                                const char *format, ...);

/* Keeps the sentence and yields the status. A macro, so that analysers see which status it is. */
#define ZEST_FAIL(stream, status, ...) (zest_set_error(stream, __VA_ARGS__), status)

#define ZEST_FAIL_PLAINLY(stream, status)                                                          \
  ZEST_FAIL(stream, status, "%s", zest_status_message(status))

#define ZEST_TRY(call)                                                                             \
  do {                                                                                             \
    zest_status tried = (call);                                                                    \
    if (tried != ZEST_OK) {                                                                        \
      return tried;                                                                                \
    }                                                                                              \
  } while (0)

/* Returns from the calling function if the stream or a required pointer is NULL. */
#define ZEST_REQUIRE(stream, pointer)                                                              \
  do {                                                                                             \
    if (!(stream) || !(pointer)) {                                                                 \
      return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The argument `%s` is NULL.", #pointer);       \
    }                                                                                              \
  } while (0)

/* Refuses a structure unless the `size` bytes of its reserved member are zero. */
static inline zest_status zest_check_reserved(zest_stream *stream, const void *reserved,
                                              size_t size, const char *structure) {
  uint32_t any = 0;
  for (size_t at = 0; at < size; at += sizeof any) {
    uint32_t word;
    __builtin_memcpy(&word, (const char *)reserved + at, sizeof word);
    any |= word;
  }
  return any ? ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                         "The reserved members of a %s are not zero: start it from {0}.", structure)
             : ZEST_OK;
}

/* Runs a setter in the default floating-point environment. The volatile copy keeps its arithmetic
 * after the switch. */
static inline zest_status zest_set_number(zest_stream *stream,
                                          zest_status (*use)(zest_stream *, double),
                                          volatile double number) {
  ZEST_REQUIRE(stream, stream);
  zest_fp_environment saved = zest_fp_use_default();
  volatile zest_status status = use(stream, number);
  zest_fp_restore(saved);
  return status;
}

/* Completes a call's result and hands it to a caller that wants it. */
static inline zest_status zest_report(zest_status status, zest_result *found, zest_result *wanted) {
  found->status = status;
  if (wanted) {
    *wanted = *found;
  }
  return status;
}

/* Gives a back end's failure its sentence. */
zest_status zest_explain(zest_stream *stream, zest_status status);

/* Fails with ZEST_ERROR_CAPACITY unless `needed` bytes fit. */
zest_status zest_check_capacity(zest_stream *stream, uint64_t needed, uint64_t capacity);

/* Fails with ZEST_ERROR_TRUNCATED unless `size` bytes hold `bits` bits. */
zest_status zest_check_length(zest_stream *stream, uint64_t bits, uint64_t size);

static inline uint64_t zest_whole_bytes(uint64_t bits) { return zest_divide_up(bits, 8); }

#endif
