// Puts missing values back from their stored list. Squads share the places rather than the runs,
// since one run may cover the field. Each reads the chapters that reach into its span.
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/places.cuh"
#include "gpu/launch/missing.h"

// A lane fills this many places alone, rather than have the squad take a turn for them.
constexpr u32 LONGEST_OWN_RUN = 4;

// A varint of up to three bytes, and sixteen runs of such, can be worked with in 32 bits.
constexpr u32 SHORT_VARINT_BYTES = 3;

// The places [begin, end).
struct Span {
  u64 begin;
  u64 end;
};

// The squad fills each lane's `count` places of a line with that lane's value.
template <class Word>
DEVICE void fill_lines(const gpu_places &places, u64 offset, u32 count, Word value) {
  u64 stride = places.stride[0];
  auto store = [&](u64 at, Word pattern) { *(Word *)(places.data + (int64_t)at) = pattern; };
  u32 alone = count <= LONGEST_OWN_RUN ? count : 0;
  ROLLED for (u64 at = offset; alone; alone--, at += stride) { store(at, value); }
  ROLLED for (u32 lanes = squad_vote(count > LONGEST_OWN_RUN); lanes;) {
    u32 lane = bit_length(lanes) - 1;
    lanes ^= 1U << lane;
    u64 at = squad_read(offset, lane) + squad_lane() * stride;
    Word pattern = squad_read(value, lane);
    ROLLED for (auto left = (int32_t)(squad_read(count, lane) - squad_lane()); left > 0;
                left -= GPU_SQUAD, at += GPU_SQUAD * stride) {
      store(at, pattern);
    }
  }
}

// The same for `count` places from `place`, as far as they lie in the array.
template <class Word>
DEVICE void fill(const gpu_places &places, u64 place, u32 count, Word value) {
  if (places.axes == 1) { // every span then lies within the array
    fill_lines(places, (place - places.origin[0]) * places.stride[0], count, value);
    return;
  }
  ROLLED while (squad_vote(count)) {
    u64 rest = place;
    u64 x = take_coordinate(places, 0, rest);
    auto in_line = (u32)lesser<u64>(count, places.size[0].value - x);
    place += in_line;
    count -= in_line;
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
    fill_lines(places, offset, from < to ? (u32)(to - from) : 0, value);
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

// The number that these bytes start with, and its size in the top byte: GPU_SQUAD unless short.
DEVICE u32 read_short_varint(u32 bytes) {
  u32 size = trailing_zeros(~bytes & 0x808080) / 8 + 1;
  u32 digits = (bytes & 0x7f) | (bytes >> 1 & 0x7f << 7) | (bytes >> 2 & 0x7f << 14);
  return size <= SHORT_VARINT_BYTES ? (digits & low_mask(7 * size)) | size << 24 : GPU_SQUAD << 24;
}

// A fast form of zest_read_run, for the runs with short varints that the next 32 bytes start with.
// Each lane reads one as if it started at its own byte, and those count that the first leads to.
// False if there is none. The runs may pass the field's end.
template <class Word>
DEVICE bool read_short_runs(const zest_missing_runs &missing, bool opens_chapter, Reading &at,
                            zest_run &own) {
  u32 lane = squad_lane();
  auto room = (u32)lesser<u64>(missing.text_bytes - at.offset, GPU_SQUAD);
  auto ahead = [&](u32 word, u32 distance) {
    return squad_read(word, (lane + distance) % GPU_SQUAD);
  };
  u32 bytes = lane < room ? missing.text[at.offset + lane] : 0;
  bytes |= ahead(bytes, 1) << 8;
  bytes |= ahead(bytes, 2) << 16;
  u32 gap = read_short_varint(bytes);
  u32 code = ahead(gap, gap >> 24);
  u32 varint_bytes = (gap >> 24) + (code >> 24);
  u32 next = lane + varint_bytes + code % 2 * (u32)sizeof(Word);
  bool is_short = next <= room && (lane || !opens_chapter || code % 2);
  u32 starts = follow_path(is_short && next < GPU_SQUAD ? next : lane);
  bool is_taken =
      is_short && starts >> lane & 1 && count_ones(starts & low_mask(lane)) < at.runs_left;
  u32 taken = squad_vote(is_taken);
  if (!taken) {
    return false;
  }
  u32 last = bit_length(taken) - 1;
  own.value = at.value;
  if (u32 with_values = squad_vote(is_taken && code % 2)) {
    auto stored = (Word)join(ahead(bytes, varint_bytes),
                             sizeof(Word) == 8 ? ahead(bytes, varint_bytes + 4) : 0);
    with_values &= low_mask(lane + 1);
    stored = squad_read(stored, bit_length(with_values | 1) - 1);
    own.value = with_values ? stored : at.value;
    at.value = squad_read((Word)own.value, last);
  }
  own.length = is_taken ? (code & low_mask(24)) / 2 + 1 : 0;
  u32 end = squad_running_sum(is_taken ? (gap & low_mask(24)) + (u32)own.length : 0);
  own.start = at.place + (end - (u32)own.length);
  at.offset += squad_read(next, last);
  at.place += squad_read(end, last);
  at.runs_left -= count_ones(taken);
  return true;
}

// Reads and fills at least one run. False if one is damaged.
template <class Word>
DEVICE bool restore_some(const gpu_places &places, const zest_missing_runs &missing,
                         const Span &span, bool opens_chapter, Reading &at) {
  zest_run own = {};
  bool sound = true;
  if (!read_short_runs<Word>(missing, opens_chapter, at, own)) {
    own = {at.place, 0, at.value};
    sound = zest_read_run(&missing, &at.offset, opens_chapter, &own);
    at = {at.offset, own.start + own.length, own.value, at.runs_left - 1};
    own.length = squad_lane() ? 0 : own.length;
  }
  if (!sound || at.place > missing.field_values) {
    return false;
  }
  if (at.place > span.begin) {
    u64 from = greater(own.start, span.begin);
    u64 to = lesser(own.start + own.length, span.end);
    fill(places, from, from < to ? (u32)(to - from) : 0, (Word)own.value);
  }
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
