#include "trailer/missing_values.h"

#include "codec/values.h"
#include "core/dispatch.h"

#include <string.h>

enum { STRETCH = 32, RUNS_SENT_AT_ONCE = 1 << 15 };

zest_status zest_look_for_missing(zest_stream *stream, zest_plan *plan) {
  if (plan->coding.keep_missing || plan->awaits_magnitude) {
    zest_range range;
    ZEST_TRY(zest_scan_range(stream, plan, &range));
    ZEST_TRY(plan->awaits_magnitude ? zest_plan_magnitude(stream, &range, plan) : ZEST_OK);
    plan->coding.keep_missing &= range.missing > 0;
    plan->coding.has_fill &= range.missing > 0;
    zest_plan_for_range(plan, &range);
  }
  return ZEST_OK;
}

/* The first value of a line along x; lines are counted y fastest. */
static uint8_t *line_start(const zest_plan *plan, uint64_t line) {
  const zest_view *view = &plan->view;
  int64_t offset = 0;
  for (unsigned axis = 1; axis < plan->coding.dims; axis++) {
    offset += (int64_t)(line % view->size[axis]) * view->stride[axis];
    line /= view->size[axis];
  }
  return (uint8_t *)view->data + offset * (plan->coding.width / 8);
}

typedef struct finder {
  const zest_box *box;
  zest_runs_builder *builder;
  uint64_t span_length;
  uint64_t span_end; /* in the box, of the latest span */
  uint64_t shift;    /* from a place of that span to its place in the field */
} finder;

static zest_status take_runs(void *receiver, const zest_run *runs, size_t count) {
  finder *found = receiver;
  for (size_t number = 0; number < count; number++) {
    uint64_t end = runs[number].start + runs[number].length;
    for (uint64_t place = runs[number].start; place < end;) {
      if (place >= found->span_end) {
        found->span_end = (place / found->span_length + 1) * found->span_length;
        found->shift = zest_place_in_field(found->box, place) - place;
      }
      zest_run part = {place + found->shift, zest_min(end, found->span_end) - place,
                       runs[number].value};
      ZEST_TRY(zest_runs_add(found->builder, part));
      place += part.length;
    }
  }
  return ZEST_OK;
}

ZEST_INLINE uint64_t value_at(const uint8_t *line, uint64_t x, int64_t stride, unsigned width) {
  const uint8_t *place = line + (int64_t)x * stride * (width / 8);
  if (width == 32) {
    uint32_t narrow;
    memcpy(&narrow, place, sizeof narrow);
    return narrow;
  }
  return zest_load_word(place, 0);
}

/* False only if none of STRETCH neighbours is missing. It looks at their top 32 bits, without
 * branches, so that the compiler turns it into vector code on any processor. */
ZEST_INLINE bool may_hold_missing(const uint8_t *values, const zest_coding *coding,
                                  unsigned width) {
  uint32_t infinity = (uint32_t)(zest_infinity_bits(width) >> (width - 32));
  uint32_t fill = coding->has_fill ? (uint32_t)(coding->fill >> (width - 32)) : infinity;
  uint32_t any = 0;
  for (unsigned x = 0; x < STRETCH; x++) {
    uint32_t top = (uint32_t)(value_at(values, x, 1, width) >> (width - 32));
    any |= ((top & infinity) == infinity) | (top == fill);
  }
  return any;
}

ZEST_INLINE zest_status find_in_line(const zest_plan *plan, uint64_t line, finder *found,
                                     unsigned width) {
  const uint8_t *values = line_start(plan, line);
  uint64_t size = plan->view.size[0];
  int64_t stride = plan->view.stride[0];
  for (uint64_t x = 0; x < size;) {
    uint64_t stop = zest_min(x + STRETCH, size);
    if (stride == 1 && stop - x == STRETCH &&
        !may_hold_missing(values + x * (width / 8), &plan->coding, width)) {
      x = stop;
    }
    while (x < stop) {
      zest_run run = {line * size + x, 1, value_at(values, x, stride, width)};
      x++;
      if (zest_is_missing(run.value, width, &plan->coding)) {
        for (; x < size && value_at(values, x, stride, width) == run.value; x++) {
          run.length++;
        }
        ZEST_TRY(take_runs(found, &run, 1));
      }
    }
  }
  return ZEST_OK;
}

static zest_status find(zest_stream *stream, const zest_plan *plan, finder *found) {
  if (zest_on_device(stream, plan->view.data)) {
    return stream->backend->gpu->find_missing(&stream->context, &plan->coding, &plan->view,
                                              take_runs, found);
  }
  uint64_t lines = plan->values / plan->view.size[0];
  for (uint64_t line = 0; line < lines; line++) {
    ZEST_TRY(plan->coding.width == 32 ? find_in_line(plan, line, found, 32)
                                      : find_in_line(plan, line, found, 64));
  }
  return ZEST_OK;
}

zest_status zest_find_missing(zest_stream *stream, const zest_plan *plan, const zest_box *box,
                              zest_runs_builder *builder) {
  finder found = {.box = box, .builder = builder, .span_length = zest_span_length(box)};
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = find(stream, plan, &found);
  zest_fp_restore(saved);
  return zest_explain(stream, status == ZEST_OK ? zest_runs_finish(builder) : status);
}

ZEST_INLINE void fill_on_host(const zest_plan *plan, zest_run run, unsigned width) {
  uint64_t size = plan->view.size[0];
  int64_t step = plan->view.stride[0] * (width / 8);
  uint64_t line = run.start / size;
  for (uint64_t x = run.start % size; run.length; x = 0, line++) {
    uint8_t *values = line_start(plan, line);
    uint64_t end = zest_min(x + run.length, size);
    run.length -= end - x;
    for (; x < end; x++) {
      memcpy(values + (int64_t)x * step, &run.value, width / 8);
    }
  }
}

typedef struct restorer {
  zest_stream *stream;
  const zest_plan *plan;
  zest_run *waiting; /* runs on their way to the device; NULL for an array on the host */
  size_t count;
} restorer;

static zest_status send_waiting(restorer *to) {
  size_t count = to->count;
  to->count = 0;
  return count ? to->stream->backend->gpu->restore_missing(&to->stream->context, &to->plan->coding,
                                                           &to->plan->view, to->waiting, count)
               : ZEST_OK;
}

static zest_status restore_run(restorer *to, zest_run run) {
  if (to->waiting) {
    to->waiting[to->count++] = run;
    return to->count == RUNS_SENT_AT_ONCE ? send_waiting(to) : ZEST_OK;
  }
  if (to->plan->coding.width == 32) {
    fill_on_host(to->plan, run, 32);
  } else {
    fill_on_host(to->plan, run, 64);
  }
  return ZEST_OK;
}

static zest_status restore_spans(restorer *to, const zest_box *box, zest_run_cursor *cursor) {
  uint64_t length = zest_span_length(box);
  for (uint64_t place = 0; place < to->plan->values && cursor->has_run; place += length) {
    uint64_t start = zest_place_in_field(box, place);
    uint64_t end = start + length;
    zest_seek_run(cursor, start);
    while (cursor->has_run && cursor->run.start < end) {
      uint64_t from = zest_max(cursor->run.start, start);
      uint64_t run_end = cursor->run.start + cursor->run.length;
      zest_run part = {place + from - start, zest_min(run_end, end) - from, cursor->run.value};
      ZEST_TRY(restore_run(to, part));
      if (run_end > end) {
        break;
      }
      zest_next_run(cursor);
    }
  }
  return send_waiting(to);
}

zest_status zest_restore_missing(zest_stream *stream, const zest_plan *plan, const zest_box *box,
                                 const zest_missing_runs *missing) {
  if (!missing->runs) {
    return ZEST_OK;
  }
  restorer to = {.stream = stream, .plan = plan};
  if (zest_on_device(stream, plan->view.data)) {
    to.waiting = malloc(RUNS_SENT_AT_ONCE * sizeof *to.waiting);
    if (!to.waiting) {
      return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
    }
  }
  zest_run_cursor cursor = zest_first_run(missing);
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = restore_spans(&to, box, &cursor);
  zest_fp_restore(saved);
  free(to.waiting);
  if (status == ZEST_OK && cursor.damaged) {
    return zest_fail_for_runs(stream);
  }
  return zest_explain(stream, status);
}
