#include "serial/thorough/basis.h"

#include <pthread.h>

#include "codec/order.h"
#include "codec/plain_transform.h"

enum { START_2D = 4 * 32, START_3D = START_2D + 16 * 32, START_4D = START_3D + 64 * 64 };

static const unsigned starts[] = {0, START_2D, START_3D, START_4D};
static _Alignas(64) uint16_t by_rank[START_4D + 256 * 256], by_place[START_4D + 256 * 256];

static void fill_tables(void) {
  for (unsigned dims = 1; dims <= 4; dims++) {
    const zest_coding coding = {.width = 64, .dims = dims};
    size_t start = starts[dims - 1], pitch = zest_basis_pitch(dims);
    for (unsigned rank = 0; rank < zest_block_values(dims); rank++) {
      uint64_t block[ZEST_MAX_BLOCK_VALUES] = {0};
      block[zest_order(dims, rank)] = 1 << ZEST_ERROR_BITS;
      zest_plain_inverse(&coding, block);
      for (unsigned place = 0; place < zest_block_values(dims); place++) {
        by_rank[start + rank * pitch + place] = (uint16_t)block[place];
        by_place[start + place * pitch + rank] =
            (uint16_t)((block[place] << ZEST_SCORE_BITS) + ZEST_SCORE_ZERO);
      }
    }
  }
}

zest_basis zest_basis_for(unsigned dims) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_tables);
  return (zest_basis){by_rank + starts[dims - 1], by_place + starts[dims - 1]};
}
