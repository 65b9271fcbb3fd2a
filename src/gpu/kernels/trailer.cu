// Writes and finds a trailer that holds only an index, for calls that never return to the host.
#include "codec/trailer_layout.h"
#include "gpu/kernels/buffer.cuh"
#include "gpu/kernels/prefix.cuh"

// Drops a word that does not fit.
DEVICE void store_word(const Buffer &buffer, u64 word, u64 value) {
  u8 *at = buffer.bytes() + 8 * word;
  if (8 * (word + 1) > buffer.size) {
    return;
  }
  if ((uintptr_t)at % 8 == 0) {
    *(u64 *)at = value;
  } else {
    ROLLED for (u32 i = 0; i < 8; i++) { at[i] = (u8)(value >> 8 * i); }
  }
}

// The entries of one group of the index.
struct GroupEntries {
  const u64 *marks;
  u64 units;
  u64 first;
  u32 count;
  u32 span_shift;

  MEMBER u64 start(u32 place) const { return marks[lesser((first + place) << span_shift, units)]; }
  MEMBER u32 length(u32 place) const { return (u32)(start(place + 1) - start(place)); }
};

DEVICE zest_index_group measure_group(const GroupEntries &entries) {
  u32 shortest = ~0U;
  u32 longest = 0;
  UNROLLED for (u32 place = 0; place < ZEST_INDEX_GROUP; place++) {
    u32 length = entries.length(place);
    shortest = place < entries.count ? lesser(shortest, length) : shortest;
    longest = greater(longest, length);
  }
  return {entries.start(0), 0, shortest, entries.count ? bit_length(longest - shortest) : 0};
}

DEVICE void write_payload(const Buffer &buffer, u64 word, const GroupEntries &entries,
                          const zest_index_group &group) {
  u64 pending = 0;
  u32 filled = 0;
  for (u32 place = 0; place < ZEST_INDEX_GROUP; place++) {
    u64 excess = place < entries.count ? entries.length(place) - group.shortest : 0;
    pending |= excess << filled;
    filled += group.width;
    if (filled >= 64) {
      store_word(buffer, word++, pending);
      filled -= 64;
      pending = excess >> (group.width - filled);
    }
  }
}

DEVICE void write_frame(const gpu_trailer_launch &launch, const Item &item, u64 stream_bits,
                        u32 span_shift, u64 index_words) {
  zest_trailer_frame frame =
      zest_make_trailer_frame(stream_bits, launch.tie, 8 * index_words, 0, false);
  u64 head = zest_padded_bytes(stream_bits) / 8;
  u64 footer = head + ZEST_HEAD_WORDS + index_words;
  UNROLLED for (u32 i = 0; i < ZEST_HEAD_WORDS; i++) {
    store_word(item.buffer, head + i, frame.head[i]);
  }
  store_word(item.buffer, head + ZEST_HEAD_WORDS, span_shift);
  UNROLLED for (u32 i = 0; i < ZEST_FOOTER_WORDS; i++) {
    store_word(item.buffer, footer + i, frame.footer[i]);
  }
  u64 size = 8 * (footer + ZEST_FOOTER_WORDS);
  item.result->size = size;
  if (size > item.buffer.size) {
    item.result->status = ZEST_ERROR_CAPACITY;
  }
}

// A thread for each group of the index. The launch allows for the finest span.
KERNEL(GPU_SMALLEST_GROUP, 1) write_index_kernel(const gpu_trailer_launch launch) {
  Item item = find_item(launch.buffer, nullptr, 0);
  u64 units = zest_shift_up(launch.blocks, launch.unit_shift);
  u64 stream_bits = launch.marks[units];
  u32 span_shift = zest_index_span_shift(stream_bits - launch.marks[0], units);
  u64 entry_count = zest_shift_up(units, span_shift);
  u64 groups = zest_index_groups(entry_count);
  u32 tile = claim_tile(launch.progress);
  if ((u64)tile * group_size() >= groups) {
    return;
  }

  u64 number = (u64)tile * group_size() + thread_index();
  u64 first = number * ZEST_INDEX_GROUP;
  u32 count = number < groups ? (u32)lesser<u64>(entry_count - first, ZEST_INDEX_GROUP) : 0;
  GroupEntries entries = {launch.marks, units, first, count, span_shift};
  zest_index_group group = measure_group(entries);
  u32 tile_words;
  group.payload = group_sum_below(group.width, tile_words);
  group.payload +=
      find_tile_start(launch.progress + 1, tile, tile_words, zest_index_record_word(groups));
  if (!count) {
    return;
  }

  u64 section = zest_padded_bytes(stream_bits) / 8 + ZEST_HEAD_WORDS;
  u64 record[2];
  zest_index_pack_record(&group, record);
  store_word(item.buffer, section + zest_index_record_word(number), record[0]);
  store_word(item.buffer, section + zest_index_record_word(number) + 1, record[1]);
  write_payload(item.buffer, section + group.payload, entries, group);
  if (number == groups - 1) {
    write_frame(launch, item, stream_bits, span_shift, group.payload + group.width);
  }
}

// The trailer must end where the buffer does.
DEVICE u32 read_trailer(const gpu_trailer_launch &launch, const Buffer &buffer, zest_index &index) {
  if (buffer.size < sizeof(zest_trailer_frame) + 8) {
    return ZEST_ERROR_TRUNCATED;
  }
  const u8 *footer = buffer.bytes() + buffer.size - 8 * ZEST_FOOTER_WORDS;
  if (zest_load_word(footer, ZEST_FOOTER_MAGIC) != ZEST_TRAILER_END_MAGIC) {
    return ZEST_ERROR_TRUNCATED;
  }
  index.end = zest_load_word(footer, ZEST_FOOTER_STREAM_BITS);
  u64 trailer_bytes = zest_load_word(footer, ZEST_FOOTER_TRAILER_BYTES);
  if (zest_load_word(footer, ZEST_FOOTER_TIE) != launch.tie || trailer_bytes > buffer.size ||
      trailer_bytes < sizeof(zest_trailer_frame) + 8 ||
      zest_padded_bytes(index.end) != buffer.size - trailer_bytes) {
    return ZEST_ERROR_CORRUPT;
  }
  const u8 *head = buffer.bytes() + buffer.size - trailer_bytes;
  if (zest_load_word(head, ZEST_HEAD_MAGIC) != ZEST_TRAILER_MAGIC) {
    return ZEST_ERROR_CORRUPT;
  }
  if (zest_load_word(head, ZEST_HEAD_CONTENTS) != ZEST_CONTENTS_INDEX) {
    return ZEST_ERROR_UNSUPPORTED;
  }
  index.bytes = head + 8 * ZEST_HEAD_WORDS;
  index.words = (trailer_bytes - sizeof(zest_trailer_frame)) / 8;
  u64 span_shift = zest_load_word(index.bytes, 0);
  if (zest_load_word(head, ZEST_HEAD_INDEX_BYTES) != 8 * index.words ||
      span_shift > ZEST_INDEX_MAX_SPAN_SHIFT) {
    return ZEST_ERROR_CORRUPT;
  }
  index.entry_shift = launch.unit_shift + (u32)span_shift;
  index.entries = zest_shift_up(launch.blocks, index.entry_shift);
  u64 start = 0;
  bool sound = index.words >= zest_index_record_word(zest_index_groups(index.entries)) &&
               zest_index_entry_start(&index, 0, &start) && start == launch.buffer.header_bits;
  return sound ? ZEST_OK : ZEST_ERROR_CORRUPT;
}

KERNEL(GPU_SMALLEST_GROUP, 1) find_index_kernel(const gpu_trailer_launch launch) {
  if (thread_index() != 0) {
    return;
  }
  Item item = find_item(launch.buffer, nullptr, 0);
  zest_index index = {};
  u32 status = check_opening(launch.buffer, item, 0);
  status = status == ZEST_OK ? read_trailer(launch, item.buffer, index) : status;
  if (status == ZEST_OK) {
    item.result->bits = index.end;
    item.result->size = item.buffer.size;
  } else {
    item.result->status = status;
    index = {};
  }
  *launch.found = index;
}

const void *gpu_index_kernel(gpu_indexer kind) {
  return kind == GPU_INDEX_WRITE ? KERNEL_HANDLE(write_index_kernel)
                                 : KERNEL_HANDLE(find_index_kernel);
}
