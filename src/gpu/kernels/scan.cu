// Passes over the values of an array: its range, and finding and restoring missing values.
#include "codec/values.h"
#include "gpu/kernels/common/prefix.cuh"

DEVICE char *address_of(const gpu_values_launch &launch, u64 place) {
  char *address = launch.data;
  UNROLLED for (u32 axis = 0; axis < 4; axis++) {
    if (axis < launch.axes) {
      u64 coordinate = axis + 1 == launch.axes ? place : take_remainder(place, launch.size[axis]);
      address += (int64_t)coordinate * launch.stride[axis];
    }
  }
  return address;
}

DEVICE u64 value_at(const gpu_values_launch &launch, u64 place) {
  const char *address = address_of(launch, place);
  return launch.coding.width == 32 ? *(const u32 *)address : *(const u64 *)address;
}

DEVICE u64 overall_thread() { return (u64)group_index() * group_size() + thread_index(); }
DEVICE u64 overall_threads() { return (u64)group_count() * group_size(); }

KERNEL(GPU_GROUP, 1) range_kernel(const gpu_values_launch launch) {
  SHARED gpu_extremes of_thread[GPU_GROUP];
  u32 width = launch.coding.width;
  gpu_extremes own = gpu_no_extremes();
  for (u64 place = overall_thread(); place < launch.end; place += overall_threads()) {
    u64 value = value_at(launch, place);
    u64 ordered = launch.coding.floating ? zest_ordered_bits(value, width) : value;
    int64_t key = width == 32 ? (int32_t)ordered : (int64_t)ordered;
    gpu_extremes one = {key, key, 0};
    if (zest_is_missing(value, width, &launch.coding) ||
        (launch.coding.passes_over && value == launch.coding.passed_over)) {
      one = gpu_no_extremes();
      one.missing = 1;
    }
    gpu_merge_extremes(&own, &one);
  }
  of_thread[thread_index()] = own;
  group_sync();
  if (thread_index() == 0) {
    for (u32 i = 1; i < group_size(); i++) {
      gpu_merge_extremes(&own, &of_thread[i]);
    }
    launch.extremes[group_index()] = own;
  }
}

DEVICE void add_edge(const gpu_values_launch &launch, u64 key, u64 value) {
  u64 slot = atomic_add(launch.edge_count, 1);
  if (slot < launch.capacity) {
    launch.edges[slot] = {key, value};
  }
}

// The edges come in no order. Runs are cut at `begin` and `end`.
KERNEL(GPU_GROUP, 1) edges_kernel(const gpu_values_launch launch) {
  for (u64 place = launch.begin + overall_thread(); place < launch.end;
       place += overall_threads()) {
    u64 value = value_at(launch, place);
    if (zest_is_missing(value, launch.coding.width, &launch.coding)) {
      if (place == launch.begin || value_at(launch, place - 1) != value) {
        add_edge(launch, 2 * place, value);
      }
      if (place + 1 == launch.end || value_at(launch, place + 1) != value) {
        add_edge(launch, 2 * place + 1, value);
      }
    }
  }
}

// A squad for each run.
KERNEL(GPU_GROUP, 1) restore_kernel(const gpu_values_launch launch) {
  for (u64 i = overall_thread() / GPU_SQUAD; i < launch.capacity;
       i += overall_threads() / GPU_SQUAD) {
    zest_run run = launch.runs[i];
    for (u64 done = squad_lane(); done < run.length; done += GPU_SQUAD) {
      char *address = address_of(launch, run.start + done);
      if (launch.coding.width == 32) {
        *(u32 *)address = (u32)run.value;
      } else {
        *(u64 *)address = run.value;
      }
    }
  }
}

const void *gpu_scan_kernel(gpu_scanner kind) {
  const void *handles[GPU_SCANNERS] = {KERNEL_HANDLE(range_kernel), KERNEL_HANDLE(edges_kernel),
                                       KERNEL_HANDLE(restore_kernel)};
  return handles[kind];
}
