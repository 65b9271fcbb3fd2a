#include "command/ending.h"

#include "command/sink.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_TRY_BYTES = 1 << 16, HASH_BYTES = 4 << 20 };

/* Also true of fewer bytes, if the file was cut inside the magic. */
static bool starts_like_trailer(const uint8_t *bytes, size_t size) {
  static const char magic[] = "zesttr";
  return size && memcmp(bytes, magic, smaller(size, sizeof magic - 1)) == 0;
}

static zest_status load_trailer(source *from, uint64_t offset, size_t size) {
  session *run = from->run;
  const uint8_t *bytes = source_fetch(from, offset, &size);
  zest_status status = zest_trailer_read(run->stream, &run->field, bytes, size, &from->trailer);
  if (status == ZEST_OK) {
    zest_trailer_describe(from->trailer, &run->trailer);
  }
  return status;
}

/* The fixed parts are its head and its footer, of one size, and the checksum. */
static uint64_t trailer_length(const zest_trailer_info *info) {
  return 2 * (uint64_t)ZEST_FOOTER_BYTES + info->index_bytes + info->missing_bytes +
         (info->has_checksum ? sizeof(uint64_t) : 0);
}

/* The size of the trailer that ends the file, or 0. */
static uint64_t read_footer(source *from) {
  uint8_t footer[ZEST_FOOTER_BYTES];
  if (from->file.size < sizeof footer) {
    return 0;
  }
  input_read_all(&from->file, from->file.size - sizeof footer, footer, sizeof footer);
  return zest_trailer_size(footer);
}

/* False if the trailer is damaged, or is that of a later stream in the same file. */
static bool load_last_trailer(source *from, uint64_t size) {
  session *run = from->run;
  if (size > from->file.size) {
    return false;
  }
  uint64_t offset = from->file.size - size;
  zest_status status = load_trailer(from, offset, size);
  if (status == ZEST_ERROR_MISMATCH && !run->has_header) {
    source_require(from, status);
  }
  if (status == ZEST_OK && padded_bytes(run->trailer.stream_bits) == offset) {
    return true;
  }
  zest_trailer_close(from->trailer);
  from->trailer = NULL;
  run->trailer = (zest_trailer_info){0};
  return false;
}

static bool trailer_follows(source *from) {
  uint64_t used = divide_up(from->bit, 8);
  size_t padding = padded_bytes(from->bit) - used;
  size_t size = padding + sizeof(uint64_t);
  const uint8_t *bytes = source_fetch(from, used, &size);
  return size > padding && starts_like_trailer(bytes + padding, size - padding);
}

static void load_trailer_after_blocks(source *from) {
  uint64_t offset = padded_bytes(from->bit);
  size_t size = FIRST_TRY_BYTES;
  zest_status status = ZEST_OK;
  while ((status = load_trailer(from, offset, size)) == ZEST_ERROR_TRUNCATED &&
         offset + size < from->file.size) {
    size *= 2;
  }
  source_require(from, status);
}

static void require_trailer_fits(const source *from) {
  if (from->bit != from->run->trailer.stream_bits) {
    fail("%s is damaged: its blocks end at bit %" PRIu64 ", but its trailer says %" PRIu64,
         from->file.name, from->bit, from->run->trailer.stream_bits);
  }
}

void find_trailer(source *from, bool expected) {
  uint64_t size = read_footer(from);
  /* At fixed rate the walk is only arithmetic. */
  if (!(size && load_last_trailer(from, size)) && (size || expected || from->run->fixed_rate)) {
    source_walk(from, NULL);
    if (trailer_follows(from)) {
      load_trailer_after_blocks(from);
      require_trailer_fits(from);
    } else if (expected) {
      fail("%s should end with a trailer, but has none: it is cut short or damaged",
           from->file.name);
    }
    from->bit = from->first_bit;
  }
  if (from->trailer) {
    const zest_trailer_info *info = &from->run->trailer;
    from->run->stream_bytes = padded_bytes(info->stream_bits) + trailer_length(info);
  }
}

void verify_checksum(source *from, bool required) {
  session *run = from->run;
  if (!run->trailer.has_checksum) {
    if (required) {
      fail("%s has no checksum", from->file.name);
    }
    return;
  }
  uint64_t end = padded_bytes(run->trailer.stream_bits);
  for (uint64_t offset = 0; offset < end; offset += HASH_BYTES) {
    size_t size = smaller(HASH_BYTES, end - offset);
    const uint8_t *bytes = source_fetch(from, offset, &size);
    source_require(from, zest_trailer_hash(run->stream, from->trailer, bytes, size));
    session_progress(run, "checking", offset, end);
  }
  source_require(from, zest_trailer_verify(run->stream, from->trailer));
}

/* Some builds of zfp pad only to a byte, so bytes that are not zero belong to what follows. */
static uint64_t end_of_padding(source *from) {
  static const uint8_t zeros[8];
  uint64_t used = divide_up(from->bit, 8);
  size_t size = padded_bytes(from->bit) - used;
  const uint8_t *bytes = source_fetch(from, used, &size);
  return memcmp(bytes, zeros, size) == 0 ? used + size : used;
}

/* The values went out without what it holds. */
static _Noreturn void fail_for_late_trailer(source *from) {
  if (from->file.seekable) {
    load_trailer_after_blocks(from);
  }
  fail("%s has a trailer that nothing announced; decode it with --expect-trailer", from->file.name);
}

uint64_t check_ending(source *from) {
  session *run = from->run;
  if (from->trailer) {
    require_trailer_fits(from);
  } else if (trailer_follows(from)) {
    fail_for_late_trailer(from);
  } else {
    run->stream_bytes = end_of_padding(from);
  }
  bool exact = true;
  return input_length(&from->file, &exact) - run->stream_bytes;
}

void finish_stream(source *from) {
  uint64_t left = check_ending(from);
  if (left) {
    notice("warning: %" PRIu64 " bytes are left over after the first %" PRIu64 " of %s: %s", left,
           from->run->stream_bytes, from->file.name,
           from->run->has_header ? "it may hold another stream"
                                 : "the type, shape or mode is wrong, or it holds another stream");
  }
}
