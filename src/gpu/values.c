/* Passes over the values of an array in device memory: its range, and its missing values. */
#include <stdlib.h>

#include "codec/values.h"
#include "gpu/host_copy.h"
#include "gpu/jobs.h"
#include "gpu/launch/values.h"
#include "gpu/memory.h"
#include "gpu/plan.h"

enum {
  GROUPS_PER_PROCESSOR = 16,
  LONGEST_RESTORED_RUN = 4096,
  MOST_LIST_BYTES = 4 << 20,
  RUNS_AT_ONCE = 256
};

/* Readies a list, at the start of both the scratch and the staging memory. */
static zest_status prepare(zest_context *context, const zest_coding *coding, const zest_view *view,
                           size_t item_bytes, gpu_values_launch *launch) {
  gpu_pointer found;
  TRY(gpu_locate(context, view->data, &found));
  gpu_array array = gpu_simplify(view, coding->width / 8);
  size_t bytes = zest_min(MOST_LIST_BYTES, context->device_memory);
  *launch = (gpu_values_launch){.coding = *coding,
                                .data = array.data,
                                .axes = array.axes,
                                .end = array.values,
                                .capacity = (bytes - 8) / item_bytes};
  for (unsigned axis = 0; axis < 4; axis++) {
    launch->size[axis] = gpu_make_divisor(array.size[axis]);
    launch->stride[axis] = array.stride[axis];
  }
  TRY(gpu_ensure_scratch(context, bytes));
  return gpu_ensure_staging(context, bytes);
}

static gpu_plan plan_scan(const zest_context *context, gpu_scanner kind, uint64_t threads) {
  uint64_t most = GROUPS_PER_PROCESSOR * gpu_state_of(context)->device->processors;
  return (gpu_plan){gpu_scan_kernel(kind), zest_min(zest_divide_up(threads, GPU_GROUP), most),
                    .threads = GPU_GROUP};
}

static zest_status run_scan(zest_context *context, const gpu_plan *plan,
                            gpu_values_launch *launch) {
  gpu_slot *slot = gpu_state_of(context)->slots;
  gpu_begin_stage(context, slot, GPU_KERNELS);
  TRY(gpu_start(context, plan, launch, slot->queue));
  gpu_end_stage(context, slot, GPU_KERNELS);
  return gpu_finish(context, slot);
}

static double value_of_key(int64_t key, const zest_coding *coding) {
  union {
    uint64_t bits;
    double wide;
    float narrow;
  } value = {zest_ordered_bits((uint64_t)key, coding->width)};
  return !coding->floating ? (double)key : coding->width == 32 ? value.narrow : value.wide;
}

zest_status gpu_range(zest_context *context, const zest_coding *coding, const zest_view *view,
                      zest_range *range) {
  gpu_values_launch launch;
  TRY(prepare(context, coding, view, sizeof(gpu_extremes), &launch));
  gpu_plan plan = plan_scan(context, GPU_SCAN_RANGE, launch.end);
  plan.groups =
      zest_min(plan.groups, GPU_SCANNING_GROUPS * gpu_state_of(context)->device->processors);
  launch.extremes = (gpu_extremes *)gpu_state_of(context)->staging.bytes;
  TRY(run_scan(context, &plan, &launch));
  gpu_extremes all = gpu_no_extremes();
  for (uint64_t group = 0; group < plan.groups; group++) {
    gpu_merge_extremes(&all, &launch.extremes[group]);
  }
  *range = (zest_range){.missing = all.missing};
  if (all.missing < launch.end) {
    range->min = value_of_key(all.least, coding);
    range->max = value_of_key(all.greatest, coding);
  }
  return ZEST_OK;
}

static int compare_edges(const void *left, const void *right) {
  uint64_t a = ((const gpu_edge *)left)->key;
  uint64_t b = ((const gpu_edge *)right)->key;
  return (a > b) - (a < b);
}

static zest_status report_runs(gpu_edge *edges, uint64_t count, zest_run_sink *sink,
                               void *receiver) {
  qsort(edges, count, sizeof *edges, compare_edges);
  zest_run runs[RUNS_AT_ONCE];
  size_t held = 0;
  for (uint64_t i = 0; i + 1 < count; i += 2) {
    runs[held++] =
        (zest_run){edges[i].key / 2, edges[i + 1].key / 2 - edges[i].key / 2 + 1, edges[i].value};
    if (held == RUNS_AT_ONCE || i + 3 >= count) {
      TRY(sink(receiver, runs, held));
      held = 0;
    }
  }
  return ZEST_OK;
}

/* The window shrinks until its edges fit the list, and grows again where they are sparse. */
zest_status gpu_find_missing(zest_context *context, const zest_coding *coding,
                             const zest_view *view, zest_run_sink *sink, void *receiver) {
  gpu_state *state = gpu_state_of(context);
  gpu_values_launch launch;
  TRY(prepare(context, coding, view, sizeof(gpu_edge), &launch));
  launch.edges = (gpu_edge *)state->scratch.bytes;
  launch.edge_count = (uint64_t *)(launch.edges + launch.capacity);
  uint64_t values = launch.end;
  for (uint64_t window = values; launch.begin < values;) {
    launch.end = zest_min(launch.begin + window, values);
    gpu_plan plan = plan_scan(context, GPU_SCAN_EDGES, launch.end - launch.begin);
    uint64_t count;
    TRY(gpu_start_clear(context, launch.edge_count, sizeof count, state->slots->queue));
    TRY(run_scan(context, &plan, &launch));
    TRY(gpu_copy(context, &count, launch.edge_count, sizeof count));
    if (count > launch.capacity) {
      window = (launch.end - launch.begin) / (count / launch.capacity + 1);
      continue;
    }
    TRY(gpu_copy(context, state->staging.bytes, launch.edges, count * sizeof(gpu_edge)));
    TRY(report_runs((gpu_edge *)state->staging.bytes, count, sink, receiver));
    launch.begin = launch.end;
    window = zest_min(count < launch.capacity / 2 ? 2 * window : window, values);
  }
  return ZEST_OK;
}

/* Long runs are cut, so that every squad has about the same to do. */
zest_status gpu_restore_missing(zest_context *context, const zest_coding *coding,
                                const zest_view *view, const zest_run *runs, size_t count) {
  gpu_state *state = gpu_state_of(context);
  gpu_values_launch launch;
  TRY(prepare(context, coding, view, sizeof(zest_run), &launch));
  zest_run *list = (zest_run *)state->staging.bytes;
  uint64_t room = launch.capacity;
  launch.runs = (const zest_run *)state->scratch.bytes;
  for (uint64_t run = 0, done = 0; run < count;) {
    for (launch.capacity = 0; launch.capacity < room && run < count; launch.capacity++) {
      uint64_t length = zest_min(runs[run].length - done, LONGEST_RESTORED_RUN);
      list[launch.capacity] = (zest_run){runs[run].start + done, length, runs[run].value};
      done = done + length < runs[run].length ? done + length : 0;
      run += !done;
    }
    gpu_plan plan = plan_scan(context, GPU_SCAN_RESTORE, launch.capacity * GPU_SQUAD);
    TRY(gpu_copy(context, state->scratch.bytes, list, launch.capacity * sizeof *list));
    TRY(run_scan(context, &plan, &launch));
  }
  return ZEST_OK;
}
