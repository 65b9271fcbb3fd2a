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

// A seat whose next block may not fit its row borrows the rows of its pool, whose other seats sit
// that round out. At worst a pool decodes one block a round, as a seat with a long row would.
template <u32 PooledRows>
struct Loan {
  bool borrows;
  bool lends;
  u32 address;

  // The whole squad calls this.
  MEMBER Loan(Cursor<3> &cursor, const gpu_tile &tile, const Team<3> &team) {
    u32 place = squad_lane() % PooledRows;
    u32 votes = squad_vote(cursor.budget(tile.content_bits) > tile.row_capacity);
    u32 needy = votes >> (squad_lane() - place) & low_mask(PooledRows);
    borrows = trailing_zeros(needy) == place;
    lends = needy && !borrows;
    address = own_row(tile, team) - (borrows ? 4 * place * tile.pitch : 0);
    cursor.staged = lends ? 0 : cursor.staged;
    squad_sync();
  }

  MEMBER u32 row(const gpu_tile & /*tile*/, const Team<3> & /*team*/) const { return address; }
};

template <>
struct Loan<1> {
  static constexpr bool borrows = false;
  static constexpr bool lends = false;

  template <int Dims>
  MEMBER Loan(Cursor<Dims> & /*cursor*/, const gpu_tile & /*tile*/, const Team<Dims> & /*team*/) {}

  template <int Dims>
  DEVICE u32 row(const gpu_tile &tile, const Team<Dims> &team) {
    return own_row(tile, team);
  }
};

// A wait for memory holds up the whole squad, so all its rows are filled when one has to be.
template <int Dims, u32 PooledRows>
DEVICE Reader read_from(Cursor<Dims> &cursor, const gpu_decode_launch &launch,
                        const Team<Dims> &team, Loan<PooledRows> loan) {
  Reader in = {cursor.position, cursor.position + cursor.staged};
  if (team.must_follow(
          squad_vote(!loan.lends && cursor.staged < cursor.budget(launch.tile.content_bits))) &&
      !loan.lends) {
    Buffer buffer = find_item(launch.buffer, own_field(launch)).buffer;
    constexpr int in_flight = Dims == 3 ? 8 : 3;
    in = stage_row<in_flight>(
        loan.row(launch.tile, team), buffer, buffer.lead + cursor.entry.bit,
        cursor.budget(loan.borrows ? launch.tile.content_bits : launch.tile.row_capacity), team);
    ZEST_ASSERT(in.end / 32 + gpu_decoder_slack(Dims) <
                loan.row(launch.tile, team) / 4 +
                    (loan.borrows ? PooledRows : 1) * launch.tile.pitch);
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
    Reader in = read_from(cursor, launch, team, Loan<1>(cursor, launch.tile, team));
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

// 3D and 4D. The cursor is in shared memory, since a block of doubles leaves no registers for it.
// Where two seats share an entry, each skips the other's blocks.
template <bool Reversible, class Word, class Access, int Dims>
DEVICE void decode_large_blocks(Cursor<Dims> &cursor, const gpu_decode_launch &launch,
                                const SqueezingTable &table, const Team<Dims> &team) {
  auto is_shared = [&] { return sizeof(Word) == 4 && cursor.entry.shared; };
  auto skips = [&] { return is_shared() && (cursor.block ^ team.seat) % 2; };
  ROLLED while (team.must_follow(squad_vote(cursor.block + skips() < cursor.entry.blocks))) {
    Loan<GPU_POOLED_ROWS(Width<Word>::bits, Dims)> loan(cursor, launch.tile, team);
    if (is_shared()) {
      Reader in = read_from(cursor, launch, team, loan);
      if (team.member == 0 && !loan.lends && skips()) {
        skip_block(in, launch.coding, 32, Dims, Reversible, table);
        cursor.pass(in.position, launch);
      }
      team.sync();
    }
    Word values[Team<Dims>::values];
    Reader in = read_from(cursor, launch, team, loan);
    decode_block<Reversible>(values, in, launch.coding, table, team);
    if (team.member == 0 && !loan.lends) {
      cursor.pass(in.position, launch);
      cursor.staged = STORES_THROUGH_ROWS<Word, Dims> || loan.borrows ? 0 : cursor.staged;
    }
    team.sync();
    store_if_wanted<Access>(values, launch, cursor.entry.box_block + cursor.block - 1,
                            loan.lends ? false : cursor.wants_passed(), team);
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
  if (Dims < 4 || thread_index() < GPU_SQUAD) {
    Item item = find_item(launch.buffer, field);
    u64 seat = (u64)number * tile.seats + team.seat;
    if (seat == 0 && thread_index() == 0 && launch.addressing == GPU_BY_RATE &&
        launch.runs.blocks == launch.runs.field_blocks) {
      judge_fixed_rate(launch, item, field);
    }
    if constexpr (Access::takes_arrays) {
      seat = weave_seat<Word, Dims>(launch, seat);
    }
    cursor.entry = find_entry<Word, Dims>(launch, item, field, seat);
  }
  const auto &table = fetched.share();
  if constexpr (Dims < 3) {
    group_sync();
    decode_small_blocks<Reversible, Word, Access>(cursor, launch, table, team);
  } else {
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
