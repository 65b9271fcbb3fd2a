// Holds a joined tile back, and later writes it to the stream.
//
// A tile's place in the stream depends on the lengths of all tiles before it, and waiting for the
// slowest of those would take a third of the time. So a joined tile is held back at the start of
// shared memory while the next is coded in what remains. Rows are sized for the longest block
// possible, so most tiles fit there; one that does not is coded again.
#pragma once

#include "gpu/kernels/common/occupancy.cuh"
#include "gpu/kernels/encode/encoded_tile.cuh"
#include "gpu/kernels/encode/join.cuh"
#include "gpu/kernels/encode/write_tile.cuh"
#include "gpu/kernels/encode/writer.cuh"

// In place of a tile's number: none is coded until the held one is written.
constexpr u32 PAUSED = ~0U;
constexpr u32 UNCLAIMED = ~0U;

// A group's state. It is in shared memory, since the plane coder has no register to spare.
template <int Dims>
struct Relay {
  u32 coding;
  u32 claimed; // the tile to code next
  u32 held;
  u32 held_length; // 0 if no tile is held
  u32 held_marks[GROUP_THREADS<Dims> / Team<Dims>::size];
};

// The rows that fit behind a held tile.
template <int Dims>
struct RowLayout {
  u32 first_word = 0;
  u32 pitch;
  int capacity;

  MEMBER RowLayout(const gpu_tile &tile, u32 held_length)
      : pitch(tile.pitch), capacity((int)tile.row_capacity) {
    if (held_length) {
      first_word = held_length / 32 + 3; // a Reader looks that far
      pitch -= ((first_word >> trailing_zeros(tile.seats)) + 2) & ~1U;
      capacity = 32 * (int)(pitch - gpu_encoder_slack(Dims));
    }
  }

  MEMBER u32 row(const gpu_tile &tile, const Team<Dims> &team) const {
    return encoder_rows<Dims>(tile) + 4 * (first_word + team.seat * pitch);
  }
};

// A seat codes consecutive blocks into one row, so that small blocks make fewer rows to join.
template <int Dims>
struct SeatBlocks {
  u32 first; // in the tile
  u32 count;
  u32 marked; // the first that starts a unit of the index, counted from `first`

  MEMBER SeatBlocks(const gpu_encode_launch &launch, const EncodedTile<Dims> &tile, u32 seat) {
    u32 rounds = Dims < 3 ? launch.tile.rounds : 1;
    first = seat * rounds;
    count = lesser(rounds, tile.blocks - lesser(first, tile.blocks));
    marked = -((u32)tile.first_block + first + launch.phase) % (1U << zest_unit_shift(Dims));
  }
};

DEVICE bool has_even_rows(const gpu_encode_launch &launch) {
  return (u32)launch.tile.even_bits.value;
}

// A further tile for the group, or a number past the last.
DEVICE u32 claim_another(const gpu_encode_launch &launch) {
  return group_count() < launch.tile.count ? (u32)atomic_add(launch.progress, 1)
                                           : launch.tile.count;
}

template <bool MayBeRefused, int Dims>
DEVICE void write_held(const gpu_encode_launch &launch, VOLATILE_SHARED Relay<Dims> &relay) {
  Team<Dims> team(launch.tile, group_memory());
  gpu_tile_place place = locate_tile(launch, relay.held);
  EncodedTile<Dims> tile(launch, place,
                         field_blocks(launch.buffer, place.field, launch.box.blocks));
  u32 length = relay.held_length;
  u64 start = launch.start + (u64)tile.first_block * launch.coding.maxbits;
  if (launch.progress) {
    // The two waits for memory overlap. A paused group may wait long, and so claims nothing yet.
    if (thread_index() == GPU_SQUAD && relay.coding < launch.tile.count &&
        relay.claimed == UNCLAIMED) {
      relay.claimed = claim_another(launch);
    }
    start = await_start(launch, relay.held, tile, length);
  }
  SeatBlocks<Dims> own(launch, tile, team.seat);
  if (launch.start_bits && team.member == 0) {
    u64 block = (u64)tile.first_block + own.first + own.marked + launch.phase;
    if (own.marked < own.count) {
      tile.start_bits(launch)[block >> zest_unit_shift(Dims)] = start + relay.held_marks[team.seat];
    }
    if (own.marked && tile.number == 0 && team.seat == 0) {
      tile.start_bits(launch)[0] = start;
    }
  }
  Item item = find_item(launch.buffer, tile.field);
  const u32 *words = shared_words(encoder_rows<Dims>(launch.tile));
  if (start + length <= item.buffer.bits()) {
    if (has_even_rows(launch)) {
      write_rows(item.buffer, item.buffer.lead + start, length, EvenRows{words, launch.tile});
    } else {
      write_rows(item.buffer, item.buffer.lead + start, length, JoinedRows{words});
    }
  }
  finish_stream<MayBeRefused>(launch, tile, item, start + length);
}

// Where a seat's row goes in its tile.
struct RowPlace {
  u32 length; // 0 for a row that stays where it is
  u32 offset;
  u32 total; // 0 if no tile was coded, or a row did not fit
  u32 mark = 0;
};

// Joins the coded tile where the held one was, and decides what is coded next: the same tile if it
// did not fit, none if the next is unlikely to fit behind it, or else a new one.
template <class Word, int Dims>
DEVICE void hold_tile(const gpu_encode_launch &launch, VOLATILE_SHARED Relay<Dims> &relay,
                      const RowPlace &place) {
  Team<Dims> team(launch.tile, group_memory());
  u32 number = relay.coding;
  // No rows were coded behind a tile that left no room for them.
  RowLayout<Dims> layout(launch.tile, place.total ? relay.held_length : 0);
  CarriedRow<Word, Dims> row(shared_words(layout.row(launch.tile, team)), place.length, team);
  int likely_length = (int)(place.length + place.length / 4 + 64);
  bool pauses = group_any(place.total &&
                          (has_even_rows(launch) ||
                           likely_length > RowLayout<Dims>(launch.tile, place.total).capacity));
  u32 next = pauses ? PAUSED : number;
  if (thread_index() == 0 && !pauses && (place.total || number == PAUSED)) {
    next = relay.claimed == UNCLAIMED ? claim_another(launch) : relay.claimed;
    relay.claimed = UNCLAIMED;
  }
  if (place.total && !has_even_rows(launch)) {
    row.put_down(shared_words(encoder_rows<Dims>(launch.tile)), place.offset, place.total, team);
  }
  if (team.member == 0) {
    relay.held_marks[team.seat] = place.mark;
  }
  if (thread_index() == 0) {
    relay.coding = next;
    relay.held = number;
    relay.held_length = place.total;
  }
  group_sync();
}
