#include "trailer/index.h"

#include "core/dispatch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static unsigned bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

uint64_t zest_index_bound(const zest_plan *plan) {
  unsigned entry_shift = zest_unit_shift(plan->coding.dims) + ZEST_INDEX_MAX_SPAN_SHIFT;
  unsigned width = bit_length((uint64_t)zest_block_max_bits(&plan->coding) << entry_shift);
  uint64_t pages = zest_index_pages(zest_unit_count(plan));
  return 8 * (zest_index_record_word(pages) + pages * width);
}

typedef struct clearing {
  uint32_t *unit_bits;
  uint64_t units;
} clearing;

enum { UNITS_CLEARED_AT_ONCE = 1 << 14 };

static zest_status clear_units(void *shared, uint64_t number) {
  const clearing *work = shared;
  uint64_t first = number * UNITS_CLEARED_AT_ONCE;
  memset(work->unit_bits + first, 0,
         zest_min(work->units - first, UNITS_CLEARED_AT_ONCE) * sizeof *work->unit_bits);
  return ZEST_OK;
}

/* calloc would clear reused memory on one thread, while the others wait. */
uint32_t *zest_new_unit_bits(const zest_stream *stream, const zest_plan *plan) {
  clearing work = {.units = zest_unit_count(plan)};
  work.unit_bits = malloc(work.units * sizeof *work.unit_bits);
  if (work.unit_bits) {
    zest_share(stream, plan, zest_divide_up(work.units, UNITS_CLEARED_AT_ONCE), clear_units, &work);
  }
  return work.unit_bits;
}

/* At variable rate a block has at most 16658 bits, so even a page's total is below 2^31. */
typedef struct page_entries {
  const uint32_t *bits; /* all 64: those after the last equal the shortest */
  uint32_t shortest;
  uint32_t width;
  uint32_t total;
  uint32_t sums[ZEST_INDEX_PAGE];
} page_entries;

/* With a constant shift and count, these loops become vector code. */
ZEST_INLINE void sum_units(const uint32_t *restrict unit_bits, unsigned shift,
                           uint32_t *restrict sums) {
  for (size_t entry = 0; entry < ZEST_INDEX_PAGE; entry++) {
    uint32_t sum = 0;
    for (size_t unit = 0; unit < (size_t)1 << shift; unit++) {
      sum += unit_bits[(entry << shift) + unit];
    }
    sums[entry] = sum;
  }
}

ZEST_INLINE void find_extremes(page_entries *page, unsigned count) {
  int32_t shortest = INT32_MAX;
  int32_t longest = 0;
  uint32_t total = 0;
  for (unsigned place = 0; place < count; place++) {
    int32_t bits = (int32_t)page->bits[place];
    shortest = bits < shortest ? bits : shortest;
    longest = bits > longest ? bits : longest;
    total += (uint32_t)bits;
  }
  page->shortest = (uint32_t)shortest;
  page->width = bit_length((uint32_t)(longest - shortest));
  page->total = total;
}

static void measure_last_page(const uint32_t *unit_bits, uint64_t units, unsigned shift,
                              page_entries *page) {
  unsigned count = (unsigned)zest_shift_up(units, shift);
  memset(page->sums, 0, sizeof page->sums);
  for (uint64_t unit = 0; unit < units; unit++) {
    page->sums[unit >> shift] += unit_bits[unit];
  }
  find_extremes(page, count);
  for (unsigned place = count; place < ZEST_INDEX_PAGE; place++) {
    page->sums[place] = page->shortest;
  }
}

static void measure_page(const zest_index_layout *layout, uint64_t number, page_entries *page) {
  unsigned shift = layout->span_shift;
  uint64_t first = number * ZEST_INDEX_PAGE << shift;
  const uint32_t *unit_bits = layout->unit_bits + first;
  page->bits = page->sums;
  if (number + 1 == layout->pages) {
    measure_last_page(unit_bits, layout->units - first, shift, page);
    return;
  }
  switch (shift) {
  case 0:
    page->bits = unit_bits;
    break;
  case 1:
    sum_units(unit_bits, 1, page->sums);
    break;
  case 2:
    sum_units(unit_bits, 2, page->sums);
    break;
  default:
    sum_units(unit_bits, shift, page->sums);
  }
  find_extremes(page, ZEST_INDEX_PAGE);
}

static uint64_t first_page(const zest_index_layout *layout, uint64_t part) {
  return part * layout->pages / layout->parts;
}

/* Leaves the part's sizes where its end is to be. */
static zest_status measure_part(void *shared, uint64_t part) {
  zest_index_layout *layout = shared;
  zest_index_place size = {0};
  for (uint64_t number = first_page(layout, part), end = first_page(layout, part + 1); number < end;
       number++) {
    page_entries page;
    measure_page(layout, number, &page);
    size.bit += page.total;
    size.word += page.width;
  }
  layout->starts[part + 1] = size;
  return ZEST_OK;
}

/* Returns the bits of all blocks. */
static uint64_t measure_parts(const zest_stream *stream, unsigned span_shift,
                              zest_index_layout *layout) {
  layout->span_shift = span_shift;
  layout->pages = zest_index_pages(zest_shift_up(layout->units, span_shift));
  layout->parts = (unsigned)zest_min(layout->pages, ZEST_INDEX_PARTS);
  zest_share(stream, layout->plan, layout->parts, measure_part, layout);
  zest_index_place *starts = layout->starts;
  starts[0] = (zest_index_place){0, zest_index_record_word(layout->pages)};
  for (unsigned part = 0; part < layout->parts; part++) {
    starts[part + 1].bit += starts[part].bit;
    starts[part + 1].word += starts[part].word;
  }
  return starts[layout->parts].bit;
}

zest_status zest_lay_out_index(zest_stream *stream, const zest_plan *plan,
                               const uint32_t *unit_bits, uint64_t stream_bits,
                               zest_index_layout *layout) {
  uint64_t units = zest_unit_count(plan);
  *layout = (zest_index_layout){.plan = plan, .unit_bits = unit_bits, .units = units};
  /* The span follows from the bits of the blocks alone. Counting a header among them seldom changes
   * it, and saves a pass. */
  uint64_t block_bits = measure_parts(stream, zest_index_span_shift(stream_bits, units), layout);
  if (block_bits > stream_bits) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The stream is said to have %" PRIu64 " bits, but its pieces have %" PRIu64
                     ".",
                     stream_bits, block_bits);
  }
  layout->first_bit = stream_bits - block_bits;
  unsigned span_shift = zest_index_span_shift(block_bits, units);
  if (span_shift != layout->span_shift) {
    measure_parts(stream, span_shift, layout);
  }
  uint64_t words = layout->starts[layout->parts].word;
  if (stream_bits >> ZEST_INDEX_START_BITS || words >> ZEST_INDEX_PAYLOAD_BITS) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                     "An index covers at most 2^56 bits of stream and has at most 2^36 words.");
  }
  layout->bytes = 8 * words;
  return ZEST_OK;
}

/* Packs two entries a step. The word in hand is stored each time, so that no step branches. */
static void write_payload(const page_entries *page, zest_staged_output *output) {
  uint64_t words[ZEST_INDEX_MAX_WIDTH + 1];
  uint8_t *to = (uint8_t *)words;
  uint64_t pending = 0;
  unsigned filled = 0;
  for (unsigned place = 0; place < ZEST_INDEX_PAGE; place += 2) {
    uint64_t pair = (page->bits[place] - page->shortest) |
                    (uint64_t)(page->bits[place + 1] - page->shortest) << page->width;
    pending |= pair << filled;
    filled += 2 * page->width;
    memcpy(to, &pending, sizeof pending);
    to += filled / 8;
    pending >>= filled / 8 * 8;
    filled %= 8;
  }
  zest_staged_write(output, words, page->width * sizeof *words);
}

/* Either output may be NULL. */
static void write_part(const zest_index_layout *layout, uint64_t part, zest_staged_output *records,
                       zest_staged_output *payload) {
  zest_index_page record = {.start = layout->first_bit + layout->starts[part].bit,
                            .payload = layout->starts[part].word};
  for (uint64_t number = first_page(layout, part), end = first_page(layout, part + 1); number < end;
       number++) {
    page_entries page;
    measure_page(layout, number, &page);
    record.shortest = page.shortest;
    record.width = page.width;
    if (records) {
      uint64_t words[2];
      zest_index_pack_record(&record, words);
      zest_staged_write(records, words, sizeof words);
    }
    if (payload) {
      write_payload(&page, payload);
    }
    record.start += page.total;
    record.payload += page.width;
  }
}

typedef struct packing {
  const zest_index_layout *layout;
  zest_staged_output section;
} packing;

static zest_status write_part_in_place(void *shared, uint64_t part) {
  const packing *work = shared;
  const zest_index_layout *layout = work->layout;
  zest_staged_output records =
      zest_staged_ahead(&work->section, 8 * zest_index_record_word(first_page(layout, part)));
  zest_staged_output payload = zest_staged_ahead(&work->section, 8 * layout->starts[part].word);
  write_part(layout, part, &records, &payload);
  return ZEST_OK;
}

void zest_write_index(const zest_index_layout *layout, zest_staged_output *output) {
  packing work = {layout, *output};
  zest_staged_word(output, layout->span_shift);
  if (!output->staging) {
    zest_share(output->stream, layout->plan, layout->parts, write_part_in_place, &work);
    zest_staged_pass(output, layout->bytes - sizeof(uint64_t));
    return;
  }
  for (unsigned part = 0; part < layout->parts; part++) {
    write_part(layout, part, output, NULL);
  }
  for (unsigned part = 0; part < layout->parts; part++) {
    write_part(layout, part, NULL, output);
  }
}

bool zest_open_index(const zest_plan *plan, const void *bytes, uint64_t size, uint64_t span_shift,
                     uint64_t stream_bits, zest_index *index) {
  if (span_shift > ZEST_INDEX_MAX_SPAN_SHIFT || zest_is_fixed_rate(&plan->coding)) {
    return false;
  }
  unsigned entry_shift = zest_unit_shift(plan->coding.dims) + (unsigned)span_shift;
  *index = (zest_index){.bytes = bytes,
                        .words = size / 8,
                        .entries = zest_shift_up(plan->blocks, entry_shift),
                        .end = stream_bits,
                        .entry_shift = entry_shift};
  return zest_index_record_word(zest_index_pages(index->entries)) <= index->words;
}

zest_status zest_make_index(zest_stream *stream, const zest_plan *plan, const uint32_t *unit_bits,
                            uint64_t stream_bits, void **section, zest_index *index) {
  zest_index_layout layout;
  ZEST_TRY(zest_lay_out_index(stream, plan, unit_bits, stream_bits, &layout));
  *section = malloc(layout.bytes);
  if (!*section) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  zest_staged_output output = {.stream = stream, .to = {.bytes = *section}};
  zest_write_index(&layout, &output);
  zest_open_index(plan, *section, layout.bytes, layout.span_shift, stream_bits, index);
  return ZEST_OK;
}

zest_status zest_locate_box(zest_stream *stream, const zest_selection *chosen,
                            const zest_index *index, uint64_t first_block_bit, uint64_t *begin,
                            uint64_t *end) {
  zest_block_run blocks = zest_box_blocks(&chosen->box);
  uint64_t most = zest_block_max_bits(&chosen->plan.coding);
  uint64_t first_bit = first_block_bit + blocks.first * most;
  uint64_t end_bit = first_block_bit + blocks.end * most;
  if (index) {
    zest_block_run entries = {blocks.first >> index->entry_shift,
                              zest_shift_up(blocks.end, index->entry_shift)};
    if (!zest_index_entry_start(index, entries.first, &first_bit) ||
        !zest_index_entry_start(index, entries.end, &end_bit) || first_bit < first_block_bit ||
        first_bit >= end_bit || end_bit > index->end ||
        end_bit - first_bit > ((entries.end - entries.first) << index->entry_shift) * most) {
      return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT, "The trailer's index does not fit the stream.");
    }
  }
  *begin = first_bit / 8;
  *end = zest_whole_bytes(end_bit);
  return ZEST_OK;
}
