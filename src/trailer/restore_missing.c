/* Puts missing values back into an array. */
#include "trailer/missing_values.h"

#include "core/dispatch.h"
#include "trailer/value_parts.h"

#include <string.h>

/* The last store overlaps those before it, which saves a loop over what is left. */
ZEST_INLINE void fill_line(uint8_t *values, uint64_t count, int64_t stride, uint64_t value,
                           unsigned width) {
  uint64_t word = width == 32 ? value << 32 | (uint32_t)value : value, pair[2] = {word, word};
  uint64_t bytes = count * (width / 8);
  if (stride != 1 || bytes < sizeof pair) {
    for (uint64_t x = 0; x < count; x++) {
      memcpy(values + (int64_t)x * stride * (width / 8), &value, width / 8);
    }
    return;
  }
  for (uint64_t done = 0; done + sizeof pair < bytes; done += sizeof pair) {
    memcpy(values + done, pair, sizeof pair);
  }
  memcpy(values + bytes - sizeof pair, pair, sizeof pair);
}

typedef struct restorer {
  const zest_plan *plan;
  uint8_t *line;     /* that of the latest run */
  uint64_t line_end; /* the place after it */
} restorer;

ZEST_INLINE void fill_on_host(restorer *to, zest_run run, unsigned width) {
  uint64_t size = to->plan->view.size[0], end = run.start + run.length;
  int64_t stride = to->plan->view.stride[0];
  for (uint64_t place = run.start; place < end; place = to->line_end) {
    if (place >= to->line_end) {
      to->line = zest_line_start(to->plan, place / size);
      to->line_end = (place / size + 1) * size;
    }
    fill_line(to->line + (int64_t)(place + size - to->line_end) * stride * (width / 8),
              zest_min(end, to->line_end) - place, stride, run.value, width);
  }
}

/* Restores the box's places [place, stop), a span at a time. */
static void restore_spans(restorer *to, const zest_box *box, uint64_t place, uint64_t stop,
                          zest_run_cursor *cursor) {
  uint64_t span_length = zest_span_length(box);
  for (uint64_t length; place < stop && cursor->has_run; place += length) {
    length = zest_min(span_length - place % span_length, stop - place);
    uint64_t start = zest_place_in_field(box, place);
    uint64_t end = start + length;
    zest_seek_run(cursor, start);
    while (cursor->has_run && cursor->run.start < end) {
      uint64_t from = zest_max(cursor->run.start, start);
      uint64_t run_end = cursor->run.start + cursor->run.length;
      zest_run part = {place + from - start, zest_min(run_end, end) - from, cursor->run.value};
      if (to->plan->coding.width == 32) {
        fill_on_host(to, part, 32);
      } else {
        fill_on_host(to, part, 64);
      }
      if (run_end > end) {
        break;
      }
      zest_next_run(cursor);
    }
  }
}

typedef struct restoring {
  const zest_plan *plan;
  const zest_box *box;
  const zest_missing_runs *missing;
  uint64_t parts;
  _Atomic bool damaged;
} restoring;

static zest_run_cursor cursor_of_part(const restoring *work, uint64_t number) {
  zest_run_cursor cursor = zest_first_run(work->missing);
  zest_seek_run(&cursor,
                zest_place_in_field(work->box, zest_part_start(work->plan, number, work->parts)));
  return cursor;
}

static bool stand_together(const zest_run_cursor *one, const zest_run_cursor *other) {
  return one->runs_read == other->runs_read && one->text_read == other->text_read &&
         memcmp(&one->run, &other->run, sizeof one->run) == 0;
}

/* A seek trusts the directory. So a part must end where the next starts, and the parts together
 * then see all the damage that one pass would. */
static zest_status restore_part(void *shared, uint64_t number) {
  restoring *work = shared;
  uint64_t stop = zest_part_start(work->plan, number + 1, work->parts);
  zest_run_cursor cursor = cursor_of_part(work, number);
  restore_spans(&(restorer){.plan = work->plan}, work->box,
                zest_part_start(work->plan, number, work->parts), stop, &cursor);
  if (number + 1 < work->parts) {
    zest_run_cursor next = cursor_of_part(work, number + 1);
    zest_seek_run(&cursor, zest_place_in_field(work->box, stop));
    cursor.damaged |= !stand_together(&cursor, &next);
  }
  if (cursor.damaged) {
    work->damaged = true;
  }
  return ZEST_OK;
}

static zest_status restore_on_device(zest_stream *stream, const zest_plan *plan,
                                     const zest_box *box, const zest_missing_runs *missing) {
  zest_restoring_job job = {plan->coding.width, plan->view, .missing = *missing};
  memcpy(job.origin, box->origin, sizeof job.origin);
  memcpy(job.field_size, box->field_size, sizeof job.field_size);
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = stream->backend->gpu->restore_missing(&stream->context, &job);
  zest_fp_restore(saved);
  return status == ZEST_ERROR_CORRUPT ? zest_fail_for_runs(stream) : zest_explain(stream, status);
}

zest_status zest_restore_missing(zest_stream *stream, const zest_plan *plan, const zest_box *box,
                                 const zest_missing_runs *missing) {
  if (!missing->runs) {
    return ZEST_OK;
  }
  if (zest_on_device(stream, plan->view.data)) {
    return restore_on_device(stream, plan, box, missing);
  }
  restoring work = {plan, box, missing, zest_value_parts(stream, plan), false};
  zest_share(stream, plan, work.parts, restore_part, &work);
  return work.damaged ? zest_fail_for_runs(stream) : ZEST_OK;
}
