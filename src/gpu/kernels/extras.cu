// What comes before and after the other kernels of a call whose trailer may hold more than an
// index. Reading follows the rules of trailer/reading.c and trailer/parse.c, in their order.
#include "gpu/kernels/common/frame.cuh"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/launch/extras.h"

// A missing value has called for the longer header, so the blocks move up by less than a word.
// Each group has a part, which it takes from the top down, once the group above has read from it.
KERNEL(GPU_LARGE_GROUP, GPU_MOVING_GROUPS) move_blocks_kernel(const gpu_extras_launch launch) {
  allow_next_launch();
  await_earlier_launch();
  constexpr u32 AT_ONCE = GPU_MOVED_AT_ONCE / GPU_LARGE_GROUP;
  u8 *bytes = launch.buffer.bytes;
  u64 old_words = zest_padded_bytes(launch.draft.result->bits) / 8;
  u64 words = zest_padded_bytes(gpu_final_bits(&launch.draft)) / 8;
  if (!gpu_draft_has_missing(&launch.draft) || 8 * words > launch.buffer.size) {
    return;
  }
  u32 part = claim_tile(&launch.ledger->moved_parts);
  u64 share = zest_divide_up(words, (u64)group_count() * GPU_MOVED_AT_ONCE) * GPU_MOVED_AT_ONCE;
  if (part * share >= words) {
    return;
  }
  u64 top = words - part * share;
  u64 bottom = top - lesser(share, top);
  SHARED u64 below_bottom;
  if (thread_index() == 0) {
    volatile u64 *posts = launch.moving_posts;
    below_bottom = bottom ? read_word(bytes, bottom - 1) : 0;
    memory_fence();
    posts[part] = 1;
    while (part && !posts[part - 1]) {
    }
    memory_fence();
  }
  group_sync();
  u32 shift = launch.draft.header_growth;
  ROLLED while (top > bottom) {
    auto count = (u32)lesser<u64>(top - bottom, GPU_MOVED_AT_ONCE);
    top -= count;
    u64 moved[AT_ONCE];
    UNROLLED for (u32 i = 0; i < AT_ONCE; i++) {
      u64 word = top + lesser(i * GPU_LARGE_GROUP + thread_index(), count - 1);
      u64 own = word < old_words ? read_word(bytes, word) : 0;
      moved[i] = own << shift |
                 (word > bottom ? read_word(bytes, word - 1) : below_bottom) >> (64 - shift);
    }
    group_sync();
    UNROLLED for (u32 i = 0; i < AT_ONCE; i++) {
      if (i * GPU_LARGE_GROUP + thread_index() < count) {
        write_word(bytes, top + i * GPU_LARGE_GROUP + thread_index(), moved[i]);
      }
    }
  }
}

DEVICE void replace_header(const gpu_buffer &with) {
  ROLLED for (u32 byte = 0; 8 * byte < with.header_bits; byte++) {
    u32 bits = header_word(with, 0, byte / 4) >> byte % 4 * 8;
    u32 mask = low_mask(with.header_bits - 8 * byte);
    with.bytes[byte] = (u8)(mask < 0xff ? blend(bits, with.bytes[byte], mask) : bits);
  }
}

// Writes the frame, and the caller's result.
KERNEL(GPU_SMALLEST_GROUP, 1) end_writing_kernel(const gpu_extras_launch launch) {
  allow_next_launch();
  await_earlier_launch();
  if (thread_index() != 0) {
    return;
  }
  Buffer buffer = find_item(launch.buffer, 0).buffer;
  bool has_missing = gpu_draft_has_missing(&launch.draft);
  const zest_result &blocks = launch.ledger->blocks;
  zest_result result = {blocks.size, 0, blocks.status, blocks.warnings, {}};
  result.reserved[GPU_PRIVATE_BITS] = blocks.reserved[GPU_PRIVATE_BITS];
  result.bits = gpu_final_bits(&launch.draft);
  result.warnings &= has_missing ? ~(u32)ZEST_WARNING_NONFINITE : ~0U;
  if (has_missing || launch.always_has_trailer) {
    result.size = store_frame(buffer, zest_make_trailer_frame(result.bits, launch.tie,
                                                              gpu_draft_index_bytes(&launch.draft),
                                                              launch.ledger->listing.stored_bytes,
                                                              launch.checksum));
  }
  if (result.status == ZEST_OK && result.size > buffer.size) {
    result.status = ZEST_ERROR_CAPACITY;
  }
  if (result.status == ZEST_OK) {
    launch.ledger->hashed_size = result.size;
    if (has_missing && launch.headers_differ) {
      replace_header(launch.listing);
    }
  }
  *launch.buffer.results = result;
}

// Whether at least `least` bytes from `offset` on agree with a trailer's magic, as far as they go.
DEVICE bool starts_like_trailer(const Buffer &buffer, u64 offset, u32 least) {
  auto count = (u32)lesser<u64>(buffer.size - lesser(offset, buffer.size), ZEST_TRAILER_NAME_BYTES);
  u64 bytes = join(buffer.peek(8 * offset), buffer.peek(8 * offset + 32));
  return count >= least && !((bytes ^ ZEST_TRAILER_MAGIC) & low_mask64(8 * count));
}

// What the buffer's last words say.
struct Ending {
  bool has_magic;
  u64 offset; // of the trailer, if their lengths add up to the buffer's; else 0

  MEMBER explicit Ending(const Buffer &buffer) : has_magic(false), offset(0) {
    if (buffer.size > sizeof(zest_trailer_frame)) {
      const u8 *footer = buffer.bytes() + buffer.size - 8 * ZEST_FOOTER_WORDS;
      u64 size = zest_load_word(footer, ZEST_FOOTER_TRAILER_BYTES);
      u64 padded = zest_padded_bytes(zest_load_word(footer, ZEST_FOOTER_STREAM_BITS));
      has_magic = zest_load_word(footer, ZEST_FOOTER_MAGIC) == ZEST_TRAILER_END_MAGIC;
      bool is_possible = size % 8 == 0 && size >= sizeof(zest_trailer_frame) && size < buffer.size;
      offset = is_possible && padded == buffer.size - size ? padded : 0;
    }
  }

  MEMBER bool fits() const { return has_magic && offset; }
};

// Leaves `offset` at 0 if there is no trailer and none is due.
DEVICE u32 locate_trailer(const gpu_extras_launch &launch, const Buffer &buffer, u64 start,
                          bool is_due, u64 &offset) {
  Ending ending(buffer);
  if (!launch.fixed_rate) {
    offset = ending.fits() ? ending.offset : 0;
    return offset || !is_due                   ? ZEST_OK
           : ending.has_magic || ending.offset ? ZEST_ERROR_CORRUPT
                                               : ZEST_ERROR_TRUNCATED;
  }
  u64 padded = zest_padded_bytes(start + launch.fewest_bits);
  if (starts_like_trailer(buffer, padded, is_due ? 1 : ZEST_CONVINCING_BYTES)) {
    offset = padded;
    return ZEST_OK;
  }
  return is_due && buffer.size <= padded ? ZEST_ERROR_TRUNCATED
         : is_due || ending.fits()       ? ZEST_ERROR_CORRUPT
                                         : ZEST_OK;
}

// Checks the head and the footer of the trailer at `offset`, and gives them.
DEVICE u32 read_frame(const gpu_extras_launch &launch, const Buffer &buffer, u64 offset,
                      zest_trailer_frame &frame) {
  const u8 *head = buffer.bytes() + offset;
  u64 room = buffer.size - offset;
  u32 too_long = launch.fixed_rate ? ZEST_ERROR_TRUNCATED : ZEST_ERROR_CORRUPT;
  if (room < sizeof frame) {
    return too_long;
  }
  if (!starts_like_trailer(buffer, offset, 1)) {
    return ZEST_ERROR_CORRUPT;
  }
  u64 contents = zest_load_word(head, ZEST_HEAD_CONTENTS);
  if (zest_load_word(head, ZEST_HEAD_MAGIC) != ZEST_TRAILER_MAGIC ||
      contents > ZEST_CONTENTS_KNOWN) {
    return ZEST_ERROR_UNSUPPORTED;
  }
  u64 index_bytes = zest_load_word(head, ZEST_HEAD_INDEX_BYTES);
  u64 missing_bytes = zest_load_word(head, ZEST_HEAD_MISSING_BYTES);
  frame = zest_make_trailer_frame(0, launch.tie, index_bytes, missing_bytes,
                                  zest_checksum_in(contents));
  if (!zest_are_section_sizes(index_bytes, missing_bytes) ||
      frame.head[ZEST_HEAD_CONTENTS] != contents) {
    return ZEST_ERROR_CORRUPT;
  }
  u64 size = frame.footer[ZEST_FOOTER_TRAILER_BYTES];
  if (size > room) {
    return too_long;
  }
  const u8 *footer = head + size - 8 * ZEST_FOOTER_WORDS;
  frame.footer[ZEST_FOOTER_STREAM_BITS] = zest_load_word(footer, ZEST_FOOTER_STREAM_BITS);
  if (zest_load_word(footer, ZEST_FOOTER_MAGIC) != ZEST_TRAILER_END_MAGIC ||
      zest_load_word(footer, ZEST_FOOTER_TRAILER_BYTES) != size ||
      (!launch.fixed_rate && size != room)) {
    return ZEST_ERROR_CORRUPT;
  }
  if (zest_load_word(footer, ZEST_FOOTER_TIE) != launch.tie) {
    return launch.buffer.header_bits ? ZEST_ERROR_CORRUPT : ZEST_ERROR_MISMATCH;
  }
  return ZEST_OK;
}

// The kernels that follow were chosen by the caller's options, and can serve no other contents.
DEVICE bool can_serve(const gpu_extras_launch &launch, u64 contents) {
  zest_checksum checksum = zest_checksum_in(contents);
  return (bool)(contents & ZEST_CONTENTS_INDEX) == launch.draft.indexed &&
         (!(contents & ZEST_CONTENTS_MISSING) || launch.draft.keeps_missing) &&
         (!checksum || checksum == launch.checksum);
}

DEVICE u32 read_trailer(const gpu_extras_launch &launch, const Buffer &buffer, u64 start,
                        u64 offset) {
  zest_trailer_frame frame;
  if (u32 status = read_frame(launch, buffer, offset, frame)) {
    return status;
  }
  u64 bits = frame.footer[ZEST_FOOTER_STREAM_BITS];
  u64 index_bytes = frame.head[ZEST_HEAD_INDEX_BYTES];
  zest_index index = {buffer.bytes() + offset + 8 * ZEST_HEAD_WORDS, index_bytes / 8, 0, bits, 0};
  if (launch.fixed_rate
          ? index_bytes || bits != start + launch.fewest_bits
          : bits < launch.fewest_bits ||
                (index_bytes && !open_index(index, launch.blocks, launch.unit_shift, start))) {
    return ZEST_ERROR_CORRUPT;
  }
  if (!can_serve(launch, frame.head[ZEST_HEAD_CONTENTS])) {
    return ZEST_ERROR_UNSUPPORTED;
  }
  gpu_ledger &ledger = *launch.ledger;
  ledger.index = index;
  ledger.stream_bits = bits;
  ledger.size = offset + frame.footer[ZEST_FOOTER_TRAILER_BYTES];
  ledger.hashed_size = zest_checksum_in(frame.head[ZEST_HEAD_CONTENTS])
                           ? offset + frame.footer[ZEST_FOOTER_TRAILER_BYTES]
                           : 0;
  zest_missing_runs missing = launch.no_runs;
  if (zest_take_run_counts(&missing, index.bytes + index_bytes,
                           frame.head[ZEST_HEAD_MISSING_BYTES])) {
    zest_place_runs(&missing, index.bytes + index_bytes);
    ledger.missing = missing;
  } else {
    ledger.list_verdict = ZEST_ERROR_CORRUPT;
  }
  return ZEST_OK;
}

DEVICE u32 begin_reading(const gpu_extras_launch &launch) {
  Item item = find_item(launch.buffer, 0);
  u32 status = check_opening(launch.buffer, item, 0);
  bool promises = status == ZEST_ERROR_MISMATCH && launch.headers_differ;
  status = promises ? check_opening(launch.listing, item, 0) : status;
  u64 start = launch.buffer.header_bits + (promises ? launch.draft.header_growth : 0);
  launch.ledger->start = start;
  if (status != ZEST_OK || start + launch.fewest_bits > item.buffer.bits()) {
    return status != ZEST_OK ? status : (u32)ZEST_ERROR_TRUNCATED;
  }
  u64 offset = 0;
  status =
      locate_trailer(launch, item.buffer, start, promises || launch.always_has_trailer, offset);
  launch.ledger->opening.size = offset ? offset : item.buffer.size;
  return offset ? read_trailer(launch, item.buffer, start, offset) : status;
}

// Clears the ledger, checks the header and finds the trailer.
KERNEL(GPU_SMALLEST_GROUP, 1) begin_reading_kernel(const gpu_extras_launch launch) {
  allow_next_launch();
  ROLLED for (u32 byte = thread_index(); byte < sizeof(gpu_ledger); byte += GPU_SMALLEST_GROUP) {
    ((u8 *)launch.ledger)[byte] = 0;
  }
  group_sync();
  if (thread_index() == 0) {
    launch.ledger->opening.status = begin_reading(launch);
  }
}

DEVICE u32 judge_blocks(const gpu_extras_launch &launch, const gpu_ledger &ledger) {
  u32 status = ledger.blocks.status;
  if (ledger.size) {
    bool ends_elsewhere = !launch.draft.indexed && ledger.blocks.bits != ledger.stream_bits;
    return status != ZEST_OK || ends_elsewhere ? ZEST_ERROR_CORRUPT : ZEST_OK;
  }
  // A trailer that does not end the buffer must not be passed over with its missing values.
  Buffer buffer = find_item(launch.buffer, 0).buffer;
  bool is_followed =
      status == ZEST_OK &&
      starts_like_trailer(buffer, zest_padded_bytes(ledger.blocks.bits), ZEST_CONVINCING_BYTES);
  return is_followed ? (u32)ZEST_ERROR_TRUNCATED : status;
}

// Writes the caller's result.
KERNEL(GPU_SMALLEST_GROUP, 1) end_reading_kernel(const gpu_extras_launch launch) {
  await_earlier_launch();
  if (thread_index() != 0) {
    return;
  }
  const gpu_ledger &ledger = *launch.ledger;
  zest_result result = {};
  result.status = ledger.opening.status ? ledger.opening.status : ledger.checksum_verdict;
  result.status = result.status ? result.status : judge_blocks(launch, ledger);
  result.status = result.status ? result.status : ledger.list_verdict;
  if (result.status == ZEST_OK) {
    result.size = ledger.size ? ledger.size : ledger.blocks.size;
    result.bits = ledger.size ? ledger.stream_bits : ledger.blocks.bits;
  }
  *launch.buffer.results = result;
}

const void *gpu_framing_kernel(gpu_framer kind) {
  const void *handles[GPU_FRAMERS] = {
      KERNEL_HANDLE(move_blocks_kernel), KERNEL_HANDLE(end_writing_kernel),
      KERNEL_HANDLE(begin_reading_kernel), KERNEL_HANDLE(end_reading_kernel)};
  return handles[kind];
}
