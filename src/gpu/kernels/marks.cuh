// Marks where the runs of missing values start and end, and tallies the marks.
#pragma once

#include "codec/values.h"
#include "gpu/kernels/common/missing_test.cuh"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/places.cuh"
#include "gpu/launch/missing.h"

constexpr u32 SQUAD_PLACES = 32 * GPU_SQUAD;

// Gives every 32nd value of a contiguous array.
template <class Word>
struct Neighbours {
  static constexpr u32 at_once = 64 / sizeof(Word);
  const Word *address;

  MEMBER Word next() { return (address += GPU_SQUAD)[-GPU_SQUAD]; }
};

// The same for any array, beyond whose end it repeats the last value. It divides only when it
// leaves a line.
template <class Word>
struct Strider {
  static constexpr u32 at_once = 32 / sizeof(Word);
  const gpu_places &places;
  u64 line_end;
  int32_t left = 0; // to there
  const char *address = nullptr;

  MEMBER Word next() {
    if (left <= 0) {
      u64 place = line_end - left;
      u64 rest = lesser(place, places.values - 1);
      u64 x = take_coordinate(places, 0, rest);
      address = address_from_axis<1>(places, rest) + (int64_t)x * places.stride[0];
      left = (int32_t)lesser<u64>(places.size[0].value - x, SQUAD_PLACES);
      line_end = place + left;
    } else {
      address += GPU_SQUAD * places.stride[0];
    }
    left -= GPU_SQUAD;
    return *(const Word *)address;
  }
};

// What a thread has seen of missing values: their number, and bits as in gpu_listing_state.
template <class Word>
struct Seen {
  u64 count;
  Word ones;
  Word zeros;
};

// A bit for each of 32 places.
struct Survey {
  u32 missing;
  u32 changes; // the value differs from the one before
};

// The squad takes 32 neighbours at a time, and each lane keeps the outcome of one such turn.
template <class Word, class Source>
DEVICE Survey survey_places(Source source, Word before, MissingTest<Word> is_missing,
                            Seen<Word> &seen) {
  Survey own = {};
  ROLLED for (u32 done = 0; done < GPU_SQUAD; done += Source::at_once) {
    Word values[Source::at_once];
    UNROLLED for (u32 i = 0; i < Source::at_once; i++) { values[i] = source.next(); }
    UNROLLED for (u32 i = 0; i < Source::at_once; i++) {
      Word passed = squad_lane() == GPU_SQUAD - 1 ? before : values[i];
      Word previous = squad_read(passed, (squad_lane() - 1) % GPU_SQUAD);
      Survey turn = {squad_vote(is_missing(values[i])), squad_vote(values[i] != previous)};
      own = squad_lane() == done + i ? turn : own;
      if (is_missing(values[i])) {
        seen.ones |= values[i];
        seen.zeros |= ~values[i];
      }
      before = values[i];
    }
  }
  return own;
}

DEVICE u64 first_place_of(const gpu_listing_launch &launch, u32 tile) {
  return (u64)tile * launch.rounds * GPU_ROUND_PLACES;
}

// The marks of the thread's places in a round of a tile. The whole squad calls this.
template <class Word>
DEVICE gpu_marks find_marks(const gpu_listing_launch &launch, u32 tile, u32 round,
                            Seen<Word> &seen) {
  const gpu_places &places = launch.places;
  u64 first = first_place_of(launch, tile) + round * GPU_ROUND_PLACES +
              thread_index() / GPU_SQUAD * SQUAD_PLACES;
  if (first > places.values) {
    return {};
  }
  MissingTest<Word> is_missing(launch.coding);
  Word before = first ? *(const Word *)address_of(places, first - 1) : (Word)!is_missing.fill;
  u64 place = first + squad_lane();
  Survey own = is_contiguous<Word>(places) && first + SQUAD_PLACES <= places.values
                   ? survey_places(Neighbours<Word>{(const Word *)places.data + place}, before,
                                   is_missing, seen)
                   : survey_places(Strider<Word>{places, place}, before, is_missing, seen);
  auto inside = (u32)lesser<u64>(places.values - first, SQUAD_PLACES);
  u32 outside = ~low_mask(inside - lesser(inside, 32 * squad_lane()));
  own = {own.missing & ~outside, own.changes | outside};
  u32 below = squad_read(own.missing, (squad_lane() - 1) % GPU_SQUAD);
  u32 follows = squad_lane() ? below >> 31 : is_missing(before);
  seen.count += count_ones(own.missing);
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
