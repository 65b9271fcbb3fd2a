/* One chunk of an HDF5 data set or a Zarr array, to and from its stored bytes.
 *
 * Those stores pad chunks at an array's edges, code a chunk again whenever a part of it is written,
 * and keep no record of warnings. So padding is left out and kept exactly, parts that were coded
 * before keep their bytes, and values that the mode would harm are coded losslessly. */
#ifndef ZEST_STORAGE_CHUNK_H
#define ZEST_STORAGE_CHUNK_H

#include <stdbool.h>
#include <zest.h>

#ifdef __cplusplus
extern "C" {
#endif

/* HDF5 files store these numbers. */
typedef enum zest_chunk_goal {
  ZEST_CHUNK_LOSSLESS = 0,
  ZEST_CHUNK_TOLERANCE = 1,
  ZEST_CHUNK_RELATIVE = 2,
  ZEST_CHUNK_RATE = 3,
  ZEST_CHUNK_PRECISION = 4,
  ZEST_CHUNK_PSNR = 5,
  ZEST_CHUNK_RATIO = 6
} zest_chunk_goal;

typedef struct zest_chunk_mode {
  uint32_t goal; /* a zest_chunk_goal */
  double number;
} zest_chunk_mode;

/* A coder serves one chunk. The caller sets the stream's options and bounds, and
 * encoding changes them. */
typedef struct zest_chunk_coder {
  zest_stream *stream;
  zest_chunk_mode mode;
  bool has_fill;
  uint64_t fill; /* in the type of the values or their parts */
  /* The store cannot say what a chunk held before, so the process remembers what it decodes. */
  bool remembers;
  /* Otherwise these are the chunk's stored bytes, if any of their lossy values are still in it. */
  const void *earlier;
  size_t earlier_size;
  char message[512]; /* why a call failed, or why it coded values losslessly */
} zest_chunk_coder;

/* Sets the axes of a contiguous chunk from sizes that are listed slowest first, leaving out those
 * of length 1. Bit i of `separate` stands for `size[i]`. */
zest_status zest_shape_chunk(zest_chunk_coder *coder, unsigned rank, const uint64_t *size,
                             uint64_t separate, zest_array *chunk);

/* Refuses settings that no chunk of this type could be coded in. */
zest_status zest_check_chunk_mode(zest_chunk_coder *coder, const zest_array *chunk);

/* The values are big-endian if the chunk's layout says so. `*bytes` is the caller's to free. */
zest_status zest_encode_chunk(zest_chunk_coder *coder, const zest_array *chunk, const void *data,
                              void **bytes, size_t *size);

/* The type, the sizes and the layout that a chunk was coded with. */
zest_status zest_describe_chunk(zest_chunk_coder *coder, const void *bytes, size_t size,
                                zest_array *chunk);

/* Fails unless the stored type and sizes are those of `chunk`, and gives that one's byte order. */
zest_status zest_decode_chunk(zest_chunk_coder *coder, const zest_array *chunk, void *data,
                              const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
