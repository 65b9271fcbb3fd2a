/* Compiled against our zfp.h and against zfp's, as the function that LAYOUT names. */
#include <string.h>
#include <zfp.h>

#ifdef ZFP_IS_ZEST
#define LAYOUT our_layout
#else
#define LAYOUT their_layout
#endif

#define MEMBER(type, name) offsetof(type, name), sizeof(((type *)0)->name)

/* Returns the bytes that it wrote to `to`. */
size_t LAYOUT(void *to) {
  /* clang-format off */
  const uint64_t facts[] = {
      sizeof(zfp_stream), MEMBER(zfp_stream, minbits), MEMBER(zfp_stream, maxbits),
      MEMBER(zfp_stream, maxprec), MEMBER(zfp_stream, minexp), offsetof(zfp_stream, stream),
      MEMBER(zfp_stream, exec.policy), MEMBER(zfp_stream, exec.params),
      MEMBER(zfp_exec_params_omp, threads), MEMBER(zfp_exec_params_omp, chunk_size),
      sizeof(zfp_field), MEMBER(zfp_field, type), MEMBER(zfp_field, data),
      MEMBER(zfp_field, nx), MEMBER(zfp_field, ny), MEMBER(zfp_field, nz), MEMBER(zfp_field, nw),
      MEMBER(zfp_field, sx), MEMBER(zfp_field, sy), MEMBER(zfp_field, sz), MEMBER(zfp_field, sw),
      sizeof(zfp_config), MEMBER(zfp_config, mode), MEMBER(zfp_config, arg.rate),
      MEMBER(zfp_config, arg.precision), MEMBER(zfp_config, arg.tolerance),
      MEMBER(zfp_config, arg.expert.minbits), MEMBER(zfp_config, arg.expert.maxbits),
      MEMBER(zfp_config, arg.expert.maxprec), MEMBER(zfp_config, arg.expert.minexp),
      sizeof(zfp_bool), sizeof(bitstream_offset), sizeof(bitstream_size), sizeof(bitstream_count),
      zfp_false, zfp_true, zfp_exec_serial, zfp_exec_omp, zfp_exec_cuda,
      zfp_type_none, zfp_type_int32, zfp_type_int64, zfp_type_float, zfp_type_double,
      zfp_mode_null, zfp_mode_expert, zfp_mode_fixed_rate, zfp_mode_fixed_precision,
      zfp_mode_fixed_accuracy, zfp_mode_reversible,
      ZFP_VERSION_MAJOR, ZFP_VERSION_MINOR, ZFP_CODEC,
      ZFP_MIN_BITS, ZFP_MAX_BITS, ZFP_MAX_PREC, -ZFP_MIN_EXP,
      ZFP_HEADER_NONE, ZFP_HEADER_MAGIC, ZFP_HEADER_META, ZFP_HEADER_MODE, ZFP_HEADER_FULL,
      ZFP_MAGIC_BITS, ZFP_META_BITS, ZFP_MODE_SHORT_BITS, ZFP_MODE_LONG_BITS, ZFP_HEADER_MAX_BITS,
      ZFP_MODE_SHORT_MAX, ZFP_META_NULL,
      ZFP_DATA_UNUSED, ZFP_DATA_PADDING, ZFP_DATA_META, ZFP_DATA_MISC, ZFP_DATA_PAYLOAD,
      ZFP_DATA_INDEX, ZFP_DATA_CACHE, ZFP_DATA_HEADER, ZFP_DATA_ALL};
  /* clang-format on */
  memcpy(to, facts, sizeof facts);
  return sizeof facts;
}
