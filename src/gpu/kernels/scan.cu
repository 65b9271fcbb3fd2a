// Finds the range of an array's valid values, and counts the others.
#include "codec/values.h"
#include "gpu/kernels/places.cuh"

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

  // Those after the first `distinct` repeat one of them.
  template <int Count>
  MEMBER void add(const Word (&values)[Count], int distinct = Count) {
    Word flipped = coding.floating ? (Word)zest_sign_bit(width) - 1 : 0;
    u32 skipped = 0;
    UNROLLED for (int i = 0; i < Count; i++) {
      auto key = (Signed)(values[i] ^ ((Word)((Signed)values[i] >> (width - 1)) & flipped));
      bool skips = (coding.floating & zest_is_nonfinite(values[i], width)) |
                   (coding.has_fill & (values[i] == (Word)coding.fill)) |
                   (coding.passes_over & (values[i] == (Word)coding.passed_over));
      least = skips ? least : lesser(least, key);
      greatest = skips ? greatest : greater(greatest, key);
      skipped += skips & (i < distinct);
    }
    missing += skipped;
  }
};

// Takes contiguous values in packets, several at a time to keep the memory busy. Returns how many
// that is, from place `first`.
template <class Word>
DEVICE u64 add_packets(Extremes<Word> &own, const gpu_range_launch &launch, u64 first) {
  constexpr u32 AT_ONCE = 4;
  constexpr u32 TURN_VALUES = AT_ONCE * GPU_GROUP * Packet<Word>::count;
  const auto *packets =
      (const Packet<Word> *)((const Word *)launch.places.data + first) + thread_index();
  u64 turns = (launch.places.values - first) / TURN_VALUES;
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
DEVICE void add_contiguous(Extremes<Word> &own, const gpu_range_launch &launch) {
  u64 first = lesser<u64>(-(uintptr_t)launch.places.data % sizeof(Packet<Word>) / sizeof(Word),
                          launch.places.values);
  u64 taken = add_packets(own, launch, first);
  ROLLED for (u64 i = overall_thread(); i < launch.places.values - taken; i += overall_threads()) {
    Word value[1] = {((const Word *)launch.places.data)[i < first ? i : i + taken]};
    own.add(value);
  }
}

// Finding an address takes longer than a load, so neighbours share that.
template <class Word>
DEVICE void add_lines(Extremes<Word> &own, const gpu_range_launch &launch) {
  const gpu_places &places = launch.places;
  ROLLED for (u64 turn = overall_thread(); turn < launch.turns; turn += overall_threads()) {
    u64 line = turn;
    u64 x = GPU_SCANNED_NEIGHBOURS * take_remainder(line, launch.line_turns);
    int distinct = (int)lesser<u64>(places.size[0].value - x, GPU_SCANNED_NEIGHBOURS);
    const char *address = address_from_axis<1>(places, line) + (int64_t)x * places.stride[0];
    Word values[GPU_SCANNED_NEIGHBOURS];
    UNROLLED for (int i = 0; i < GPU_SCANNED_NEIGHBOURS; i++) {
      values[i] = *(const Word *)(address + (i < distinct ? i * places.stride[0] : 0));
    }
    own.add(values, distinct);
  }
}

template <class Word>
DEVICE gpu_extremes own_extremes(const gpu_range_launch &launch) {
  Extremes<Word> own = {launch.coding};
  if (is_contiguous<Word>(launch.places)) {
    add_contiguous(own, launch);
  } else {
    add_lines(own, launch);
  }
  return {own.least, own.greatest, own.missing};
}

KERNEL(GPU_GROUP, GPU_SCANNING_GROUPS) range_kernel(const gpu_range_launch launch) {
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

const void *gpu_range_kernel(void) { return KERNEL_HANDLE(range_kernel); }
