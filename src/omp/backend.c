/* The OpenMP back end. It has the serial one's state, and leaves small jobs to it. */
#include "omp/jobs.h"
#include "omp/waiting.h"
#include "serial/convert.h"

static zest_status open_context(zest_context *context) { return zest_serial_backend.open(context); }

static void close_context(zest_context *context) { zest_serial_backend.close(context); }

static const char *processor(const zest_context *context) {
  return zest_serial_backend.processor(context);
}

static zest_status encode(zest_context *context, const zest_encode_job *job,
                          zest_outcome *outcome) {
  zest_team team = zest_plan_encoders(context, &job->coding, zest_block_count(job->view.size));
  return team.threads > 1 ? zest_omp_encode(context->state, team, job, outcome)
                          : zest_serial_backend.encode(context, job, outcome);
}

static zest_status decode(zest_context *context, const zest_decode_job *job,
                          zest_outcome *outcome) {
  zest_team team = zest_plan_team(context, job->coding.dims, zest_blocks_to_decode(job));
  return team.threads > 1 ? zest_omp_decode(context->state, team, job, outcome)
                          : zest_serial_backend.decode(context, job, outcome);
}

static zest_status walk(zest_context *context, const zest_walk_job *job, zest_outcome *outcome) {
  zest_team team = zest_plan_team(context, job->coding.dims, job->blocks);
  return team.threads > 1 && !job->source.size_is_bound
             ? zest_omp_walk(context->state, team, job, outcome)
             : zest_serial_backend.walk(context, job, outcome);
}

typedef struct scanning {
  const zest_engine *engine;
  const zest_coding *coding;
  const zest_view *view;
  uint64_t share; /* values in a task */
  zest_extremes found;
  zest_lock lock;
} scanning;

static zest_status scan_share(void *shared, uint64_t number) {
  scanning *work = shared;
  zest_extremes found = ZEST_NO_EXTREMES;
  zest_scan_values(work->engine, work->coding, work->view, number * work->share,
                   zest_min((number + 1) * work->share, zest_view_values(work->view)), &found);
  zest_take_lock(&work->lock);
  zest_merge_extremes(&work->found, &found);
  zest_drop_lock(&work->lock);
  return ZEST_OK;
}

static zest_status find_range(zest_context *context, const zest_coding *coding,
                              const zest_view *view, zest_range *range) {
  zest_team team = zest_plan_helpers(context, coding->dims, zest_block_count(view->size));
  if (team.threads <= 1) {
    return zest_serial_backend.range(context, coding, view, range);
  }
  uint64_t values = zest_view_values(view), share = zest_divide_up(values, team.threads);
  scanning work = {context->state, coding, view, share, ZEST_NO_EXTREMES, false};
  zest_run_tasks(team, zest_divide_up(values, share), scan_share, &work);
  *range = zest_range_of(coding, &work.found);
  return ZEST_OK;
}

static void share(const zest_context *context, unsigned dims, uint64_t blocks, uint64_t count,
                  zest_task *task, void *shared) {
  zest_run_tasks(zest_unjudged(zest_plan_helpers(context, dims, blocks)), count, task, shared);
}

typedef struct converting {
  const zest_engine *engine;
  const zest_conversion *job;
  unsigned axis;
  uint64_t share; /* places along it in a task */
} converting;

static zest_status convert_share(void *shared, uint64_t number) {
  const converting *work = shared;
  zest_conversion part = *work->job;
  zest_view *carried = &part.carried;
  uint64_t first = number * work->share;
  part.origin[work->axis] += first;
  carried->size[work->axis] = zest_min(work->share, carried->size[work->axis] - first);
  carried->data = (uint8_t *)carried->data + (int64_t)first * carried->stride[work->axis] *
                                                 zest_carrier_bytes(part.widening.kind);
  zest_convert_values(work->engine, &part);
  return ZEST_OK;
}

static void convert(const zest_context *context, const zest_conversion *job) {
  const uint64_t *size = job->carried.size;
  unsigned dims = job->array.dims;
  zest_team team = zest_unjudged(zest_plan_team(context, dims, zest_block_count(size)));
  /* The slowest axis that has a few blocks for each thread, or else the longest. */
  converting work = {context->state, job, dims - 1, 0};
  for (unsigned axis = dims - 1; axis-- > 0 && size[work.axis] < 16 * (uint64_t)team.threads;) {
    work.axis = size[axis] > size[work.axis] ? axis : work.axis;
  }
  work.share = 4 * zest_divide_up(zest_blocks_along(size[work.axis]), team.threads);
  zest_run_tasks(team, zest_divide_up(size[work.axis], work.share), convert_share, &work);
}

const zest_backend zest_omp_backend = {open_context, close_context, processor, encode, decode,
                                       walk,         find_range,    NULL,      share,  convert};
