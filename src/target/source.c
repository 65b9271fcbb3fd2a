#include "target/source.h"

#include "core/dispatch.h"
#include "io/array_boxes.h"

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

static zest_status plan_source(zest_field_source *source, const zest_field *field) {
  static const zest_params reversible = {1, ZEST_DEFAULT_MAXBITS, ZEST_MAX_PRECISION,
                                         ZEST_MIN_EXPONENT - 1};
  ZEST_TRY(zest_plan_shape(source->stream, field, &source->field));
  return zest_plan_mode(source->stream, &reversible, &source->field);
}

zest_status zest_open_source(zest_stream *stream, const zest_field *field, zest_slab_source *give,
                             void *user, zest_field_source *source) {
  *source = (zest_field_source){.stream = stream, .give = give, .user = user};
  ZEST_TRY(plan_source(source, field));
  source->array.array = zest_array_of_field(field);
  return ZEST_OK;
}

zest_status zest_open_array_source(zest_stream *stream, const zest_array *array,
                                   zest_array_source *give, void *user, zest_field_source *source) {
  *source = (zest_field_source){.stream = stream, .give_array = give, .user = user};
  zest_array_plan *plan = &source->array;
  ZEST_TRY(zest_plan_array(stream, array, stream->header, plan));
  if (!plan->is_stacked) {
    zest_field field = zest_field_of_array(array);
    return plan_source(source, &field);
  }
  if (!zest_array_values(array)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "An empty array has no PSNR and no ratio.");
  }
  /* A type with no tolerance keeps its integer carrier, by which the search refuses it. */
  if (!zest_use_carrier(plan, zest_floating_carrier(zest_real_type(array->type)), true)) {
    ZEST_TRY(zest_choose_carrier(stream, plan));
  }
  ZEST_TRY(stream->keep_missing ? zest_widen_fill(stream, plan) : ZEST_OK);
  return plan_source(source, &plan->stack);
}

void zest_close_source(zest_field_source *source) {
  free(source->values.bytes);
  free(source->coded.bytes);
}

typedef struct passage {
  zest_field_source *source;
  zest_part_task *task;
  void *shared;
  uint64_t blocks; /* passed so far */
} passage;

static zest_status pass_box(passage *job, const zest_field *shape, const void *data) {
  zest_field_source *source = job->source;
  zest_selection slab;
  ZEST_TRY(zest_select_slab(source->stream, &source->field, job->blocks, shape, data, &slab));
  job->blocks += slab.plan.blocks;
  return job->task(job->shared, &slab);
}

static zest_status pass_chunk(void *shared, const zest_chunk *chunk) {
  passage *job = shared;
  ZEST_TRY(zest_convert(job->source->stream, &chunk->conversion));
  return pass_box(job, &chunk->field, chunk->conversion.carried.data);
}

static zest_status pass_array_slab(passage *job, const zest_array *slab, const void *data) {
  zest_stream *stream = job->source->stream;
  const zest_array_plan *plan = &job->source->array;
  ZEST_TRY(zest_check_array_box(stream, &plan->array, slab, NULL));
  if (!zest_array_values(slab)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The source gave an empty slab.");
  }
  if (plan->is_stacked) {
    return zest_run_on_slab(stream, plan, job->blocks, slab, data, pass_chunk, job);
  }
  zest_field shape = zest_field_of_array(slab);
  return pass_box(job, &shape, data);
}

zest_status zest_for_each_slab(zest_field_source *source, zest_part_task *task, void *shared) {
  passage job = {source, task, shared, 0};
  for (uint64_t number = 0; job.blocks < source->field.blocks; number++) {
    zest_field shape = {0};
    zest_array slab = {0};
    const void *data = NULL;
    zest_status status = source->give ? source->give(source->user, number, &shape, &data)
                                      : source->give_array(source->user, number, &slab, &data);
    if (status != ZEST_OK) {
      return ZEST_FAIL(source->stream, status, "Slab %" PRIu64 " was not given: %s", number,
                       zest_status_message(status));
    }
    ZEST_TRY(source->give ? pass_box(&job, &shape, data) : pass_array_slab(&job, &slab, data));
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
