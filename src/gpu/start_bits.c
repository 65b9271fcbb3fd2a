#include "gpu/start_bits.h"

static bool list_from_index(const zest_decode_job *job, uint64_t first, uint64_t count,
                            uint64_t *marks) {
  const zest_index *index = job->index;
  uint64_t longest = (uint64_t)zest_block_max_bits(&job->coding) << index->entry_shift;
  zest_index_page group = {0};
  bool sound = zest_index_entry_start(index, first, marks);
  for (uint64_t i = 0; sound && i < count; i++) {
    uint64_t entry = first + i;
    unsigned place = entry % ZEST_INDEX_PAGE;
    if ((!i || !place) && !zest_index_read_page(index, entry / ZEST_INDEX_PAGE, &group)) {
      return false;
    }
    marks[i + 1] = marks[i] + zest_index_entry_bits(index, &group, place);
    if (zest_index_closes_page(index, entry)) {
      sound = zest_index_entry_start(index, entry + 1, &marks[i + 1]);
    }
    sound &= marks[i + 1] - marks[i] <= longest;
  }
  return sound;
}

static void list_from_lengths(gpu_entry_table *table, uint64_t first, uint64_t count,
                              uint64_t *marks) {
  while (table->unit < first) {
    table->unit_bit += table->lengths[table->unit++];
  }
  marks[0] = table->unit_bit;
  for (uint64_t i = 0; i < count; i++) {
    marks[i + 1] = marks[i] + table->lengths[first + i];
  }
  table->unit = first + count - 1;
  table->unit_bit = marks[count - 1];
}

zest_status gpu_list_marks(gpu_entry_table *table, uint64_t first, uint64_t count,
                           uint64_t *marks) {
  const zest_decode_job *job = table->job;
  if (zest_is_fixed_rate(&job->coding)) {
    for (uint64_t i = 0; i <= count; i++) {
      marks[i] = job->source.first_block_bit + (first + i) * job->coding.maxbits;
    }
  } else if (table->lengths) {
    list_from_lengths(table, first, count, marks);
  } else if (!list_from_index(job, first, count, marks)) {
    return ZEST_ERROR_CORRUPT;
  }
  bool inside = marks[0] / 8 >= job->source.offset &&
                zest_divide_up(marks[count], 8) <= job->source.offset + job->source.size;
  return inside ? ZEST_OK : ZEST_ERROR_TRUNCATED;
}
