// Marks where the runs of missing values start and end, and tallies the marks.
#pragma once

#include "codec/values.h"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/places.cuh"
#include "gpu/launch/missing.h"

constexpr u32 SQUAD_PLACES = 32 * GPU_SQUAD;

// What stands for the values before and after the array.
template <class Word>
DEVICE Word valid_pattern(const zest_coding &coding) {
  return !coding.fill;
}

// zest_is_missing in three instructions, for a coding that keeps missing values.
template <class Word>
struct MissingTest {
  Word exponent;
  Word fill;

  MEMBER explicit MissingTest(const zest_coding &coding)
      : exponent(opaque(coding.floating ? infinity() : 0)),
        fill(opaque(coding.has_fill ? (Word)coding.fill : infinity())) {}

  MEMBER static Word infinity() { return (Word)zest_infinity_bits(Width<Word>::bits); }

  MEMBER bool operator()(Word value) const {
    return ((value & exponent) == infinity()) | (value == fill);
  }
};

// Gives every 32nd value of a contiguous array.
template <class Word>
struct Neighbours {
  static constexpr u32 at_once = 64 / sizeof(Word);
  const Word *address;

  MEMBER Word next() { return (address += GPU_SQUAD)[-GPU_SQUAD]; }
};

// The same for any array, and beyond its end. It divides only when it leaves a line.
template <class Word>
struct Strider {
  static constexpr u32 at_once = 8;
  const gpu_listing_launch &launch;
  u64 place;
  u64 line_end = 0;
  const char *address = nullptr;

  MEMBER Word next() {
    const gpu_places &places = launch.places;
    bool inside = place < places.values;
    if (place < line_end) {
      address += GPU_SQUAD * places.stride[0];
    } else if (inside) {
      u64 rest = place;
      line_end = place - take_coordinate(places, 0, rest) + places.size[0].value;
      address = address_of(places, place);
    }
    place += GPU_SQUAD;
    return inside ? *(const Word *)address : valid_pattern<Word>(launch.coding);
  }
};

// A bit for each of 32 places.
struct Survey {
  u32 missing;
  u32 changes; // the value differs from the one before
};

// The squad takes 32 neighbours at a time, and each lane keeps the outcome of one such turn.
template <class Word, class Source>
DEVICE Survey survey_places(Source source, Word before, MissingTest<Word> is_missing) {
  Survey own = {};
  ROLLED for (u32 done = 0; done < GPU_SQUAD; done += Source::at_once) {
    Word values[Source::at_once];
    UNROLLED for (u32 i = 0; i < Source::at_once; i++) { values[i] = source.next(); }
    UNROLLED for (u32 i = 0; i < Source::at_once; i++) {
      Word passed = squad_lane() == GPU_SQUAD - 1 ? before : values[i];
      Word previous = squad_read(passed, (squad_lane() - 1) % GPU_SQUAD);
      Survey turn = {squad_vote(is_missing(values[i])), squad_vote(values[i] != previous)};
      own = squad_lane() == done + i ? turn : own;
      before = values[i];
    }
  }
  return own;
}

DEVICE u64 first_place_of(const gpu_listing_launch &launch, u32 tile) {
  return (u64)tile * launch.rounds * GPU_ROUND_PLACES;
}

// The marks of the thread's places in a round of a tile, whose missing values it adds to `count`.
// The whole squad calls this.
template <class Word>
DEVICE gpu_marks find_marks(const gpu_listing_launch &launch, u32 tile, u32 round, u64 &count) {
  const gpu_places &places = launch.places;
  u64 first = first_place_of(launch, tile) + round * GPU_ROUND_PLACES +
              thread_index() / GPU_SQUAD * SQUAD_PLACES;
  if (first > places.values) {
    return {};
  }
  Word before =
      first ? *(const Word *)address_of(places, first - 1) : valid_pattern<Word>(launch.coding);
  u64 place = first + squad_lane();
  MissingTest<Word> is_missing(launch.coding);
  Survey own =
      is_contiguous<Word>(places) && first + SQUAD_PLACES <= places.values
          ? survey_places(Neighbours<Word>{(const Word *)places.data + place}, before, is_missing)
          : survey_places(Strider<Word>{launch, place}, before, is_missing);
  u32 below = squad_read(own.missing, (squad_lane() - 1) % GPU_SQUAD);
  u32 follows = squad_lane() ? below >> 31 : is_missing(before);
  count += count_ones(own.missing);
  return {own.missing & own.changes, (own.missing << 1 | follows) & own.changes};
}

DEVICE gpu_tally merged(const gpu_tally &a, const gpu_tally &b) {
  return {a.runs + b.runs, greater(a.last_start, b.last_start), greater(a.last_end, b.last_end)};
}

// The place of the last of some marks that start at `first`, or else `otherwise`.
DEVICE u64 last_mark(u32 marks, u64 first, u64 otherwise) {
  return marks ? first + bit_length(marks) - 1 : otherwise;
}

DEVICE gpu_tally tally_of(gpu_marks marks, u64 first) {
  return {count_ones(marks.ends), last_mark(marks.starts, first, 0),
          last_mark(marks.ends, first, 0)};
}

// The tally of the threads below this one. A barrier must part one call from the next.
DEVICE gpu_tally group_tally_below(gpu_tally own, gpu_tally &total) {
  SHARED gpu_tally of_squad[GPU_LISTING_GROUP / GPU_SQUAD];
  auto from_below = [&](u32 distance) {
    u32 lane = (squad_lane() - distance) % GPU_SQUAD;
    u64 kept = squad_lane() >= distance ? ~(u64)0 : 0;
    return gpu_tally{squad_read(own.runs, lane) & kept, squad_read(own.last_start, lane) & kept,
                     squad_read(own.last_end, lane) & kept};
  };
  UNROLLED for (u32 distance = 1; distance < GPU_SQUAD; distance *= 2) {
    own = merged(own, from_below(distance));
  }
  if (squad_lane() == GPU_SQUAD - 1) {
    of_squad[thread_index() / GPU_SQUAD] = own;
  }
  gpu_tally below = from_below(1);
  group_sync();
  total = {};
  ROLLED for (u32 squad = 0; squad < GPU_LISTING_GROUP / GPU_SQUAD; squad++) {
    if (squad == thread_index() / GPU_SQUAD) {
      below = merged(below, total);
    }
    total = merged(total, of_squad[squad]);
  }
  return below;
}
