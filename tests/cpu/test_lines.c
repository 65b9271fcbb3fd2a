/* Every engine converts lines of float16 as the rule does, whatever its instructions. */
#include "serial/engine.h"

#include <stdio.h>
#include <stdlib.h>

/* Each pattern's float, and around it those at which rounding turns. */
static const int32_t offsets[] = {0, 1, -1, 0xfff, 0x1000, 0x1001, 0x2000 - 1};

enum { PATTERNS = 1 << 16, OFFSETS = sizeof offsets / sizeof *offsets };

static uint16_t halves[PATTERNS];
static uint32_t floats[PATTERNS];

/* Lines of many lengths, so that special values fall in every part of one. */
static void convert(const zest_engine *engine, const zest_widening *how, bool narrows) {
  for (int64_t at = 0, count = 1; at < PATTERNS; at += count, count = count * 7 % 601) {
    zest_line line = {(uint8_t *)(halves + at), (uint8_t *)(floats + at), sizeof *halves,
                      sizeof *floats, (int64_t)zest_min(count, PATTERNS - at)};
    engine->convert_line(how, narrows, &line);
  }
}

/* Below the normal numbers, a float's low bits are not those that float16 drops. */
static uint32_t float_near(const zest_widening *how, uint32_t pattern, int32_t offset) {
  uint32_t wide = zest_widen_half(how, false, (int32_t)pattern);
  if ((pattern & 0x7fff) >= 0x400 || offset < 0xfff) {
    return wide + (uint32_t)offset;
  }
  float tie = zest_float_of_bits(wide) + (pattern >> 15 ? -0x1p-25F : 0x1p-25F);
  return zest_bits_of_float(tie) + (uint32_t)(offset - 0x1000);
}

static unsigned count_differences(const zest_engine *engine, const zest_widening *how) {
  unsigned wrong = 0;
  for (uint32_t at = 0; at < PATTERNS; at++) {
    halves[at] = (uint16_t)at;
  }
  convert(engine, how, false);
  for (uint32_t at = 0; at < PATTERNS; at++) {
    wrong += floats[at] != zest_widen_half(how, false, (int32_t)at);
  }
  for (unsigned turn = 0; turn < OFFSETS; turn++) {
    for (uint32_t at = 0; at < PATTERNS; at++) {
      floats[at] = float_near(how, at, offsets[turn]);
    }
    convert(engine, how, true);
    for (uint32_t at = 0; at < PATTERNS; at++) {
      wrong += halves[at] != (uint16_t)zest_narrow_half(how, false, floats[at]);
    }
  }
  return wrong;
}

int main(void) {
  static const zest_widening ways[] = {
      {ZEST_WIDEN_FLOAT16, .lossy = false},
      {ZEST_WIDEN_FLOAT16, .lossy = true},
      {ZEST_WIDEN_FLOAT16, .lossy = true, .has_fill = true, .fill = 0},
      {ZEST_WIDEN_FLOAT16, .lossy = true, .has_fill = true, .fill = 0xf0e2},
      {ZEST_WIDEN_FLOAT16, .lossy = true, .has_fill = true, .fill = 0x7bff}};
  const zest_engine *engines[ZEST_MAX_ENGINES];
  unsigned count = zest_list_engines(engines);
  int status = EXIT_SUCCESS;
  for (unsigned engine = 0; engine < count; engine++) {
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
      unsigned wrong = count_differences(engines[engine], &ways[way]);
      if (wrong) {
        printf("%s, way %zu: %u values differ\n", engines[engine]->name, way, wrong);
        status = EXIT_FAILURE;
      }
    }
  }
  return status;
}
