#include "serial/block_cursor.h"

#include <string.h>

#include "codec/values.h"

static unsigned line_count(const zest_block_cursor *cursor) {
  return zest_block_values(cursor->dims - 1);
}

/* Far enough to cover the latency of memory. */
enum { PREFETCH_BLOCKS = 16 };

static void move_on(const zest_block_cursor *cursor, uint64_t place[4], uint64_t blocks) {
  place[0] += blocks;
  while (place[0] >= cursor->blocks[0]) {
    place[0] -= cursor->blocks[0];
    for (unsigned axis = 1; ++place[axis] == cursor->blocks[axis] && axis < 3; axis++) {
      place[axis] = 0;
    }
  }
}

static uintptr_t corner_at(const zest_block_cursor *cursor, const uint64_t place[4]) {
  uintptr_t corner = (uintptr_t)cursor->view->data;
  for (unsigned axis = 0; axis < cursor->dims; axis++) {
    corner += (4 * place[axis] - cursor->lead[axis]) * cursor->step[axis];
  }
  return corner;
}

void zest_block_cursor_open(zest_block_cursor *cursor, const zest_coding *coding,
                            const zest_view *view, const uint64_t origin[4], unsigned lanes,
                            uint64_t first) {
  cursor->view = view;
  cursor->dims = coding->dims;
  cursor->value_bytes = coding->width / 8;
  cursor->lanes = lanes;
  for (unsigned axis = 0; axis < 4; axis++) {
    cursor->lead[axis] = origin[axis] % 4;
    cursor->blocks[axis] = zest_blocks_touched(origin[axis], view->size[axis]);
    cursor->place[axis] = first ? first % cursor->blocks[axis] : 0;
    first = first ? first / cursor->blocks[axis] : 0;
    cursor->step[axis] = (uintptr_t)view->stride[axis] * cursor->value_bytes;
  }
  for (unsigned line = 0; line < line_count(cursor); line++) {
    cursor->view_offsets[line] =
        line % 4 * cursor->step[1] + line / 4 % 4 * cursor->step[2] + line / 16 * cursor->step[3];
    cursor->copy_offsets[line] = 4 * line * cursor->value_bytes;
  }
  cursor->lines.ahead_offsets = cursor->view_offsets;
  memcpy(cursor->ahead, cursor->place, sizeof cursor->ahead);
  move_on(cursor, cursor->ahead, PREFETCH_BLOCKS);
}

/* One bit for each place that block `place` along an axis has in the view. */
static unsigned places_inside(const zest_block_cursor *cursor, unsigned axis, uint64_t place) {
  uint64_t left = cursor->lead[axis] + cursor->view->size[axis] - 4 * place;
  return ((1U << zest_min(left, 4)) - 1) & (place ? 0xf : 0xfU << cursor->lead[axis]);
}

static void mark_end(zest_block_cursor *cursor, unsigned block, uint64_t place) {
  unsigned inside = places_inside(cursor, 0, place);
  cursor->lines.inside[block] &= 0xfff0 | inside;
  cursor->ragged |= (uint32_t)(inside != 0xf) << block;
}

/* The blocks lie in one strip. */
ZEST_INLINE void add_run(zest_block_cursor *cursor, unsigned count, unsigned shift) {
  uintptr_t corner = corner_at(cursor, cursor->place), step = 4 * cursor->step[0] << shift;
  unsigned inside = ZEST_WHOLE_BLOCK, first = cursor->count;

  for (unsigned axis = 1; axis < cursor->dims; axis++) {
    inside ^= (0xf ^ places_inside(cursor, axis, cursor->place[axis])) << 4 * axis;
  }
  for (size_t done = 0; done < count; done += ZEST_LINES_SLACK) { /* whole vector stores */
    for (size_t i = 0; i < ZEST_LINES_SLACK; i++, corner += step) {
      cursor->lines.corner[first + done + i] = corner;
      cursor->lines.inside[first + done + i] = (uint16_t)inside;
    }
  }
  if (inside != ZEST_WHOLE_BLOCK) {
    cursor->ragged |= (uint32_t)(((uint64_t)1 << count) - 1) << first;
  }
  uint64_t last = cursor->place[0] + ((uint64_t)(count - 1) << shift);
  if (!cursor->place[0]) {
    mark_end(cursor, first, 0);
  }
  if (last + 1 == cursor->blocks[0]) {
    mark_end(cursor, first + count - 1, last);
  }
  cursor->count += count;
  move_on(cursor, cursor->place, (uint64_t)count << shift);
}

ZEST_INLINE void add_runs(zest_block_cursor *cursor, unsigned count, unsigned shift) {
  ZEST_ASSERT(cursor->count + count <= ZEST_BUNDLE_BLOCKS);
  ZEST_ASSERT((cursor->count + count) * zest_block_bytes(cursor->dims, 8 * cursor->value_bytes) <=
              ZEST_BUNDLE_BYTES);
  while (count) {
    unsigned run =
        (unsigned)zest_min(count, zest_shift_up(zest_block_cursor_strip_left(cursor), shift));
    add_run(cursor, run, shift);
    count -= run;
  }
}

void zest_block_cursor_add(zest_block_cursor *cursor, unsigned count) {
  add_runs(cursor, count, 0);
}

void zest_block_cursor_add_spaced(zest_block_cursor *cursor, unsigned count, unsigned shift) {
  add_runs(cursor, count, shift);
}

void zest_block_cursor_return(zest_block_cursor *cursor, const zest_block_cursor_mark *mark,
                              uint64_t blocks) {
  memcpy(cursor->place, mark->place, sizeof cursor->place);
  move_on(cursor, cursor->place, blocks);
}

static bool lines_are_contiguous(const zest_block_cursor *cursor) {
  return cursor->step[0] == cursor->value_bytes;
}

/* Whether the vector that starts at block `first` goes through the copies. */
static bool is_copied(const zest_block_cursor *cursor, unsigned first) {
  return !lines_are_contiguous(cursor) || first + cursor->lanes > cursor->count ||
         (cursor->ragged >> first & ((1U << cursor->lanes) - 1));
}

static bool any_is_copied(const zest_block_cursor *cursor) {
  return !lines_are_contiguous(cursor) || cursor->ragged || cursor->count & (cursor->lanes - 1);
}

static __attribute__((noinline)) void point_at_copies(zest_block_cursor *cursor) {
  size_t pitch = zest_block_bytes(cursor->dims, 8 * cursor->value_bytes);
  for (unsigned first = 0; first < cursor->count; first += cursor->lanes) {
    if (!is_copied(cursor, first)) {
      continue;
    }
    cursor->lines.offsets[first] = cursor->copy_offsets;
    for (unsigned block = first; block < first + cursor->lanes; block++) {
      if (block < cursor->count) {
        cursor->origin[block] = cursor->lines.corner[block];
      }
      cursor->lines.corner[block] = (uintptr_t)(cursor->copies + block * pitch);
    }
  }
}

void zest_block_cursor_prepare(zest_block_cursor *cursor) {
  for (unsigned first = 0; first < cursor->count; first += cursor->lanes) {
    cursor->lines.offsets[first] = cursor->view_offsets;
    if (cursor->dims >= 3) {
      cursor->lines.ahead[first] = corner_at(cursor, cursor->ahead);
      move_on(cursor, cursor->ahead, cursor->lanes);
    }
  }
  if (any_is_copied(cursor)) {
    point_at_copies(cursor);
  }
}

/* `bytes` is a constant, here and in scatter_block. */
ZEST_INLINE void gather_block(const zest_block_cursor *cursor, unsigned block, size_t bytes) {
  unsigned inside = cursor->lines.inside[block], lines = line_count(cursor);
  uint8_t *copy = (uint8_t *)cursor->lines.corner[block];
  uintptr_t origin = cursor->origin[block], source[4][4];
  bool whole_lines = lines_are_contiguous(cursor) && (inside & 0xf) == 0xf;
  if (whole_lines && inside == ZEST_WHOLE_BLOCK) {
    for (unsigned line = 0; line < lines; line++, copy += 4 * bytes) {
      memcpy(copy, (const void *)(origin + cursor->view_offsets[line]), 4 * bytes);
    }
    return;
  }
  for (unsigned axis = 0; axis < 4; axis++) {
    unsigned count = __builtin_ctz(~(inside >> 4 * axis & 0xf));
    for (unsigned place = 0; place < 4; place++) {
      source[axis][place] = zest_completion_source(place, count) * cursor->step[axis];
    }
  }
  for (unsigned line = 0; line < lines; line++, copy += 4 * bytes) {
    uintptr_t start = origin + source[1][line % 4] + source[2][line / 4 % 4] + source[3][line / 16];
    if (whole_lines) {
      memcpy(copy, (const void *)start, 4 * bytes);
      continue;
    }
#pragma GCC unroll 4
    for (unsigned x = 0; x < 4; x++) {
      memcpy(copy + x * bytes, (const void *)(start + source[0][x]), bytes);
    }
  }
}

ZEST_INLINE void scatter_block(const zest_block_cursor *cursor, unsigned block, size_t bytes) {
  unsigned inside = cursor->lines.inside[block], lines = line_count(cursor);
  const uint8_t *copy = (const uint8_t *)cursor->lines.corner[block];
  uintptr_t origin = cursor->origin[block], step = cursor->step[0];
  bool whole_lines = lines_are_contiguous(cursor) && (inside & 0xf) == 0xf;
  for (unsigned line = 0; line < lines; line++, copy += 4 * bytes) {
    uintptr_t start = origin + cursor->view_offsets[line];
    if (inside < 0xfff0 && !zest_is_inside(inside | 1, 4 * line)) {
      continue;
    }
    if (whole_lines) {
      memcpy((void *)start, copy, 4 * bytes);
      continue;
    }
#pragma GCC unroll 4
    for (unsigned x = 0; x < 4; x++) {
      if (inside >> x & 1) {
        memcpy((void *)(start + x * step), copy + x * bytes, bytes);
      }
    }
  }
}

/* Moves the bundle's copied blocks from the view, or to it. */
ZEST_INLINE void move_copies(const zest_block_cursor *cursor, bool gathers) {
  for (unsigned block = 0; block < cursor->count; block++) {
    if (cursor->lines.offsets[block & -cursor->lanes] == cursor->view_offsets) {
      continue;
    }
    if (cursor->value_bytes == 4) {
      gathers ? gather_block(cursor, block, 4) : scatter_block(cursor, block, 4);
    } else {
      gathers ? gather_block(cursor, block, 8) : scatter_block(cursor, block, 8);
    }
  }
}

void zest_block_cursor_gather(zest_block_cursor *cursor) {
  zest_block_cursor_prepare(cursor);
  if (!any_is_copied(cursor)) {
    return;
  }
  move_copies(cursor, true);
  /* Spare lanes repeat the last block, so that they raise no warning of their own. */
  for (unsigned spare = cursor->count; spare & (cursor->lanes - 1); spare++) {
    cursor->lines.corner[spare] = cursor->lines.corner[spare - 1];
    cursor->lines.inside[spare] = 0;
  }
}

void zest_block_cursor_scatter(const zest_block_cursor *cursor) {
  if (any_is_copied(cursor)) {
    move_copies(cursor, false);
  }
}
