// Encodes in rows that hold the longest block. A group codes tile after tile, and writes each
// during the next.
#pragma once

#include "gpu/kernels/common/clear.cuh"
#include "gpu/kernels/encode/encode_block.cuh"
#include "gpu/kernels/encode/held_tile.cuh"
#include "gpu/kernels/encode/report_row.cuh"

struct CodedRow {
  u32 length; // cut at the row's capacity
  u32 mark;   // where the marked block starts
};

template <class Word, class Coder, int Dims, class Table>
DEVICE CodedRow code_row(const gpu_encode_launch &launch, const VOLATILE_SHARED Relay<Dims> &relay,
                         const Table &table, const Team<Dims> &team) {
  EncodedTile<Dims> tile(launch, relay.coding);
  SeatBlocks<Dims> own(launch, tile, team.seat);
  Writer out = {};
  u32 capacity = 0;
  auto start_row = [&](const gpu_tile &given) {
    RowLayout<Dims> layout(given, relay.held_length);
    out.row = layout.row(given, Team<Dims>(given, group_memory()));
    capacity = layout.capacity;
  };
  if constexpr (Dims < 3) {
    start_row(launch.tile);
  }
  u32 mark = 0;
  u32 block = 0;
  ROLLED do {
    Word coefficients[Team<Dims>::values];
    BlockHeader header =
        Coder::prepare(coefficients, launch, relay.coding, tile.block(own.first + block), team);
    if constexpr (Dims >= 3) { // only now, to keep the registers free until here
      start_row(reread(launch).tile);
    }
    mark = Dims < 3 && block == own.marked ? out.position() : mark;
    out.budget = lesser(out.position() + launch.tile.content_bits, capacity);
    // A fitted block is never padded, and its kernels need the register.
    u32 least =
        Coder::fits_to_bound ? 0 : lesser(out.position() + launch.coding.minbits, out.budget);
    put_block(out, header, coefficients, table, team);
    if (team.member == 0) {
      out.end_at(greater(lesser(out.position(), out.budget), least));
    }
  }
  while (Dims < 3 && ++block < own.count)
    ;
  return {out.position(), mark};
}

template <class Word, class Coder, int Dims>
DEVICE void report_held_row(const gpu_encode_launch &launch,
                            const VOLATILE_SHARED Relay<Dims> &relay, const RowPlace &place) {
  Team<Dims> team(launch.tile, group_memory());
  u32 position = 8 * encoder_rows<Dims>(launch.tile) +
                 (has_even_rows(launch) ? 32 * team.seat * launch.tile.pitch : place.offset);
  auto locate = [&] {
    EncodedTile<Dims> tile(launch, relay.held);
    SeatBlocks<Dims> own(launch, tile, team.seat);
    return RowBlocks<Dims>{opaque(position), tile.field, tile.block(own.first), own.count};
  };
  report_row<Word, Coder>(launch, team, locate,
                          has_even_rows(launch) ? locate().count * launch.tile.content_bits
                                                : place.length);
}

template <int Dims>
DEVICE RowPlace place_row(const gpu_encode_launch &launch, const EncodedTile<Dims> &tile,
                          u32 length, u32 capacity, const Team<Dims> &team) {
  constexpr u32 TOO_LONG = 1U << 24; // more than a tile's rows hold
  SeatBlocks<Dims> own(launch, tile, team.seat);
  if (has_even_rows(launch)) {
    group_sync(); // as the sum below does, before rows are picked up
    return {0, own.first * launch.coding.minbits, tile.blocks * launch.coding.minbits};
  }
  length = team.from_first(own.count ? length : 0);
  bool cut = length == capacity && capacity < launch.tile.row_capacity;
  u32 total;
  u32 offset = team.from_first(group_sum_below<GROUP_THREADS<Dims>>(team.member ? 0
                                                                    : cut       ? TOO_LONG
                                                                                : length,
                                                                    total));
  return total < TOO_LONG ? RowPlace{length, offset, total} : RowPlace{};
}

// Codes the claimed tile, if there is one, and posts its length.
template <class Word, class Coder, int Dims, class Table>
DEVICE RowPlace code_tile(const gpu_encode_launch &given, const VOLATILE_SHARED Relay<Dims> &relay,
                          const Table &table) {
  if (relay.coding >= given.tile.count) {
    return {};
  }
  if (given.buffer.items) {
    group_sync(); // the last tile's suspects have been checked
    share_box(reread(given), locate_tile(reread(given), relay.coding).field);
    group_sync();
  }
  CodedRow coded =
      code_row<Word, Coder>(reread(given), relay, table, Team<Dims>(given.tile, group_memory()));
  // All is found again, to keep the registers free until here.
  const gpu_encode_launch &launch = reread(given);
  EncodedTile<Dims> tile(launch, relay.coding);
  RowPlace place = place_row(launch, tile, coded.length,
                             RowLayout<Dims>(launch.tile, relay.held_length).capacity,
                             Team<Dims>(launch.tile, group_memory()));
  place.mark = place.offset + coded.mark;
  if (launch.progress && place.total) {
    post_length(posts_of(launch, relay.coding, tile), tile.number, place.total);
  }
  return place;
}

template <class Word, int Dims, class Coder>
DEVICE void encode_held_tiles(const gpu_encode_launch &launch) {
  SHARED Relay<Dims> state;
  auto &relay = *(VOLATILE_SHARED Relay<Dims> *)&state;
  const auto &table = share_table(encoding_table<Dims>());
  share_box(reread(launch), 0);
  noted_warnings<Dims>() = 0;
  if (thread_index() == 0) {
    relay.coding = launch.progress ? (u32)atomic_add(launch.progress, 1) : group_index();
    relay.claimed = UNCLAIMED;
    relay.held_length = 0;
  }
  clear_words(launch.stale);
  allow_next_launch();
  group_sync();
  ROLLED while (relay.coding < launch.tile.count || relay.held_length) {
    RowPlace place = code_tile<Word, Coder>(launch, relay, table);
    if (relay.held_length) {
      write_held<Coder::fits_to_bound>(reread(launch), relay);
    }
    hold_tile<Word>(reread(launch), relay, place);
    if (!Coder::reversible && place.total) {
      report_held_row<Word, Coder>(reread(launch), relay, place);
    }
  }
}
