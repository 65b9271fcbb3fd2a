// A result may be in host memory, where every access is a slow trip, and all blocks of a field may
// have the same thing to report. So what has been told is noted on the device, and not told twice.
#pragma once

#include "gpu/kernels/common/buffer.cuh"

// Beside the warnings that blocks raise: a tile has wiped its integers, or has kept some.
constexpr u32 TOLD_WIPED = 1U << 14;
constexpr u32 TOLD_KEPT = 1U << 15;

// A note has a field's stamp above these bits. One that is lost only has something told again.
struct News {
  static constexpr u32 BITS = 16;
  u64 *note;
  u64 stamp;

  MEMBER News(const gpu_encode_launch &launch, u32 field)
      : note(launch.news.notes + (launch.news.stamp + field) % GPU_NOTES),
        stamp(launch.news.stamp + field) {}

  MEMBER u32 told_in(u64 seen) const { return seen >> BITS == stamp ? (uint16_t)seen : 0; }
  MEMBER bool is_told(u32 bits) const { return !(bits & ~told_in(*(volatile u64 *)note)); }

  // False if another thread has taken them on.
  MEMBER bool take_on(u32 bits) const {
    u64 seen = *(volatile u64 *)note;
    return bits & ~told_in(seen) &&
           bits & ~told_in(atomic_swap_if(note, seen, stamp << BITS | told_in(seen) | bits));
  }
};

DEVICE void tell_warnings(const gpu_encode_launch &launch, u32 field, u32 warnings) {
  if (warnings && News(launch, field).take_on(warnings)) {
    report_warnings(launch.buffer.results + field, warnings);
  }
}
