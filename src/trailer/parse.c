#include "trailer/parse.h"

#include "trailer/index.h"

#include <inttypes.h>
#include <string.h>

enum { VERSION_SHIFT = 8 * ZEST_TRAILER_NAME_BYTES, HASHED_AT_ONCE = 4 << 20 };

bool zest_starts_like_trailer(const void *bytes, uint64_t size) {
  static const uint64_t magic = ZEST_TRAILER_MAGIC;
  return memcmp(bytes, &magic, zest_min(size, ZEST_TRAILER_NAME_BYTES)) == 0;
}

static zest_status fail_cut(zest_stream *stream) {
  return ZEST_FAIL(stream, ZEST_ERROR_TRUNCATED, "The stream is cut short inside its trailer.");
}

static zest_status check_version(zest_stream *stream, const uint64_t head[ZEST_HEAD_WORDS]) {
  uint64_t known = ZEST_CONTENTS_KNOWN;
  if (head[ZEST_HEAD_MAGIC] != ZEST_TRAILER_MAGIC) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "The trailer is of version %u, but zest %s reads version %u: it needs a newer "
                     "zest, or is damaged.",
                     (unsigned)(head[ZEST_HEAD_MAGIC] >> VERSION_SHIFT), zest_version(),
                     (unsigned)(ZEST_TRAILER_MAGIC >> VERSION_SHIFT));
  }
  if (head[ZEST_HEAD_CONTENTS] & ~known) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "The trailer has contents 0x%" PRIx64 " that zest %s does not know: it needs "
                     "a newer zest, or is damaged.",
                     head[ZEST_HEAD_CONTENTS] & ~known, zest_version());
  }
  return ZEST_OK;
}

/* Takes the sizes of the sections from the head, and checks that the file has room for them. */
static zest_status parse_head(zest_file *file, const uint64_t head[ZEST_HEAD_WORDS],
                              zest_parsed_trailer *trailer) {
  zest_stream *stream = file->stream;
  uint64_t room = sizeof(zest_trailer_frame);
  ZEST_TRY(zest_file_measure(file, trailer->offset, &room));
  if (!zest_starts_like_trailer(head, room)) {
    return zest_fail_for_trailer(stream, "it does not start with its magic");
  }
  if (room < sizeof(zest_trailer_frame)) {
    return fail_cut(stream);
  }
  ZEST_TRY(check_version(stream, head));
  zest_trailer_info *info = &trailer->info;
  info->index_bytes = head[ZEST_HEAD_INDEX_BYTES];
  info->missing_bytes = head[ZEST_HEAD_MISSING_BYTES];
  info->has_checksum = zest_checksum_in(head[ZEST_HEAD_CONTENTS]);
  zest_trailer_frame frame =
      zest_make_trailer_frame(0, 0, info->index_bytes, info->missing_bytes, info->has_checksum);
  if (!zest_are_section_sizes(info->index_bytes, info->missing_bytes) ||
      memcmp(frame.head, head, sizeof frame.head) != 0) {
    return zest_fail_for_trailer(stream, "the sizes of its sections are not valid");
  }
  room = trailer->size = frame.footer[ZEST_FOOTER_TRAILER_BYTES];
  ZEST_TRY(zest_file_measure(file, trailer->offset, &room));
  return room < trailer->size ? fail_cut(stream) : ZEST_OK;
}

uint64_t zest_trailer_size(const void *footer) {
  if (!footer || zest_load_word(footer, ZEST_FOOTER_MAGIC) != ZEST_TRAILER_END_MAGIC) {
    return 0;
  }
  uint64_t size = zest_load_word(footer, ZEST_FOOTER_TRAILER_BYTES);
  return size >= sizeof(zest_trailer_frame) && size < ZEST_BIT_LIMIT && size % 8 == 0 ? size : 0;
}

static zest_status parse_footer(zest_stream *stream, const zest_plan *plan,
                                const uint64_t footer[ZEST_FOOTER_WORDS],
                                zest_parsed_trailer *trailer) {
  uint64_t stream_bits = trailer->info.stream_bits = footer[ZEST_FOOTER_STREAM_BITS];
  if (zest_trailer_size(footer) != trailer->size) {
    return zest_fail_for_trailer(stream, "its footer does not match its head");
  }
  if (footer[ZEST_FOOTER_TIE] != zest_tie(plan)) {
    return zest_fail_for_tie(stream);
  }
  if (stream_bits < zest_fewest_bits(plan) || stream_bits >= ZEST_BIT_LIMIT) {
    return zest_fail_for_trailer(stream, "the length that it gives cannot be this field's");
  }
  return ZEST_OK;
}

zest_status zest_parse_trailer(zest_file *file, const zest_plan *plan, uint64_t offset,
                               const zest_trailer_front *front, const uint64_t *footer,
                               zest_parsed_trailer *trailer) {
  zest_trailer_front fetched_front = {0};
  uint64_t fetched_footer[ZEST_FOOTER_WORDS] = {0};
  zest_parsed_trailer found = {.offset = offset};
  if (!front) {
    ZEST_TRY(zest_file_copy(file, offset, &fetched_front, sizeof fetched_front));
    front = &fetched_front;
  }
  ZEST_TRY(parse_head(file, front->head, &found));
  if (!footer) {
    ZEST_TRY(zest_file_copy(file, offset + found.size - sizeof fetched_footer, fetched_footer,
                            sizeof fetched_footer));
    footer = fetched_footer;
  }
  ZEST_TRY(parse_footer(file->stream, plan, footer, &found));
  if (found.info.index_bytes &&
      !zest_open_index(plan, NULL, found.info.index_bytes, front->span_shift,
                       found.info.stream_bits, &found.index)) {
    return zest_fail_for_trailer(file->stream, "its index does not fit the field");
  }
  found.first_block_bit = front->first_record & (((uint64_t)1 << ZEST_INDEX_START_BITS) - 1);
  *trailer = found;
  return ZEST_OK;
}

zest_status zest_check_checksum(zest_file *file, const zest_parsed_trailer *trailer,
                                const zest_hash *before, uint64_t offset) {
  struct {
    uint64_t checksum;
    uint64_t footer[ZEST_FOOTER_WORDS];
  } last = {0};
  zest_hash hash = *before;
  uint64_t end = trailer->offset + trailer->size - sizeof last;
  while (offset < end) {
    uint64_t size = file->io ? zest_min(end - offset, HASHED_AT_ONCE) : end - offset;
    const uint8_t *bytes;
    ZEST_TRY(zest_file_view(file, offset, &size, &bytes));
    ZEST_ASSERT(size);
    ZEST_TRY(zest_hash_buffer(file->stream, &hash, bytes, size));
    offset += size;
  }
  ZEST_TRY(zest_file_copy(file, end, &last, sizeof last));
  zest_hash_add(&hash, last.footer, sizeof last.footer);
  return zest_hash_value(&hash) == last.checksum
             ? ZEST_OK
             : ZEST_FAIL_PLAINLY(file->stream, ZEST_ERROR_CHECKSUM);
}
