// Puts missing values back from their stored list. Squads share the places rather than the runs,
// since one run may cover the field. Each reads the chapters that reach into its span.
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/places.cuh"
#include "gpu/launch/missing.h"

// A lane fills this many places alone, rather than have the squad take a turn for them.
constexpr u32 LONGEST_OWN_RUN = 4;

// The places [begin, end).
struct Span {
  u64 begin;
  u64 end;
};

// The squad fills each lane's span with that lane's value, as far as it lies in the array.
template <class Word>
DEVICE void fill(const gpu_places &places, Span own, Word value) {
  ROLLED while (squad_vote(own.begin < own.end)) {
    u64 rest = own.begin;
    u64 x = take_coordinate(places, 0, rest);
    u64 in_line = own.begin < own.end ? lesser(own.end - own.begin, places.size[0].value - x) : 0;
    own.begin += in_line;
    u64 from = greater(x, places.origin[0]);
    u64 to = lesser(x + in_line, places.origin[0] + places.extent[0]);
    u64 offset = (from - places.origin[0]) * places.stride[0];
    UNROLLED for (u32 axis = 1; axis < 4; axis++) {
      if (axis < places.axes) {
        u64 inward = take_coordinate(places, axis, rest) - places.origin[axis];
        to = inward < places.extent[axis] ? to : 0;
        offset += inward * places.stride[axis];
      }
    }
    u32 own_count = from < to ? (u32)(to - from) : 0;
    UNROLLED for (u32 i = 0; i < LONGEST_OWN_RUN; i++) {
      if (i < own_count && own_count <= LONGEST_OWN_RUN) {
        *(Word *)(places.data + (int64_t)(offset + i * (u64)places.stride[0])) = value;
      }
    }
    ROLLED for (u32 lanes = squad_vote(own_count > LONGEST_OWN_RUN); lanes;) {
      u32 lane = bit_length(lanes) - 1;
      lanes ^= 1U << lane;
      u32 count = squad_read(own_count, lane);
      u64 at = squad_read(offset, lane) + squad_lane() * (u64)places.stride[0];
      Word pattern = squad_read(value, lane);
      ROLLED for (u32 i = squad_lane(); i < count;
                  i += GPU_SQUAD, at += GPU_SQUAD * (u64)places.stride[0]) {
        *(Word *)(places.data + (int64_t)at) = pattern;
      }
    }
  }
}

// How far a squad has come in a chapter.
struct Reading {
  u64 offset; // in the text
  u64 place;  // at which the latest run ends
  u64 value;
  u32 runs_left;
};

// The lanes on the path from the first, where each lane names the next or else itself. A run has
// at least two bytes, so a path has at most half of the lanes.
DEVICE u32 follow_path(u32 next) {
  u32 passed = 1U << squad_lane();
  UNROLLED for (u32 steps = 1; steps < GPU_SQUAD / 2; steps *= 2) {
    passed |= squad_read(passed, next);
    next = squad_read(next, next);
  }
  return squad_read(passed, 0);
}

// Reads and fills the runs that start in the next 32 bytes. Each lane reads one as if it started at
// its own byte, and those count that the first one leads to.
template <class Word>
DEVICE bool restore_some(const gpu_places &places, const zest_missing_runs &missing,
                         const Span &span, bool opens_chapter, Reading &at) {
  u32 lane = squad_lane();
  u64 offset = lesser(at.offset + lane, missing.text_bytes);
  zest_run run = {0, 0, at.value};
  zest_run_text read = zest_read_run(&missing, &offset, opens_chapter && !lane, &run);
  auto next = (u32)(offset - at.offset);
  u32 starts = follow_path(read != ZEST_RUN_DAMAGED && next < GPU_SQUAD ? next : lane);
  bool is_taken = starts >> lane & 1 && count_ones(starts & low_mask(lane)) < at.runs_left;
  u64 end = at.place + squad_running_sum(is_taken ? run.start + run.length : 0);
  if (squad_vote(is_taken && (read == ZEST_RUN_DAMAGED || end > missing.field_values))) {
    return false;
  }
  u32 with_values = squad_vote(is_taken && read == ZEST_RUN_WITH_VALUE) & low_mask(lane + 1);
  Word value = squad_read((Word)run.value, bit_length(with_values | 1) - 1);
  fill(places, {greater(end - run.length, span.begin), is_taken ? lesser(end, span.end) : 0},
       value);
  u32 taken = squad_vote(is_taken);
  u32 last = bit_length(taken) - 1;
  at = {at.offset + squad_read(next, last), squad_read(end, last), squad_read(value, last),
        at.runs_left - count_ones(taken)};
  return true;
}

// The squad in whose span the next chapter starts reads this one to its end, and checks that.
template <class Word>
DEVICE bool restore_chapter(const gpu_places &places, const zest_missing_runs &missing,
                            const Span &span, u64 chapter) {
  auto runs = (u32)lesser<u64>(missing.runs - chapter * ZEST_CHAPTER_RUNS, ZEST_CHAPTER_RUNS);
  Reading at = {zest_chapter_offset(&missing, chapter), zest_chapter_place(&missing, chapter), 0,
                runs};
  u64 next_place = zest_chapter_place(&missing, chapter + 1);
  u64 stop = next_place <= span.end ? ~(u64)0 : span.end;
  u32 sound = at.offset <= missing.text_bytes;
  ROLLED while (opaque((u32)(sound && at.runs_left && at.place < stop))) {
    sound = restore_some<Word>(places, missing, span, at.runs_left == runs, at);
  }
  return sound &&
         (at.runs_left || (at.offset == zest_chapter_offset(&missing, chapter + 1) &&
                           (at.place == next_place || chapter + 1 == zest_chapters(missing.runs))));
}

// Unless this holds of all, a search could pass over a chapter, and its damage.
DEVICE bool is_in_order(const zest_missing_runs &missing, u64 chapter) {
  return zest_chapter_place(&missing, chapter) < zest_chapter_place(&missing, chapter + 1) &&
         (chapter || !(zest_chapter_place(&missing, 0) | zest_chapter_offset(&missing, 0)));
}

// As zest_find_chapter, but with a probe for each lane.
DEVICE u64 find_chapter(const zest_missing_runs &missing, u64 low, u64 high, u64 place) {
  ROLLED while (high - low > 1) {
    u64 step = zest_divide_up(high - low, GPU_SQUAD);
    u64 probe = low + squad_lane() * step;
    u32 reached = squad_vote(probe < high && zest_chapter_place(&missing, probe) <= place);
    low += (bit_length(reached | 1) - 1) * step;
    high = lesser(low + step, high);
  }
  return low;
}

template <class Word>
KERNEL(GPU_RESTORING_GROUP, GPU_RESTORING_GROUPS)
restore_runs_kernel(const gpu_restoring_launch launch) {
  allow_next_launch();
  await_earlier_launch();
  zest_missing_runs missing = launch.missing;
  u64 end = launch.end_chapter;
  if (launch.found) {
    missing = *launch.found;
    end = zest_chapters(missing.runs);
  }
  if (!missing.runs) {
    return;
  }
  missing.text = in_global_memory(missing.text);
  missing.value_bytes = sizeof(Word);
  u64 thread = (u64)group_index() * GPU_RESTORING_GROUP + thread_index();
  bool sound = true;
  ROLLED for (u64 chapter = launch.first_chapter + thread; chapter < end;
              chapter += (u64)group_count() * GPU_RESTORING_GROUP) {
    sound &= is_in_order(missing, chapter);
  }
  u64 begin = launch.begin + thread / GPU_SQUAD * launch.span;
  Span span = {begin, lesser(begin + launch.span, launch.end)};
  if (span.begin < span.end) {
    ROLLED for (u64 chapter = find_chapter(missing, launch.first_chapter, end, span.begin);
                chapter < end && zest_chapter_place(&missing, chapter) < span.end; chapter++) {
      sound &= restore_chapter<Word>(launch.places, missing, span, chapter);
    }
  }
  if (!sound) {
    *launch.verdict = ZEST_ERROR_CORRUPT;
  }
}

const void *gpu_restoring_kernel(unsigned width) {
  return width == 32 ? KERNEL_HANDLE(restore_runs_kernel<u32>)
                     : KERNEL_HANDLE(restore_runs_kernel<u64>);
}
