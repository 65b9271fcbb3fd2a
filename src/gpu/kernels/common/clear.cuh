// Zeroes words, with all the threads of a launch.
#pragma once

#include "gpu/kernels/common/bits.cuh"

DEVICE void clear_words(const gpu_words &words) {
  u64 threads = (u64)group_count() * group_size();
  ROLLED for (u64 word = (u64)group_index() * group_size() + thread_index(); word < words.count;
              word += threads) {
    words.first[word] = 0;
  }
}
