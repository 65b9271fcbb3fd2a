// Spreads a group over a tile's rows so that neighbouring threads have neighbouring words. Each
// thread keeps to one column, so its addresses advance by constant steps.
#pragma once

#include "gpu/kernels/bits.cuh"

// Calls visit(column, first row, step between rows, number of rows) for each of this thread's
// columns.
template <class Visit>
DEVICE void for_own_columns(const gpu_tile &tile, u32 rows, Visit visit) {
  u32 row = multiply_high(2 * thread_index(), tile.row_reciprocal);
  if (row < lesser(tile.row_step, rows)) {
    u32 count = multiply_high(2 * (rows - 1 - row), tile.step_reciprocal) + 1;
    ROLLED for (u32 column = thread_index() - row * tile.row_words; column < tile.row_words;
                column += group_size()) {
      visit(column, row, tile.row_step, count);
    }
  }
}
