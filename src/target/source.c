#include "target/source.h"

#include "core/dispatch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

zest_status zest_reserve_scratch(zest_stream *stream, zest_scratch *scratch, size_t size) {
  if (size > scratch->size) {
    free(scratch->bytes);
    scratch->bytes = malloc(size);
    scratch->size = scratch->bytes ? size : 0;
  }
  return scratch->bytes ? ZEST_OK : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
}

zest_status zest_open_source(zest_stream *stream, const zest_field *field, zest_slab_source *give,
                             void *user, zest_field_source *source) {
  static const zest_params reversible = {1, ZEST_DEFAULT_MAXBITS, ZEST_MAX_PRECISION,
                                         ZEST_MIN_EXPONENT - 1};
  *source = (zest_field_source){.stream = stream, .give = give, .user = user};
  ZEST_TRY(zest_plan_shape(stream, field, &source->field));
  return zest_plan_mode(stream, &reversible, &source->field);
}

void zest_close_source(zest_field_source *source) {
  free(source->values.bytes);
  free(source->coded.bytes);
}

zest_status zest_for_each_slab(zest_field_source *source, zest_part_task *task, void *shared) {
  for (uint64_t number = 0, blocks = 0; blocks < source->field.blocks; number++) {
    zest_field shape = {0};
    const void *data = NULL;
    zest_selection slab;
    zest_status status = source->give(source->user, number, &shape, &data);
    if (status != ZEST_OK) {
      return ZEST_FAIL(source->stream, status, "Slab %" PRIu64 " was not given: %s", number,
                       zest_status_message(status));
    }
    ZEST_TRY(zest_select_slab(source->stream, &source->field, blocks, &shape, data, &slab));
    ZEST_TRY(task(shared, &slab));
    blocks += slab.plan.blocks;
  }
  return ZEST_OK;
}

/* Gives the view the strides of a contiguous array. False if its values lay otherwise. */
static bool pack_strides(zest_view *view) {
  bool was_packed = true;
  int64_t stride = 1;
  for (unsigned axis = 0; axis < 4; axis++) {
    was_packed = was_packed && (view->size[axis] == 1 || view->stride[axis] == stride);
    view->stride[axis] = stride;
    stride *= (int64_t)view->size[axis];
  }
  return was_packed;
}

static void gather(const zest_plan *from, uint8_t *to) {
  const zest_view *view = &from->view;
  int64_t bytes = from->coding.width / 8;
  uint64_t together = view->stride[0] == 1 ? view->size[0] : 1;
  for (uint64_t place = 0; place < from->values; place += together) {
    int64_t offset = 0;
    for (uint64_t axis = 0, rest = place; axis < from->coding.dims; rest /= view->size[axis++]) {
      offset += (int64_t)(rest % view->size[axis]) * view->stride[axis];
    }
    memcpy(to + place * bytes, (const uint8_t *)view->data + offset * bytes, together * bytes);
  }
}

/* Only a GPU's coders follow strides in device memory, so the values pass through them. */
static zest_status gather_from_device(zest_field_source *source, const zest_plan *from,
                                      const zest_plan *to) {
  zest_stream *stream = source->stream;
  zest_scratch *coded = &source->coded;
  zest_outcome outcome;
  ZEST_TRY(zest_reserve_scratch(stream, coded, zest_whole_bytes(zest_most_bits(from))));
  ZEST_TRY(zest_encode_blocks(stream, from, coded->bytes, coded->size, 0, (zest_unit_lengths){0},
                              &outcome));
  zest_source blocks = zest_source_at(coded->bytes, zest_whole_bytes(outcome.end_bit), 0);
  return zest_decode_blocks(stream, to, &blocks, NULL, &outcome.end_bit);
}

static zest_status bring_to_host(zest_field_source *source, zest_plan *part) {
  zest_stream *stream = source->stream;
  const zest_plan given = *part;
  size_t bytes = part->values * (part->coding.width / 8);
  bool packed = pack_strides(&part->view);
  bool on_device = zest_on_device(stream, given.view.data);
  ZEST_TRY(zest_await_caller(stream));
  if (packed && !on_device) {
    return ZEST_OK;
  }
  ZEST_TRY(zest_reserve_scratch(stream, &source->values, bytes));
  part->view.data = source->values.bytes;
  if (on_device) {
    return packed ? zest_move(stream, part->view.data, given.view.data, bytes)
                  : gather_from_device(source, &given, part);
  }
  gather(&given, part->view.data);
  return ZEST_OK;
}

typedef struct host_job {
  zest_field_source *source;
  zest_part_task *task;
  void *shared;
} host_job;

static zest_status run_on_part(void *shared, const zest_selection *part) {
  const host_job *job = shared;
  zest_selection on_host = *part;
  ZEST_TRY(bring_to_host(job->source, &on_host.plan));
  return job->task(job->shared, &on_host);
}

static zest_status run_on_slab(void *shared, const zest_selection *slab) {
  return zest_for_each_part(slab, run_on_part, shared);
}

zest_status zest_for_each_host_part(zest_field_source *source, zest_part_task *task, void *shared) {
  return zest_for_each_slab(source, run_on_slab, &(host_job){source, task, shared});
}
