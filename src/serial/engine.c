#include "serial/engine.h"

#include <stdlib.h>
#include <string.h>

#include "serial/planes/tables.h"

/* CMakeLists.txt gives these names to the builds of transform/lanes.c, transform/lines.c,
 * planes_simd/across.c and planes/coder.c. */
extern const zest_lanes zest_lanes_portable_32, zest_lanes_portable_64;
extern const zest_lanes zest_lanes_avx2_32, zest_lanes_avx2_64;
extern const zest_lanes zest_lanes_avx512_32, zest_lanes_avx512_64;
extern const zest_lanes zest_lanes_neon_32, zest_lanes_neon_64;
extern const zest_lane_coder zest_across_avx2_32, zest_across_avx2_64;
extern const zest_lane_coder zest_across_avx512_32, zest_across_avx512_64;
extern const zest_lane_coder zest_across_vbmi2_32, zest_across_vbmi2_64;
extern const zest_coder zest_coders_portable[], zest_coders_bmi[], zest_coders_pdep[];
extern zest_line_converter zest_lines_portable, zest_lines_avx2;

static const zest_engine portable = {"scalar",
                                     zest_lines_portable,
                                     &zest_lanes_portable_32,
                                     &zest_lanes_portable_64,
                                     zest_coders_portable,
                                     {NULL}};

#if defined(ZEST_BUILD_X86)

/* 1D and 2D are coded in 32-bit lanes and 3D in 64-bit ones, whatever the width of the values. */
static const zest_engine avx2_without_pdep = {
    "avx2",
    zest_lines_avx2,
    &zest_lanes_avx2_32,
    &zest_lanes_avx2_64,
    zest_coders_bmi,
    {&zest_across_avx2_32, &zest_across_avx2_32, &zest_across_avx2_64}};
static const zest_engine avx2 = {
    "avx2",
    zest_lines_avx2,
    &zest_lanes_avx2_32,
    &zest_lanes_avx2_64,
    zest_coders_pdep,
    {&zest_across_avx2_32, &zest_across_avx2_32, &zest_across_avx2_64}};
static const zest_engine avx512 = {
    "avx512",
    zest_lines_avx2,
    &zest_lanes_avx512_32,
    &zest_lanes_avx512_64,
    zest_coders_pdep,
    {&zest_across_avx512_32, &zest_across_avx512_32, &zest_across_avx512_64}};
static const zest_engine avx512_with_vbmi2 = {
    "avx512",
    zest_lines_avx2,
    &zest_lanes_avx512_32,
    &zest_lanes_avx512_64,
    zest_coders_pdep,
    {&zest_across_vbmi2_32, &zest_across_vbmi2_32, &zest_across_vbmi2_64}};

/* Before Zen 3, AMD's PDEP and PEXT take hundreds of cycles. */
static bool pdep_is_slow(void) {
  return __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
}

static unsigned list_vector_engines(const zest_engine **engines) {
  unsigned count = 0;
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) {
    return count;
  }
  engines[count++] = pdep_is_slow() ? &avx2 : &avx2_without_pdep;
  engines[count++] = pdep_is_slow() ? &avx2_without_pdep : &avx2;
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    engines[count++] = &avx512;
    if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq")) {
      engines[count++] = &avx512_with_vbmi2;
    }
  }
  return count;
}

#elif defined(ZEST_BUILD_NEON)

static const zest_engine neon = {
    "neon", zest_lines_portable, &zest_lanes_neon_32, &zest_lanes_neon_64, zest_coders_portable,
    {NULL}};

static unsigned list_vector_engines(const zest_engine **engines) {
  engines[0] = &neon;
  return 1;
}

#else

static unsigned list_vector_engines(const zest_engine **engines) {
  (void)engines;
  return 0;
}

#endif

/* Slowest first. */
unsigned zest_list_engines(const zest_engine *engines[ZEST_MAX_ENGINES]) {
  zest_prepare_tables();
  engines[0] = &portable;
  return 1 + list_vector_engines(engines + 1);
}

const zest_engine *zest_choose_engine(void) {
  const zest_engine *engines[ZEST_MAX_ENGINES];
  unsigned count = zest_list_engines(engines);
  const char *cap = getenv("ZEST_ISA");
  for (unsigned i = count; cap && i--;) {
    if (strcmp(engines[i]->name, cap) == 0) {
      return engines[i];
    }
  }
  return engines[count - 1];
}
