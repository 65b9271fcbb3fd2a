// Encodes in packed rows. A group measures its tile's blocks before it codes them, so each row is
// only as long as its block, and later tiles learn their places early. Where the rows do not all
// fit, the tile takes several turns, each of which starts again from the array.
#pragma once

#include "gpu/kernels/common/clear.cuh"
#include "gpu/kernels/encode/encoded_tile.cuh"
#include "gpu/kernels/encode/join.cuh"
#include "gpu/kernels/encode/report_row.cuh"
#include "gpu/kernels/encode/write_tile.cuh"

// The length of the planes' code, if no budget cuts it. Each plane has a flag. A coefficient has a
// bit in each plane from the first in which it or a later one has a one, and a flag if that one is
// its own. The last coefficient has neither, since the plane's flag stands for it.
template <class Word, int Dims, int Values>
DEVICE u32 measure_planes(const Word (&coefficients)[Values], int planes, const Team<Dims> &team) {
  int dropped = (int)Width<Word>::bits - planes;
  Word any = 0;
  UNROLLED for (int i = 0; i < Values; i++) { any |= coefficients[i]; }
  int longest = greater(dropped, from_later_members(team, (int)bit_length(any),
                                                    [](int a, int b) { return greater(a, b); }));
  u32 bits = 0;
  UNROLLED for (int i = Values - 1; i >= 0; i--) {
    auto length = (int)bit_length(coefficients[i]);
    bool is_found = length >= longest && length > dropped;
    longest = greater(longest, length);
    bool is_last = i == Values - 1 && team.member == team.size - 1;
    bits = opaque(bits + (is_last ? 0 : longest - dropped + is_found));
  }
  return planes + team_sum(team, bits);
}

// How far a group has come in its tile. It is in shared memory, to spare the coder's registers.
struct Turns {
  u32 tile;
  u32 blocks; // that are written
  u32 bits;   // of those
  u32 total;  // bits of all
  u64 start;
};

struct PackedRow {
  u32 word;   // from the first row
  u32 length; // with the padding; 0 for a seat that has no block in this turn
  u32 offset; // from the turn's first bit
};

// The sum over the seats below this one. A barrier must part one call from the next.
template <int Dims>
DEVICE u32 seat_sum_below(u32 term, u32 &total, const Team<Dims> &team) {
  return team.from_first(group_sum_below<GROUP_THREADS<Dims>>(team.member ? 0 : term, total));
}

// Measures the tile, posts its length in the first turn, and finds the seat's row.
template <int Dims>
DEVICE PackedRow find_room(const gpu_encode_launch &launch, VOLATILE_SHARED Turns &turns,
                           u32 coded_bits, const Team<Dims> &team) {
  EncodedTile<Dims> tile(launch, turns.tile);
  u32 length = greater(lesser(coded_bits, launch.tile.content_bits), launch.coding.minbits);
  u32 total;
  u32 offset = seat_sum_below(team.seat < tile.blocks ? length : 0, total, team) - turns.bits;
  if (thread_index() == 0) {
    turns.total = total;
  }
  if (launch.progress && !turns.blocks) {
    post_length(posts_of(launch, turns.tile, tile), tile.number, total);
  }
  u32 spacing = gpu_row_spacing(Dims, launch.tile.content_bits == launch.coding.maxbits);
  u32 gaps = (team.seat - turns.blocks) * spacing;
  u32 room = launch.tile.seats * launch.tile.pitch;
  bool is_due = team.seat >= turns.blocks && team.seat < tile.blocks;
  // Teams that only keep the others company write to the words after the rows.
  return is_due && (offset + length) / 32 + gaps + spacing <= room
             ? PackedRow{offset / 32 + gaps, length, offset}
             : PackedRow{room, 0, 0};
}

template <class Word, class Coder, int Dims, class Table>
DEVICE PackedRow code_packed_row(const gpu_encode_launch &given, VOLATILE_SHARED Turns &turns,
                                 const Table &table) {
  Team<Dims> team(given.tile, group_memory());
  Word coefficients[Team<Dims>::values];
  BlockHeader header = Coder::prepare(coefficients, given, turns.tile,
                                      EncodedTile<Dims>(given, turns.tile).block(team.seat), team);
  u32 coded_bits = header.code.length + measure_planes(coefficients, header.planes, team);
  const gpu_encode_launch &launch = reread(given);
  PackedRow row = find_room(launch, turns, coded_bits, team);
  Writer out = {encoder_rows<Dims>(launch.tile) + 4 * row.word,
                lesser(row.length, launch.tile.content_bits)};
  if (Dims == 4 || row.length) {
    put_block(out, header, coefficients, table, team);
  }
  if (team.member == 0 && row.length) {
    ZEST_ASSERT(lesser(out.position(), out.budget) == lesser(coded_bits, out.budget));
    out.end_at(out.budget);
  }
  return row;
}

// Returns the turn's bits, and sets its `blocks`.
template <class Word, int Dims>
DEVICE u32 join_packed_rows(const gpu_encode_launch &launch, const PackedRow &row, u32 &blocks) {
  constexpr u32 ONE_BLOCK = 1U << 24; // more bits than the rows hold
  Team<Dims> team(launch.tile, group_memory());
  u32 *words = shared_words(encoder_rows<Dims>(launch.tile));
  group_sync();
  CarriedRow<Word, Dims> carried(words + row.word, lesser(row.length, launch.tile.content_bits),
                                 team);
  u32 sum;
  group_sum_below<GROUP_THREADS<Dims>>(row.length && !team.member ? ONE_BLOCK + row.length : 0,
                                       sum);
  u32 bits = sum % ONE_BLOCK;
  blocks = sum / ONE_BLOCK;
  if (launch.coding.minbits > launch.tile.content_bits) { // no thread can carry such padding
    ROLLED for (u32 i = thread_index(); i <= bits / 32; i += group_size()) { words[i] = 0; }
    group_sync();
  }
  carried.put_down(words, row.offset, bits, team);
  group_sync();
  return bits;
}

template <bool MayBeRefused, int Dims>
DEVICE void write_turn(const gpu_encode_launch &launch, VOLATILE_SHARED Turns &turns,
                       const PackedRow &row, u32 bits) {
  Team<Dims> team(launch.tile, group_memory());
  EncodedTile<Dims> tile(launch, turns.tile);
  Item item = find_item(launch.buffer, tile.field);
  u64 start = launch.start + (u64)tile.first_block * launch.coding.maxbits;
  if (turns.blocks) {
    start = turns.start;
  } else {
    start = launch.progress ? await_start(launch, turns.tile, tile, turns.total) : start;
    if (thread_index() == 0) {
      turns.start = start;
    }
    finish_stream<MayBeRefused>(launch, tile, item, start + turns.total);
  }
  start += turns.bits;
  if (launch.start_bits && team.member == 0 && row.length) {
    tile.start_bits(launch)[(u64)tile.first_block + team.seat] = start + row.offset;
  }
  if (start + bits <= item.buffer.bits()) {
    write_rows(item.buffer, item.buffer.lead + start, bits,
               JoinedRows{shared_words(encoder_rows<Dims>(launch.tile))});
  }
}

template <class Word, class Coder, int Dims>
DEVICE void report_packed_row(const gpu_encode_launch &launch, VOLATILE_SHARED Turns &turns,
                              const PackedRow &row) {
  Team<Dims> team(launch.tile, group_memory());
  u32 position = 8 * encoder_rows<Dims>(launch.tile) + row.offset;
  auto locate = [&] {
    EncodedTile<Dims> tile(launch, turns.tile);
    return RowBlocks<Dims>{opaque(position), tile.field, tile.block(team.seat), row.length != 0};
  };
  if (!row.length) { // they are noted again in the block's own turn
    noted_warnings<Dims>() = 0;
  }
  report_row<Word, Coder>(launch, team, locate, lesser(row.length, launch.tile.content_bits));
}

template <class Word, int Dims, class Coder>
DEVICE void encode_packed_tile(const gpu_encode_launch &launch) {
  SHARED Turns state;
  auto &turns = *(VOLATILE_SHARED Turns *)&state;
  const auto &table = share_table(encoding_table<Dims>());
  u32 number = launch.progress ? claim_tile(launch.progress) : group_index();
  share_box(reread(launch), locate_tile(reread(launch), number).field);
  noted_warnings<Dims>() = 0;
  if (thread_index() == 0) {
    turns.tile = number;
    turns.blocks = 0;
    turns.bits = 0;
  }
  clear_words(launch.stale);
  allow_next_launch();
  group_sync();
  ROLLED do {
    PackedRow row = code_packed_row<Word, Coder, Dims>(reread(launch), turns, table);
    u32 blocks;
    u32 bits = join_packed_rows<Word, Dims>(reread(launch), row, blocks);
    write_turn<Coder::fits_to_bound, Dims>(reread(launch), turns, row, bits);
    group_sync();
    if (thread_index() == 0) {
      turns.blocks = turns.blocks + blocks;
      turns.bits = turns.bits + bits;
    }
    if constexpr (!Coder::reversible) {
      report_packed_row<Word, Coder, Dims>(reread(launch), turns, row);
    }
    group_sync();
  }
  while (turns.bits < turns.total)
    ;
}
