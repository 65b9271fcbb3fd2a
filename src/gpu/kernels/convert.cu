// Moves values between an array and its stack.
#include <type_traits>

#include "gpu/kernels/common/bits.cuh"
#include "gpu/launch/values.h"

// A stratum of the stack, in the array. Finding it takes long divisions, so a thread keeps its
// last.
struct Stratum {
  u32 in_box = ~0U;
  u32 slices = 0; // a bit for each that is to be moved
  int64_t offsets[4] = {};

  MEMBER void move_to(const gpu_conversion_launch &launch, u32 number) {
    const zest_conversion &job = launch.job;
    const zest_axis &along = launch.slowest;
    if (in_box == number) {
      return;
    }
    zest_stratum stratum = {0, launch.first_stratum + number};
    int64_t part = 0;
    bool inside = true;
    if (job.array.parts > 1) {
      stratum = zest_identify_stratum(&job.array, stratum.number);
      inside = zest_locate_part(&job.array, stratum.part, &part);
    }
    in_box = number;
    slices = 0;
    UNROLLED for (u32 slice = 0; slice < 4; slice++) {
      u64 at = 4 * stratum.number + slice;
      at = (job.narrows ? at : zest_completing_slice(at, along.size)) - along.first;
      bool moves = inside && at < along.count && 4 * number + slice < launch.slices;
      slices |= (u32)moves << slice;
      offsets[slice] = part + (moves ? (int64_t)at * along.stride : 0);
    }
  }
};

// The offset in the array of a place in a slice of the stack's box.
DEVICE int64_t offset_in_slice(const gpu_conversion_launch &launch, u32 place) {
  const zest_conversion &job = launch.job;
  int64_t offset = 0;
  UNROLLED for (u32 axis = 0; axis < 3; axis++) {
    const zest_axis &along = job.array.coded[axis];
    if (axis + 1 < job.array.dims) {
      u64 at = job.origin[axis] - along.first + gpu_take_remainder(&place, &launch.size[axis]);
      offset += (int64_t)at * along.stride;
    }
  }
  return offset;
}

template <int Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, std::conditional_t<Bytes == 4, u32, u64>>>;

// All are loaded before any is stored, so that the waits overlap.
template <zest_widener Kind, int OwnBytes, int CarriedBytes>
DEVICE void convert_column(const gpu_conversion_launch &launch, const Stratum &stratum, u32 place) {
  using Own = Unsigned<OwnBytes>;
  using Carried = Unsigned<CarriedBytes>;
  const zest_conversion &job = launch.job;
  auto slice_values = (u32)launch.slice_values.value;
  u8 *array = job.array.data + offset_in_slice(launch, place);
  Carried *stack = (Carried *)job.carried.data + (4 * stratum.in_box * slice_values + place);
  auto own = [&](u32 slice) { return in_global_memory((Own *)(array + stratum.offsets[slice])); };
  auto carried = [&](u32 slice) { return in_global_memory(stack + slice * slice_values); };
  Carried values[4] = {};
  UNROLLED for (u32 slice = 0; slice < 4; slice++) {
    if (stratum.slices >> slice & 1) {
      values[slice] = job.narrows ? *carried(slice) : *own(slice);
    }
  }
  UNROLLED for (u32 slice = 0; slice < 4; slice++) {
    if (stratum.slices >> slice & 1 && job.narrows) {
      *own(slice) = (Own)zest_narrow(&job.widening, Kind, values[slice]);
    } else if (stratum.slices >> slice & 1) {
      *carried(slice) = (Carried)zest_widen(&job.widening, Kind, values[slice]);
    }
  }
}

KERNEL(GPU_LARGE_GROUP, 4) convert_kernel(const gpu_conversion_launch launch) {
  u32 first = group_index() * GPU_CONVERTED_AT_ONCE;
  u32 end = lesser<u32>(first + GPU_CONVERTED_AT_ONCE, launch.columns);
  Stratum stratum;
  ROLLED for (u32 column = first + thread_index(); column < end; column += GPU_LARGE_GROUP) {
    u32 number = column;
    u32 place = gpu_take_remainder(&number, &launch.slice_values);
    stratum.move_to(launch, number);
#define CASE(kind, own_bytes, carried_bytes)                                                       \
  case kind:                                                                                       \
    convert_column<(kind), (own_bytes), (carried_bytes)>(launch, stratum, place);                  \
    break;
    switch (launch.job.widening.kind) { ZEST_FOR_EACH_WIDENER(CASE) }
  }
}

const void *gpu_conversion_kernel(void) { return KERNEL_HANDLE(convert_kernel); }
