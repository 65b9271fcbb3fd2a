#include "gpu/start_bits.h"

static bool list_from_index(const zest_decode_job *job, uint64_t first, uint64_t count,
                            uint64_t *start_bits) {
  const zest_index *index = job->index;
  uint64_t longest = (uint64_t)zest_block_max_bits(&job->coding) << index->entry_shift;
  zest_index_page page = {0};
  bool sound = zest_index_entry_start(index, first, start_bits);
  for (uint64_t i = 0; sound && i < count; i++) {
    uint64_t entry = first + i;
    unsigned place = entry % ZEST_INDEX_PAGE;
    if ((!i || !place) && !zest_index_read_page(index, entry / ZEST_INDEX_PAGE, &page)) {
      return false;
    }
    start_bits[i + 1] = start_bits[i] + zest_index_entry_bits(index, &page, place);
    if (zest_index_closes_page(index, entry)) {
      sound = zest_index_entry_start(index, entry + 1, &start_bits[i + 1]);
    }
    sound &= start_bits[i + 1] - start_bits[i] <= longest;
  }
  return sound;
}

static void list_from_lengths(gpu_entry_table *table, uint64_t first, uint64_t count,
                              uint64_t *start_bits) {
  while (table->unit < first) {
    table->unit_bit += table->lengths[table->unit++];
  }
  start_bits[0] = table->unit_bit;
  for (uint64_t i = 0; i < count; i++) {
    start_bits[i + 1] = start_bits[i] + table->lengths[first + i];
  }
  table->unit = first + count - 1;
  table->unit_bit = start_bits[count - 1];
}

zest_status gpu_list_start_bits(gpu_entry_table *table, uint64_t first, uint64_t count,
                                uint64_t *start_bits) {
  const zest_decode_job *job = table->job;
  if (zest_is_fixed_rate(&job->coding)) {
    for (uint64_t i = 0; i <= count; i++) {
      start_bits[i] = job->source.first_block_bit + (first + i) * job->coding.maxbits;
    }
  } else if (table->lengths) {
    list_from_lengths(table, first, count, start_bits);
  } else if (!list_from_index(job, first, count, start_bits)) {
    return ZEST_ERROR_CORRUPT;
  }
  bool inside = start_bits[0] / 8 >= job->source.offset &&
                zest_divide_up(start_bits[count], 8) <= job->source.offset + job->source.size;
  return inside ? ZEST_OK : ZEST_ERROR_TRUNCATED;
}
