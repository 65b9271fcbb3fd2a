// Moves blocks between an array and registers. A thread's values form lines of four along x.
#pragma once

#include <type_traits>

#include "codec/values.h"
#include "gpu/kernels/prefix.cuh"
#include "gpu/kernels/team.cuh"

// A block, and which of its places along each axis are in the array.
template <int Dims>
struct Place {
  char *corner;
  u32 from[Dims];
  u32 to[Dims];
};

template <int Dims>
DEVICE Place<Dims> locate_block(const gpu_box &box, char *data, u64 number) {
  Place<Dims> place;
  place.corner = data;
  UNROLLED for (int axis = 0; axis < Dims; axis++) {
    u64 block = axis == Dims - 1 ? number : take_remainder(number, box.along[axis]);
    place.corner += (int64_t)block * (4 * box.stride[axis]);
    place.from[axis] = block ? 0 : box.skew[axis];
    place.to[axis] = block == box.along[axis].value - 1 ? box.last_places[axis] : 4;
  }
  return place;
}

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
            (((Lines)2 << (below * place.to[axis] - 1)) - ((Lines)1 << below * place.from[axis]));
  }
  return (u32)(lines >> member * (Team<Dims>::values / 4));
}

template <class Word>
struct alignas(16) Packet {
  static constexpr int count = 16 / sizeof(Word);
  Word values[count];
};

DEVICE bool takes_packets(const gpu_box &box, const char *data) {
  return box.packed_rows && (uintptr_t)data % 16 == 0;
}

template <class Word, int Dims, int Values>
DEVICE void load_whole_block(Word (&values)[Values], const gpu_box &box, const char *corner,
                             u32 member) {
  constexpr int count = Packet<Word>::count;
  UNROLLED for (int i = 0; i < Values; i += count) {
    const char *line = corner + line_offset<Dims>(box, member, i / 4);
    Packet<Word> packet = ((const Packet<Word> *)line)[i % 4 / count];
    UNROLLED for (int j = 0; j < count; j++) { values[i + j] = packet.values[j]; }
  }
}

// A slice is up to four lines. Places that overhang are completed by reading others again.
template <class Word, int Dims, int Values>
DEVICE void load_slice(Word (&values)[Values], int slice, const gpu_box &box,
                       const Place<Dims> &place, u32 member) {
  UNROLLED for (int i = 16 * slice; i < lesser(16 * slice + 16, Values); i++) {
    const char *value = place.corner;
    UNROLLED for (int axis = Dims - 1; axis >= 0; axis--) {
      u32 at = axis ? line_coordinate<Dims>(member, i / 4, axis) : i % 4;
      value += at ? zest_completion_source(at, place.to[axis]) * box.stride[axis] : 0;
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
  u32 slices = branches ? place.to[Dims - 1] : (Values + 15) / 16;
  UNROLLED for (int slice = 0; 16 * slice < Values; slice++) {
    if (!slice || slice < (int)slices) {
      load_slice(values, slice, box, place, member);
    }
  }
  if constexpr (branches) {
    if (slices < 4) {
      UNROLLED for (u32 i = 16; i < Values; i++) {
        if (i / 16 >= slices) {
          Word first = values[i % 16];
          Word second = values[16 + i % 16];
          values[i] = zest_completion_source(i / 16, slices) ? second : first;
        }
      }
    }
  }
}

template <class Word, int Dims, int Values>
DEVICE void load_block(Word (&values)[Values], const gpu_box &box, char *data, u64 number,
                       const Team<Dims> &team) {
  Place<Dims> place = locate_block<Dims>(box, data, number);
  bool whole = takes_packets(box, data);
  UNROLLED for (int axis = 0; axis < Dims; axis++) { whole &= place.to[axis] == 4; }
  if (whole) {
    load_whole_block<Word, Dims>(values, box, place.corner, team.member);
  } else {
    load_any_block(values, box, place, team.member);
  }
}

// From one of a thread's lines to the next.
template <int Dims>
DEVICE int64_t line_step(const gpu_box &box, int line) {
  return line_offset<Dims>(box, 0, line % 4 == 3 ? 4 : 1) -
         line_offset<Dims>(box, 0, line % 4 == 3 ? 3 : 0);
}

template <class Word>
DEVICE Packet<Word> packet_of(const Word *values) {
  Packet<Word> packet;
  UNROLLED for (int i = 0; i < Packet<Word>::count; i++) { packet.values[i] = values[i]; }
  return packet;
}

// Taking the value first keeps its load out of a branch, so that the store is only predicated.
template <class Piece>
DEVICE void store_if(bool wanted, Piece *to, Piece value) {
  if (wanted) {
    *to = value;
  }
}

template <class Word, int Dims>
DEVICE Packet<Word> *passage() {
  SHARED Packet<Word> lines[(Dims == 4 ? GPU_GROUP_4D : GPU_GROUP) * 4 / Packet<Word>::count];
  return lines;
}

// Memory takes writes in 32-byte sectors, and partly filled ones cost up to half the bandwidth. So
// the lanes of a squad pass each line through shared memory, and then write neighbouring pieces.
template <class Piece, int Dims, class Word, int Values>
DEVICE void store_through_squad(const Word (&values)[Values], const gpu_box &box, char *first,
                                u32 lines, u32 places) {
  constexpr int packets = 4 / Packet<Word>::count;
  constexpr int pieces = 4 * sizeof(Word) / sizeof(Piece);
  Packet<Word> *offered = passage<Word, Dims>() + packets * thread_index();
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
  UNROLLED for (int line = 0; line < Values / 4; line++) {
    squad_sync();
    UNROLLED for (int i = 0; i < packets; i++) {
      offered[i] = packet_of(values + 4 * line + 2 * i);
    }
    squad_sync();
    UNROLLED for (int turn = 0; turn < pieces; turn++) {
      store_if(target_lines[turn] >> line & 1, (Piece *)targets[turn], passed[turn * GPU_SQUAD]);
      targets[turn] += line_step<Dims>(box, line);
    }
  }
}

// The whole squad calls this, `wanted` or not.
template <class Word, int Dims, int Values>
DEVICE void store_block(const Word (&values)[Values], const gpu_box &box, char *data, u64 number,
                        bool wanted, const Team<Dims> &team) {
  Place<Dims> place = locate_block<Dims>(box, data, number);
  u32 lines = wanted ? lines_inside(place, team.member) : 0;
  char *first = place.corner + line_offset<Dims>(box, team.member, 0);
  if (!takes_packets(box, data) || !box.whole_lines) {
    u32 places = low_mask(place.to[0]) & ~low_mask(place.from[0]);
    store_through_squad<Word, Dims>(values, box, first, lines, places);
  } else if constexpr (sizeof(Word) == 8) {
    store_through_squad<Packet<Word>, Dims>(values, box, first, lines, 0xf);
  } else {
    UNROLLED for (int line = 0; line < Values / 4; line++) {
      store_if(lines >> line & 1, (Packet<Word> *)first, packet_of(values + 4 * line));
      first += line_step<Dims>(box, line);
    }
  }
}
