/* The range of an array in device memory, and its conversion to and from its stack. */
#include "codec/values.h"
#include "gpu/geometry.h"
#include "gpu/jobs.h"
#include "gpu/launch/values.h"
#include "gpu/memory.h"
#include "gpu/places.h"
#include "gpu/plan.h"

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
  gpu_state *state = gpu_state_of(context);
  gpu_pointer found;
  TRY(gpu_locate(context, view->data, &found));
  gpu_range_launch launch = {*coding, .places = gpu_whole_places(view, coding->width)};
  uint64_t line = launch.places.size[0].value;
  launch.line_turns = gpu_make_divisor(zest_divide_up(line, GPU_SCANNED_NEIGHBOURS));
  launch.turns = launch.places.values / line * launch.line_turns.value;
  gpu_plan plan = {gpu_range_kernel(),
                   zest_min(zest_divide_up(launch.places.values, GPU_GROUP),
                            GPU_SCANNING_GROUPS * state->device->processors),
                   .threads = GPU_GROUP};
  TRY(gpu_ensure_staging(context, plan.groups * sizeof(gpu_extremes)));
  launch.extremes = (gpu_extremes *)state->staging.bytes;
  gpu_begin_stage(context, state->slots, GPU_KERNELS);
  TRY(gpu_start(context, &plan, &launch, state->slots->queue));
  gpu_end_stage(context, state->slots, GPU_KERNELS);
  TRY(gpu_finish(context, state->slots));
  gpu_extremes all = gpu_no_extremes();
  for (uint64_t group = 0; group < plan.groups; group++) {
    gpu_merge_extremes(&all, &launch.extremes[group]);
  }
  *range = (zest_range){.missing = all.missing};
  if (all.missing < launch.places.values) {
    range->min = value_of_key(all.least, coding);
    range->max = value_of_key(all.greatest, coding);
  }
  return ZEST_OK;
}

zest_status gpu_convert(zest_context *context, const zest_conversion *job) {
  gpu_slot *slot = gpu_state_of(context)->slots;
  gpu_pointer found;
  TRY(gpu_locate(context, job->array.data, &found));
  unsigned last = job->array.dims - 1;
  gpu_conversion_launch launch = {*job, .slowest = job->array.coded[last],
                                  .first_stratum = job->origin[last] / 4,
                                  .slices = (uint32_t)job->carried.size[last]};
  uint64_t slice_values = 1;
  for (unsigned axis = 0; axis < last; axis++) {
    launch.size[axis] = gpu_make_divisor(job->carried.size[axis]);
    slice_values *= job->carried.size[axis];
  }
  launch.slice_values = gpu_make_divisor(slice_values);
  launch.columns = (uint32_t)(slice_values * zest_blocks_along(launch.slices));
  gpu_plan plan = {gpu_conversion_kernel(), zest_divide_up(launch.columns, GPU_CONVERTED_AT_ONCE),
                   .threads = GPU_LARGE_GROUP};
  gpu_begin_stage(context, slot, GPU_KERNELS);
  TRY(gpu_start(context, &plan, &launch, slot->queue));
  gpu_end_stage(context, slot, GPU_KERNELS);
  return gpu_finish(context, slot);
}
