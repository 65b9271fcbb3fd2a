/* Converts lines of values. It is compiled for each instruction set, and left to the vectoriser
 * unless the processor converts float16 itself. */
#include "serial/common/lines.h"

#if defined(__F16C__) && defined(__AVX2__)
#include <immintrin.h>
#define HAS_FLOAT16_INSTRUCTIONS
#endif

/* Values need no alignment in host memory. */
typedef uint16_t loose_16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_64 __attribute__((aligned(1), may_alias));

ZEST_INLINE uint64_t load(const uint8_t *from, int64_t bytes) {
  return bytes == 1   ? *from
         : bytes == 2 ? *(const loose_16 *)from
         : bytes == 4 ? *(const loose_32 *)from
                      : *(const loose_64 *)from;
}

ZEST_INLINE void store(uint8_t *to, int64_t bytes, uint64_t value) {
  if (bytes == 1) {
    *to = (uint8_t)value;
  } else if (bytes == 2) {
    *(loose_16 *)to = (uint16_t)value;
  } else if (bytes == 4) {
    *(loose_32 *)to = (uint32_t)value;
  } else {
    *(loose_64 *)to = value;
  }
}

typedef struct form {
  zest_widener kind;
  int64_t own_bytes;
  int64_t carried_bytes;
} form;

ZEST_INLINE void convert(form of, zest_widening how, bool narrows, zest_line line) {
  uint8_t *restrict own = line.own;
  uint8_t *restrict carried = line.carried;
  if (narrows) {
    for (int64_t i = 0; i < line.count; i++) {
      store(own + i * line.own_step, of.own_bytes,
            zest_narrow(&how, of.kind, load(carried + i * line.carried_step, of.carried_bytes)));
    }
  } else {
    for (int64_t i = 0; i < line.count; i++) {
      store(carried + i * line.carried_step, of.carried_bytes,
            zest_widen(&how, of.kind, load(own + i * line.own_step, of.own_bytes)));
    }
  }
}

/* One of 2 to 4 components is gathered with vectors if its step is a constant. */
ZEST_INLINE bool gather_component(form of, zest_widening how, zest_line line, int64_t components) {
  if (line.own_step != components * of.own_bytes || line.carried_step != of.carried_bytes) {
    return false;
  }
  line.own_step = components * of.own_bytes;
  line.carried_step = of.carried_bytes;
  convert(of, how, false, line);
  return true;
}

/* Each branch has constants that let the compiler use vectors, or fewer instructions. */
ZEST_INLINE void specialise(form of, zest_widening how, bool narrows, zest_line line) {
  if (of.kind <= ZEST_WIDEN_NOTHING_64 && !narrows &&
      (gather_component(of, how, line, 2) || gather_component(of, how, line, 3) ||
       gather_component(of, how, line, 4))) {
    return;
  }
  if (line.own_step != of.own_bytes || line.carried_step != of.carried_bytes) {
    convert(of, how, narrows, line);
    return;
  }
  line.own_step = of.own_bytes;
  line.carried_step = of.carried_bytes;
  if (how.has_fill) {
    how.has_fill = true;
    convert(of, how, narrows, line);
  } else {
    how.has_fill = false;
    convert(of, how, narrows, line);
  }
}

static void convert_by_rule(const zest_widening *how, bool narrows, const zest_line *line) {
#define CASE(kind, own_bytes, carried_bytes)                                                       \
  case kind:                                                                                       \
    specialise((form){kind, own_bytes, carried_bytes}, *how, narrows, *line);                      \
    break;
  switch (how->kind) { ZEST_FOR_EACH_WIDENER(CASE) }
}

#ifdef HAS_FLOAT16_INSTRUCTIONS

/* No coding hides the wait for memory here, and the processor's own prefetch stops at each page. */
enum { SPAN_VALUES = 128, VECTOR_VALUES = 16, BYTES_AHEAD = 8192 };

/* Returns the float16 patterns, whichever way they went. */
ZEST_INLINE __m256i convert_vector(bool narrows, uint8_t *own, float *carried) {
  __m128i_u *halves = (__m128i_u *)own;
  if (!narrows) {
    _mm256_storeu_ps(carried, _mm256_cvtph_ps(_mm_loadu_si128(halves)));
    _mm256_storeu_ps(carried + 8, _mm256_cvtph_ps(_mm_loadu_si128(halves + 1)));
    return _mm256_loadu_si256((const __m256i_u *)own);
  }
  __m256i both =
      _mm256_set_m128i(_mm256_cvtps_ph(_mm256_loadu_ps(carried + 8), _MM_FROUND_TO_NEAREST_INT),
                       _mm256_cvtps_ph(_mm256_loadu_ps(carried), _MM_FROUND_TO_NEAREST_INT));
  _mm256_storeu_si256((__m256i_u *)own, both);
  return both;
}

/* The processor follows the rule unless a pattern is infinite, a NaN or the fill. False then. */
ZEST_INLINE bool convert_span(const zest_widening *how, bool narrows, zest_line span) {
  const short infinity = (short)zest_half_infinity(false);
  __m256i fill = _mm256_set1_epi16(how->has_fill ? (short)how->fill : infinity);
  __m256i exponent = _mm256_set1_epi16(infinity);
  __m256i special = _mm256_setzero_si256();
  for (int64_t i = 0; i < span.count; i += VECTOR_VALUES) {
    __builtin_prefetch((const void *)((uintptr_t)span.own + 2 * i + BYTES_AHEAD));
    __m256i halves = convert_vector(narrows, span.own + 2 * i, (float *)span.carried + i);
    special |= _mm256_cmpeq_epi16(halves & exponent, exponent) | _mm256_cmpeq_epi16(halves, fill);
  }
  return _mm256_testz_si256(special, special);
}

ZEST_INLINE void convert_float16(const zest_widening *how, bool narrows, zest_line rest) {
  while (rest.count >= VECTOR_VALUES) {
    zest_line span = rest;
    span.count =
        rest.count < SPAN_VALUES ? rest.count / VECTOR_VALUES * VECTOR_VALUES : SPAN_VALUES;
    if (!convert_span(how, narrows, span)) {
      convert_by_rule(how, narrows, &span);
    }
    rest.own += span.count * rest.own_step;
    rest.carried += span.count * rest.carried_step;
    rest.count -= span.count;
  }
  convert_by_rule(how, narrows, &rest);
}

#endif

zest_line_converter ZEST_EXPORT;

void ZEST_EXPORT(const zest_widening *how, bool narrows, const zest_line *line) {
#ifdef HAS_FLOAT16_INSTRUCTIONS
  if (how->kind == ZEST_WIDEN_FLOAT16 && line->own_step == 2 && line->carried_step == 4) {
    narrows ? convert_float16(how, true, *line) : convert_float16(how, false, *line);
    return;
  }
#endif
  convert_by_rule(how, narrows, line);
}
