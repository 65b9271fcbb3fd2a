// The kernel for any blocks, found through entries. A seat takes an entry's blocks one after
// another.
#pragma once

#include "gpu/kernels/common/occupancy.cuh"
#include "gpu/kernels/decode/decode_block.cuh"
#include "gpu/kernels/decode/decoded_field.cuh"
#include "gpu/kernels/decode/entries.cuh"
#include "gpu/kernels/decode/stage.cuh"

// How far a seat has come in its entry.
template <int Dims>
struct Cursor {
  Entry<Dims> entry; // its bit and its length are those of what remains
  u32 block;         // counts on past the entry's end
  u32 position;      // of that bit in the row, as a Reader has it
  u32 staged;        // bits of the row from there

  MEMBER bool has_block() const { return block < entry.blocks; }

  // Whether the block that was passed last is to be stored.
  MEMBER bool wants_passed() const {
    return block > entry.first_wanted && block <= entry.end_wanted;
  }

  // One bit more than the entry has is read, so that a block which outruns it shows.
  MEMBER u32 budget(u32 most) const { return has_block() ? lesser(most, entry.length + 1) : 0; }

  // `reached` is a Reader's position after the block.
  MEMBER void pass(u32 reached, const gpu_decode_launch &launch) {
    if (block++ < entry.blocks) {
      u32 length = greater(lesser(reached - position, staged), launch.coding.minbits);
      if (has_block() ? length > entry.length : length != entry.length) {
        report_failure(launch.buffer.results + own_field(launch), ZEST_ERROR_CORRUPT);
      }
      length = lesser(length, entry.length);
      entry.bit += length;
      entry.length -= length;
      position += lesser(length, staged);
      staged -= lesser(length, staged);
    }
  }
};

// The row that a seat has for one round.
template <int Dims, bool Packed = GPU_PACKS_ROWS(Dims)>
struct AllottedRow {
  static constexpr bool waits = false;

  MEMBER AllottedRow(const Cursor<Dims> & /*cursor*/, const gpu_decode_launch & /*launch*/,
                     const Team<Dims> & /*team*/) {}

  DEVICE u32 row(const gpu_tile &tile, const Team<Dims> &team) { return own_row(tile, team); }
  DEVICE u32 capacity(const gpu_tile &tile) { return tile.row_capacity; }
  DEVICE u32 words_from_own(const gpu_tile &tile, const Team<Dims> & /*team*/) {
    return tile.pitch;
  }
  DEVICE void sync() {}
};

// The seats of a squad take, in order, what their next blocks need of their common memory. Those
// that find no room sit the round out.
template <int Dims>
struct AllottedRow<Dims, true> {
  bool waits;
  u32 address;

  // The whole squad calls this.
  MEMBER AllottedRow(const Cursor<Dims> &cursor, const gpu_decode_launch &launch,
                     const Team<Dims> &team) {
    const gpu_tile &tile = launch.tile;
    u32 bits = cursor.budget(tile.content_bits);
    u32 lead = find_item(launch.buffer, own_field(launch)).buffer.lead;
    // After a block is skipped, as many bits may be staged again from any phase.
    u32 phase = bits == tile.content_bits ? ~0U : lead + (u32)cursor.entry.bit;
    u32 words = bits ? gpu_staged_words(Dims, phase % GPU_PACKET_BITS + bits) : 0;
    u32 place = team.seat % GPU_SQUAD;
    // A small 4D tile has several members of each team in a squad.
    u32 end = squad_running_sum(words);
    end = Dims == 4 ? squad_read(end, place) : end;
    waits = end > lesser<u32>(tile.seats, GPU_SQUAD) * tile.pitch;
    address = own_row(tile, team) + 4 * ((waits || !bits ? 0 : end - words) - place * tile.pitch);
  }

  MEMBER u32 row(const gpu_tile & /*tile*/, const Team<Dims> & /*team*/) const { return address; }
  MEMBER u32 capacity(const gpu_tile &tile) const { return waits ? 0 : tile.content_bits; }

  // To the end of the squad's memory.
  DEVICE u32 words_from_own(const gpu_tile &tile, const Team<Dims> &team) {
    return (lesser<u32>(tile.seats, GPU_SQUAD) - team.seat % GPU_SQUAD) * tile.pitch;
  }

  // Rows move from round to round, and seats with no block glance at the first.
  DEVICE void sync() { squad_sync(); }
};

// A wait for memory holds up the whole squad, so all its rows are filled when one has to be.
template <int Dims>
DEVICE Reader read_from(Cursor<Dims> &cursor, const gpu_decode_launch &launch,
                        const Team<Dims> &team, AllottedRow<Dims> allotted) {
  Reader in = {cursor.position, cursor.position + cursor.staged};
  if (team.must_follow(
          squad_vote(!allotted.waits && cursor.staged < cursor.budget(launch.tile.content_bits)))) {
    Buffer buffer = find_item(launch.buffer, own_field(launch)).buffer;
    constexpr int in_flight = Dims == 3 ? 8 : 3;
    allotted.sync();
    in = stage_row<in_flight>(allotted.row(launch.tile, team), buffer,
                              buffer.lead + cursor.entry.bit,
                              cursor.budget(allotted.capacity(launch.tile)), team);
    allotted.sync();
    ZEST_ASSERT(in.end / 32 + gpu_decoder_slack(Dims) <
                own_row(launch.tile, team) / 4 + allotted.words_from_own(launch.tile, team));
    if (team.member == 0) {
      cursor.position = in.position;
      cursor.staged = in.end - in.position;
    }
  }
  return in;
}

template <class Access, class Word, int Dims, int Values>
DEVICE void store_if_wanted(const Word (&values)[Values], const gpu_decode_launch &launch,
                            BlockNumber<Dims> number, bool wanted, const Team<Dims> &team) {
  Access::store(values, launch.tile, wanted ? number : 0, wanted, team);
}

// 1D and 2D. Two 32-bit blocks fill a sector, so a pair of lanes stores the two blocks of one lane
// at once, and then those of the other.
template <bool Reversible, class Word, class Access, int Dims, class Table>
DEVICE void decode_small_blocks(Cursor<Dims> cursor, const gpu_decode_launch &launch,
                                const Table &table, const Team<Dims> &team) {
  constexpr int count = Team<Dims>::values;
  auto decode = [&](Word(&values)[count]) {
    Reader in = read_from(cursor, launch, team, AllottedRow<Dims>(cursor, launch, team));
    decode_block<Reversible>(values, in, launch.coding, table, team);
    cursor.pass(in.position, launch);
  };
  if constexpr (sizeof(Word) == 8) {
    ROLLED while (squad_vote(cursor.has_block())) {
      Word values[count];
      decode(values);
      store_if_wanted<Access>(values, launch, cursor.entry.box_block + cursor.block - 1,
                              cursor.wants_passed(), team);
    }
  } else {
    u32 odd = squad_lane() % 2;
    BlockNumber<Dims> numbers[2];
    u32 firsts[2];
    u32 counts[2];
    UNROLLED for (u32 turn = 0; turn < 2; turn++) {
      u32 owner = squad_lane() - odd + turn;
      numbers[turn] = squad_read(cursor.entry.box_block, owner) + odd;
      firsts[turn] = squad_read((u32)cursor.entry.first_wanted, owner) - odd;
      counts[turn] = squad_read((u32)cursor.entry.end_wanted - cursor.entry.first_wanted, owner);
    }
    ROLLED while (squad_vote(cursor.has_block())) {
      u32 block = cursor.block;
      Word values[2][count] = {};
      ROLLED for (u32 turn = 0; turn < 2; turn++) { // one copy, for the instruction cache
        UNROLLED for (int i = 0; i < count; i++) { values[0][i] = values[1][i]; }
        decode(values[1]);
      }
      UNROLLED for (int i = 0; i < count; i++) {
        Word first = values[0][i];
        Word second = values[1][i];
        Word passed = squad_read(odd ? first : second, squad_lane() ^ 1);
        values[0][i] = odd ? passed : first;
        values[1][i] = odd ? second : passed;
      }
      UNROLLED for (u32 turn = 0; turn < 2; turn++) {
        store_if_wanted<Access>(values[turn], launch, numbers[turn] + block,
                                block - firsts[turn] < counts[turn], team);
      }
    }
  }
}

// 3D and 4D. Where two seats share an entry, each skips the other's blocks.
template <bool Reversible, class Word, class Access, int Dims>
DEVICE void decode_large_blocks(Cursor<Dims> &cursor, const gpu_decode_launch &launch,
                                const SqueezingTable &table, const Team<Dims> &team) {
  auto is_shared = [&] { return sizeof(Word) == 4 && cursor.entry.shared; };
  auto skips = [&] { return is_shared() && (cursor.block ^ team.seat) % 2; };
  ROLLED while (team.must_follow(squad_vote(cursor.block + skips() < cursor.entry.blocks))) {
    AllottedRow<Dims> allotted(cursor, launch, team);
    if (is_shared()) {
      Reader in = read_from(cursor, launch, team, allotted);
      if (team.member == 0 && !allotted.waits && skips()) {
        skip_block(in, launch.coding, 32, Dims, Reversible, table);
        cursor.pass(in.position, launch);
      }
      team.sync();
    }
    Word values[Team<Dims>::values];
    Reader in = read_from(cursor, launch, team, allotted);
    decode_block<Reversible>(values, in, launch.coding, table, team);
    if (team.member == 0 && !allotted.waits) {
      cursor.pass(in.position, launch);
      cursor.staged = STORES_THROUGH_ROWS<Word, Dims> || GPU_PACKS_ROWS(Dims) ? 0 : cursor.staged;
    }
    team.sync();
    store_if_wanted<Access>(values, launch, cursor.entry.box_block + cursor.block - 1,
                            allotted.waits ? false : cursor.wants_passed(), team);
  }
}

template <class Word, int Dims, bool Reversible, class Access>
DEVICE void decode_entries(const gpu_decode_launch &launch) {
  const gpu_tile &tile = launch.tile;
  FetchedTable fetched(decoding_table<Dims>());
  Team<Dims> team(tile, group_memory());
  auto [field, number] = locate_tile(launch, group_index());
  share_box(reread(launch), field);
  Cursor<Dims> cursor = {{}, 0, 8 * own_row(tile, team), 0};
  if (Dims < 4 || thread_index() < GPU_TEAMS) {
    Item item = find_item(launch.buffer, field);
    u64 seat = (u64)number * tile.seats + team.seat;
    if (seat == 0 && thread_index() == 0 && launch.addressing == GPU_BY_RATE &&
        launch.runs.blocks == launch.runs.field_blocks) {
      judge_fixed_rate(launch, item, field);
    }
    cursor.entry = find_entry<Word, Dims, Access::takes_arrays>(launch, item, field, seat);
  }
  const auto &table = fetched.share();
  if constexpr (Dims < 3) {
    group_sync();
    decode_small_blocks<Reversible, Word, Access>(cursor, launch, table, team);
  } else if constexpr (GPU_SHORT_ROWS && Dims == 3 && sizeof(Word) == 4) {
    group_sync();
    decode_large_blocks<Reversible, Word, Access>(cursor, launch, table, team);
  } else { // a team shares the cursor, or there are no registers for it
    SHARED Cursor<Dims> cursors[GROUP_THREADS<Dims> / Team<Dims>::size];
    if (thread_index() < tile.seats) {
      cursors[team.seat] = cursor;
    }
    group_sync();
    decode_large_blocks<Reversible, Word, Access>(cursors[team.seat], launch, table, team);
  }
}

template <class Word, int Dims, bool Reversible>
KERNEL(GROUP_THREADS<Dims>,
       (DECODING_GROUPS[sizeof(Word) / 8][GPU_DECODE_LOSSY + Reversible][Dims - 1]))
decode_entries_kernel(const gpu_decode_launch launch) {
  decode_entries<Word, Dims, Reversible, FieldAccess>(launch);
}
