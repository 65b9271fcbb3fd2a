#include "api/scanning.h"

#include "core/chunks.h"
#include "core/dispatch.h"

typedef struct scanning {
  zest_stream *stream;
  zest_scan_task *task;
  void *shared;
} scanning;

static zest_status scan_in_place(const scanning *job, const zest_field *field, const void *data) {
  zest_plan plan;
  ZEST_TRY(zest_plan_shape(job->stream, field, &plan));
  ZEST_TRY(zest_plan_fill(job->stream, &plan));
  ZEST_TRY(zest_plan_data(job->stream, data, &plan));
  return job->task(job->stream, &plan, job->shared);
}

/* Its real parts are one field, and its imaginary parts another. */
static zest_status scan_complex(const scanning *job, const zest_field *field, const uint8_t *data) {
  zest_field parts = *field;
  int64_t contiguous = 1;
  parts.type = zest_real_type(field->type);
  for (unsigned axis = 0; axis < field->dims; axis++) {
    parts.stride[axis] =
        2 * (field->stride[axis] && field->size[axis] > 1 ? field->stride[axis] : contiguous);
    contiguous *= (int64_t)field->size[axis];
  }
  ZEST_TRY(scan_in_place(job, &parts, data));
  return scan_in_place(job, &parts, data + zest_type_size(parts.type));
}

static zest_status scan_chunk(void *shared, const zest_chunk *chunk) {
  const scanning *job = shared;
  zest_plan plan;
  ZEST_TRY(zest_widen_for_scan(job->stream, chunk, &plan));
  return job->task(job->stream, &plan, job->shared);
}

zest_status zest_for_each_scanned_part(zest_stream *stream, const zest_field *field,
                                       const void *data, zest_scan_task *task, void *shared) {
  ZEST_REQUIRE(stream, field);
  scanning job = {stream, task, shared};
  if (zest_is_zfp_type(field->type) || !zest_type_size(field->type)) {
    return scan_in_place(&job, field, data);
  }
  zest_field shape = *field;
  zest_plan checked;
  shape.type = ZEST_DOUBLE;
  ZEST_TRY(zest_plan_shape(stream, &shape, &checked));
  zest_array array = zest_array_of_field(field);
  zest_array_plan plan;
  ZEST_TRY(zest_plan_array(stream, &array, false, &plan));
  if (zest_real_type(field->type) != field->type) {
    return scan_complex(&job, field, data);
  }
  if (!zest_use_carrier(&plan, zest_floating_carrier(field->type), true)) {
    plan.stack.type = ZEST_DOUBLE;
    plan.widening = (zest_widening){ZEST_WIDEN_64_TO_DOUBLE, .lossy = true};
  }
  ZEST_TRY(zest_widen_fill(stream, &plan));
  return zest_for_each_chunk(stream, &plan, data, scan_chunk, &job);
}
