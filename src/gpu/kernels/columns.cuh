// Spreads a group over a tile's rows so that neighbouring threads have neighbouring words. Each
// thread keeps to one column, so its addresses advance by constant steps.
#pragma once

#include "gpu/kernels/bits.cuh"

// Calls visit(column, first row, step between rows) for each column that this thread has.
template <class Visit>
DEVICE void for_own_columns(const gpu_tile &tile, Visit visit) {
  u32 row = multiply_high(2 * thread_index(), tile.row_reciprocal);
  u32 step = greater(multiply_high(2 * group_size(), tile.row_reciprocal), 1U);
  u32 column = row < step ? thread_index() - row * tile.row_words : tile.row_words;
  ROLLED for (; column < tile.row_words; column += group_size()) { visit(column, row, step); }
}
