/* The 96 calls on single blocks: zfp_encode_block_*, zfp_encode_block_strided_*,
 * zfp_encode_partial_block_strided_*, and the same with zfp_decode. */
#include "blocks.h"

#include "codec/values.h"
#include "one_block.h"

enum { MOST_VALUES = 256 };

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

ZEST_INLINE ptrdiff_t offset(const placement *at, unsigned axis, size_t place) {
  return (ptrdiff_t)place * at->stride[axis] * (ptrdiff_t)at->bytes;
}

ZEST_INLINE ptrdiff_t source(const placement *at, unsigned axis, unsigned place) {
  return offset(at, axis, zest_completion_source(place, (unsigned)present(at, axis)));
}

/* A line goes in one store, since a vector load of what several stores wrote would stall. */
ZEST_INLINE void gather_line(const placement *at, const char *row, char *to) {
  typedef uint32_t narrow_line __attribute__((vector_size(16)));
  typedef uint64_t wide_half __attribute__((vector_size(16)));
  if (at->bytes == 4) {
    uint32_t v[4];
    UNROLLED for (unsigned x = 0; x < 4; x++) { memcpy(&v[x], row + source(at, 0, x), sizeof *v); }
    memcpy(to, &(narrow_line){v[0], v[1], v[2], v[3]}, sizeof(narrow_line));
  } else {
    uint64_t v[4];
    UNROLLED for (unsigned x = 0; x < 4; x++) { memcpy(&v[x], row + source(at, 0, x), sizeof *v); }
    memcpy(to, &(wide_half){v[0], v[1]}, sizeof(wide_half));
    memcpy(to + sizeof(wide_half), &(wide_half){v[2], v[3]}, sizeof(wide_half));
  }
}

ZEST_INLINE void gather(const placement *at, bool side_by_side, const char *first, char *to) {
  unsigned rows = places(at, 1);
  ROLLED for (unsigned w = 0; w < places(at, 3); w++) {
    ROLLED for (unsigned z = 0; z < places(at, 2); z++) {
      UNROLLED for (unsigned y = 0; y < rows; y++, to += 4 * at->bytes) {
        const char *row = first + (source(at, 3, w) + source(at, 2, z) + source(at, 1, y));
        if (side_by_side) {
          memcpy(to, row, 4 * at->bytes);
        } else {
          gather_line(at, row, to);
        }
      }
    }
  }
}

ZEST_INLINE void copy_or_clear(char *to, const char *from, size_t at, size_t bytes) {
  if (from) {
    memcpy(to, from + at, bytes);
  } else {
    memset(to, 0, bytes);
  }
}

/* `block` is NULL for zeros. Places beyond a line's end repeat its last, so that no loop depends on
 * its length. */
ZEST_INLINE void scatter(const placement *at, bool side_by_side, const char *block, char *first) {
  ROLLED for (size_t w = 0; w < present(at, 3); w++) {
    ROLLED for (size_t z = 0; z < present(at, 2); z++) {
      for (size_t y = 0; y < present(at, 1); y++) {
        char *row = first + (offset(at, 3, w) + offset(at, 2, z) + offset(at, 1, y));
        const char *from = block ? block + (4 * y + 16 * z + 64 * w) * at->bytes : NULL;
        if (side_by_side) {
          copy_or_clear(row, from, 0, 4 * at->bytes);
          continue;
        }
        UNROLLED for (unsigned place = 0; place < 4; place++) {
          size_t x = zest_min(place, at->size[0] - 1);
          copy_or_clear(row + offset(at, 0, x), from, x * at->bytes, at->bytes);
        }
      }
    }
  }
}

ZEST_INLINE bool has_whole_lines(const placement *at) {
  return at->size[0] == 4 && at->stride[0] == 1;
}

ZEST_INLINE void scatter_any(const placement *at, const char *block, char *first) {
  if (has_whole_lines(at)) {
    scatter(at, true, block, first);
  } else {
    scatter(at, false, block, first);
  }
}

ZEST_INLINE size_t encode_placed(const zfp_stream *stream, const void *first, placement at,
                                 block_encoder *encoder) {
  if (!is_block_sized(&at)) {
    return failure(ZEST_ERROR_ARGUMENT);
  }
  if (at.dims == 1 && has_whole_lines(&at)) {
    return encoder(stream, first);
  }
  uint64_t block[MOST_VALUES];
  if (has_whole_lines(&at)) {
    gather(&at, true, first, (char *)block);
  } else {
    gather(&at, false, first, (char *)block);
  }
  return encoder(stream, block);
}

ZEST_INLINE size_t decode_placed(const zfp_stream *stream, void *first, placement at,
                                 block_decoder *decoder) {
  if (!is_block_sized(&at)) {
    return failure(ZEST_ERROR_ARGUMENT);
  }
  if (at.dims == 1 && has_whole_lines(&at)) {
    return decoder(stream, first);
  }
  uint64_t block[MOST_VALUES];
  size_t length = skip_empty_block(stream, at.type, at.dims);
  if (length) {
    scatter_any(&at, NULL, first);
    return length;
  }
  length = decoder(stream, block);
  scatter_any(&at, (const char *)block, first);
  return length;
}

/* AXES_2(ptrdiff_t, s) is `ptrdiff_t sx, ptrdiff_t sy`, and AXES_2(, s) is `sx, sy`. */
#define AXES_1(type, prefix) type prefix##x
#define AXES_2(type, prefix) AXES_1(type, prefix), type prefix##y
#define AXES_3(type, prefix) AXES_2(type, prefix), type prefix##z
#define AXES_4(type, prefix) AXES_3(type, prefix), type prefix##w

#define DEFINE_BLOCK_CALLS(verb, name, pointer, dims)                                              \
  static __attribute__((noinline))                                                                 \
  size_t verb##_any_##name##_##dims(const zfp_stream *stream, verb##_values block) {               \
    return verb##_any(stream, zfp_type_##name, dims, block);                                       \
  }                                                                                                \
  static size_t verb##_##name##_##dims(const zfp_stream *stream, verb##_values block) {            \
    return verb##_if_zeros(stream, zfp_type_##name, dims, block, verb##_any_##name##_##dims);      \
  }                                                                                                \
  size_t zfp_##verb##_block_##name##_##dims(zfp_stream *stream, pointer block) {                   \
    return verb##_##name##_##dims(stream, block);                                                  \
  }                                                                                                \
  size_t zfp_##verb##_block_strided_##name##_##dims(zfp_stream *stream, pointer block,             \
                                                    AXES_##dims(ptrdiff_t, s)) {                   \
    placement at = {zfp_type_##name, sizeof *block, dims, {4, 4, 4, 4}, {AXES_##dims(, s)}};       \
    return verb##_placed(stream, block, at, verb##_##name##_##dims);                               \
  }                                                                                                \
  size_t zfp_##verb##_partial_block_strided_##name##_##dims(                                       \
      zfp_stream *stream, pointer block, AXES_##dims(size_t, n), AXES_##dims(ptrdiff_t, s)) {      \
    placement at = {zfp_type_##name, sizeof *block, dims, {AXES_##dims(, n)}, {AXES_##dims(, s)}}; \
    return verb##_placed(stream, block, at, verb##_##name##_##dims);                               \
  }

ZFP_EACH_BLOCK_KIND_(DEFINE_BLOCK_CALLS)

#define DECODERS(name)                                                                             \
  { decode_##name##_1, decode_##name##_2, decode_##name##_3, decode_##name##_4 }

size_t zest_zfp_decode_as_block(const zfp_stream *stream, const zfp_field *field) {
  static block_decoder *const decoders[][4] = {DECODERS(int32), DECODERS(int64), DECODERS(float),
                                               DECODERS(double)};
  placement at = {.type = field->type, .dims = zfp_field_dimensionality(field)};
  zfp_field_size(field, at.size);
  zfp_field_stride(field, at.stride);
  block_decoder *decoder = decoders[field->type - zfp_type_int32][at.dims - 1];
  /* Each call is compiled for its own width. */
  if (zfp_type_size(field->type) == 4) {
    at.bytes = 4;
    return decode_placed(stream, field->data, at, decoder);
  }
  at.bytes = 8;
  return decode_placed(stream, field->data, at, decoder);
}
