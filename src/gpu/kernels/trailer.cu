// Writes and finds a trailer that holds only an index, for calls that never return to the host.
#include "gpu/kernels/common/field.cuh"
#include "gpu/kernels/common/find_index.cuh"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/launch/trailer.h"

constexpr u32 OWN_ENTRIES = ZEST_INDEX_PAGE / GPU_INDEX_PACKERS;

using Starts = u32[GPU_LARGE_GROUP][OWN_ENTRIES + 1];

// A thread's part of a page of the index. It fills whole halves of words, whatever the page's
// width.
struct PagePart {
  u64 start;
  u32 count;
  u32 lengths[OWN_ENTRIES];

  // All threads call this. The start bits pass through `starts`, so that neighbours fetch
  // neighbouring ones.
  MEMBER PagePart(const u64 *start_bits, u64 units, u32 span_shift, u64 tile_first,
                  Starts &starts) {
    start_bits += tile_first << span_shift;
    u32 last = (u32)lesser<u64>(units - (tile_first << span_shift), INT32_MAX);
    auto start_of = [&](u32 place) { return start_bits[lesser(place << span_shift, last)]; };
    u32 own = thread_index() * OWN_ENTRIES;
    u32 entries = (u32)zest_shift_up(last, span_shift);
    count = lesser(entries - lesser(own, entries), OWN_ENTRIES);
    start = start_of(own);
    starts[thread_index()][OWN_ENTRIES] = (u32)start_of(own + OWN_ENTRIES);
    auto pass_on = [&](auto fetch) {
      UNROLLED for (u32 i = 0; i < OWN_ENTRIES; i++) {
        starts[i * GPU_LARGE_GROUP / OWN_ENTRIES + thread_index() / OWN_ENTRIES]
              [thread_index() % OWN_ENTRIES] = (u32)fetch(i * GPU_LARGE_GROUP);
      }
    };
    if (!span_shift && last >= GPU_INDEX_TILE_UNITS) { // the addresses then differ by constants
      pass_on([&, from = start_bits + thread_index()](u32 step) { return from[step]; });
    } else {
      pass_on([&](u32 step) { return start_of(step + thread_index()); });
    }
    group_sync();
    UNROLLED for (u32 i = 0; i < OWN_ENTRIES; i++) {
      lengths[i] = starts[thread_index()][i + 1] - starts[thread_index()][i];
    }
  }

  // The whole squad calls this.
  MEMBER zest_index_page measure_page() const {
    u32 shortest = ~0U;
    u32 longest = 0;
    UNROLLED for (u32 i = 0; i < OWN_ENTRIES; i++) {
      shortest = i < count ? lesser(shortest, lengths[i]) : shortest;
      longest = greater(longest, lengths[i]);
    }
    UNROLLED for (u32 distance = 1; distance < GPU_INDEX_PACKERS; distance *= 2) {
      shortest = lesser(shortest, squad_read(shortest, squad_lane() ^ distance));
      longest = greater(longest, squad_read(longest, squad_lane() ^ distance));
    }
    return {start, 0, shortest, longest > shortest ? bit_length(longest - shortest) : 0};
  }

  MEMBER void pack(u16 *halves, const zest_index_page &page) const {
    static_assert(OWN_ENTRIES % 16 == 0);
    u32 pending = 0;
    u32 filled = 0;
    UNROLLED for (u32 i = 0; i < OWN_ENTRIES; i++) {
      u32 excess = i < count ? lengths[i] - page.shortest : 0;
      u32 beyond = funnel_left(excess, 0, filled);
      pending |= excess << filled;
      filled += page.width;
      if (filled >= 32) {
        halves[0] = (u16)pending;
        halves[1] = (u16)(pending >> 16);
      }
      halves += filled / 32 * 2;
      pending = filled >= 32 ? beyond : pending;
      filled %= 32;
    }
    if (filled) {
      *halves = (u16)pending;
    }
  }
};

DEVICE u64 tie_of(const gpu_trailer_launch &launch, u32 field) {
  return launch.buffer.shapes ? opaque(launch.buffer.shapes[field].tie) : launch.tie;
}

DEVICE void write_frame(const Item &item, u64 tie, u64 stream_bits, u32 span_shift,
                        u64 index_words) {
  store_word(item.buffer, zest_padded_bytes(stream_bits) / 8 + ZEST_HEAD_WORDS, span_shift);
  u64 size = store_frame(item.buffer, zest_make_trailer_frame(stream_bits, tie, 8 * index_words, 0,
                                                              ZEST_CHECKSUM_OFF));
  item.result->size = size;
  if (size > item.buffer.size) {
    report_failure(item.result, ZEST_ERROR_CAPACITY);
  }
}

// A few neighbouring threads pack each page of the index. The launch allows for the finest span.
// A tile is one chain of waits, so the more that run at once the better.
KERNEL(GPU_LARGE_GROUP, 4) write_index_kernel(const gpu_trailer_launch launch) {
  u32 overall = claim_tile(launch.progress);
  auto [field, tile] = locate_tile(launch.buffer, launch.places, launch.tiles_per_field, overall);
  u64 *posts = launch.progress + 1 + (overall - tile);
  Item item = find_item(launch.buffer, field);
  const u64 *start_bits =
      launch.start_bits +
      first_start_bit(launch.buffer, field, zest_shift_up(launch.blocks, launch.unit_shift));
  u64 units = zest_shift_up(field_blocks(launch.buffer, field, launch.blocks), launch.unit_shift);
  // Most of the start bits were written long ago, and have left the cache.
  u64 own = ((u64)tile * GPU_LARGE_GROUP + thread_index()) * OWN_ENTRIES;
  UNROLLED for (u32 i = 0; i < OWN_ENTRIES; i += 8) {
    prefetch(start_bits + lesser(own + i, units));
  }
  await_earlier_launch();
  u64 stream_bits = start_bits[units];
  u32 span_shift = zest_index_span_shift(stream_bits - start_bits[0], units);
  u64 pages = zest_index_pages(zest_shift_up(units, span_shift));
  if ((u64)tile * GPU_LARGE_GROUP >= pages * GPU_INDEX_PACKERS) {
    return;
  }

  u64 packer = (u64)tile * GPU_LARGE_GROUP + thread_index();
  u64 number = packer / GPU_INDEX_PACKERS;
  u32 place = packer % GPU_INDEX_PACKERS;
  SHARED union {
    Starts starts;
    u64 payload[GPU_LARGE_GROUP / GPU_INDEX_PACKERS * ZEST_INDEX_MAX_WIDTH];
  } shared;
  PagePart part(start_bits, units, span_shift, (packer - thread_index()) * OWN_ENTRIES,
                shared.starts);
  zest_index_page page = part.measure_page();
  u32 tile_words;
  page.payload = group_sum_below(place == GPU_INDEX_PACKERS - 1 ? page.width : 0, tile_words);
  post_length(posts, tile, tile_words);
  part.pack((u16 *)(shared.payload + page.payload) + place * page.width * OWN_ENTRIES / 16, page);
  u64 tile_payload = find_tile_start(posts, tile, tile_words, zest_index_record_word(pages));
  u64 section = zest_padded_bytes(stream_bits) / 8 + ZEST_HEAD_WORDS;
  for (u32 word = thread_index(); word < tile_words; word += GPU_LARGE_GROUP) {
    store_word(item.buffer, section + tile_payload + word, shared.payload[word]);
  }
  if (place || number >= pages) {
    return;
  }
  page.payload += tile_payload;
  u64 record[2];
  zest_index_pack_record(&page, record);
  store_word(item.buffer, section + zest_index_record_word(number), record[0]);
  store_word(item.buffer, section + zest_index_record_word(number) + 1, record[1]);
  if (number == pages - 1) {
    write_frame(item, tie_of(launch, field), stream_bits, span_shift, page.payload + page.width);
  }
}

// A thread for each field.
KERNEL(GPU_SMALLEST_GROUP, 1) find_index_kernel(const gpu_trailer_launch launch) {
  u32 field = group_index() * GPU_SMALLEST_GROUP + thread_index();
  allow_next_launch();
  if (field >= launch.fields) {
    return;
  }
  Item item = find_item(launch.buffer, field);
  u64 blocks = field_blocks(launch.buffer, field, launch.blocks);
  zest_index index = glance_at_index(item.buffer, blocks, launch.unit_shift);
  if (!judge_trailer(launch.buffer, item, field, tie_of(launch, field), blocks,
                     launch.unit_shift)) {
    index.entries = 0;
  }
  launch.found[field] = index;
}

const void *gpu_index_kernel(gpu_indexer kind) {
  return kind == GPU_INDEX_WRITE ? KERNEL_HANDLE(write_index_kernel)
                                 : KERNEL_HANDLE(find_index_kernel);
}
