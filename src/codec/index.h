/* The block index, as it is stored in a trailer; docs/format.md specifies it.
 *
 * A unit is the fewest blocks that hold 64 values. An entry is the length in bits of 2^span_shift
 * units, and entries are packed in pages of 64. The section is 64-bit words:
 *
 *   span_shift
 *   per page: start bit in the stream | width << 56,  payload word | shortest entry << 36
 *   per page: `width` words that hold 64 entries less the shortest, `width` bits each
 *
 * A payload word counts from the start of the section. Entries past the last one are stored as 0.
 */
#ifndef ZEST_CODEC_INDEX_H
#define ZEST_CODEC_INDEX_H

#include "codec/inline.h"

enum {
  ZEST_INDEX_PAGE = 64,
  ZEST_INDEX_MAX_SPAN_SHIFT = 4,
  ZEST_INDEX_MAX_WIDTH = 28, /* 256 blocks of ZEST_MAX_MINBITS would be fixed rate */
  ZEST_INDEX_START_BITS = 56,
  ZEST_INDEX_PAYLOAD_BITS = 36,
  /* An entry costs 10 to 12 bits, so this average keeps the index under 5% of the stream. */
  ZEST_INDEX_ENTRY_TARGET_BITS = 240
};

/* log2 of the blocks in a unit. */
ZEST_INLINE unsigned zest_unit_shift(unsigned dims) { return dims == 1 ? 4 : dims == 2 ? 2 : 0; }

ZEST_INLINE uint64_t zest_shift_up(uint64_t count, unsigned shift) {
  return (count + ((uint64_t)1 << shift) - 1) >> shift;
}

/* The writer's choice, from the bits of all blocks; a reader accepts any up to the maximum. */
ZEST_INLINE unsigned zest_index_span_shift(uint64_t block_bits, uint64_t units) {
  unsigned shift = 0;
  while (shift < ZEST_INDEX_MAX_SPAN_SHIFT &&
         block_bits < zest_shift_up(units, shift) * ZEST_INDEX_ENTRY_TARGET_BITS) {
    shift++;
  }
  return shift;
}

ZEST_INLINE uint64_t zest_index_pages(uint64_t entries) {
  return zest_divide_up(entries, ZEST_INDEX_PAGE);
}

/* The word at which a page's record starts; for the number of pages, where the payload starts. */
ZEST_INLINE uint64_t zest_index_record_word(uint64_t page) { return 1 + 2 * page; }

typedef struct zest_index_page {
  uint64_t start;
  uint64_t payload;
  uint32_t shortest;
  uint32_t width;
} zest_index_page;

ZEST_INLINE void zest_index_pack_record(const zest_index_page *page, uint64_t record[2]) {
  record[0] = page->start | (uint64_t)page->width << ZEST_INDEX_START_BITS;
  record[1] = page->payload | (uint64_t)page->shortest << ZEST_INDEX_PAYLOAD_BITS;
}

/* A section in any memory, at any alignment. Its span_shift is valid and `words` covers the
 * records; nothing else about it is trusted. */
typedef struct zest_index {
  const uint8_t *bytes;
  uint64_t words;
  uint64_t entries;
  uint64_t end;         /* the stream's length in bits, where the last entry ends */
  uint32_t entry_shift; /* log2 of the blocks in an entry */
} zest_index;

ZEST_INLINE uint64_t zest_load_word(const uint8_t *bytes, uint64_t word) {
  uint64_t value;
#if defined(__CUDA_ARCH__)
  /* Here the copy below would be eight loads at any alignment. No kernel reads what it writes. */
  if ((uintptr_t)bytes % 8 == 0) {
    return __ldg((const unsigned long long *)bytes + word);
  }
  value = 0;
#pragma unroll 1
  for (unsigned i = 0; i < 8; i++) {
    value |= (uint64_t)bytes[8 * word + i] << 8 * i;
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  /* Only global memory takes a word at any alignment, and clang 15 does not see that this is it. */
  typedef uint64_t __attribute__((aligned(1), may_alias)) loose_word;
  value = ((const __attribute__((address_space(1))) loose_word *)(uintptr_t)bytes)[word];
#else
  __builtin_memcpy(&value, bytes + 8 * word, 8);
#endif
  return value;
}

/* False if the record points outside the section. */
ZEST_INLINE bool zest_index_unpack_record(const zest_index *index, uint64_t first, uint64_t second,
                                          zest_index_page *page) {
  page->start = first & (((uint64_t)1 << ZEST_INDEX_START_BITS) - 1);
  page->width = (uint32_t)(first >> ZEST_INDEX_START_BITS);
  page->payload = second & (((uint64_t)1 << ZEST_INDEX_PAYLOAD_BITS) - 1);
  page->shortest = (uint32_t)(second >> ZEST_INDEX_PAYLOAD_BITS);
  return page->width <= ZEST_INDEX_MAX_WIDTH && page->payload + page->width <= index->words;
}

ZEST_INLINE bool zest_index_read_page(const zest_index *index, uint64_t number,
                                      zest_index_page *page) {
  uint64_t word = zest_index_record_word(number);
  return zest_index_unpack_record(index, zest_load_word(index->bytes, word),
                                  zest_load_word(index->bytes, word + 1), page);
}

/* The length of entry `place`, 0 to 63, of a page that was read successfully. */
ZEST_INLINE uint32_t zest_index_entry_bits(const zest_index *index, const zest_index_page *page,
                                           unsigned place) {
  if (!page->width) {
    return page->shortest;
  }
  unsigned bit = place * page->width;
  uint64_t word = page->payload + bit / 64;
  uint64_t excess = zest_load_word(index->bytes, word) >> bit % 64;
  if (bit % 64 + page->width > 64) {
    excess |= zest_load_word(index->bytes, word + 1) << (64 - bit % 64);
  }
  return page->shortest + ((uint32_t)excess & ((1U << page->width) - 1));
}

/* Such an entry ends where the next page or the stream does, whatever length is stored for it. */
ZEST_INLINE bool zest_index_closes_page(const zest_index *index, uint64_t entry) {
  return (entry + 1) % ZEST_INDEX_PAGE == 0 || entry + 1 >= index->entries;
}

/* The bit at which an entry starts, or the stream's end for the entry after the last. */
ZEST_INLINE bool zest_index_entry_start(const zest_index *index, uint64_t entry, uint64_t *start) {
  zest_index_page page;
  if (entry >= index->entries) {
    *start = index->end;
    return true;
  }
  if (!zest_index_read_page(index, entry / ZEST_INDEX_PAGE, &page)) {
    return false;
  }
  *start = page.start;
  for (unsigned place = 0; place < entry % ZEST_INDEX_PAGE; place++) {
    *start += zest_index_entry_bits(index, &page, place);
  }
  return true;
}

#endif
