#include "frame.h"

#include "failure.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION = 1, VARINT_BYTES = 9 };
enum { LAYOUT_FLAGS = ZEST_LAYOUT_X_FIRST | ZEST_LAYOUT_BIG_ENDIAN, FLAG_CHECKSUM = 4 };

/* As it is stored. The chunk's sizes and its background follow. */
typedef struct stored_head {
  char magic[2];
  uint8_t version;
  uint8_t flags;
  uint8_t type;
  uint8_t dims;
} stored_head;

static const stored_head blank_head = {{'z', 'c'}, .version = VERSION};

/* All that comes before the first stream. */
typedef struct opening {
  uint8_t bytes[sizeof(stored_head) + ZEST_LARGEST_VALUE_BYTES +
                VARINT_BYTES * (3 * ZEST_MAX_AXES + 2)];
  size_t size;
} opening;

static bool take(zest_bytes *from, void *to, size_t size) {
  if (from->size < size) {
    return false;
  }
  memcpy(to, from->start, size);
  *from = (zest_bytes){from->start + size, from->size - size};
  return true;
}

static bool take_varint(zest_bytes *from, uint64_t *number) {
  *number = 0;
  uint8_t byte;
  for (unsigned shift = 0; shift < 7 * VARINT_BYTES && take(from, &byte, 1); shift += 7) {
    *number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) {
      return true;
    }
  }
  return false;
}

static void put(opening *to, const void *from, size_t size) {
  memcpy(to->bytes + to->size, from, size);
  to->size += size;
}

static void put_varint(opening *to, uint64_t number) {
  for (; number >= 0x80; number >>= 7) {
    to->bytes[to->size++] = (uint8_t)(number | 0x80);
  }
  to->bytes[to->size++] = (uint8_t)number;
}

bool zest_next_part(const zest_array *chunk, zest_bytes *parts, zest_part *part) {
  zest_bytes rest = *parts;
  zest_chunk_box *box = &part->box;
  for (unsigned axis = 0; axis < chunk->dims; axis++) {
    if (!take_varint(&rest, &box->origin[axis]) || !take_varint(&rest, &box->size[axis]) ||
        !box->size[axis] || box->origin[axis] + box->size[axis] > chunk->size[axis]) {
      return false;
    }
  }
  uint64_t size;
  if (!take_varint(&rest, &size) || size > rest.size) {
    return false;
  }
  part->stream = (zest_bytes){rest.start, size};
  *parts = (zest_bytes){rest.start + size, rest.size - size};
  return true;
}

/* False if no writer makes this frame. */
static bool interpret(const stored_head *head, zest_bytes rest, zest_frame *frame) {
  zest_array *chunk = &frame->chunk;
  *chunk = (zest_array){head->type, head->dims, .layout = head->flags & LAYOUT_FLAGS};
  int64_t bytes = (int64_t)zest_type_size(chunk->type);
  if (!bytes || !chunk->dims || chunk->dims > ZEST_MAX_AXES ||
      head->flags > (LAYOUT_FLAGS | FLAG_CHECKSUM)) {
    return false;
  }
  for (unsigned axis = 0; axis < chunk->dims; axis++) {
    if (!take_varint(&rest, &chunk->size[axis]) || !chunk->size[axis] ||
        __builtin_mul_overflow(bytes, chunk->size[axis], &bytes)) {
      return false;
    }
  }
  uint64_t size;
  if (!take(&rest, frame->background, zest_type_size(chunk->type)) || !take_varint(&rest, &size) ||
      size != rest.size) {
    return false;
  }
  frame->parts = rest;
  zest_part part;
  while (zest_next_part(chunk, &rest, &part)) {
  }
  return !rest.size;
}

static bool strip_checksum(zest_bytes stored, zest_bytes *rest) {
  uint64_t checksum;
  if (rest->size < sizeof checksum) {
    return false;
  }
  rest->size -= sizeof checksum;
  memcpy(&checksum, rest->start + rest->size, sizeof checksum);
  return checksum == XXH3_64bits(stored.start, stored.size - sizeof checksum);
}

zest_status zest_parse_frame(zest_chunk_coder *coder, zest_bytes stored, zest_frame *frame) {
  zest_bytes rest = stored;
  stored_head head;
  if (!take(&rest, &head, sizeof head) ||
      memcmp(head.magic, blank_head.magic, sizeof head.magic) != 0) {
    return CHUNK_FAIL(coder, ZEST_ERROR_CORRUPT, "The chunk does not start as zest's chunks do.");
  }
  if (head.version != VERSION) {
    return CHUNK_FAIL(coder, ZEST_ERROR_UNSUPPORTED,
                      "The chunk is of version %u; zest %s reads version %d.", head.version,
                      zest_version(), VERSION);
  }
  *frame = (zest_frame){.has_checksum = head.flags & FLAG_CHECKSUM};
  if (frame->has_checksum && !strip_checksum(stored, &rest)) {
    return CHUNK_FAIL(coder, ZEST_ERROR_CHECKSUM,
                      "The checksum does not match: the chunk is damaged.");
  }
  return interpret(&head, rest, frame)
             ? ZEST_OK
             : CHUNK_FAIL(coder, ZEST_ERROR_CORRUPT, "The chunk is damaged or cut short.");
}

static opening open_frame(const zest_frame *frame, const zest_part *part) {
  const zest_array *chunk = &frame->chunk;
  opening of_part = {0};
  if (part->stream.size) {
    for (unsigned axis = 0; axis < chunk->dims; axis++) {
      put_varint(&of_part, part->box.origin[axis]);
      put_varint(&of_part, part->box.size[axis]);
    }
    put_varint(&of_part, part->stream.size);
  }
  stored_head head = blank_head;
  head.flags = (chunk->layout & LAYOUT_FLAGS) | (frame->has_checksum ? FLAG_CHECKSUM : 0);
  head.type = (uint8_t)chunk->type;
  head.dims = (uint8_t)chunk->dims;
  opening made = {0};
  put(&made, &head, sizeof head);
  for (unsigned axis = 0; axis < chunk->dims; axis++) {
    put_varint(&made, chunk->size[axis]);
  }
  put(&made, frame->background, zest_type_size(chunk->type));
  put_varint(&made, of_part.size + part->stream.size + frame->parts.size);
  put(&made, of_part.bytes, of_part.size);
  return made;
}

static size_t checksum_bytes(const zest_frame *frame) {
  return frame->has_checksum ? sizeof(uint64_t) : 0;
}

size_t zest_frame_overhead(const zest_frame *frame, const zest_chunk_box *box) {
  zest_part longest = {*box, {NULL, zest_count_bytes(&frame->chunk)}};
  return open_frame(frame, &longest).size + checksum_bytes(frame);
}

zest_status zest_pack_frame(zest_chunk_coder *coder, const zest_frame *frame, const zest_part *part,
                            void **bytes, size_t *size) {
  opening start = open_frame(frame, part);
  const zest_bytes runs[] = {{start.bytes, start.size}, part->stream, frame->parts};
  uint8_t *made = malloc(start.size + part->stream.size + frame->parts.size + sizeof(uint64_t));
  if (!made) {
    return CHUNK_OUT_OF_MEMORY(coder);
  }
  size_t done = 0;
  for (const zest_bytes *run = runs; run < runs + sizeof runs / sizeof *runs; run++) {
    if (run->size) {
      memcpy(made + done, run->start, run->size);
      done += run->size;
    }
  }
  if (frame->has_checksum) {
    uint64_t checksum = XXH3_64bits(made, done);
    memcpy(made + done, &checksum, sizeof checksum);
  }
  *bytes = made;
  *size = done + checksum_bytes(frame);
  return ZEST_OK;
}
