#include "command/session.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { HUGE_PAGE_BYTES = 2 << 20 };

static void set_execution(zest_stream *stream, const options *chosen) {
  set_option(stream, ZEST_OPTION_TIMING, chosen->timing);
  set_option(stream, ZEST_OPTION_THREADS, chosen->threads);
  set_option(stream, ZEST_OPTION_CHUNK, chosen->chunk);
  zest_status status =
      zest_stream_set_execution(stream, chosen->has_policy ? chosen->policy : ZEST_EXEC_OMP);
  /* The default is all that the build offers, which without OpenMP is one core. */
  if (status != ZEST_OK && (chosen->has_policy || status != ZEST_ERROR_UNAVAILABLE)) {
    fail("%s", zest_stream_error(stream));
  }
#ifdef _OPENMP
  /* Reading and statistics keep to the same number of cores. */
  if (zest_stream_execution(stream) == ZEST_EXEC_SERIAL || chosen->threads) {
    omp_set_num_threads((int)larger(chosen->threads, 1));
  }
#endif
}

session session_open(const options *chosen) {
  session run = {.chosen = chosen, .start_seconds = seconds_now()};
  run.stream = open_stream();
  run.warnings = json_array();
  set_execution(run.stream, chosen);
  return run;
}

void session_close(session *run) {
  zest_stream_close(run->stream);
  json_decref(run->warnings);
}

static void warn(session *run, const char *sentence, const char *flags) {
  notice("warning: %s%s", sentence, flags);
  json_array_append_new(run->warnings, json_string(sentence));
}

void session_warn(session *run, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sentence = format_listed(format, arguments);
  va_end(arguments);
  warn(run, sentence, "");
  free(sentence);
}

/* The flags for what the library's sentence advises. */
static const char *remedies(zest_warning warning) {
  switch (warning) {
  case ZEST_WARNING_TOLERANCE:
    return " (--fill, -a, -R)";
  case ZEST_WARNING_TOLERANCE_IGNORED:
    return " (-R, -p)";
  case ZEST_WARNING_OVERFLOW:
  case ZEST_WARNING_DECODES_AS_FILL:
    return " (--fill, -R)";
  case ZEST_WARNING_UNDECLARED_FILL:
    return " (--fill)";
  case ZEST_WARNING_TARGET_EXCEEDED:
  case ZEST_WARNING_TRAILER_ABSENT:
  case ZEST_WARNING_LEFT_OVER:
    return "";
  default:
    return " (-R)";
  }
}

void session_warn_of(session *run, uint32_t warnings) {
  for (; warnings; warnings &= warnings - 1) {
    zest_warning lowest = warnings & -warnings;
    warn(run, zest_stream_warning(run->stream, lowest), remedies(lowest));
  }
}

output *session_open_output(session *run, int which, const char *path) {
  output *file = &run->outputs[which];
  *file = output_open(path);
  if (file->other_names) {
    session_warn(run,
                 "the file that %s names has %" PRIu64 " other hard link%s, which will keep the "
                 "old contents",
                 which == STREAM_OUTPUT ? "-z" : "-o", file->other_names,
                 file->other_names == 1 ? "" : "s");
  }
  return file;
}

/* Where every axis is separate, each value has a 1D block to itself. */
static unsigned block_axes(const zest_array *array) {
  return (unsigned)larger(coded_axes(array), 1);
}

tiling session_plan_slabs(const session *run, const zest_array *array) {
  uint64_t raw_bytes = zest_type_size(array->type) << 2 * block_axes(array);
  uint64_t coded_bytes = (uint64_t)part_count(array->type) * (run->summary.params.minbits / 8);
  return plan_slabs(array, larger(raw_bytes, coded_bytes), run->chosen->slab_bytes);
}

coding_mode session_mode_of(const session *run, const zest_params *params) {
  return mode_of_params(params, block_axes(&run->array));
}

void session_set_header(session *run, bool has_header) {
  run->has_header = has_header;
  set_option(run->stream, ZEST_OPTION_HEADER, has_header);
}

scalar session_set_fill(session *run, zest_type type) {
  scalar fill = parse_scalar("--fill", run->chosen->fill, part_type(type));
  require(run->stream, zest_stream_set_fill(run->stream, part_type(type), &fill));
  return fill;
}

void session_set_format(session *run, const zest_array *array, const coding_mode *mode) {
  run->array = *array;
  run->mode = derives_tolerance(mode->kind) ? (coding_mode){.kind = MODE_ACCURACY} : *mode;
  apply_mode(run->stream, &run->mode, array->type);
  require(run->stream, zest_array_params(run->stream, &run->array, &run->summary.params));
  run->slabs = session_plan_slabs(run, &run->array);
}

array_writer session_create_array(session *run, const tiling *slabs) {
  const options *chosen = run->chosen;
  if (chosen->raw_output && !writes_npy(chosen) && has_fortran_order(&slabs->whole)) {
    session_warn(run, "the raw output is in Fortran order, as the array was when it was "
                      "compressed; a .npy file would record that");
  }
  return array_create(chosen, &run->outputs[RAW_OUTPUT], slabs);
}

void *allocate_slab(const tiling *slabs) {
  size_t size = array_bytes(&slabs->tile);
  void *slab = NULL;
  if (posix_memalign(&slab, HUGE_PAGE_BYTES, size) != 0) {
    fail("out of memory: %zu bytes are needed; try a smaller --slab", size);
  }
  madvise(slab, size, MADV_HUGEPAGE); /* only for speed, so it may fail */
  return slab;
}

void session_progress(session *run, const char *activity, uint64_t done, uint64_t total) {
  double elapsed = seconds_now() - run->start_seconds;
  if (elapsed > run->progress_seconds + 0.5 && !run->chosen->quiet && isatty(STDERR_FILENO)) {
    run->progress_seconds = elapsed;
    progress_line("%s: %.0f%% after %.0f s", activity, 100.0 * (double)done / (double)total,
                  elapsed);
  }
}
