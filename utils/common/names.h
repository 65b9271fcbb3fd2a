/* How types, policies and shapes are spelled, and small facts about them. */
#ifndef UTILS_NAMES_H
#define UTILS_NAMES_H

#include "common/program.h"

#define POLICY_COUNT (ZEST_EXEC_HIP + 1)

enum { TEXT_BYTES = 128 };

extern const char *const policy_names[POLICY_COUNT];
extern const char *const type_codes[ZEST_DOUBLE + 1]; /* as in -t f32 */
extern const char *const type_names[ZEST_DOUBLE + 1]; /* as in zfp's statistics line */

/* Returned by value, so that it can stand in an argument list. */
typedef struct short_text {
  char text[TEXT_BYTES];
} short_text;

PRINTF_LIKE short_text short_format(const char *format, ...);

/* "100x48x20", x first. */
short_text shape_text(const zest_field *field);

/* Turns x-first sizes into C order, and back. */
void reverse_axes(zest_field *field);

/* A field of one value is left with no axes. */
zest_field without_unit_axes(const zest_field *field);

bool same_shape(const zest_field *a, const zest_field *b);

static inline uint64_t axis_size(const zest_field *field, unsigned axis) {
  return axis < field->dims ? field->size[axis] : 1;
}

static inline uint64_t value_count(const zest_field *field) {
  return axis_size(field, 0) * axis_size(field, 1) * axis_size(field, 2) * axis_size(field, 3);
}

static inline bool is_floating(zest_type type) { return type == ZEST_FLOAT || type == ZEST_DOUBLE; }
static inline bool is_gpu(zest_exec policy) { return policy >= ZEST_EXEC_CUDA; }

#endif
