#include "command/session.h"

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
  run.sizer = open_stream();
  set_option(run.sizer, ZEST_OPTION_HEADER, false);
  set_execution(run.stream, chosen);
  return run;
}

void session_close(session *run) {
  zest_stream_close(run->stream);
  zest_stream_close(run->sizer);
}

size_t session_bound(const session *run, const zest_field *part) {
  size_t bound = zest_compress_bound(run->sizer, part);
  require(run->sizer, bound ? ZEST_OK : ZEST_ERROR_LIMIT);
  return bound;
}

tiling session_plan_slabs(const session *run, const zest_field *field) {
  zest_field block = *field;
  for (unsigned axis = 0; axis < block.dims; axis++) {
    block.size[axis] = 4;
  }
  uint64_t block_bytes = larger(zest_field_bytes(&block), run->params.minbits / 8);
  return plan_slabs(field, block_bytes, run->chosen->slab_bytes);
}

void session_set_format(session *run, const zest_field *field, const coding_mode *mode) {
  run->field = *field;
  run->mode = *mode;
  apply_mode(run->stream, mode, field->type);
  apply_mode(run->sizer, mode, field->type);
  require(run->stream, zest_stream_params(run->stream, field, &run->params));
  /* The library decides what counts as a fixed rate: the streams that an index adds nothing to. */
  set_option(run->sizer, ZEST_OPTION_INDEX, true);
  size_t indexed = session_bound(run, field);
  set_option(run->sizer, ZEST_OPTION_INDEX, false);
  run->fixed_rate = indexed == session_bound(run, field);
  run->slabs = session_plan_slabs(run, field);
}

void *allocate_slab(const tiling *slabs) {
  size_t size = zest_field_bytes(&slabs->tile);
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
