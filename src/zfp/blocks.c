/* The 96 calls on single blocks: zfp_encode_block_*, zfp_encode_block_strided_*,
 * zfp_encode_partial_block_strided_*, and the same with zfp_decode. */
#include "blocks.h"

#include "backend/fp_environment.h"
#include "codec/values.h"
#include "modes.h"
#include "serial/single_block.h"
#include "words.h"
#include "worker.h"

#include <string.h>

enum { MOST_VALUES = 256 };

static bool is_usable(const zest_coding *coding) {
  return zest_zfp_valid(coding->minbits, coding->maxbits, coding->maxprec) &&
         coding->maxbits >= zest_max(zest_block_header_bits(coding), 1);
}

static size_t failure(zest_status status) {
  zest_zfp_report(zest_status_message(status));
  return 0;
}

/* A mode that is not usable codes nothing, which is right if its blocks have no bits. */
static size_t skip_block(const zest_coding *coding) {
  return zest_zfp_takes_no_bits(coding) ? 0 : failure(ZEST_ERROR_ARGUMENT);
}

/* Takes over `count` bits that start with those already held. The last partial word stays held, as
 * callers who patch a stream in place rely on. */
static void append(bitstream *bits, const stream_word *words, uint64_t count) {
  uint64_t bytes = count / WORD_BITS * WORD_BYTES;
  if (bytes && stream_size(bits) + bytes <= writable_bytes(bits)) {
    memcpy((void *)bits->next, words, bytes);
  }
  bits->next += bytes;
  bits->held = count % WORD_BITS;
  bits->word = bits->held ? (stream_word)low_bits(words[count / WORD_BITS], bits->held) : 0;
}

/* A block that does not fit still moves the stream. Few callers check each block, and a later one
 * that did fit would hide the gap. */
static size_t encode(const zfp_stream *stream, zfp_type type, unsigned dims, const void *values) {
  zest_coding coding = zest_zfp_coding(stream, type, dims);
  if (!is_usable(&coding)) {
    return skip_block(&coding);
  }
  bitstream *bits = stream->stream;
  stream_word words[(ZFP_MAX_BITS + 256) / WORD_BITS];
  words[0] = bits->word;
  coding.minbits = (uint32_t)zest_min(coding.minbits, ZFP_MAX_BITS);

  zest_fp_environment callers = zest_fp_use_default();
  size_t length =
      zest_encode_single_block(&coding, values, (uint8_t *)words, sizeof words, bits->held);
  zest_fp_restore(callers);

  append(bits, words, bits->held + length);
  if (length < stream->minbits) {
    stream_pad(bits, stream->minbits - length);
    length = stream->minbits;
  }
  return write_position(bits) <= 8 * writable_bytes(bits) ? length : failure(ZEST_ERROR_CAPACITY);
}

static void clear_block(const zest_coding *coding, void *values) {
  memset(values, 0, (size_t)zest_block_values(coding->dims) * coding->width / 8);
}

/* A block that fails is zeros, since few callers check each one. */
static size_t decode(const zfp_stream *stream, zfp_type type, unsigned dims, void *values) {
  zest_coding coding = zest_zfp_coding(stream, type, dims);
  if (!is_usable(&coding)) {
    clear_block(&coding, values);
    return skip_block(&coding);
  }
  coding = zest_coding_for_reading(coding);
  bitstream *bits = stream->stream;
  uint64_t start = read_position(bits);

  zest_fp_environment callers = zest_fp_use_default();
  size_t length = zest_decode_single_block(&coding, values, (const uint8_t *)bits->begin,
                                           readable_bytes(bits), start);
  zest_fp_restore(callers);

  if (!length) {
    clear_block(&coding, values);
    return failure(ZEST_ERROR_TRUNCATED);
  }
  stream_rseek(bits, start + length);
  return length;
}

/* Where a block's values lie in the caller's array. Entries from `dims` upward are ignored. */
typedef struct placement {
  zfp_type type;
  size_t bytes;
  unsigned dims;
  size_t size[4];
  ptrdiff_t stride[4];
} placement;

ZEST_INLINE bool is_block_sized(const placement *at) {
  bool fits = true;
  for (unsigned axis = 0; axis < at->dims; axis++) {
    fits &= at->size[axis] >= 1 && at->size[axis] <= 4;
  }
  return fits;
}

ZEST_INLINE unsigned places(const placement *at, unsigned axis) { return axis < at->dims ? 4 : 1; }

ZEST_INLINE size_t present(const placement *at, unsigned axis) {
  return axis < at->dims ? at->size[axis] : 1;
}

ZEST_INLINE ptrdiff_t offset(const placement *at, unsigned axis, unsigned place) {
  return (ptrdiff_t)place * at->stride[axis] * (ptrdiff_t)at->bytes;
}

ZEST_INLINE ptrdiff_t source(const placement *at, unsigned axis, unsigned place) {
  return offset(at, axis, zest_completion_source(place, (unsigned)present(at, axis)));
}

ZEST_INLINE size_t encode_placed(const zfp_stream *stream, const void *first, placement at) {
  if (!is_block_sized(&at)) {
    return failure(ZEST_ERROR_ARGUMENT);
  }
  uint64_t block[MOST_VALUES];
  char *to = (char *)block;
  for (unsigned w = 0; w < places(&at, 3); w++) {
    for (unsigned z = 0; z < places(&at, 2); z++) {
      for (unsigned y = 0; y < places(&at, 1); y++) {
        const char *row =
            (const char *)first + (source(&at, 3, w) + source(&at, 2, z) + source(&at, 1, y));
        for (unsigned x = 0; x < 4; x++, to += at.bytes) {
          memcpy(to, row + source(&at, 0, x), at.bytes);
        }
      }
    }
  }
  return encode(stream, at.type, at.dims, block);
}

ZEST_INLINE size_t decode_placed(const zfp_stream *stream, void *first, placement at) {
  if (!is_block_sized(&at)) {
    return failure(ZEST_ERROR_ARGUMENT);
  }
  uint64_t block[MOST_VALUES];
  size_t length = decode(stream, at.type, at.dims, block);
  for (unsigned w = 0; w < present(&at, 3); w++) {
    for (unsigned z = 0; z < present(&at, 2); z++) {
      for (unsigned y = 0; y < present(&at, 1); y++) {
        char *row = (char *)first + (offset(&at, 3, w) + offset(&at, 2, z) + offset(&at, 1, y));
        const char *from = (const char *)block + (4 * y + 16 * z + 64 * w) * at.bytes;
        for (unsigned x = 0; x < present(&at, 0); x++) {
          memcpy(row + offset(&at, 0, x), from + x * at.bytes, at.bytes);
        }
      }
    }
  }
  return length;
}

size_t zest_zfp_decode_as_block(const zfp_stream *stream, const zfp_field *field) {
  placement at = {.type = field->type, .dims = zfp_field_dimensionality(field)};
  zfp_field_size(field, at.size);
  zfp_field_stride(field, at.stride);
  /* Each call is compiled for its own width. */
  if (zfp_type_size(field->type) == 4) {
    at.bytes = 4;
    return decode_placed(stream, field->data, at);
  }
  at.bytes = 8;
  return decode_placed(stream, field->data, at);
}

/* AXES_2(ptrdiff_t, s) is `ptrdiff_t sx, ptrdiff_t sy`, and AXES_2(, s) is `sx, sy`. */
#define AXES_1(type, prefix) type prefix##x
#define AXES_2(type, prefix) AXES_1(type, prefix), type prefix##y
#define AXES_3(type, prefix) AXES_2(type, prefix), type prefix##z
#define AXES_4(type, prefix) AXES_3(type, prefix), type prefix##w

#define DEFINE_BLOCK_CALLS(verb, name, pointer, dims)                                              \
  size_t zfp_##verb##_block_##name##_##dims(zfp_stream *stream, pointer block) {                   \
    return verb(stream, zfp_type_##name, dims, block);                                             \
  }                                                                                                \
  size_t zfp_##verb##_block_strided_##name##_##dims(zfp_stream *stream, pointer block,             \
                                                    AXES_##dims(ptrdiff_t, s)) {                   \
    placement at = {zfp_type_##name, sizeof *block, dims, {4, 4, 4, 4}, {AXES_##dims(, s)}};       \
    return verb##_placed(stream, block, at);                                                       \
  }                                                                                                \
  size_t zfp_##verb##_partial_block_strided_##name##_##dims(                                       \
      zfp_stream *stream, pointer block, AXES_##dims(size_t, n), AXES_##dims(ptrdiff_t, s)) {      \
    placement at = {zfp_type_##name, sizeof *block, dims, {AXES_##dims(, n)}, {AXES_##dims(, s)}}; \
    return verb##_placed(stream, block, at);                                                       \
  }

ZFP_EACH_BLOCK_KIND_(DEFINE_BLOCK_CALLS)
