#include "command/arrays.h"
#include "command/verify.h"
#include "command/sink.h"
#include "command/tasks.h"
#include "common/arguments.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef union scalar {
  int32_t i32;
  int64_t i64;
  float f32;
  double f64;
} scalar;

typedef struct compression {
  session *run;
  array_reader array;
  void *values;
  void *decoded; /* NULL unless something needs them */
  array_writer copy;
  scalar fill;
  bool watches_missing;
  uint64_t missing;
  bool needs_trailer;
  zest_trailer *trailer;
  sink out;
} compression;

static scalar parse_fill(const char *text, zest_type type) {
  if (type == ZEST_INT32) {
    return (scalar){.i32 = (int32_t)parse_integer("--fill", text, INT32_MIN, INT32_MAX)};
  }
  if (type == ZEST_INT64) {
    return (scalar){.i64 = parse_integer("--fill", text, INT64_MIN, INT64_MAX)};
  }
  double value = parse_real("--fill", text);
  if (type == ZEST_DOUBLE) {
    return (scalar){.f64 = value};
  }
  if (isfinite(value) && isinf((float)value)) {
    fail("--fill: '%s' is outside the range of a float", text);
  }
  return (scalar){.f32 = (float)value};
}

static zest_range slab_range(const compression *job, const box *slab) {
  zest_range range;
  zest_stream *stream = job->run->stream;
  require(stream, zest_field_range(stream, &slab->field, job->values, &range));
  return range;
}

/* A single slab stays in memory for the second pass. */
static coding_mode resolve_relative(compression *job) {
  session *run = job->run;
  double min = INFINITY;
  double max = -INFINITY;
  for (uint64_t number = 0; number < run->slabs.count; number++) {
    box slab = tile_at(&run->slabs, number);
    array_read(&job->array, &slab, job->values);
    zest_range range = slab_range(job, &slab);
    if (range.missing < value_count(&slab.field)) {
      min = fmin(min, range.min);
      max = fmax(max, range.max);
    }
    session_progress(run, "finding the range", number + 1, run->slabs.count);
  }
  return min <= max ? absolute_mode(&run->chosen->mode, min, max)
                    : absolute_mode(&run->chosen->mode, 0, 0);
}

/* Leaves the first slab in memory. */
static void settle_format(compression *job) {
  session *run = job->run;
  const options *chosen = run->chosen;
  const zest_field *field = &job->array.layout.field;
  bool relative = chosen->mode.kind == MODE_RELATIVE;
  session_set_format(run, field, relative ? &(coding_mode){.kind = MODE_ACCURACY} : &chosen->mode);
  run->has_header = chosen->header;
  header_can_promise(run); /* refuses a shape that no header holds, before any long work */
  if (chosen->fill) {
    job->fill = parse_fill(chosen->fill, field->type);
    require(run->stream, zest_stream_set_fill(run->stream, field->type, &job->fill));
  }
  if (!tiles_are_in_order(&run->slabs) || (relative && run->slabs.count > 1)) {
    array_allow_seeking(&job->array);
  }
  job->values = allocate_slab(&run->slabs);
  if (relative) {
    coding_mode absolute = resolve_relative(job);
    session_set_format(run, field, &absolute);
  }
  if (!relative || run->slabs.count > 1) {
    box first = tile_at(&run->slabs, 0);
    array_read(&job->array, &first, job->values);
  }
}

static void open_trailer(compression *job) {
  session *run = job->run;
  const options *chosen = run->chosen;
  job->watches_missing =
      !is_reversible(&run->params) && (is_floating(run->field.type) || chosen->fill);
  /* Where no header can tell, a reader who knows of the fill value must find a trailer. */
  job->needs_trailer = chosen->checksum || (chosen->index && !run->fixed_rate) ||
                       (job->watches_missing && chosen->fill && !header_can_promise(run));
  set_option(run->stream, ZEST_OPTION_INDEX, chosen->index);
  set_option(run->stream, ZEST_OPTION_CHECKSUM, chosen->checksum);
  set_option(run->stream, ZEST_OPTION_KEEP_MISSING, job->watches_missing);
  require(run->stream, zest_trailer_open(run->stream, &run->field, &job->trailer));
}

/* Missing values need a trailer, and the header must say so. Rather than read the input twice, the
 * stream is rewritten if the first of them turns up after it has been started. */
static void prepare_sink(compression *job, const box *slab, bool is_first) {
  session *run = job->run;
  uint64_t missing = job->watches_missing ? slab_range(job, slab).missing : 0;
  set_option(run->stream, ZEST_OPTION_KEEP_MISSING, missing > 0); /* spares a second scan */
  bool newly_needed = missing && !job->needs_trailer;
  job->missing += missing;
  job->needs_trailer |= newly_needed;
  if (is_first) {
    output *file = &run->outputs[STREAM_OUTPUT];
    if (job->watches_missing && !job->needs_trailer && run->slabs.count > 1 &&
        header_can_promise(run)) {
      output_allow_seeking(file);
    }
    job->out = sink_open(run, file, job->trailer, job->needs_trailer);
  } else if (newly_needed && header_can_promise(run)) {
    sink_promise_trailer(&job->out);
  }
}

static void decode_again(compression *job, const box *slab, const zest_piece *piece, size_t size) {
  session *run = job->run;
  output_wait(job->copy.file);
  require(run->stream, zest_decompress_piece(run->stream, &slab->field, job->decoded,
                                             job->out.buffer, size, piece, NULL));
  if (run->chosen->statistics || run->chosen->verify) {
    deviation_add(&run->error, run->field.type, job->values, job->decoded,
                  value_count(&slab->field), run->chosen->fill ? &job->fill : NULL);
  }
  array_write(&job->copy, slab, job->decoded);
}

static void compress_slab(compression *job, const box *slab) {
  session *run = job->run;
  zest_piece piece = piece_at(slab, job->out.bits % 8, job->trailer);
  zest_result result;
  require(run->stream, zest_compress_piece(run->stream, &slab->field, job->values, job->out.buffer,
                                           job->out.capacity, &piece, &result));
  run->warnings |= result.warnings;
  if (job->decoded) {
    decode_again(job, slab, &piece, result.size);
  }
  sink_advance(&job->out, result.bits);
}

static void give_hints(const compression *job) {
  const session *run = job->run;
  const options *chosen = run->chosen;
  zest_field squeezed = {0};
  for (unsigned axis = 0; axis < run->field.dims; axis++) {
    if (run->field.size[axis] > 1) {
      squeezed.size[squeezed.dims++] = run->field.size[axis];
    }
  }
  if (squeezed.dims && squeezed.dims < run->field.dims) {
    notice("hint: an axis of length 1 is padded to 4, which wastes space; compress %s as %uD, %s",
           shape_text(&run->field).text, squeezed.dims, shape_text(&squeezed).text);
  }
  if (job->array.is_npy && chosen->stream && !chosen->header) {
    notice("hint: without -h, decoding will need the type, shape and mode");
  }
}

static void tell_of_missing(const compression *job) {
  const char *fill = job->run->chosen->fill;
  if (job->missing && !fill) {
    notice("kept %" PRIu64 " NaN or infinite value%s exactly, in a trailer that zfp does not read",
           job->missing, job->missing == 1 ? "" : "s");
  } else if (!job->missing && fill && job->watches_missing) {
    notice("warning: no value equals --fill %s; it must match bit for bit", fill);
  }
}

void compress_file(session *run) {
  const options *chosen = run->chosen;
  compression job = {.run = run, .array = array_open(chosen)};
  run->outputs[STREAM_OUTPUT] = output_open(chosen->stream);
  run->outputs[RAW_OUTPUT] = output_open(chosen->raw_output);
  settle_format(&job);
  open_trailer(&job);
  if (chosen->raw_output || chosen->statistics || chosen->verify) {
    job.decoded = allocate_slab(&run->slabs);
    job.copy = array_create(chosen, &run->outputs[RAW_OUTPUT], &run->slabs);
  }
  for (uint64_t number = 0; number < run->slabs.count; number++) {
    box slab = tile_at(&run->slabs, number);
    if (number) {
      array_read(&job.array, &slab, job.values);
    }
    prepare_sink(&job, &slab, number == 0);
    compress_slab(&job, &slab);
    session_progress(run, "compressing", number + 1, run->slabs.count);
  }
  output_wait(&run->outputs[RAW_OUTPUT]);
  free(job.values);
  free(job.decoded);
  array_close(&job.array);
  sink_close(&job.out, job.needs_trailer);
  zest_trailer_close(job.trailer);
  if (!chosen->quiet) {
    give_hints(&job);
  }
  tell_of_missing(&job);
  judge_promises(run);
}
