/* How types, policies and fields' shapes are spelled, and small facts about them. */
#ifndef UTILS_NAMES_H
#define UTILS_NAMES_H

#include "common/program.h"

#define POLICY_COUNT (ZEST_EXEC_HIP + 1)
#define TYPE_COUNT (ZEST_COMPLEX_DOUBLE + 1)

enum { TEXT_BYTES = 128 };

extern const char *const policy_names[POLICY_COUNT];
extern const char *const type_codes[TYPE_COUNT]; /* as in -t f32 */
extern const char *const type_names[TYPE_COUNT]; /* as in zfp's statistics line */

/* Returned by value, so that it can stand in an argument list. */
typedef struct short_text {
  char text[TEXT_BYTES];
} short_text;

PRINTF_LIKE short_text short_format(const char *format, ...);

/* "100x48x20" for the joint 'x'. */
short_text lengths_text(const uint64_t *lengths, unsigned count, char joint);

static inline short_text shape_text(const zest_field *field) {
  return lengths_text(field->size, field->dims, 'x');
}

/* Turns x-first sizes into C order, and back. */
void reverse_lengths(uint64_t *lengths, unsigned count);

static inline void reverse_axes(zest_field *field) { reverse_lengths(field->size, field->dims); }

bool same_shape(const zest_field *a, const zest_field *b);

static inline uint64_t axis_size(const zest_field *field, unsigned axis) {
  return axis < field->dims ? field->size[axis] : 1;
}

static inline uint64_t value_count(const zest_field *field) {
  return axis_size(field, 0) * axis_size(field, 1) * axis_size(field, 2) * axis_size(field, 3);
}

/* Those that zfp has. */
static inline bool is_field_type(zest_type type) { return type <= ZEST_DOUBLE; }

/* A complex value has two parts, and any other is its own only part. */
static inline zest_type part_type(zest_type type) {
  return type == ZEST_COMPLEX_FLOAT ? ZEST_FLOAT : type == ZEST_COMPLEX_DOUBLE ? ZEST_DOUBLE : type;
}

static inline unsigned part_count(zest_type type) { return part_type(type) == type ? 1 : 2; }

static inline bool is_floating(zest_type type) {
  return part_type(type) == ZEST_FLOAT || part_type(type) == ZEST_DOUBLE || type == ZEST_FLOAT16 ||
         type == ZEST_BFLOAT16;
}

static inline bool keeps_tolerance(zest_type type) {
  return type != ZEST_INT32 && type != ZEST_INT64 && type != ZEST_UINT64;
}

static inline bool is_gpu(zest_exec policy) { return policy >= ZEST_EXEC_CUDA; }

#endif
