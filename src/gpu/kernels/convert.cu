// Moves values between an array and its stack.
#include <type_traits>

#include "gpu/kernels/common/bits.cuh"
#include "gpu/launch/values.h"

// A slice of the stack, in the array. Finding it takes long divisions, so a thread keeps its last.
struct Slice {
  u64 number = ~(u64)0;
  int64_t offset = 0;
  bool inside = false;

  MEMBER void move_to(const zest_conversion &job, const zest_axis &along, u64 in_stack) {
    if (number == in_stack) {
      return;
    }
    zest_stratum stratum = zest_identify_stratum(&job.array, in_stack / 4);
    u64 at = 4 * stratum.number + in_stack % 4;
    at = (job.narrows ? at : zest_completing_slice(at, along.size)) - along.first;
    number = in_stack;
    offset = at < along.count ? (int64_t)at * along.stride : 0;
    inside = zest_locate_part(&job.array, stratum.part, &offset) && at < along.count;
  }
};

// Moves `slice` to that of a place in the stack's box, and returns the value's offset in the
// array's.
DEVICE int64_t locate_value(const gpu_conversion_launch &launch, u32 place, Slice &slice) {
  const zest_conversion &job = launch.job;
  int64_t offset = 0;
  UNROLLED for (u32 axis = 0; axis < 3; axis++) {
    const zest_axis &along = job.array.coded[axis];
    if (axis + 1 < job.array.dims) {
      u64 at = job.origin[axis] - along.first + gpu_take_remainder(&place, &launch.size[axis]);
      offset += (int64_t)at * along.stride;
    }
  }
  slice.move_to(job, launch.slowest, launch.first_slice + place);
  return slice.offset + offset;
}

template <zest_widener Kind, class Own, class Carried>
DEVICE void convert_value(const zest_conversion &job, int64_t offset, u32 place) {
  Own *own = in_global_memory((Own *)(job.array.data + offset));
  Carried *carried = in_global_memory((Carried *)job.carried.data + place);
  if (job.narrows) {
    *own = (Own)zest_narrow(&job.widening, Kind, *carried);
  } else {
    *carried = (Carried)zest_widen(&job.widening, Kind, *own);
  }
}

template <int Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, std::conditional_t<Bytes == 4, u32, u64>>>;

KERNEL(GPU_LARGEST_GROUP, 1) convert_kernel(const gpu_conversion_launch launch) {
  u32 first = group_index() * GPU_CONVERTED_AT_ONCE;
  u32 end = lesser<u32>(first + GPU_CONVERTED_AT_ONCE, launch.values);
  Slice slice;
  ROLLED for (u32 place = first + thread_index(); place < end; place += GPU_LARGEST_GROUP) {
    int64_t offset = locate_value(launch, place, slice);
#define CASE(kind, own_bytes, carried_bytes)                                                       \
  case kind:                                                                                       \
    convert_value<kind, Unsigned<own_bytes>, Unsigned<carried_bytes>>(launch.job, offset, place);  \
    break;
    if (slice.inside) {
      switch (launch.job.widening.kind) { ZEST_FOR_EACH_WIDENER(CASE) }
    }
  }
}

const void *gpu_conversion_kernel(void) { return KERNEL_HANDLE(convert_kernel); }
