#include "io/reheading.h"

#include <stdlib.h>
#include <string.h>

enum { MOVED_AT_ONCE = 1 << 20 };

static uint8_t low_bits(uint8_t byte, unsigned count) { return byte & ((1U << count) - 1); }

/* Makes bytes [begin, end) of the new stream. `to` has room for one more. */
static zest_status make_bytes(const zest_reheading *job, uint64_t begin, uint64_t end,
                              uint8_t *to) {
  const zest_packed_header *header = job->header;
  uint64_t bits = zest_reheaded_bits(job);
  uint64_t first = zest_max(begin, header->bits / 8);
  uint64_t source_bit = 8 * first + job->first_bit - header->bits;
  unsigned shift = source_bit % 8;
  uint8_t *moved = to + (first - begin);
  size_t count = end - first;
  memset(to, 0, end - begin + 1);
  ZEST_TRY(zest_file_copy(job->from, source_bit / 8, moved, count + 1));
  for (size_t at = 0; at < count; at++) {
    moved[at] = (uint8_t)((moved[at] | moved[at + 1] << 8) >> shift);
  }
  if (!begin) {
    const uint8_t *header_bytes = (const uint8_t *)header->words;
    memcpy(to, header_bytes, first);
    moved[0] = (uint8_t)(moved[0] - low_bits(moved[0], header->bits % 8)) | header_bytes[first];
  }
  if (bits / 8 < end) {
    to[bits / 8 - begin] = low_bits(to[bits / 8 - begin], bits % 8);
  }
  return ZEST_OK;
}

static zest_status rehead(const zest_reheading *job, bool backwards, zest_hash *hash) {
  zest_stream *stream = job->from->stream;
  uint64_t size = zest_whole_bytes(zest_reheaded_bits(job));
  uint64_t steps = zest_divide_up(size, MOVED_AT_ONCE);
  uint8_t *bytes = malloc(zest_min(size, MOVED_AT_ONCE) + 1);
  zest_status status = bytes ? ZEST_OK : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  for (uint64_t step = 0; step < steps && status == ZEST_OK; step++) {
    uint64_t begin = (backwards ? steps - 1 - step : step) * MOVED_AT_ONCE;
    uint64_t end = zest_min(begin + MOVED_AT_ONCE, size);
    status = make_bytes(job, begin, end, bytes);
    if (status == ZEST_OK && hash) {
      zest_hash_add(hash, bytes, end - begin);
    }
    if (status == ZEST_OK) {
      status = zest_write_file(stream, job->to, begin, bytes, end - begin);
    }
  }
  free(bytes);
  return status;
}

zest_status zest_rehead_copy(const zest_reheading *job, zest_hash *hash) {
  return rehead(job, false, hash);
}

zest_status zest_rehead_in_place(const zest_reheading *job) {
  ZEST_ASSERT(job->header->bits >= job->first_bit + 8);
  return rehead(job, true, NULL);
}
