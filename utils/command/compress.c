#include "command/byte_order.h"
#include "command/first_pass.h"
#include "command/given_shape.h"
#include "command/stream_output.h"
#include "command/tasks.h"
#include "command/transpose.h"
#include "command/verify.h"
#include "common/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct compression {
  session *run;
  array_reader array;
  void *values;
  void *decoded; /* NULL unless something needs them */
  array_writer copy;
  scalar fill;
  bool awaits_fill; /* it was given, is to be kept, and has not been seen */
  bool looks_swapped;
} compression;

static void set_options(compression *job) {
  session *run = job->run;
  const options *chosen = run->chosen;
  set_option(run->stream, ZEST_OPTION_INDEX, chosen->index);
  set_option(run->stream, ZEST_OPTION_CHECKSUM, chosen->checksum);
  /* NaN is always kept, but a file with none is zfp's, byte for byte. */
  set_option(run->stream, ZEST_OPTION_KEEP_MISSING, true);
  set_option(run->stream, ZEST_OPTION_EMPTY_TRAILER, chosen->fill != NULL);
  if (chosen->fill) {
    job->fill = session_set_fill(run, run->array.type);
    job->awaits_fill = !is_reversible(&run->summary.params);
  }
  /* Refuses a shape that no header holds, before any long work. */
  require(run->stream, zest_array_bound(run->stream, &run->array) ? ZEST_OK : ZEST_ERROR_LIMIT);
}

static void check_mode(const options *chosen, const zest_array *array) {
  mode_kind kind = chosen->mode.kind;
  if (!wants_header(chosen, array) && !is_field_type(part_type(array->type)) &&
      fits_to_bound(&chosen->fit, kind, array->type)) {
    fail("no flag can describe a fit of %s values to a tolerance, so leave --no-header out",
         type_names[array->type]);
  }
}

/* Leaves the first slab in memory. */
static void settle_format(compression *job) {
  session *run = job->run;
  const options *chosen = run->chosen;
  const zest_array *shape = &job->array.layout.shape;
  check_mode(chosen, shape);
  session_set_header(run, wants_header(chosen, shape));
  session_set_format(run, shape, &chosen->mode);
  set_options(job);
  apply_fit(run->stream, &chosen->fit);
  bool reads_twice = needs_first_pass(run);
  if (job->array.has_x_slowest) {
    transpose_to_scratch(&job->array, chosen->slab_bytes);
  }
  if (!tiles_are_in_order(&run->slabs) || (reads_twice && run->slabs.count > 1)) {
    array_allow_seeking(&job->array);
  }
  job->values = allocate_slab(&run->slabs);
  if (reads_twice) {
    run_first_pass(run, &job->array, job->values);
  }
  if (run->slabs.count > (reads_twice ? 1 : 0)) {
    box first = tile_at(&run->slabs, 0);
    array_read(&job->array, &first, job->values);
  }
}

ALWAYS_INLINE bool holds_bits(zest_type type, const void *values, uint64_t count, uint64_t bits) {
  int found = 0;
#pragma omp parallel for schedule(static) reduction(| : found) if (count >= PARALLEL_VALUES)
  for (uint64_t at = 0; at < count; at++) {
    found |= load_bits(type, values, at) == bits;
  }
  return found;
}

static bool holds_fill(const compression *job, zest_type type, uint64_t count) {
  uint64_t bits = load_bits(type, &job->fill, 0);
  switch (width_of(type)) {
  case sizeof(int8_t):
    return holds_bits(ZEST_INT8, job->values, count, bits);
  case sizeof(int16_t):
    return holds_bits(ZEST_INT16, job->values, count, bits);
  case sizeof(int32_t):
    return holds_bits(ZEST_INT32, job->values, count, bits);
  default:
    return holds_bits(ZEST_INT64, job->values, count, bits);
  }
}

static void look_for_mistakes(compression *job, const box *slab) {
  zest_type type = part_type(slab->shape.type);
  uint64_t count = array_parts(&slab->shape);
  job->awaits_fill = job->awaits_fill && !holds_fill(job, type, count);
  job->looks_swapped |= !job->array.is_npy && looks_byte_swapped(type, job->values, count);
}

static void measure_errors(compression *job, uint64_t count) {
  session *run = job->run;
  const options *chosen = run->chosen;
  const void *fill = chosen->fill ? &job->fill : NULL;
  zest_type type = part_type(run->array.type);
  deviation_add(&run->error, type, job->values, job->decoded, count, fill);
  if (chosen->verify && has_bounds(&chosen->fit)) {
    double tolerance = is_target(chosen->mode.kind) ? INFINITY : run->mode.value;
    run->breaches +=
        count_breaches(type, job->values, job->decoded, count, fill, tolerance, &chosen->fit);
  }
}

static void compress_slab(compression *job, zest_writer *writer, const box *slab) {
  session *run = job->run;
  look_for_mistakes(job, slab);
  output_wait(&run->outputs[RAW_OUTPUT]);
  require(run->stream, zest_writer_next_array(writer, &slab->shape, job->values, job->decoded));
  if (run->chosen->statistics || run->chosen->verify) {
    measure_errors(job, array_parts(&slab->shape));
  }
  if (job->decoded) {
    array_write(&job->copy, slab, job->decoded);
  }
}

static void hint_at_unit_axes(const zest_array *array) {
  zest_array squeezed = without_unit_axes(array);
  zest_array better = *array;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    better.separate |= (uint32_t)(array->size[axis] == 1) << axis;
  }
  if (better.separate == array->separate || array_values(array) <= 1) {
    return;
  }
  short_text flag = short_format("-%u", squeezed.dims);
  for (unsigned axis = 0; axis < squeezed.dims; axis++) {
    flag = short_format("%s %" PRIu64, flag.text, squeezed.size[axis]);
  }
  char *for_zfp =
      format_text(", or, for a file that zfp reads, compress %s as %uD, %s, with %s",
                  array_text(array).text, squeezed.dims, array_text(&squeezed).text, flag.text);
  notice("hint: an axis of length 1 is padded to 4, which wastes space; use --separate %s%s",
         separate_text(&better).text, is_plain(array) ? for_zfp : "");
  free(for_zfp);
}

static void give_hints(const compression *job) {
  const session *run = job->run;
  hint_at_unit_axes(&run->array);
  if (job->array.is_npy && run->chosen->stream && !run->has_header && is_plain(&run->array)) {
    notice("hint: without -h, decoding will need the type, shape and mode");
  }
}

static void give_warnings(const compression *job) {
  session *run = job->run;
  const options *chosen = run->chosen;
  zest_type type = part_type(run->array.type);
  uint64_t missing = run->summary.trailer.missing_values;
  if (missing && (!chosen->fill || job->awaits_fill)) {
    notice("kept %" PRIu64 " NaN or infinite value%s exactly, in a trailer that zfp does not read",
           missing, missing == 1 ? "" : "s");
  }
  /* Every NaN is kept, so --fill nan need not have their sign and payload. */
  if (job->awaits_fill && !(missing && isnan(load_value(type, &job->fill, 0)))) {
    session_warn(run, "no value equals --fill %s; it must match bit for bit", chosen->fill);
  }
  /* Wide integers that were shifted up on purpose leap too, but stay within the lossy range. */
  if (job->looks_swapped && (is_floating(type) || width_of(type) == 2 ||
                             run->summary.warnings & ZEST_WARNING_INTEGER_RANGE)) {
    session_warn(run, "the values look as if their bytes were in the other order; try %s",
                 chosen->big_endian ? "without --big-endian" : "--big-endian");
  }
  if (chosen->fit.effort && !is_fitted(&chosen->fit, chosen->mode.kind, type)) {
    session_warn(run, "--fit is ignored, since only floating-point values can be fitted%s",
                 keeps_tolerance(type) ? " to a rate" : "");
  }
  session_warn_of(run, run->summary.warnings);
}

void compress_file(session *run) {
  const options *chosen = run->chosen;
  compression job = {.run = run, .array = array_open(chosen)};
  stream_output to;
  zest_io io = stream_output_open(&to, session_open_output(run, STREAM_OUTPUT, chosen->stream));
  output *copy = session_open_output(run, RAW_OUTPUT, chosen->raw_output);
  zest_writer *writer = NULL;
  settle_format(&job);
  require(run->stream, zest_writer_open_array(run->stream, &io, &run->array, &writer));
  if (chosen->raw_output || chosen->statistics || chosen->verify) {
    job.decoded = allocate_slab(&run->slabs);
    job.copy = session_create_array(run, &run->slabs);
  }
  for (uint64_t number = 0; number < run->slabs.count; number++) {
    box slab = tile_at(&run->slabs, number);
    if (number) {
      array_read(&job.array, &slab, job.values);
    }
    compress_slab(&job, writer, &slab);
    session_progress(run, "compressing", number + 1, run->slabs.count);
  }
  require(run->stream, zest_writer_close(writer, &run->summary));
  stream_output_close(&to);
  output_wait(copy);
  free(job.values);
  free(job.decoded);
  array_close(&job.array);
  if (!chosen->quiet) {
    give_hints(&job);
  }
  give_warnings(&job);
  if (chosen->verify) {
    verify(run);
  }
}
