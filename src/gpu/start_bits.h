/* Lists, on the host, the bits at which a run of entries starts. */
#ifndef ZEST_GPU_START_BITS_H
#define ZEST_GPU_START_BITS_H

#include "gpu/launch/codec.h"

/* Positions come from the rate if it is fixed, else from the lengths, else from the index. */
typedef struct gpu_entry_table {
  const zest_decode_job *job;
  const uint32_t *lengths; /* of each unit, to be asked for in rising order */
  uint64_t unit;           /* a unit that is not ahead of the next one asked for, and its bit */
  uint64_t unit_bit;
} gpu_entry_table;

/* Sets `count` + 1 start bits, which lie in the job's source and are never further apart than
 * entries can be. */
zest_status gpu_list_start_bits(gpu_entry_table *table, uint64_t first, uint64_t count,
                                uint64_t *start_bits) PER_VENDOR(gpu_list_start_bits);

#endif
