/* A stored chunk's bytes: a head, and then parts, each a box with its stream. docs/format.md has
 * them. A part comes before those that are older, and lies under them. */
#ifndef ZEST_STORAGE_FRAME_H
#define ZEST_STORAGE_FRAME_H

#include "chunk.h"
#include "values.h"

typedef struct zest_bytes {
  const uint8_t *start;
  size_t size;
} zest_bytes;

typedef struct zest_frame {
  zest_array chunk;
  uint8_t background[ZEST_LARGEST_VALUE_BYTES]; /* the value wherever no part lies */
  bool has_checksum;
  zest_bytes parts;
} zest_frame;

typedef struct zest_part {
  zest_chunk_box box;
  zest_bytes stream;
} zest_part;

/* Verifies a checksum, and that the parts lie in the chunk and fill the bytes. */
zest_status zest_parse_frame(zest_chunk_coder *coder, zest_bytes stored, zest_frame *frame);

/* Takes the first of `parts`, unless there is no whole and valid one. */
bool zest_next_part(const zest_array *chunk, zest_bytes *parts, zest_part *part);

/* The most bytes that the frame's head and checksum take, with the box and length of a new part. */
size_t zest_frame_overhead(const zest_frame *frame, const zest_chunk_box *box);

/* Stores the frame with one more part, unless its stream is empty. */
zest_status zest_pack_frame(zest_chunk_coder *coder, const zest_frame *frame, const zest_part *part,
                            void **bytes, size_t *size);

#endif
