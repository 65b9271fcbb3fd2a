#include "command/stream_input.h"

#include "command/foreign.h"
#include "command/given_shape.h"
#include "command/npy_header.h"
#include "command/spool.h"

#include <inttypes.h>
#include <string.h>

void stream_input_require(const stream_input *from, zest_status status) {
  if (status != ZEST_OK) {
    fail("%s: %s", from->file.name, zest_stream_error(from->run->stream));
  }
  zest_reader_describe(from->reader, &from->run->summary);
}

static void check_header(const options *chosen, const input *file) {
  if (input_starts_with(file, NPY_MAGIC)) {
    fail("%s is a .npy file, not a compressed stream; give it with -i to compress it", file->name);
  }
  if (input_starts_with(file, "zfp") || input_starts_with(file, ARRAY_MAGIC) ||
      file->head_size < strlen("zfp")) {
    return;
  }
  if (foreign_format(file)) {
    fail("%s does not start with a zfp header: it %s", file->name, foreign_format(file));
  }
  if (!chosen->header && (chosen->given.type || chosen->has_shape)) {
    fail("%s does not start with a header; if it was written with --no-header, give that too",
         file->name);
  }
  fail("%s does not start with a zfp header; if it was written without -h, give its type, shape "
       "and mode and leave -h out",
       file->name);
}

static void warn_of_other_mode(session *run) {
  const coding_mode *given = &run->chosen->mode;
  if (!given->kind || derives_tolerance(given->kind) ||
      fits_to_bound(&run->chosen->fit, given->kind, run->array.type)) {
    return;
  }
  zest_stream *probe = open_stream();
  zest_array array = run->array;
  zest_params params;
  apply_mode(probe, given, run->array.type);
  if (zest_array_params(probe, &array, &params) != ZEST_OK ||
      memcmp(&params, &run->summary.params, sizeof params) != 0) {
    session_warn(run, "%s is ignored; the header says %s", mode_options[given->kind],
                 mode_text(&run->mode).text);
  }
  zest_stream_close(probe);
}

static void follow_options(stream_input *from) {
  session *run = from->run;
  const options *chosen = run->chosen;
  const input *file = &from->file;
  zest_array seen;
  if (!chosen->no_header &&
      zest_read_array_header(run->stream, file->head, file->head_size, &seen, NULL) == ZEST_OK) {
    fail("%s starts with a header, for %s %s; add -h, or leave out the type and shape", file->name,
         array_text(&seen).text, type_names[seen.type]);
  }
  if (!chosen->given.type || !chosen->has_shape || !chosen->mode.kind) {
    fail("%s has no header, so give the type, shape and mode that it was written with", file->name);
  }
  if (fits_to_bound(&chosen->fit, chosen->mode.kind, chosen->given.type)) {
    fail("a fit's parameters depend on the original values; give -c with the four numbers that "
         "compression printed, or compress with -h");
  }
  if (derives_tolerance(chosen->mode.kind)) {
    fail("%s needs the original values; give -a with the tolerance that compression printed",
         mode_options[chosen->mode.kind]);
  }
  zest_array array = with_separate_axes(chosen, &chosen->given);
  /* zest's own types are coded around the fill value, which only a header records. */
  if (chosen->fill && !is_field_type(part_type(array.type))) {
    session_set_fill(run, array.type);
  }
  session_set_format(run, &array, &chosen->mode);
}

/* Before the file's length is judged, so that a wrong -2 is not taken for damage. */
static void follow_header(stream_input *from) {
  session *run = from->run;
  const input *file = &from->file;
  zest_array array;
  zest_header header;
  check_header(run->chosen, file);
  stream_input_require(
      from, zest_read_array_header(run->stream, file->head, file->head_size, &array, &header));
  require_agreement(run->chosen, &array, file->name);
  /* A fit's header is marked by one of two values of maxbits, which no block can reach. */
  enum { FITTED = 31332, FITTED_WITH_TRAILER = 31333 };
  if (header.params.minbits <= 1 &&
      (header.params.maxbits == FITTED || header.params.maxbits == FITTED_WITH_TRAILER) &&
      zest_params_mode(&header.params) == ZEST_MODE_EXPERT) {
    header.params.maxbits = UNLIMITED_BITS;
  }
  session_set_format(run, &array, &(coding_mode){.kind = MODE_EXPERT, .params = header.params});
  run->mode = session_mode_of(run, &header.params);
  warn_of_other_mode(run);
}

static zest_status read_stream(void *user, uint64_t offset, void *to, size_t *size) {
  stream_input *from = user;
  *size = input_read(&from->file, offset, to, *size);
  if (from->activity && from->file.seekable) {
    session_progress(from->run, from->activity, offset, from->file.size);
  }
  return ZEST_OK;
}

static void open_reader(stream_input *from) {
  session *run = from->run;
  zest_io io = {.user = from,
                .read = read_stream,
                .size = from->file.seekable ? from->file.size : ZEST_SIZE_UNKNOWN};
  stream_input_require(from, zest_reader_open_array(run->stream, &io, &run->array, &from->reader));
}

static void spool_input(stream_input *from) {
  input spool = input_spool(&from->file, UINT64_MAX);
  input_close(&from->file);
  from->file = spool;
}

void stream_input_open(stream_input *from, session *run, bool needs_seeking) {
  const options *chosen = run->chosen;
  *from = (stream_input){
      .run = run, .file = input_open(chosen->stream), .activity = "finding the blocks"};
  session_set_header(run, expects_header(chosen));
  if (run->has_header) {
    follow_header(from);
  } else {
    follow_options(from);
  }
  /* Without a header, compression with --fill always writes a trailer. */
  bool fill_tells = chosen->fill && !run->has_header && !is_reversible(&run->summary.params);
  set_option(run->stream, ZEST_OPTION_EXPECT_TRAILER, chosen->expect_trailer || fill_tells);
  /* An empty array's stream is read to its end as it is opened. */
  if (!from->file.seekable && !array_values(&run->array)) {
    spool_input(from);
  }
  open_reader(from);
  /* So far only the header has been read, and the input can give that again. */
  if (!from->file.seekable && (needs_seeking || run->summary.needs_seeking)) {
    zest_reader_close(from->reader, NULL);
    spool_input(from);
    open_reader(from);
  }
}

static void warn_of_left_over(session *run) {
  const zest_summary *found = &run->summary;
  if (!found->left_over) {
    return;
  }
  const char *cause =
      !(found->warnings & ZEST_WARNING_LEFT_OVER)
          ? "the stream is whole, and what follows may be another stream"
      : run->has_header
          ? "the values may be wrong, since the stream may be damaged, have only part "
            "of a header, or come from a zfp built with ZFP_WITH_TIGHT_ERROR"
          : "the values may be wrong, since either the type, shape or mode is wrong, "
            "the file holds another stream, or it comes from a zfp built with "
            "ZFP_WITH_TIGHT_ERROR";
  session_warn(run, "%" PRIu64 " bytes are left over after the first %" PRIu64 ": %s",
               found->left_over, found->size, cause);
}

void stream_input_close(stream_input *from) {
  session *run = from->run;
  const zest_summary *found = &run->summary;
  require(run->stream, zest_reader_close(from->reader, &run->summary));
  warn_of_left_over(run);
  session_warn_of(run, found->warnings & ~(found->left_over ? ZEST_WARNING_LEFT_OVER : 0));
  /* Only a walk over the blocks would tell where such a stream ends. */
  if (!found->size) {
    run->summary.size = from->file.size;
  }
  input_close(&from->file);
}
