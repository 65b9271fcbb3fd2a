#include "trailer/parse.h"

#include "codec/trailer_layout.h"
#include "core/dispatch.h"
#include "trailer/index.h"

#include <inttypes.h>
#include <string.h>

enum { HEAD_BYTES = 8 * ZEST_HEAD_WORDS, NAME_BYTES = 6, VERSION_SHIFT = 8 * NAME_BYTES };

/* Fewer bytes of the magic than this, after a stream that promises nothing, may be chance. */
enum { CONVINCING_BYTES = 4 };

/* The head, and the start of any index. All of it lies within the smallest trailer. */
typedef struct front {
  uint64_t head[ZEST_HEAD_WORDS];
  uint64_t span_shift;
  uint64_t first_record;
} front;

static bool starts_like_trailer(const void *bytes, size_t size) {
  static const uint64_t magic = ZEST_TRAILER_MAGIC;
  return memcmp(bytes, &magic, zest_min(size, NAME_BYTES)) == 0;
}

static zest_status fail_cut(zest_stream *stream) {
  return ZEST_FAIL(stream, ZEST_ERROR_TRUNCATED, "The stream is cut short inside its trailer.");
}

static zest_status fail_damaged(zest_stream *stream, const char *cause) {
  return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT, "The trailer is damaged: %s.", cause);
}

static zest_status check_version(zest_stream *stream, const uint64_t head[ZEST_HEAD_WORDS]) {
  uint64_t known = ZEST_CONTENTS_INDEX | ZEST_CONTENTS_MISSING | ZEST_CONTENTS_CHECKSUM;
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

/* Takes the sizes of the sections from the head of a trailer that has `size` bytes to lie in. */
static zest_status parse_head(zest_stream *stream, const front *first, uint64_t size,
                              zest_parsed_trailer *stored) {
  if (!starts_like_trailer(first, size)) {
    return fail_damaged(stream, "it does not start with its magic");
  }
  if (size < sizeof(zest_trailer_frame)) {
    return fail_cut(stream);
  }
  ZEST_TRY(check_version(stream, first->head));
  stored->index_bytes = first->head[ZEST_HEAD_INDEX_BYTES];
  stored->missing_bytes = first->head[ZEST_HEAD_MISSING_BYTES];
  stored->has_checksum = first->head[ZEST_HEAD_CONTENTS] & ZEST_CONTENTS_CHECKSUM;
  zest_trailer_frame frame = zest_make_trailer_frame(0, 0, stored->index_bytes,
                                                     stored->missing_bytes, stored->has_checksum);
  uint64_t either = stored->index_bytes | stored->missing_bytes;
  if (either % 8 || either >= ZEST_BIT_LIMIT ||
      memcmp(frame.head, first->head, sizeof frame.head) != 0) {
    return fail_damaged(stream, "the sizes of its sections are not valid");
  }
  stored->size = frame.footer[ZEST_FOOTER_TRAILER_BYTES];
  return stored->size > size ? fail_cut(stream) : ZEST_OK;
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
                                zest_parsed_trailer *stored) {
  stored->stream_bits = footer[ZEST_FOOTER_STREAM_BITS];
  if (zest_trailer_size(footer) != stored->size) {
    return fail_damaged(stream, "its footer does not match its head");
  }
  if (footer[ZEST_FOOTER_TIE] != zest_tie(plan)) {
    return ZEST_FAIL(stream, ZEST_ERROR_MISMATCH,
                     "The trailer was written for another type, shape or mode.");
  }
  if (stored->stream_bits < zest_fewest_bits(plan) || stored->stream_bits >= ZEST_BIT_LIMIT) {
    return fail_damaged(stream, "the length that it gives cannot be this field's");
  }
  return ZEST_OK;
}

/* `footer` is the one that ends the `size` bytes if it has been fetched, or NULL. */
static zest_status parse(zest_stream *stream, const zest_plan *plan, const uint8_t *bytes,
                         uint64_t size, const front *first, const uint64_t *footer,
                         zest_parsed_trailer *stored) {
  uint64_t fetched[ZEST_FOOTER_WORDS];
  *stored = (zest_parsed_trailer){0};
  ZEST_TRY(parse_head(stream, first, size, stored));
  if (!footer) {
    ZEST_TRY(zest_move(stream, fetched, bytes + stored->size - sizeof fetched, sizeof fetched));
    footer = fetched;
  }
  ZEST_TRY(parse_footer(stream, plan, footer, stored));
  if (stored->index_bytes &&
      !zest_open_index(plan, bytes + HEAD_BYTES, stored->index_bytes, first->span_shift,
                       stored->stream_bits, &stored->index)) {
    return fail_damaged(stream, "its index does not fit the field");
  }
  stored->first_block_bit = first->first_record & (((uint64_t)1 << ZEST_INDEX_START_BITS) - 1);
  stored->bytes = bytes;
  return ZEST_OK;
}

static zest_status fetch_and_parse(zest_stream *stream, const zest_plan *plan, const uint8_t *bytes,
                                   uint64_t size, const uint64_t *footer,
                                   zest_parsed_trailer *stored) {
  front first = {0};
  ZEST_TRY(zest_move(stream, &first, bytes, zest_min(size, sizeof first)));
  return parse(stream, plan, bytes, size, &first, footer, stored);
}

zest_status zest_parse_trailer(zest_stream *stream, const zest_plan *plan, const uint8_t *bytes,
                               uint64_t size, zest_parsed_trailer *stored) {
  return fetch_and_parse(stream, plan, bytes, size, NULL, stored);
}

static zest_status check_end(zest_stream *stream, const zest_reading *reading, uint64_t end_bit) {
  if (end_bit != reading->trailer.stream_bits) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "The stream is damaged: its blocks end at bit %" PRIu64
                     ", but its trailer says %" PRIu64 ".",
                     end_bit, reading->trailer.stream_bits);
  }
  return ZEST_OK;
}

/* Takes in the outcome of parsing the trailer of a stream that ends at `end_bit`. */
static zest_status adopt_trailer(zest_stream *stream, zest_reading *reading, zest_status parsed,
                                 uint64_t end_bit) {
  const zest_parsed_trailer *trailer = &reading->trailer;
  if (parsed == ZEST_ERROR_MISMATCH && reading->opening.header_bits) {
    return fail_damaged(stream, "it does not belong to the stream's header");
  }
  ZEST_TRY(parsed);
  if (trailer->index_bytes && trailer->first_block_bit != reading->opening.header_bits) {
    return fail_damaged(stream, "its index does not start at the first block");
  }
  reading->end_bit = end_bit;
  reading->consumed = zest_padded_bytes(end_bit) + trailer->size;
  return check_end(stream, reading, end_bit);
}

/* A footer that does not give this buffer's lengths may be that of a later stream. */
static zest_status look_by_footer(zest_stream *stream, zest_reading *reading) {
  uint64_t footer[ZEST_FOOTER_WORDS];
  if (reading->size % 8 || reading->size <= sizeof(zest_trailer_frame)) {
    return ZEST_OK;
  }
  ZEST_TRY(
      zest_move(stream, footer, reading->buffer + reading->size - sizeof footer, sizeof footer));
  uint64_t size = zest_trailer_size(footer);
  uint64_t end_bit = footer[ZEST_FOOTER_STREAM_BITS];
  if (!size || size > reading->size || zest_padded_bytes(end_bit) != reading->size - size) {
    return ZEST_OK;
  }
  zest_status parsed =
      fetch_and_parse(stream, &reading->plan, reading->buffer + reading->size - size, size, footer,
                      &reading->trailer);
  if (parsed == ZEST_ERROR_TRUNCATED || (parsed == ZEST_OK && reading->trailer.size != size)) {
    return fail_damaged(stream, "its footer does not match its head");
  }
  return adopt_trailer(stream, reading, parsed, end_bit);
}

static zest_status fail_absent(zest_stream *stream, zest_status status) {
  return ZEST_FAIL(stream, status,
                   "The stream should end with a trailer, but %s: it is cut short or damaged.",
                   status == ZEST_ERROR_TRUNCATED ? "has none" : "something else follows it");
}

static zest_status look_at_end(zest_stream *stream, zest_reading *reading, uint64_t end_bit) {
  uint64_t padded = zest_padded_bytes(end_bit);
  reading->end_bit = end_bit;
  reading->consumed = zest_min(padded, reading->size);
  if (reading->size <= padded) {
    return reading->opening.needs_trailer ? fail_absent(stream, ZEST_ERROR_TRUNCATED) : ZEST_OK;
  }
  struct {
    uint64_t last_word;
    front first;
  } end = {0};
  uint64_t rest = reading->size - padded;
  ZEST_TRY(zest_move(stream, &end, reading->buffer + padded - 8, zest_min(8 + rest, sizeof end)));
  bool alike = starts_like_trailer(&end.first, rest);
  if (alike && (rest >= CONVINCING_BYTES || reading->opening.needs_trailer)) {
    zest_status parsed = parse(stream, &reading->plan, reading->buffer + padded, rest, &end.first,
                               NULL, &reading->trailer);
    return adopt_trailer(stream, reading, parsed, end_bit);
  }
  /* Some builds of zfp pad only to a byte, so bytes that are not zero belong to what follows. */
  uint64_t used = zest_whole_bytes(end_bit);
  if (used < padded && end.last_word >> used % 8 * 8) {
    reading->consumed = used;
  }
  return reading->opening.needs_trailer ? fail_absent(stream, ZEST_ERROR_CORRUPT) : ZEST_OK;
}

zest_status zest_begin_reading(zest_stream *stream, const zest_field *field, const void *buffer,
                               size_t size, zest_reading *reading) {
  ZEST_TRY(zest_plan_reading(stream, field, buffer, size, &reading->plan, &reading->opening));
  reading->buffer = buffer;
  reading->size = size;
  reading->end_bit = 0;
  reading->trailer = (zest_parsed_trailer){0};
  if (zest_is_fixed_rate(&reading->plan.coding)) {
    return look_at_end(stream, reading,
                       reading->opening.header_bits + zest_fewest_bits(&reading->plan));
  }
  return look_by_footer(stream, reading);
}

zest_source zest_reading_source(const zest_reading *reading) {
  uint64_t size = reading->trailer.bytes ? zest_padded_bytes(reading->end_bit) : reading->size;
  return zest_source_at(reading->buffer, size, reading->opening.header_bits);
}

zest_status zest_reach_end(zest_stream *stream, zest_reading *reading, uint64_t end_bit) {
  if (reading->trailer.bytes) {
    return check_end(stream, reading, end_bit);
  }
  return reading->end_bit ? ZEST_OK : look_at_end(stream, reading, end_bit);
}

zest_status zest_check_checksum(zest_stream *stream, const zest_parsed_trailer *stored,
                                const zest_hash *before) {
  struct {
    uint64_t checksum;
    uint64_t footer[ZEST_FOOTER_WORDS];
  } end;
  zest_hash hash = *before;
  ZEST_TRY(zest_hash_buffer(stream, &hash, stored->bytes, stored->size - sizeof end));
  ZEST_TRY(zest_move(stream, &end, stored->bytes + stored->size - sizeof end, sizeof end));
  zest_hash_add(&hash, end.footer, sizeof end.footer);
  return zest_hash_value(&hash) == end.checksum ? ZEST_OK
                                                : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_CHECKSUM);
}

const uint8_t *zest_missing_section(const zest_parsed_trailer *stored) {
  return stored->bytes + HEAD_BYTES + stored->index_bytes;
}

zest_status zest_stored_record(zest_stream *stream, const zest_plan *field,
                               const zest_parsed_trailer *stored, const uint8_t *section,
                               zest_missing_runs *record) {
  if (!zest_open_runs(field, section, stored->missing_bytes, record)) {
    return fail_damaged(stream, "its record of missing values does not fit the field");
  }
  return ZEST_OK;
}

zest_status zest_restore_stored(zest_stream *stream, const zest_plan *field,
                                const zest_parsed_trailer *stored, const zest_plan *part,
                                const zest_box *box) {
  if (!stored->missing_bytes) {
    return ZEST_OK;
  }
  const uint8_t *section = zest_missing_section(stored);
  uint8_t *copy = NULL;
  zest_status status = ZEST_OK;
  if (zest_on_device(stream, section)) {
    copy = malloc(stored->missing_bytes);
    status = copy ? zest_move(stream, copy, section, stored->missing_bytes)
                  : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
    section = copy;
  }
  zest_missing_runs record;
  if (status == ZEST_OK) {
    status = zest_stored_record(stream, field, stored, section, &record);
  }
  if (status == ZEST_OK) {
    status = zest_restore_missing(stream, part, box, &record);
  }
  free(copy);
  return status;
}
