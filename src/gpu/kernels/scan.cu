// Passes over the values of an array: its range, and finding and restoring missing values.
#include "codec/values.h"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/launch/values.h"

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

// A thread's gpu_extremes, in the values' own width.
template <class Word>
struct Extremes {
  using Signed = typename Width<Word>::Signed;
  static constexpr u32 width = Width<Word>::bits;
  const zest_coding &coding;
  Signed greatest = (Signed)zest_sign_bit(width);
  Signed least = ~greatest;
  u64 missing = 0;

  template <int Count>
  MEMBER void add(const Word (&values)[Count]) {
    Word flipped = coding.floating ? (Word)zest_sign_bit(width) - 1 : 0;
    u32 skipped = 0;
    UNROLLED for (int i = 0; i < Count; i++) {
      auto key = (Signed)(values[i] ^ ((Word)((Signed)values[i] >> (width - 1)) & flipped));
      bool skips = (coding.floating & zest_is_nonfinite(values[i], width)) |
                   (coding.has_fill & (values[i] == (Word)coding.fill)) |
                   (coding.passes_over & (values[i] == (Word)coding.passed_over));
      least = skips ? least : lesser(least, key);
      greatest = skips ? greatest : greater(greatest, key);
      skipped += skips;
    }
    missing += skipped;
  }
};

// Takes contiguous values in packets, several at a time to keep the memory busy. Returns how many
// that is, from place `first`.
template <class Word>
DEVICE u64 add_packets(Extremes<Word> &own, const gpu_values_launch &launch, u64 first) {
  constexpr u32 AT_ONCE = 4;
  constexpr u32 TURN_VALUES = AT_ONCE * GPU_GROUP * Packet<Word>::count;
  const auto *packets = (const Packet<Word> *)((const Word *)launch.data + first) + thread_index();
  u64 turns = (launch.end - first) / TURN_VALUES;
  ROLLED for (u64 turn = group_index(); turn < turns; turn += group_count()) {
    Packet<Word> loaded[AT_ONCE];
    UNROLLED for (u32 i = 0; i < AT_ONCE; i++) {
      loaded[i] = packets[(turn * AT_ONCE + i) * GPU_GROUP];
    }
    UNROLLED for (u32 i = 0; i < AT_ONCE; i++) { own.add(loaded[i].values); }
  }
  return turns * TURN_VALUES;
}

template <class Word>
DEVICE gpu_extremes own_extremes(const gpu_values_launch &launch) {
  Extremes<Word> own = {launch.coding};
  u64 first =
      lesser<u64>(-(uintptr_t)launch.data % sizeof(Packet<Word>) / sizeof(Word), launch.end);
  bool contiguous = launch.axes == 1 && launch.stride[0] == sizeof(Word);
  u64 taken = contiguous ? add_packets(own, launch, first) : 0;
  ROLLED for (u64 i = overall_thread(); i < launch.end - taken; i += overall_threads()) {
    Word value[1] = {*(const Word *)address_of(launch, i < first ? i : i + taken)};
    own.add(value);
  }
  return {own.least, own.greatest, own.missing};
}

KERNEL(GPU_GROUP, GPU_SCANNING_GROUPS) range_kernel(const gpu_values_launch launch) {
  SHARED gpu_extremes of_thread[GPU_GROUP];
  gpu_extremes *own = of_thread + thread_index();
  *own = launch.coding.width == 32 ? own_extremes<u32>(launch) : own_extremes<u64>(launch);
  ROLLED for (u32 distance = GPU_GROUP / 2; distance; distance /= 2) {
    group_sync();
    if (thread_index() < distance) {
      gpu_merge_extremes(own, own + distance);
    }
  }
  if (thread_index() == 0) {
    launch.extremes[group_index()] = *own;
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
