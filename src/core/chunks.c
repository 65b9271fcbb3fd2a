#include "core/chunks.h"

#include "codec/losses.h"
#include "core/dispatch.h"

#include <stdlib.h>
#include <string.h>

/* One core's chunks stay in its cache. Threads and GPUs need more work for each start. */
enum { SERIAL_BYTES = 256 << 10, PARALLEL_BYTES = 32 << 20, DEVICE_BYTES = 128 << 20 };

zest_status zest_check_array_data(zest_stream *stream, uint32_t type, const void *data) {
  ZEST_REQUIRE(stream, data);
  if ((uintptr_t)data % zest_type_size(zest_real_type(type)) && zest_on_device(stream, data)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The data is not aligned for values of type %s.",
                     zest_type_name(type));
  }
  return zest_check_reach(stream, data, "data");
}

/* Whatever part of the stack a box lies in, it has no more values there than this. */
static uint64_t most_carried(const zest_stacking *box, const zest_field *stack) {
  uint64_t values = stack->size[box->dims - 1];
  for (unsigned axis = 0; axis + 1 < box->dims; axis++) {
    values *= box->coded[axis].count;
  }
  return values;
}

zest_status zest_open_chunker(zest_stream *stream, const zest_array_plan *plan,
                              const zest_stacking *box, zest_chunk_task *task, void *shared,
                              zest_chunker *chunker) {
  *chunker = (zest_chunker){
      stream, {{plan->widening, .array = *box}, {0}}, .task = task, .shared = shared};
  ZEST_TRY(zest_check_array_data(stream, plan->array.type, box->data));
  ZEST_TRY(zest_plan_shape(stream, &plan->stack, &chunker->stack));
  chunker->on_device = zest_on_device(stream, box->data);
  uint64_t bytes = stream->exec == ZEST_EXEC_SERIAL ? SERIAL_BYTES : PARALLEL_BYTES;
  bytes = chunker->on_device ? zest_min(DEVICE_BYTES, stream->context.device_memory / 2) : bytes;
  size_t value_bytes = zest_type_size(plan->stack.type);
  chunker->most_values = zest_min(bytes / value_bytes, most_carried(box, &plan->stack));
  bytes = chunker->most_values * value_bytes;
  void **workspace = &chunker->chunk.conversion.carried.data;
  if (chunker->on_device) {
    return zest_explain(stream, stream->backend->gpu->lend(&stream->context, bytes, workspace));
  }
  *workspace = malloc(bytes);
  return *workspace ? ZEST_OK : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
}

void zest_close_chunker(zest_chunker *chunker) {
  void **workspace = &chunker->chunk.conversion.carried.data;
  if (chunker->on_device) {
    (void)chunker->stream->backend->gpu->lend(&chunker->stream->context, 0, workspace);
  } else {
    free(*workspace);
  }
}

static zest_status run_on_box(zest_chunker *chunker, zest_selection box) {
  zest_selection rest;
  if (box.plan.values > chunker->most_values && zest_halve(&box, &rest)) {
    ZEST_TRY(run_on_box(chunker, box));
    return run_on_box(chunker, rest);
  }
  zest_chunk *chunk = &chunker->chunk;
  zest_view *carried = &chunk->conversion.carried;
  chunk->field = (zest_field){.type = box.plan.type, .dims = box.plan.coding.dims};
  for (unsigned axis = 0; axis < 4; axis++) {
    chunk->conversion.origin[axis] = box.box.origin[axis];
    chunk->field.size[axis] = carried->size[axis] = box.box.size[axis];
    carried->stride[axis] = axis ? carried->stride[axis - 1] * (int64_t)carried->size[axis - 1] : 1;
  }
  return chunker->task(chunker->shared, chunk);
}

zest_status zest_run_chunks(zest_chunker *chunker, uint64_t first, uint64_t end) {
  const zest_stacking *array = &chunker->chunk.conversion.array;
  const zest_plan *stack = &chunker->stack;
  zest_field shape = {.type = stack->type, .dims = array->dims};
  uint64_t origin[4] = {0};
  unsigned last = array->dims - 1;
  for (unsigned axis = 0; axis < last; axis++) {
    origin[axis] = array->coded[axis].first;
    shape.size[axis] = array->coded[axis].count;
  }
  origin[last] = 4 * first;
  shape.size[last] = zest_min(4 * end, stack->view.size[last]) - origin[last];
  zest_selection box;
  ZEST_TRY(zest_select_box(chunker->stream, stack, &shape, origin, &box));
  return run_on_box(chunker, box);
}

zest_status zest_for_each_chunk(zest_stream *stream, const zest_array_plan *plan, const void *data,
                                zest_chunk_task *task, void *shared) {
  if (!zest_array_values(&plan->array)) {
    return ZEST_OK;
  }
  zest_stacking whole = zest_stack_box(plan, &plan->array, NULL, data);
  zest_chunker chunker;
  zest_status status = zest_open_chunker(stream, plan, &whole, task, shared, &chunker);
  if (status == ZEST_OK) {
    status = zest_run_chunks(&chunker, 0, whole.parts * whole.strata);
  }
  zest_close_chunker(&chunker);
  return status;
}

zest_status zest_widen_for_scan(zest_stream *stream, const zest_chunk *chunk, zest_plan *plan) {
  ZEST_TRY(zest_convert(stream, &chunk->conversion));
  ZEST_TRY(zest_plan_shape(stream, &chunk->field, plan));
  plan->view.data = chunk->conversion.carried.data;
  /* A widened fill is a NaN. */
  return chunk->conversion.widening.kind > ZEST_WIDEN_NOTHING_64 ? ZEST_OK
                                                                 : zest_plan_fill(stream, plan);
}

/* Negabinary digits below the last plane that is kept hold up to a third of that plane's weight. */
zest_status zest_judge_unsigned(zest_stream *stream, const zest_chunk *chunk, uint32_t *raised) {
  const zest_widening *how = &chunk->conversion.widening;
  if (!zest_is_offset(how) || !how->lossy || *raised & ZEST_KEPT_AN_INTEGER) {
    return ZEST_OK;
  }
  unsigned width = how->kind == ZEST_WIDEN_8_TO_INT32 ? 8 : 16;
  uint32_t planes = stream->params.maxprec;
  if (planes >= width) {
    return ZEST_OK;
  }
  zest_plan plan;
  zest_range range;
  ZEST_TRY(zest_plan_shape(stream, &chunk->field, &plan));
  plan.view.data = chunk->conversion.carried.data;
  ZEST_TRY(zest_scan_range(stream, &plan, &range));
  int64_t largest = (int64_t)range.max + (1 << 30);
  *raised |= 3 * largest >= (int64_t)1 << (32 - planes) ? ZEST_KEPT_AN_INTEGER
             : largest > 0                              ? ZEST_WARNING_SMALL_INTEGERS
                                                        : 0;
  return ZEST_OK;
}
