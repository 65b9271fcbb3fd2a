/* The C interface of zfp 1.0, implemented by zest. Programs written for zfp compile against it
 * unchanged; new programs are better served by zest.h, which reports why a call failed.
 *
 * Calls that return a size return 0 on failure. ZEST_VERBOSE=1 in the environment prints the cause.
 */
#ifndef ZFP_H
#define ZFP_H

#include "zfp/bitstream.h"
#include "zfp/types.h"
#include "zfp/version.h"

/* The parameters of a new stream, which restrict nothing. */
#define ZFP_MIN_BITS 1
#define ZFP_MAX_BITS 16658
#define ZFP_MAX_PREC 64
#define ZFP_MIN_EXP (-1074)

/* The parts of a header, and their lengths in bits. */
#define ZFP_HEADER_NONE 0U
#define ZFP_HEADER_MAGIC 1U
#define ZFP_HEADER_META 2U
#define ZFP_HEADER_MODE 4U
#define ZFP_HEADER_FULL 7U
#define ZFP_MAGIC_BITS 32
#define ZFP_META_BITS 52
#define ZFP_MODE_SHORT_BITS 12
#define ZFP_MODE_LONG_BITS 64
#define ZFP_HEADER_MAX_BITS 148
#define ZFP_MODE_SHORT_MAX 4094U
#define ZFP_META_NULL UINT64_MAX

/* Not used by this library; zfp's C++ arrays expect them here. */
#define ZFP_DATA_UNUSED 1U
#define ZFP_DATA_PADDING 2U
#define ZFP_DATA_META 4U
#define ZFP_DATA_MISC 8U
#define ZFP_DATA_PAYLOAD 16U
#define ZFP_DATA_INDEX 32U
#define ZFP_DATA_CACHE 64U
#define ZFP_DATA_HEADER 128U
#define ZFP_DATA_ALL 255U
#define ZFP_ROUND_FIRST (-1)
#define ZFP_ROUND_NEVER 0
#define ZFP_ROUND_LAST 1

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

extern const uint zfp_codec_version;
extern const uint zfp_library_version;
extern const char *const zfp_version_string;

typedef int zfp_bool;
enum { zfp_false = 0, zfp_true = 1 };

/* ---- Fields ---- */

typedef enum {
  zfp_type_none = 0,
  zfp_type_int32 = 1,
  zfp_type_int64 = 2,
  zfp_type_float = 3,
  zfp_type_double = 4
} zfp_type;

/* Unused axes have size 0. Strides are in elements; 0 stands for that of a contiguous array with x
 * fastest. `data` points at element (0, 0, 0, 0). */
typedef struct {
  zfp_type type;
  size_t nx, ny, nz, nw;
  ptrdiff_t sx, sy, sz, sw;
  void *data;
} zfp_field;

size_t zfp_type_size(zfp_type type);

zfp_field *zfp_field_alloc(void);
zfp_field *zfp_field_1d(void *data, zfp_type type, size_t nx);
zfp_field *zfp_field_2d(void *data, zfp_type type, size_t nx, size_t ny);
zfp_field *zfp_field_3d(void *data, zfp_type type, size_t nx, size_t ny, size_t nz);
zfp_field *zfp_field_4d(void *data, zfp_type type, size_t nx, size_t ny, size_t nz, size_t nw);
void zfp_field_free(zfp_field *field);

void *zfp_field_pointer(const zfp_field *field);
zfp_type zfp_field_type(const zfp_field *field);
uint zfp_field_precision(const zfp_field *field);
uint zfp_field_dimensionality(const zfp_field *field);
size_t zfp_field_blocks(const zfp_field *field);

/* The number of values, and whether any stride is set. The arrays, unless NULL, receive one entry
 * for each dimension. */
size_t zfp_field_size(const zfp_field *field, size_t *size);
zfp_bool zfp_field_stride(const zfp_field *field, ptrdiff_t *stride);

/* The memory that the field spans: its lowest address, its length, and whether it has no gaps. */
void *zfp_field_begin(const zfp_field *field);
size_t zfp_field_size_bytes(const zfp_field *field);
zfp_bool zfp_field_is_contiguous(const zfp_field *field);

void zfp_field_set_pointer(zfp_field *field, void *data);
zfp_type zfp_field_set_type(zfp_field *field, zfp_type type);
void zfp_field_set_size_1d(zfp_field *field, size_t nx);
void zfp_field_set_size_2d(zfp_field *field, size_t nx, size_t ny);
void zfp_field_set_size_3d(zfp_field *field, size_t nx, size_t ny, size_t nz);
void zfp_field_set_size_4d(zfp_field *field, size_t nx, size_t ny, size_t nz, size_t nw);
void zfp_field_set_stride_1d(zfp_field *field, ptrdiff_t sx);
void zfp_field_set_stride_2d(zfp_field *field, ptrdiff_t sx, ptrdiff_t sy);
void zfp_field_set_stride_3d(zfp_field *field, ptrdiff_t sx, ptrdiff_t sy, ptrdiff_t sz);
void zfp_field_set_stride_4d(zfp_field *field, ptrdiff_t sx, ptrdiff_t sy, ptrdiff_t sz,
                             ptrdiff_t sw);

/* Type and shape as a header holds them; ZFP_META_NULL if it cannot. Setting clears the strides. */
uint64 zfp_field_metadata(const zfp_field *field);
zfp_bool zfp_field_set_metadata(zfp_field *field, uint64 code);

/* ---- Streams ---- */

typedef enum {
  zfp_exec_serial = 0,
  zfp_exec_omp = 1,
  zfp_exec_cuda = 2,
  zfp_exec_hip = 3
} zfp_exec_policy;

typedef struct {
  uint threads;
  uint chunk_size;
} zfp_exec_params_omp;

typedef struct {
  zfp_exec_policy policy;
  void *params; /* NULL or a zfp_exec_params_omp, which streams share: change it by the setters */
} zfp_execution;

/* Owns nothing, so it may be copied by value. */
typedef struct {
  uint minbits;
  uint maxbits;
  uint maxprec;
  int minexp;
  bitstream *stream;
  zfp_execution exec;
} zfp_stream;

/* The bit stream may be NULL for now, and is not closed with the stream. */
zfp_stream *zfp_stream_open(bitstream *bits);
void zfp_stream_close(zfp_stream *stream);
bitstream *zfp_stream_bit_stream(const zfp_stream *stream);
void zfp_stream_set_bit_stream(zfp_stream *stream, bitstream *bits);

/* stream_rewind, stream_size, stream_flush and stream_align of the bit stream. */
void zfp_stream_rewind(zfp_stream *stream);
size_t zfp_stream_compressed_size(const zfp_stream *stream);
size_t zfp_stream_flush(zfp_stream *stream);
size_t zfp_stream_align(zfp_stream *stream);

/* ---- Modes ---- */

typedef enum {
  zfp_mode_null = 0,
  zfp_mode_expert = 1,
  zfp_mode_fixed_rate = 2,
  zfp_mode_fixed_precision = 3,
  zfp_mode_fixed_accuracy = 4,
  zfp_mode_reversible = 5
} zfp_mode;

/* These return the value that takes effect. `align` rounds a block up to whole words. */
double zfp_stream_set_rate(zfp_stream *stream, double rate, zfp_type type, uint dims,
                           zfp_bool align);
uint zfp_stream_set_precision(zfp_stream *stream, uint precision);
double zfp_stream_set_accuracy(zfp_stream *stream, double tolerance);
void zfp_stream_set_reversible(zfp_stream *stream);
zfp_bool zfp_stream_set_params(zfp_stream *stream, uint minbits, uint maxbits, uint maxprec,
                               int minexp);

/* Rate, precision and accuracy are 0 in other modes. Parameters not wanted may be NULL. */
zfp_mode zfp_stream_compression_mode(const zfp_stream *stream);
double zfp_stream_rate(const zfp_stream *stream, uint dims);
uint zfp_stream_precision(const zfp_stream *stream);
double zfp_stream_accuracy(const zfp_stream *stream);
void zfp_stream_params(const zfp_stream *stream, uint *minbits, uint *maxbits, uint *maxprec,
                       int *minexp);

/* The parameters as a header holds them: 12 bits up to ZFP_MODE_SHORT_MAX, otherwise 64. */
uint64 zfp_stream_mode(const zfp_stream *stream);
zfp_mode zfp_stream_set_mode(zfp_stream *stream, uint64 code);

/* A mode kept as a value, for zfp's read-only C++ arrays. An aligned rate is stored negated. */
typedef struct {
  zfp_mode mode;
  union {
    double rate;
    uint precision;
    double tolerance;
    struct {
      uint minbits;
      uint maxbits;
      uint maxprec;
      int minexp;
    } expert;
  } arg;
} zfp_config;

zfp_config zfp_config_none(void);
zfp_config zfp_config_rate(double rate, zfp_bool align);
zfp_config zfp_config_precision(uint precision);
zfp_config zfp_config_accuracy(double tolerance);
zfp_config zfp_config_reversible(void);
zfp_config zfp_config_expert(uint minbits, uint maxbits, uint maxprec, int minexp);

/* ---- Execution ----
 *
 * A new stream has the policy that ZEST_EXEC names (serial, omp, cuda or hip), or else the serial
 * one. Every policy compresses and decompresses in every mode. Setting one that cannot run here
 * fails and changes nothing. */

zfp_exec_policy zfp_stream_execution(const zfp_stream *stream);
zfp_bool zfp_stream_set_execution(zfp_stream *stream, zfp_exec_policy policy);

/* The setters also select zfp_exec_omp. A chunk is in blocks; 0 leaves the choice open. */
uint zfp_stream_omp_threads(const zfp_stream *stream);
uint zfp_stream_omp_chunk_size(const zfp_stream *stream);
zfp_bool zfp_stream_set_omp_threads(zfp_stream *stream, uint threads);
zfp_bool zfp_stream_set_omp_chunk_size(zfp_stream *stream, uint chunk_size);

/* ---- Whole fields ----
 *
 * On a GPU policy the data and the bit stream's buffer may be in device memory. */

/* Bytes that suffice for the field and the longest header. */
size_t zfp_stream_maximum_size(const zfp_stream *stream, const zfp_field *field);

/* These start wherever the bit stream is, end on a word boundary, and return that byte offset. If
 * they fail, as when the buffer ends too soon, the bit stream does not move. */
size_t zfp_compress(zfp_stream *stream, const zfp_field *field);
size_t zfp_decompress(zfp_stream *stream, zfp_field *field);

/* `parts` is a set of ZFP_HEADER bits. These return the header's length in bits. */
size_t zfp_write_header(zfp_stream *stream, const zfp_field *field, uint parts);
size_t zfp_read_header(zfp_stream *stream, zfp_field *field, uint parts);

/* ---- Small integers ----
 *
 * A block of 4^dims values, centred on zero and scaled to 31 bits; the way back clamps. */

void zfp_promote_int8_to_int32(int32 *to, const int8 *from, uint dims);
void zfp_promote_uint8_to_int32(int32 *to, const uint8 *from, uint dims);
void zfp_promote_int16_to_int32(int32 *to, const int16 *from, uint dims);
void zfp_promote_uint16_to_int32(int32 *to, const uint16 *from, uint dims);
void zfp_demote_int32_to_int8(int8 *to, const int32 *from, uint dims);
void zfp_demote_int32_to_uint8(uint8 *to, const int32 *from, uint dims);
void zfp_demote_int32_to_int16(int16 *to, const int32 *from, uint dims);
void zfp_demote_int32_to_uint16(uint16 *to, const int32 *from, uint dims);

/* ---- Single blocks ----
 *
 * Six calls for each of int32, int64, float and double and each of 1 to 4 dimensions, such as
 *
 *   zfp_encode_block_float_2(stream, block)
 *   zfp_encode_block_strided_float_2(stream, block, sx, sy)
 *   zfp_encode_partial_block_strided_float_2(stream, block, nx, ny, sx, sy)
 *
 * and the same with `decode`. They run on the calling thread, in host memory, whatever the policy,
 * and return the block's length in bits. Flush the stream after the last block written. A block
 * that cannot be decoded is set to zeros. */

#define ZFP_DECLARE_(verb, name, pointer, dims)                                                    \
  size_t zfp_##verb##_block_##name##_##dims(zfp_stream *, pointer);                                \
  size_t zfp_##verb##_block_strided_##name##_##dims(zfp_stream *, pointer,                         \
                                                    ZFP_TIMES_##dims(ptrdiff_t));                  \
  size_t zfp_##verb##_partial_block_strided_##name##_##dims(                                       \
      zfp_stream *, pointer, ZFP_TIMES_##dims(size_t), ZFP_TIMES_##dims(ptrdiff_t));
#define ZFP_TIMES_1(type) type
#define ZFP_TIMES_2(type) type, type
#define ZFP_TIMES_3(type) type, type, type
#define ZFP_TIMES_4(type) type, type, type, type

/* Applies a macro to every direction, type and number of dimensions. */
#define ZFP_EACH_BLOCK_KIND_(apply)                                                                \
  ZFP_BOTH_WAYS_(apply, int32)                                                                     \
  ZFP_BOTH_WAYS_(apply, int64) ZFP_BOTH_WAYS_(apply, float) ZFP_BOTH_WAYS_(apply, double)
#define ZFP_BOTH_WAYS_(apply, name)                                                                \
  ZFP_EACH_DIMS_(apply, encode, name, const name *)                                                \
  ZFP_EACH_DIMS_(apply, decode, name, ZFP_TIMES_1(name) *)
#define ZFP_EACH_DIMS_(apply, verb, name, pointer)                                                 \
  apply(verb, name, pointer, 1) apply(verb, name, pointer, 2) apply(verb, name, pointer, 3)        \
      apply(verb, name, pointer, 4)

ZFP_EACH_BLOCK_KIND_(ZFP_DECLARE_)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
