// What all kernels that write or read a trailer's frame share.
#pragma once

#include "codec/trailer_layout.h"
#include "gpu/kernels/common/stream_words.cuh"

// Returns the size of the stream with its trailer. What does not fit is dropped.
DEVICE u64 store_frame(const Buffer &buffer, const zest_trailer_frame &frame) {
  u64 offset = zest_padded_bytes(frame.footer[ZEST_FOOTER_STREAM_BITS]);
  u64 size = offset + frame.footer[ZEST_FOOTER_TRAILER_BYTES];
  UNROLLED for (u32 i = 0; i < ZEST_HEAD_WORDS; i++) {
    store_word(buffer, offset / 8 + i, frame.head[i]);
  }
  UNROLLED for (u32 i = 0; i < ZEST_FOOTER_WORDS; i++) {
    store_word(buffer, size / 8 - ZEST_FOOTER_WORDS + i, frame.footer[i]);
  }
  return size;
}

// Completes an index that has its bytes, words and end. False unless it has a record for each page.
DEVICE bool count_entries(zest_index &index, u64 blocks, u32 unit_shift) {
  u64 span_shift = zest_load_word(index.bytes, 0);
  if (span_shift > ZEST_INDEX_MAX_SPAN_SHIFT) {
    return false;
  }
  index.entry_shift = unit_shift + (u32)span_shift;
  index.entries = zest_shift_up(blocks, index.entry_shift);
  return index.words >= zest_index_record_word(zest_index_pages(index.entries));
}

// The same, for a field whose first block is at `start`.
DEVICE bool open_index(zest_index &index, u64 blocks, u32 unit_shift, u64 start) {
  return count_entries(index, blocks, unit_shift) &&
         (zest_load_word(index.bytes, zest_index_record_word(0)) &
          low_mask64(ZEST_INDEX_START_BITS)) == start;
}
