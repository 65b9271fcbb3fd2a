// Moves blocks between an array and registers. A thread's values form lines of four along x.
#pragma once

#include <type_traits>

#include "codec/values.h"
#include "gpu/kernels/common/field.cuh"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/common/team.cuh"

template <int Dims>
using BlockNumber = std::conditional_t<Dims == 1, u64, u32>;

// A block of the group's box, by its position along each axis.
template <int Dims>
struct Place {
  // A copy, or its members would be read again at each use; but 4D has too few registers.
  const std::conditional_t<Dims == 4, decltype(uniform(own_box())), gpu_box> box;
  BlockNumber<Dims> along[Dims];
  char *corner;

  MEMBER explicit Place(BlockNumber<Dims> number)
      : box(uniform(own_box())), corner(in_global_memory(box.data)) {
    if constexpr (Dims > 1) {
      UNROLLED for (int axis = 0; axis < Dims - 1; axis++) {
        along[axis] = gpu_take_remainder(&number, &box.along[axis]);
      }
    }
    along[Dims - 1] = number;
    UNROLLED for (int axis = 0; axis < Dims; axis++) {
      corner += (int64_t)along[axis] * (4 * box.stride[axis]);
    }
  }

  // Its places [from, to) along an axis are in the array.
  MEMBER u32 from(int axis) const { return along[axis] ? 0 : box.skew[axis]; }

  MEMBER u32 to(int axis) const {
    return along[axis] + 1 == (BlockNumber<Dims>)box.along[axis].value ? box.last_places[axis] : 4;
  }
};

// Where a line lies along y, z or w. A member of a 4D team holds two of the block's 16 slices.
template <int Dims>
DEVICE u32 line_coordinate(u32 member, int line, int axis) {
  return (member * (Team<Dims>::values / 4) + line) >> 2 * (axis - 1) & 3;
}

template <int Dims>
DEVICE int64_t line_offset(const gpu_box &box, u32 member, int line) {
  int64_t offset = 0;
  UNROLLED for (int axis = 1; axis < Dims; axis++) {
    offset += (int64_t)line_coordinate<Dims>(member, line, axis) * box.stride[axis];
  }
  return offset;
}

// A bit for each of the thread's lines that is in the array.
template <int Dims>
DEVICE u32 lines_inside(const Place<Dims> &place, u32 member) {
  using Lines = std::conditional_t<Dims == 4, u64, u32>;
  Lines lines = 1;
  UNROLLED for (int axis = 1; axis < Dims; axis++) {
    u32 below = 1U << 2 * (axis - 1);
    Lines repeats = 1 | 1 << below | (Lines)1 << 2 * below | (Lines)1 << 3 * below;
    lines = lines * repeats &
            (((Lines)2 << (below * place.to(axis) - 1)) - ((Lines)1 << below * place.from(axis)));
  }
  return (u32)(lines >> member * (Team<Dims>::values / 4));
}

DEVICE bool takes_packets(const gpu_box &box) {
  return box.packed_rows && (uintptr_t)box.data % 16 == 0;
}

// A 1D block of 32-bit values is so little work that finding its Place would be a tenth of it.
struct PacketBlock {
  Packet<u32> *address;
  bool exists;

  MEMBER explicit PacketBlock(u64 number) {
    const gpu_box &box = uniform(own_box());
    address = in_global_memory((Packet<u32> *)box.data + number);
    exists = (number < box.packed_blocks) & ((uintptr_t)box.data % 16 == 0);
  }
};

template <class Word, int Dims, int Values>
DEVICE void load_whole_block(Word (&values)[Values], const gpu_box &box, const char *first) {
  constexpr int count = Packet<Word>::count;
  UNROLLED for (int i = 0; i < Values; i += count) {
    const char *line = first + line_offset<Dims>(box, 0, i / 4);
    Packet<Word> packet = ((const Packet<Word> *)line)[i % 4 / count];
    UNROLLED for (int j = 0; j < count; j++) { values[i + j] = packet.values[j]; }
  }
}

// Places that overhang are completed by reading others again.
template <int Dims>
DEVICE int64_t completed_offset(const Place<Dims> &place, int axis, u32 at) {
  return at ? zest_completion_source(at, place.to(axis)) * place.box.stride[axis] : 0;
}

template <int Dims>
DEVICE const char *completed_line(const Place<Dims> &place, u32 member, int line) {
  const char *first = place.corner;
  UNROLLED for (int axis = 1; axis < Dims; axis++) {
    first += completed_offset(place, axis, line_coordinate<Dims>(member, line, axis));
  }
  return first;
}

// A slice is up to four lines.
template <class Word, int Dims, int Values>
DEVICE void load_slice(Word (&values)[Values], int slice, const gpu_box &box,
                       const Place<Dims> &place, u32 member) {
  UNROLLED for (int i = 16 * slice; i < lesser(16 * slice + 16, Values); i++) {
    const char *value = place.corner;
    UNROLLED for (int axis = Dims - 1; axis >= 0; axis--) {
      u32 at = axis ? line_coordinate<Dims>(member, i / 4, axis) : i % 4;
      value += at ? zest_completion_source(at, place.to(axis)) * box.stride[axis] : 0;
    }
    values[i] = *(const Word *)value;
  }
}

// With 32-bit values in 3D each slice has a branch of its own, or nvcc works out all 64 addresses
// first and spills.
template <class Word, int Dims, int Values>
DEVICE void load_any_block(Word (&values)[Values], const gpu_box &box, const Place<Dims> &place,
                           u32 member) {
  constexpr bool branches = Dims == 3 && sizeof(Word) == 4;
  u32 slices = branches ? place.to(Dims - 1) : (Values + 15) / 16;
  UNROLLED for (int slice = 0; 16 * slice < Values; slice++) {
    if (!slice || slice < (int)slices) {
      load_slice(values, slice, box, place, member);
    } else if constexpr (branches) {
      UNROLLED for (int i = 0; i < 16; i++) {
        Word first = values[i];
        Word second = values[slice == 2 ? 16 + i : i];
        values[16 * slice + i] = zest_completion_source(slice, slices) ? second : first;
      }
    }
  }
}

template <int Dims>
DEVICE bool is_whole(const Place<Dims> &place, bool whole) {
  if (!place.box.whole_blocks) {
    UNROLLED for (int axis = 0; axis < Dims; axis++) { whole &= place.to(axis) == 4; }
  }
  return whole;
}

// Large blocks leave too few threads to hide the wait for memory. Neighbours take turns at the
// lines that they share a sector pair in.
template <class Word, bool Crowded, int Dims>
DEVICE void prefetch_later_block(const Place<Dims> &place, const char *first) {
  const gpu_box &box = place.box;
  if ((Crowded || Dims == 3 || sizeof(Word) == 8) &&
      place.along[Dims - 1] < (BlockNumber<Dims>)box.prefetching_layers) {
    constexpr int turns = Dims == 3 ? 16 / sizeof(Word) : 1;
    const char *ahead = first + box.ahead + thread_index() % turns * box.stride[1];
    UNROLLED for (int line = 0; line < Team<Dims>::values / 4; line += turns) {
      prefetch(ahead + line_offset<Dims>(box, 0, line));
    }
  }
}

template <bool Crowded, class Word, int Dims, int Values>
DEVICE void load_from(Word (&values)[Values], const Place<Dims> &place, u32 member) {
  const gpu_box &box = place.box;
  if (is_whole(place, takes_packets(box))) {
    const char *first = place.corner + line_offset<Dims>(box, member, 0);
    load_whole_block<Word, Dims>(values, box, first);
    prefetch_later_block<Word, Crowded>(place, first);
  } else {
    load_any_block(values, box, place, member);
  }
}

template <bool Crowded = false, class Word, int Dims, int Values>
DEVICE void load_block(Word (&values)[Values], BlockNumber<Dims> number, const Team<Dims> &team) {
  if constexpr (sizeof(values) == 16) {
    if (PacketBlock block(number); block.exists) {
      Packet<u32> packet = *block.address;
      UNROLLED for (int x = 0; x < 4; x++) { values[x] = packet.values[x]; }
    } else {
      Place<1> place(opaque(number));
      load_any_block(values, place.box, place, 0);
    }
  } else {
    load_from<Crowded>(values, Place<Dims>(number), team.member);
  }
}

// From one of a thread's lines to the next.
template <int Dims>
DEVICE int64_t line_step(const gpu_box &box, int line) {
  return line_offset<Dims>(box, 0, line % 4 == 3 ? 4 : 1) -
         line_offset<Dims>(box, 0, line % 4 == 3 ? 3 : 0);
}

// Taking the value first keeps its load out of a branch, so that the store is only predicated.
template <class Piece>
DEVICE void store_if(bool wanted, Piece *to, Piece value) {
  if (wanted) {
    *to = value;
  }
}

template <class Word, int Dims>
constexpr bool STORES_THROUGH_ROWS = GPU_PASSAGE_WORDS(Width<Word>::bits, Dims) != 0;

// A squad's room for lines on their way to the array.
template <class Word, int Dims>
DEVICE Packet<Word> *passage(const gpu_tile &tile) {
  u32 first = thread_index() - squad_lane();
  if constexpr (STORES_THROUGH_ROWS<Word, Dims>) {
    u32 pitch = Dims == 4 ? GPU_PASSAGE_WORDS(Width<Word>::bits, Dims) : tile.pitch;
    return (Packet<Word> *)shared_words(shared_address(group_memory()) + 4 * first * pitch);
  } else {
    SHARED Packet<Word> lines[(Dims == 4 ? GPU_GROUP_4D : GPU_GROUP) * 4 / Packet<Word>::count];
    return lines + first * 4 / Packet<Word>::count;
  }
}

// Memory takes writes in 32-byte sectors, and partly filled ones cost up to half the bandwidth. So
// the lanes of a squad pass each line through shared memory, and then write neighbouring pieces.
template <class Piece, int Dims, class Stored = Piece, class Word, int Values>
DEVICE void store_through_squad(const Word (&values)[Values], const gpu_box &box,
                                const gpu_tile &tile, char *first, u32 lines, u32 places) {
  constexpr int packets = 4 / Packet<Word>::count;
  constexpr int pieces = 4 * sizeof(Word) / sizeof(Piece);
  constexpr int at_once =
      greater<int>(GPU_PASSAGE_WORDS(Width<Word>::bits, Dims) / sizeof(Word), 1);
  Packet<Word> *offered = passage<Word, Dims>(tile) + packets * squad_lane();
  const Piece *passed = (const Piece *)(offered - packets * squad_lane()) + squad_lane();
  u32 x = squad_lane() % pieces * (4 / pieces);
  char *targets[pieces];
  u32 target_lines[pieces];
  UNROLLED for (int turn = 0; turn < pieces; turn++) {
    u32 owner = (turn * GPU_SQUAD + squad_lane()) / pieces;
    u32 owned = squad_read(lines << 4 | places, owner);
    targets[turn] = in_global_memory((char *)squad_read((u64)first, owner)) + x * box.stride[0];
    target_lines[turn] = owned >> x & 1 ? owned >> 4 : 0;
  }
  if constexpr (Dims == 4 && STORES_THROUGH_ROWS<Word, Dims>) {
    group_sync(); // other squads have finished with the teams' memory
  }
  UNROLLED for (int line = 0; line < Values / 4; line++) {
    if (line % at_once == 0) {
      squad_sync();
      UNROLLED for (int i = 0; i < at_once * packets; i++) {
        offered[i / packets * packets * GPU_SQUAD + i % packets] =
            packet_of(values + 4 * line + Packet<Word>::count * i);
      }
      squad_sync();
    }
    UNROLLED for (int turn = 0; turn < pieces; turn++) {
      store_if(target_lines[turn] >> line & 1, (Stored *)targets[turn],
               (Stored)passed[(line % at_once * pieces + turn) * GPU_SQUAD]);
      targets[turn] += line_step<Dims>(box, line);
    }
  }
  if constexpr (STORES_THROUGH_ROWS<Word, Dims>) {
    squad_sync();
  }
}

template <int Dims, int Values>
DEVICE void store_lines(const u32 (&values)[Values], const gpu_box &box, char *first, u32 lines) {
  UNROLLED for (int line = 0; line < Values / 4; line++) {
    store_if(lines >> line & 1, in_global_memory((Packet<u32> *)first),
             packet_of(values + 4 * line));
    first = (char *)opaque((u64)(first + line_step<Dims>(box, line))); // one addition a line
  }
}

// A bit for each of the thread's lines that is to be stored; or all bits.
template <int Dims>
DEVICE u32 lines_to_store(const Place<Dims> &place, bool wanted, u32 member) {
  u32 lines = wanted ? ~0U : 0;
  if (!place.box.whole_blocks) {
    lines &= lines_inside(place, member) | ~low_mask(Team<Dims>::values / 4);
  }
  return lines;
}

template <int Dims>
DEVICE u32 places_to_store(const Place<Dims> &place) {
  return low_mask(place.to(0)) & ~low_mask(place.from(0));
}

template <class Word, int Dims, int Values>
DEVICE void store_at(const Word (&values)[Values], const gpu_tile &tile, const Place<Dims> &place,
                     bool wanted, u32 member) {
  const gpu_box &box = place.box;
  u32 lines = lines_to_store(place, wanted, member);
  char *first = place.corner + line_offset<Dims>(box, member, 0);
  if (!takes_packets(box) || !box.whole_lines) {
    store_through_squad<Word, Dims>(values, box, tile, first, lines, places_to_store(place));
  } else if constexpr (sizeof(Word) == 8) {
    store_through_squad<Packet<Word>, Dims>(values, box, tile, first, lines, 0xf);
  } else if (lines == ~0U) {
    store_lines<Dims>(values, box, first, ~0U);
  } else if (lines) {
    store_lines<Dims>(values, box, first, lines);
  }
}

// How a kernel reaches a field's values. ArrayAccess is the other way.
struct FieldAccess {
  static constexpr bool takes_arrays = false;

  template <int Dims>
  DEVICE Place<Dims> place(BlockNumber<Dims> number) {
    return Place<Dims>(number);
  }

  template <class Word, int Dims, int Values>
  DEVICE void load(Word (&values)[Values], BlockNumber<Dims> number, const Team<Dims> &team) {
    load_block(values, number, team);
  }

  template <class Word>
  DEVICE Word load_value(const gpu_box & /*box*/, const char *value) {
    return *(const Word *)value;
  }

  // The whole squad calls this, `wanted` or not.
  template <class Word, int Dims, int Values>
  DEVICE void store(const Word (&values)[Values], const gpu_tile &tile, BlockNumber<Dims> number,
                    bool wanted, const Team<Dims> &team) {
    if constexpr (sizeof(values) == 16) {
      if (PacketBlock block(number); !squad_vote(!block.exists)) {
        store_if(wanted, block.address, packet_of(values));
        return;
      }
      number = opaque(number);
    }
    store_at(values, tile, Place<Dims>(number), wanted, team.member);
  }
};
