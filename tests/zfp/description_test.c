/* The calls that describe fields, modes and policies give what zfp's give. */
#include "transcript.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t our_layout(void *to);
size_t their_layout(void *to);

#define PICK(seed, choices) (choices)[random_below(seed, sizeof(choices) / sizeof *(choices))]

static void test_layouts_and_constants(void) {
  uint64_t ours[200];
  uint64_t theirs[200];
  size_t size = our_layout(ours);
  CU_ASSERT_EQUAL_FATAL(their_layout(theirs), size);
  CU_ASSERT_EQUAL(memcmp(ours, theirs, size), 0);
  library = our_library;
  CU_ASSERT_EQUAL(ZFP(zfp_codec_version), ZFP_CODEC);
  CU_ASSERT_EQUAL(ZFP(zfp_library_version), ZFP_MAKE_VERSION(1, 0, 1));
  CU_ASSERT_EQUAL(ZFP(stream_alignment)(), our_word_bits());
  CU_ASSERT_PTR_NOT_NULL(strstr(ZFP(zfp_version_string), "zest"));
  CU_ASSERT_PTR_NOT_NULL(strstr(ZFP(zfp_version_string), "zfp version 1.0.1 "));
  library = their_library;
  CU_ASSERT_PTR_NULL(strstr(ZFP(zfp_version_string), "zest"));
}

static void note_field(const zfp_field *field) {
  size_t size[4] = {9, 9, 9, 9};
  ptrdiff_t stride[4] = {9, 9, 9, 9};
  NOTE(digest(&field->nx, sizeof *field - offsetof(zfp_field, nx)));
  NOTE(ZFP(zfp_field_pointer)(field));
  NOTE(ZFP(zfp_field_begin)(field));
  NOTE(ZFP(zfp_field_type)(field));
  NOTE(ZFP(zfp_field_precision)(field));
  NOTE(ZFP(zfp_field_dimensionality)(field));
  NOTE(ZFP(zfp_field_size)(field, NULL));
  NOTE(ZFP(zfp_field_size)(field, size));
  NOTE(digest(size, sizeof size));
  NOTE(ZFP(zfp_field_stride)(field, NULL));
  NOTE(ZFP(zfp_field_stride)(field, stride));
  NOTE(digest(stride, sizeof stride));
  NOTE(ZFP(zfp_field_size_bytes)(field));
  NOTE(ZFP(zfp_field_blocks)(field));
  NOTE(ZFP(zfp_field_is_contiguous)(field));
  if (field->type && field->nx) {
    NOTE(ZFP(zfp_field_metadata)(field));
  }
}

static zfp_field *construct(uint64_t *seed, const size_t n[4]) {
  void *data = one_in(seed, 4) ? NULL : (void *)0x700000000000;
  zfp_type type = (zfp_type)random_below(seed, 5);
  switch (random_below(seed, 5)) {
  case 1:
    return ZFP(zfp_field_1d)(data, type, n[0]);
  case 2:
    return ZFP(zfp_field_2d)(data, type, n[0], n[1]);
  case 3:
    return ZFP(zfp_field_3d)(data, type, n[0], n[1], n[2]);
  case 4:
    return ZFP(zfp_field_4d)(data, type, n[0], n[1], n[2], n[3]);
  default:
    return ZFP(zfp_field_alloc)();
  }
}

/* Runs one call, then notes all that can be seen of the field. */
#define STEP(name, ...) (ZFP(zfp_field_set_##name)(field, __VA_ARGS__), note_field(field))

static void describe_fields(uint64_t *seed) {
  static const size_t sizes[] = {1, 2, 4, 5, 8, 13};
  static const size_t limits[] = {4096, 4097, 65536, 65537, 1 << 24, (1 << 24) + 1};
  size_t n[4];
  ptrdiff_t s[4];
  for (unsigned axis = 0; axis < 4; axis++) {
    n[axis] = PICK(seed, sizes);
    s[axis] = random_between(seed, -5, 5);
  }
  size_t *widest = &n[random_below(seed, 4)];
  *widest = one_in(seed, 2) ? PICK(seed, limits) : *widest;
  zfp_field *field = construct(seed, n);
  note_field(field);
  NOTE(ZFP(zfp_field_set_type)(field, (zfp_type)random_below(seed, 6)));
  STEP(size_4d, n[3], n[2], n[1], n[0]);
  STEP(stride_4d, s[0], s[1], s[2], s[3]);
  STEP(size_3d, n[0], n[2], n[1]);
  STEP(stride_3d, s[3], s[0], s[1]);
  STEP(size_2d, n[2], n[3]);
  STEP(stride_2d, s[1], s[2]);
  STEP(size_1d, n[1]);
  STEP(stride_1d, s[2]);
  STEP(pointer, NULL);
  /* zfp reads only 32 bits of a 1D size. */
  uint64 code = random_bits(seed) >> 11;
  NOTE(ZFP(zfp_field_set_metadata)(field, code & 12 ? code : (uint32_t)code));
  note_field(field);
  ZFP(zfp_field_free)(field);
}

static void test_fields(void) { compare(describe_fields, 2000); }

static void note_mode(const zfp_stream *stream, const zfp_field *field) {
  uint params[4];
  ZFP(zfp_stream_params)(stream, NULL, NULL, NULL, NULL);
  ZFP(zfp_stream_params)(stream, &params[0], &params[1], &params[2], (int *)&params[3]);
  NOTE(digest(params, sizeof params));
  NOTE(digest(stream, sizeof params));
  NOTE(ZFP(zfp_stream_compression_mode)(stream));
  NOTE(real_bits(ZFP(zfp_stream_rate)(stream, 3)));
  NOTE(ZFP(zfp_stream_precision)(stream));
  NOTE(real_bits(ZFP(zfp_stream_accuracy)(stream)));
  NOTE(ZFP(zfp_stream_mode)(stream));
  NOTE(in_our_words(ZFP(zfp_stream_maximum_size)(stream, field)));
}

static void set_modes(uint64_t *seed) {
  static const uint budgets[] = {0, 1, 2, 9, 2048, 2049, 16657, 16658, 16659, 32768, 40000};
  static const uint precisions[] = {0, 1, 31, 63, 64, 64, 64, 65, 200};
  static const int exponents[] = {-20000, -1075, -1074, -1074, -1073, 0, 843, 844, 20000};
  static const double tolerances[] = {-1, 0, 5e-324, 1e-3, 0.5, 1, 1e300};
  sample input = random_sample(seed, 1);
  zfp_stream *stream = ZFP(zfp_stream_open)(NULL);
  note_mode(stream, &input.field);

  zfp_type type = (zfp_type)random_below(seed, 5);
  double rate = fabs(40 * random_real(seed));
  zfp_bool align = words_match() && one_in(seed, 2);
  NOTE(real_bits(ZFP(zfp_stream_set_rate)(stream, rate, type, input.dims, align)));
  note_mode(stream, &input.field);
  NOTE(ZFP(zfp_stream_set_precision)(stream, PICK(seed, precisions)));
  note_mode(stream, &input.field);
  NOTE(real_bits(ZFP(zfp_stream_set_accuracy)(stream, PICK(seed, tolerances))));
  note_mode(stream, &input.field);
  ZFP(zfp_stream_set_reversible)(stream);
  note_mode(stream, &input.field);
  NOTE(ZFP(zfp_stream_set_mode)(stream, random_below(seed, 4100)));
  note_mode(stream, &input.field);
  NOTE(ZFP(zfp_stream_set_mode)(stream, random_bits(seed) | 0xfff));
  note_mode(stream, &input.field);

  zfp_stream own = *stream;
  own.minbits = PICK(seed, budgets);
  own.maxbits = PICK(seed, budgets);
  own.maxprec = PICK(seed, precisions);
  own.minexp = PICK(seed, exponents);
  note_mode(&own, &input.field);
  NOTE(ZFP(zfp_stream_set_params)(stream, own.minbits, own.maxbits, own.maxprec, own.minexp));
  note_mode(stream, &input.field);
  ZFP(zfp_stream_close)(stream);
  free(input.memory);
}

static void test_modes(void) { compare(set_modes, 5000); }

static void test_aligned_rates_fill_words(void) {
  library = our_library;
  zfp_stream stream = {0};
  double rate = ZFP(zfp_stream_set_rate)(&stream, 5.3, zfp_type_float, 3, zfp_true);
  CU_ASSERT_EQUAL(rate, our_word_bits() == 8 ? 5.375 : 6);
}

static void note_config(zfp_config config, size_t argument_bytes) {
  NOTE(config.mode);
  NOTE(digest(&config.arg, argument_bytes));
}

static void make_configs(uint64_t *seed) {
  double number = random_real(seed);
  note_config(ZFP(zfp_config_none)(), 0);
  note_config(ZFP(zfp_config_rate)(number, one_in(seed, 2)), sizeof number);
  note_config(ZFP(zfp_config_precision)(17), sizeof(uint));
  note_config(ZFP(zfp_config_accuracy)(number), sizeof number);
  note_config(ZFP(zfp_config_reversible)(), 0);
  note_config(ZFP(zfp_config_expert)(1, 2, 3, -4), 4 * sizeof(uint));
}

static void test_configs(void) { compare(make_configs, 10); }

static void set_policies(uint64_t *seed) {
  static const zfp_exec_policy policies[] = {zfp_exec_serial, zfp_exec_omp, (zfp_exec_policy)7};
  zfp_stream *stream = ZFP(zfp_stream_open)(NULL);
  for (unsigned step = 0; step < 10; step++) {
    NOTE(ZFP(zfp_stream_execution)(stream));
    NOTE(ZFP(zfp_stream_omp_threads)(stream));
    NOTE(ZFP(zfp_stream_omp_chunk_size)(stream));
    NOTE(stream->exec.params ? digest(stream->exec.params, sizeof(zfp_exec_params_omp)) : 0);
    uint number = (uint)random_below(seed, 5);
    if (one_in(seed, 2)) {
      NOTE(ZFP(zfp_stream_set_execution)(stream, PICK(seed, policies)));
    } else if (one_in(seed, 2)) {
      NOTE(ZFP(zfp_stream_set_omp_threads)(stream, number));
    } else {
      NOTE(ZFP(zfp_stream_set_omp_chunk_size)(stream, number));
    }
  }
  ZFP(zfp_stream_close)(stream);
}

static void test_policies(void) {
  if (!HAS_OPENMP) {
    skip_test("built without OpenMP");
    return;
  }
  compare(set_policies, 100);
}

const CU_TestInfo description_tests[] = {TEST(test_layouts_and_constants),
                                         TEST(test_fields),
                                         TEST(test_modes),
                                         TEST(test_aligned_rates_fill_words),
                                         TEST(test_configs),
                                         TEST(test_policies),
                                         CU_TEST_INFO_NULL};
