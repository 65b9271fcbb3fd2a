// Puts missing values back from their stored list. Groups share the places rather than the runs,
// since one run may cover the field. A few threads read a chapter each, and then all fill.
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/places.cuh"
#include "gpu/launch/missing.h"

constexpr u32 CHAPTERS_AT_ONCE = 12;

// A run, cut to a group's places and counted from the first of those.
template <class Word>
struct Stretch {
  u32 begin;
  u32 end;
  Word value;
};

struct Span {
  u64 begin;
  u64 end;

  MEMBER u32 offset_of(u64 place) const {
    return (u32)(lesser(greater(place, begin), end) - begin);
  }
};

DEVICE u64 chapter_place(const zest_missing_runs &missing, u64 chapter) {
  return zest_chapter_word(&missing, chapter, ZEST_CHAPTER_PLACE);
}

// Unless this holds of all, a search could pass over a chapter, and its damage.
DEVICE bool is_in_order(const zest_missing_runs &missing, u64 chapter) {
  u64 next = chapter + 1 < zest_chapters(missing.runs) ? chapter_place(missing, chapter + 1)
                                                       : missing.field_values;
  return chapter_place(missing, chapter) < next &&
         (chapter ||
          !(chapter_place(missing, 0) | zest_chapter_word(&missing, 0, ZEST_CHAPTER_OFFSET)));
}

// Gives the chapter's runs, and their number, or 0 unless it ends where the next starts.
template <class Word>
DEVICE u32 read_chapter(const zest_missing_runs &missing, u64 chapter, const Span &span,
                        Stretch<Word> *stretches) {
  u64 left = missing.runs - chapter * ZEST_CHAPTER_RUNS;
  auto count = (u32)lesser<u64>(left, ZEST_CHAPTER_RUNS);
  u64 offset = zest_chapter_word(&missing, chapter, ZEST_CHAPTER_OFFSET);
  zest_run run = {chapter_place(missing, chapter), 0, 0};
  u32 sound = offset <= missing.text_bytes && run.start <= missing.field_values;
  ROLLED for (u32 i = 0; i < count; i++) {
    sound = sound && zest_read_run(&missing, &offset, i == 0, &run);
    stretches[i] = {span.offset_of(run.start), span.offset_of(run.start + run.length),
                    (Word)run.value};
  }
  bool meets_next = left == count
                        ? offset == missing.text_bytes
                        : offset == zest_chapter_word(&missing, chapter + 1, ZEST_CHAPTER_OFFSET) &&
                              run.start + run.length == chapter_place(missing, chapter + 1);
  return sound && meets_next ? count : 0;
}

// The squad fills those of `count` places that are in the line of the first, and returns how many
// that is.
template <class Word>
DEVICE u32 fill_line(const gpu_places &places, u64 place, u32 count, Word value) {
  u64 x = take_coordinate(places, 0, place);
  count = (u32)lesser<u64>(count, places.size[0].value - x);
  u64 from = greater(x, places.origin[0]);
  u64 to = lesser(x + count, places.origin[0] + places.extent[0]);
  u64 offset = (from - places.origin[0]) * places.stride[0];
  UNROLLED for (u32 axis = 1; axis < 4; axis++) {
    if (axis < places.axes) {
      u64 inward = take_coordinate(places, axis, place) - places.origin[axis];
      to = inward < places.extent[axis] ? to : 0;
      offset += inward * places.stride[axis];
    }
  }
  ROLLED for (u32 i = squad_lane(), end = from < to ? (u32)(to - from) : 0; i < end;
              i += GPU_SQUAD) {
    *(Word *)(places.data + (int64_t)(offset + i * (u64)places.stride[0])) = value;
  }
  return count;
}

template <class Word>
DEVICE void fill(const gpu_places &places, const Span &span, Stretch<Word> stretch) {
  if (is_contiguous<Word>(places)) { // the span then lies within the array
    Word *values = (Word *)places.data + (span.begin - places.origin[0]);
    ROLLED for (u32 i = stretch.begin + squad_lane(); i < stretch.end; i += GPU_SQUAD) {
      values[i] = stretch.value;
    }
    return;
  }
  ROLLED while (stretch.begin < stretch.end) {
    stretch.begin +=
        fill_line(places, span.begin + stretch.begin, stretch.end - stretch.begin, stretch.value);
  }
}

template <class Word>
KERNEL(GPU_RESTORING_GROUP, GPU_RESTORING_GROUPS)
restore_runs_kernel(const gpu_restoring_launch launch) {
  // One more spreads the chapters over the banks.
  SHARED Stretch<Word> stretches[CHAPTERS_AT_ONCE][ZEST_CHAPTER_RUNS + 1];
  SHARED u32 counts[CHAPTERS_AT_ONCE];
  zest_missing_runs missing = launch.missing;
  u64 end = launch.end_chapter;
  if (launch.found) {
    missing = *launch.found;
    end = zest_chapters(missing.runs);
  }
  if (!missing.runs) {
    return;
  }
  bool sound = true;
  ROLLED for (u64 chapter =
                  launch.first_chapter + (u64)group_index() * GPU_RESTORING_GROUP + thread_index();
              chapter < end; chapter += (u64)group_count() * GPU_RESTORING_GROUP) {
    sound &= is_in_order(missing, chapter);
  }
  u64 begin = launch.begin + group_index() * launch.span;
  Span span = {begin, lesser(begin + launch.span, launch.end)};
  u64 first = zest_find_chapter(&missing, launch.first_chapter, end, span.begin);
  ROLLED for (bool goes_on = true; goes_on; first += CHAPTERS_AT_ONCE) {
    u64 chapter = first + thread_index();
    bool wanted = thread_index() <= CHAPTERS_AT_ONCE && chapter < end &&
                  chapter_place(missing, chapter) < span.end;
    if (thread_index() < CHAPTERS_AT_ONCE) {
      u32 count = wanted ? read_chapter(missing, chapter, span, stretches[thread_index()]) : 0;
      counts[thread_index()] = count;
      sound &= !wanted || count;
    }
    goes_on = group_any(wanted && thread_index() == CHAPTERS_AT_ONCE);
    ROLLED for (u32 i = 0; i < CHAPTERS_AT_ONCE; i++) {
      ROLLED for (u32 run = thread_index() / GPU_SQUAD; run < counts[i];
                  run += GPU_RESTORING_GROUP / GPU_SQUAD) {
        fill(launch.places, span, stretches[i][run]);
      }
    }
    group_sync();
  }
  if (!sound) {
    *launch.verdict = ZEST_ERROR_CORRUPT;
  }
}

const void *gpu_restoring_kernel(unsigned width) {
  return width == 32 ? KERNEL_HANDLE(restore_runs_kernel<u32>)
                     : KERNEL_HANDLE(restore_runs_kernel<u64>);
}
