// Finds the index in a trailer that holds nothing else, and ends where the buffer does.
#pragma once

#include "gpu/kernels/common/frame.cuh"

DEVICE const u8 *footer_of(const Buffer &buffer) {
  return buffer.bytes() + buffer.size - 8 * ZEST_FOOTER_WORDS;
}

// A damaged footer can lead anywhere. A GPU's addresses then wrap, but on the host only integers
// may.
DEVICE const u8 *displaced(const u8 *bytes, u64 offset) {
#if defined(__CUDACC__) || defined(__HIP__)
  return bytes + offset;
#else
  return (const u8 *)((uintptr_t)bytes + offset);
#endif
}

// Sets the index's bytes, words and end.
DEVICE u32 follow_footer(const Buffer &buffer, zest_index &index) {
  if (buffer.size < sizeof(zest_trailer_frame) + 8) {
    return ZEST_ERROR_TRUNCATED;
  }
  const u8 *footer = footer_of(buffer);
  u64 magic = zest_load_word(footer, ZEST_FOOTER_MAGIC);
  u64 trailer_bytes = zest_load_word(footer, ZEST_FOOTER_TRAILER_BYTES);
  index.end = zest_load_word(footer, ZEST_FOOTER_STREAM_BITS);
  index.bytes = displaced(buffer.bytes(), buffer.size - trailer_bytes + 8 * ZEST_HEAD_WORDS);
  index.words = (trailer_bytes - sizeof(zest_trailer_frame)) / 8;
  bool fits = trailer_bytes <= buffer.size && trailer_bytes >= sizeof(zest_trailer_frame) + 8 &&
              zest_padded_bytes(index.end) == buffer.size - trailer_bytes;
  return magic != ZEST_TRAILER_END_MAGIC ? ZEST_ERROR_TRUNCATED
         : fits                          ? ZEST_OK
                                         : ZEST_ERROR_CORRUPT;
}

// An index that is safe to read, or one with no entries. Only judge_trailer says if it is sound.
DEVICE zest_index glance_at_index(const Buffer &buffer, u64 blocks, u32 unit_shift) {
  zest_index index = {};
  if (follow_footer(buffer, index) != ZEST_OK || !count_entries(index, blocks, unit_shift)) {
    index.entries = 0;
  }
  return index;
}

// A trailer with other contents may be sound, but these kernels cannot read it.
DEVICE u32 compare_frame(const Buffer &buffer, const zest_index &index, u64 tie) {
  zest_trailer_frame due =
      zest_make_trailer_frame(index.end, tie, 8 * index.words, 0, ZEST_CHECKSUM_OFF);
  const u8 *head = index.bytes - 8 * ZEST_HEAD_WORDS;
  u32 status = ZEST_OK;
  UNROLLED for (int i = ZEST_HEAD_WORDS - 1; i >= 0; i--) {
    if (zest_load_word(head, i) != due.head[i]) {
      status = i == ZEST_HEAD_CONTENTS ? ZEST_ERROR_UNSUPPORTED : ZEST_ERROR_CORRUPT;
    }
  }
  UNROLLED for (u32 i = 0; i < ZEST_FOOTER_WORDS; i++) {
    status =
        zest_load_word(footer_of(buffer), i) == due.footer[i] ? status : (u32)ZEST_ERROR_CORRUPT;
  }
  return status;
}

// For one thread of a field. Its verdict outranks those of the threads that decode meanwhile.
DEVICE bool judge_trailer(const gpu_buffer &launch, const Item &item, u32 field, u64 tie,
                          u64 blocks, u32 unit_shift) {
  zest_index index = {};
  u32 framing = follow_footer(item.buffer, index);
  u32 status = check_opening(launch, item, field);
  status = status == ZEST_OK ? framing : status;
  status = status == ZEST_OK ? compare_frame(item.buffer, index, tie) : status;
  if (status == ZEST_OK && !open_index(index, blocks, unit_shift, launch.header_bits)) {
    status = ZEST_ERROR_CORRUPT;
  }
  if (status == ZEST_OK) {
    item.result->bits = index.end;
    item.result->size = item.buffer.size;
  } else {
    item.result->status = status;
  }
  return status == ZEST_OK;
}
