// Moves values between an array and its stack, a thread for each value of the stack.
#include <type_traits>

#include "gpu/kernels/common/bits.cuh"
#include "gpu/launch/values.h"

// False if the array's box lacks the value at this place of the stack's.
DEVICE bool locate_value(const gpu_conversion_launch &launch, u32 place, int64_t &offset) {
  const zest_conversion &job = launch.job;
  bool inside = true;
  UNROLLED for (u32 axis = 0; axis < 4; axis++) {
    const zest_axis &along = job.array.coded[axis];
    u64 at = job.origin[axis] + gpu_take_remainder(&place, &launch.size[axis]);
    if (axis + 1 == job.array.dims) {
      zest_stratum stratum = zest_identify_stratum(&job.array, at / 4);
      inside = zest_locate_part(&job.array, stratum.part, &offset);
      at = 4 * stratum.number + at % 4;
      at = job.narrows ? at : zest_completing_slice(at, along.size);
      inside &= at - along.first < along.count;
    }
    offset += axis < job.array.dims && inside ? (int64_t)(at - along.first) * along.stride : 0;
  }
  return inside;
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
  u32 place = group_index() * GPU_LARGEST_GROUP + thread_index();
  int64_t offset = 0;
  if (place >= launch.values || !locate_value(launch, place, offset)) {
    return;
  }
#define CASE(kind, own_bytes, carried_bytes)                                                       \
  case kind:                                                                                       \
    convert_value<kind, Unsigned<own_bytes>, Unsigned<carried_bytes>>(launch.job, offset, place);  \
    break;
  switch (launch.job.widening.kind) { ZEST_FOR_EACH_WIDENER(CASE) }
}

const void *gpu_conversion_kernel(void) { return KERNEL_HANDLE(convert_kernel); }
