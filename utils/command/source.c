#include "command/source.h"

#include "command/ending.h"
#include "command/npy_header.h"
#include "command/sink.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_HEADER_BITS = 96, LEAST_GUESS_BYTES = 4096 };

void source_require(const source *from, zest_status status) {
  if (status != ZEST_OK) {
    fail("%s: %s", from->file.name, zest_stream_error(from->run->stream));
  }
}

void source_fail_short(const source *from) {
  const session *run = from->run;
  if (from->trailer) {
    fail("%s is damaged: its blocks run into its trailer", from->file.name);
  }
  fail("%s is cut short%s: its %" PRIu64 " bytes do not hold %s %s at %s", from->file.name,
       run->has_header ? " or damaged" : ", or the type, shape or mode is wrong", from->file.size,
       shape_text(&run->field).text, type_names[run->field.type], mode_text(&run->mode).text);
}

static void warn_of_other_mode(const source *from) {
  const session *run = from->run;
  const coding_mode *given = &run->chosen->mode;
  if (!given->kind || given->kind == MODE_RELATIVE) {
    return;
  }
  zest_stream *probe = open_stream();
  zest_params params;
  apply_mode(probe, given, run->field.type);
  if (zest_stream_params(probe, &run->field, &params) != ZEST_OK ||
      memcmp(&params, &run->params, sizeof params) != 0) {
    notice("warning: %s is ignored; the header says %s", mode_options[given->kind],
           mode_text(&run->mode).text);
  }
  zest_stream_close(probe);
}

static zest_header follow_header(source *from) {
  session *run = from->run;
  const input *file = &from->file;
  if (input_starts_with(file, NPY_MAGIC)) {
    fail("%s is a .npy file, not a compressed stream; give it with -i to compress it", file->name);
  }
  if (!input_starts_with(file, "zfp") && file->head_size >= 3) {
    fail("%s does not start with a zfp header; if it was written without -h, give its type, shape "
         "and mode and leave -h out",
         file->name);
  }
  zest_header header;
  source_require(from, zest_read_header(run->stream, file->head, file->head_size, &header));
  require_agreement(run->chosen, &header.field, file->name);
  session_set_format(run, &header.field,
                     &(coding_mode){.kind = MODE_EXPERT, .params = header.params});
  run->mode = mode_of_params(&header.params, header.field.dims);
  warn_of_other_mode(from);
  return header;
}

static void follow_options(source *from) {
  session *run = from->run;
  const options *chosen = run->chosen;
  const input *file = &from->file;
  zest_header seen;
  if (!chosen->no_header &&
      zest_read_header(run->stream, file->head, file->head_size, &seen) == ZEST_OK) {
    fail("%s starts with a header, for %s %s; add -h, or leave out the type and shape", file->name,
         shape_text(&seen.field).text, type_names[seen.field.type]);
  }
  if (!chosen->field.type || !chosen->field.dims || !chosen->mode.kind) {
    fail("%s has no header, so give the type, shape and mode that it was written with", file->name);
  }
  if (chosen->mode.kind == MODE_RELATIVE) {
    fail("--relative needs the original values; give -a with the tolerance that compression "
         "printed");
  }
  session_set_format(run, &chosen->field, &chosen->mode);
}

source source_open(session *run, bool needs_seeking) {
  const options *chosen = run->chosen;
  source from = {.run = run, .file = input_open(chosen->stream)};
  zest_header header = {0};
  run->has_header =
      chosen->header || !(chosen->field.type || chosen->field.dims || chosen->no_header);
  if (run->has_header) {
    header = follow_header(&from);
  } else {
    follow_options(&from);
  }
  from.bit = from.first_bit = header.bits;
  /* Without a header, compression with --fill always writes a trailer. */
  bool fill_tells = chosen->fill && !run->has_header && !is_reversible(&run->params);
  bool expects_trailer = header.promises_trailer || chosen->expect_trailer || fill_tells;
  if (!from.file.seekable &&
      (needs_seeking || expects_trailer || header.bits != SHORT_HEADER_BITS)) {
    input spool = input_spool(&from.file, UINT64_MAX);
    input_close(&from.file);
    from.file = spool;
  }
  /* A pipe that is not spooled has no size yet, but it gets no more memory than one slab. */
  if (from.file.seekable) {
    uint64_t least_bits = header.bits + block_count(&run->field) * larger(run->params.minbits, 1);
    if (from.file.size < divide_up(least_bits, 8)) {
      source_fail_short(&from);
    }
    from.guess = from.file.size / run->slabs.count;
    find_trailer(&from, expects_trailer);
  }
  return from;
}

void source_close(source *from) {
  zest_trailer_close(from->trailer);
  free(from->window);
  input_close(&from->file);
}

const uint8_t *source_fetch(source *from, uint64_t offset, size_t *size) {
  uint64_t skipped = offset - from->window_offset;
  size_t kept = skipped < from->window_size ? from->window_size - skipped : 0;
  if (from->file.seekable) {
    *size = smaller(*size, from->file.size - smaller(offset, from->file.size));
  }
  if (kept && kept >= *size) {
    return from->window + skipped;
  }
  if (kept) {
    memmove(from->window, from->window + skipped, kept);
  }
  if (*size > from->window_capacity || !from->window) {
    from->window = resize_memory(from->window, *size);
    from->window_capacity = *size;
  }
  *size = kept + input_read(&from->file, offset + kept, from->window + kept, *size - kept);
  from->window_offset = offset;
  from->window_size = *size;
  return from->window;
}

static const uint8_t *fetch_blocks(source *from, size_t *size) {
  uint64_t offset = from->bit / 8;
  if (from->trailer) {
    uint64_t end = padded_bytes(from->run->trailer.stream_bits);
    *size = smaller(*size, end - smaller(offset, end));
  }
  return source_fetch(from, offset, size);
}

/* A slab's length is known only afterwards. Its bound can be a hundred times that, all of which
 * would be read and, by a parallel decoder, parsed. So a guess comes first. */
static void take_slab(source *from, const box *slab, zest_trailer *trailer, void *values) {
  session *run = from->run;
  zest_piece piece = piece_at(slab, from->bit % 8, trailer);
  size_t most = session_bound(run, &slab->field) + 1;
  size_t wanted = from->guess && !run->fixed_rate ? from->guess * 3 / 2 + LEAST_GUESS_BYTES : most;
  for (;; wanted *= 4) {
    size_t size = smaller(wanted, most);
    const uint8_t *bytes = fetch_blocks(from, &size);
    zest_result result;
    zest_status status =
        values
            ? zest_decompress_piece(run->stream, &slab->field, values, bytes, size, &piece, &result)
            : zest_index_piece(run->stream, &slab->field, bytes, size, &piece, &result);
    if (status != ZEST_ERROR_TRUNCATED) {
      source_require(from, status);
      from->bit += result.bits;
      from->guess = result.size;
      return;
    }
    if (size < wanted) {
      source_fail_short(from);
    }
  }
}

void source_decode(source *from, const box *slab, void *values) {
  take_slab(from, slab, from->trailer, values);
}

void source_walk(source *from, zest_trailer *index) {
  session *run = from->run;
  from->bit = from->first_bit;
  if (run->fixed_rate && !index) {
    from->bit += block_count(&run->field) * larger(run->params.minbits, 1);
    return;
  }
  for (uint64_t number = 0; number < run->slabs.count; number++) {
    box slab = tile_at(&run->slabs, number);
    take_slab(from, &slab, index, NULL);
    session_progress(run, "finding the blocks", number + 1, run->slabs.count);
  }
}
