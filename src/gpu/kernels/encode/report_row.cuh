// What an encoder for any mode reports about a row that it has coded.
#pragma once

#include "gpu/kernels/encode/encode_block.cuh"
#include "gpu/kernels/encode/small_integers.cuh"
#include "gpu/kernels/encode/suspects.cuh"

// Checks the seat's row if it is suspect, and reports the warnings. `locate` gives its RowBlocks.
// The whole group calls this.
template <class Word, class Coder, int Dims, class Locate>
DEVICE void report_row(const gpu_encode_launch &launch, const Team<Dims> &team, Locate locate,
                       u32 length) {
  if (!Coder::fits_to_bound && launch.coding.checks & ZEST_WARNING_SMALL_INTEGERS) {
    judge_integers<Word, typename Coder::Access>(launch, locate(), length, team);
  }
  if (team.must_follow(noted_warnings<Dims>())) {
    if (team.must_follow(noted_warnings<Dims>() & SUSPECT_BLOCK)) {
      u32 warnings = check_row<Word, Coder>(launch, decoding_table<Dims>(), team, locate);
      noted_warnings<Dims>() |= warnings;
    }
    tell_warnings(launch, locate().field, noted_warnings<Dims>() & ~SUSPECT_BLOCK);
    noted_warnings<Dims>() = 0;
  }
}
