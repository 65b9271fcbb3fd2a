// The verdict on whether a field's integers are all wiped. No group is the last, and no host may
// follow to apply zest_public_warnings, so the result must be right whatever the order: a group
// that wipes raises the warning, and one that keeps takes it back for good.
#pragma once

#include "gpu/kernels/encode/news.cuh"
#include "gpu/kernels/encode/suspects.cuh"

// Each side writes its own word before it reads the other's, so at least one sees both.
DEVICE void report_integers(zest_result *result, bool kept) {
  volatile u64 &some_are_kept = result->reserved[GPU_PRIVATE_BITS];
  volatile u32 &warnings = result->warnings;
  if (some_are_kept) {
    return;
  }
  if (kept) {
    some_are_kept = ZEST_KEPT_AN_INTEGER;
  } else {
    report_warnings(result, ZEST_WARNING_SMALL_INTEGERS);
  }
  memory_fence();
  if (some_are_kept && warnings & ZEST_WARNING_SMALL_INTEGERS) {
    merge_bits(&result->warnings, 0, ZEST_WARNING_SMALL_INTEGERS);
  }
}

// Blocks of integers have no header, so they keep something if their row has any one.
DEVICE bool has_ones(MaskingReader in) {
  ROLLED while (in.has_bits() && !in.peek()) { in.position += 32; }
  return in.has_bits();
}

template <class Word, class Access, int Dims>
DEVICE bool has_integers(const gpu_encode_launch &launch, const RowBlocks<Dims> &own,
                         const Team<Dims> &team) {
  bool any = false;
  ROLLED for (u32 block = 0; block < own.count && !any; block++) {
    Originals<Word, Dims, Access> originals(launch, own.first + block, team);
    IN_FOURS for (int i = 0; i < Team<Dims>::values; i++) {
      Word value = originals.has(i) ? originals[i] : 0;
      any |= value && originals.is_valid(value);
    }
  }
  return any;
}

// The whole group calls this for a tile. The seat's row has `length` bits.
template <class Word, class Access, int Dims>
DEVICE void judge_integers(const gpu_encode_launch &launch, const RowBlocks<Dims> &own, u32 length,
                           const Team<Dims> &team) {
  News news(launch, own.field);
  bool kept = group_any(has_ones({own.position, own.position + length}));
  bool matters =
      kept || group_any(!news.is_told(TOLD_WIPED) && has_integers<Word, Access>(launch, own, team));
  // Once some are kept, wiped ones are no news.
  if (matters && thread_index() == 0 && news.take_on(kept ? TOLD_KEPT | TOLD_WIPED : TOLD_WIPED)) {
    report_integers(launch.buffer.results + own.field, kept);
  }
}
