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
    return *in_global_memory((const Word *)address);
  }
};

// What a thread has seen of missing values: their number, and bits as in gpu_listing_state.
template <class Word>
struct Seen {
  u64 count;
  Word ones;
  Word zeros;
};

// Bit i of lane j becomes bit j of lane i.
DEVICE u32 transposed(u32 bits) {
  UNROLLED for (u32 distance = 1; distance < GPU_SQUAD; distance *= 2) {
    u32 lower = ~0U / ((1U << distance) + 1);
    u32 other = squad_read(bits, squad_lane() ^ distance);
    bits = squad_lane() & distance ? blend(other >> distance, bits, lower)
                                   : blend(bits, other << distance, lower);
  }
  return bits;
}

// The squad tests 32 neighbours at a time, and each lane gets the outcomes of one such turn.
// `test` gives all ones or zeros for a value.
template <class Source, class Test>
DEVICE u32 test_values(Source source, Test test) {
  u32 outcomes = 0;
  ROLLED for (u32 done = 0; done < GPU_SQUAD; done += Source::at_once) {
    decltype(source.next()) values[Source::at_once];
    UNROLLED for (u32 i = 0; i < Source::at_once; i++) { values[i] = source.next(); }
    u32 latest = 0;
    UNROLLED for (u32 i = 0; i < Source::at_once; i++) { latest |= test(values[i]) & 1U << i; }
    outcomes |= latest << done;
  }
  return transposed(outcomes);
}

// The same for a squad's places from `first`.
template <class Word, class Test>
DEVICE u32 test_places(const gpu_places &places, u64 first, Test test) {
  u64 place = first + squad_lane();
  return is_contiguous<Word>(places) && first + SQUAD_PLACES <= places.values
             ? test_values(Neighbours<Word>{(const Word *)places.data + place}, test)
             : test_values(Strider<Word>{places, place}, test);
}

// Whether the squad has seen more than one pattern.
template <class Word>
DEVICE bool is_mixed(const Seen<Word> &seen) {
  bool has_any = seen.ones | seen.zeros;
  Word pattern = squad_read(seen.ones, bit_length(squad_vote(has_any) | 1) - 1);
  return squad_vote(has_any && (seen.ones != pattern || seen.zeros != ~pattern));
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
  auto note_missing = [&](Word value) {
    u32 mask = opaque(is_missing(value) ? ~0U : 0); // or each use takes a selection of its own
    seen.ones |= value & (Word)join(mask, mask);
    seen.zeros |= ~value & (Word)join(mask, mask);
    return mask;
  };
  auto inside = (u32)lesser<u64>(places.values - first, SQUAD_PLACES);
  u32 missing = test_places<Word>(places, first, note_missing) &
                low_mask(inside - lesser(inside, 32 * squad_lane()));
  u32 before_is_missing = note_missing(before) & 1;
  seen.count += count_ones(missing);
  u32 below = squad_read(missing, (squad_lane() - 1) % GPU_SQUAD);
  u32 follows = missing << 1 | (squad_lane() ? below >> 31 : before_is_missing);
  u32 changes = missing ^ follows;
  if (is_mixed(seen)) { // a run may then follow another with no gap
    changes |= test_places<Word>(places, first, [&](Word value) {
      Word passed = squad_lane() == GPU_SQUAD - 1 ? before : value;
      before = value;
      return value != squad_read(passed, (squad_lane() - 1) % GPU_SQUAD) ? ~0U : 0;
    });
  }
  return {missing & changes, follows & changes};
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
