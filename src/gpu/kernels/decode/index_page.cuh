// Finds a squad's entries where they all lie in one page of an index, with two waits for memory.
#pragma once

#include "gpu/kernels/common/prefix.cuh"

// An index at any alignment. Reads may pass its ends by a few words, since it lies within its
// trailer.
struct IndexBits {
  const u32 *aligned;
  u32 lead;

  MEMBER explicit IndexBits(const zest_index &index)
      : aligned(in_global_memory((const u32 *)(index.bytes - (uintptr_t)index.bytes % 4))),
        lead((uintptr_t)index.bytes % 4 * 8) {}

  MEMBER const u32 *at(u64 word) const { return in_global_memory(aligned + 2 * word); }

  MEMBER u64 word(const u32 *from) const {
    return join(funnel_right(from[0], from[1], lead), funnel_right(from[1], from[2], lead));
  }

  MEMBER u32 peek(const u32 *from, u32 bit) const {
    from += (bit + lead) / 32;
    return funnel_right(from[0], from[1], bit + lead);
  }
};

struct Extent {
  u64 start;
  u64 end;
  bool valid;
};

// The whole squad calls this, and its first entry exists. Each lane unpacks two lengths.
template <class Number>
DEVICE Extent find_in_page(const zest_index &index, Number entry) {
  constexpr u32 pages_ahead = 256;
  IndexBits bits(index);
  u64 word = zest_index_record_word(entry / ZEST_INDEX_PAGE);
  const u32 *record = bits.at(word);
  zest_index_page page;
  bool valid = zest_index_unpack_record(&index, bits.word(record), bits.word(record + 2), &page);
  u64 next_start = bits.word(record + 4) & low_mask64(ZEST_INDEX_START_BITS);

  const u32 *payload = bits.at(valid ? page.payload : 0);
  u32 width = valid ? page.width : 0;
  u32 first = bits.peek(payload, 2 * squad_lane() * width) & low_mask(width);
  u32 second = bits.peek(payload, (2 * squad_lane() + 1) * width) & low_mask(width);
  // One lane for a later record, and the others for what will be about its payload.
  u64 ahead =
      squad_lane() ? page.payload + pages_ahead * width + squad_lane() : word + 2 * pages_ahead;
  if (ahead < index.words) {
    prefetch(bits.at(ahead));
  }

  u32 owner = (u32)entry % ZEST_INDEX_PAGE / 2;
  first += page.shortest;
  second += page.shortest;
  u64 middle = page.start + squad_read(squad_running_sum(first + second) - second, owner);
  first = squad_read(first, owner);
  second = squad_read(second, owner);
  Extent extent = {middle - (entry % 2 ? 0 : first), middle + (entry % 2 ? second : 0), valid};
  // As zest_index_closes_page.
  extent.end = (entry + 1) % ZEST_INDEX_PAGE ? extent.end : next_start;
  extent.end = entry + 1 < (Number)index.entries ? extent.end : index.end;
  return extent;
}
