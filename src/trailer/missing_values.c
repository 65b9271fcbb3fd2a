/* Finds an array's missing values. */
#include "trailer/missing_values.h"

#include "codec/values.h"
#include "core/dispatch.h"
#include "trailer/splice_runs.h"
#include "trailer/value_parts.h"

#include <string.h>

enum { STRETCH = 32, PREFETCH_BYTES = 2048 };

/* Scans ever thicker slabs until one has a missing value, and counts only that slab's. */
static zest_status scan_until_missing(zest_stream *stream, const zest_plan *plan,
                                      zest_range *range) {
  enum { GROWTH = 8 };
  unsigned axis = plan->coding.dims - 1;
  uint64_t size = plan->view.size[axis], thickness = size / GROWTH / GROWTH + 1;
  int64_t step = plan->view.stride[axis] * (plan->coding.width / 8);
  zest_plan slab = *plan;
  *range = (zest_range){0};
  for (uint64_t done = 0; done < size && !range->missing; done += thickness, thickness *= GROWTH) {
    slab.view.data = (uint8_t *)plan->view.data + (int64_t)done * step;
    slab.view.size[axis] = zest_min(thickness, size - done);
    ZEST_TRY(zest_scan_range(stream, &slab, range));
  }
  return ZEST_OK;
}

zest_status zest_look_for_missing(zest_stream *stream, zest_plan *plan) {
  if (!plan->coding.keep_missing && !plan->awaits_magnitude) {
    return ZEST_OK;
  }
  zest_range range;
  if (plan->awaits_magnitude || plan->coding.checks & ZEST_WARNING_DECODES_AS_FILL ||
      zest_on_device(stream, plan->view.data)) {
    ZEST_TRY(zest_scan_range(stream, plan, &range));
    ZEST_TRY(plan->awaits_magnitude ? zest_plan_magnitude(stream, &range, plan) : ZEST_OK);
    zest_plan_for_range(plan, &range);
  } else {
    ZEST_TRY(scan_until_missing(stream, plan, &range));
  }
  plan->coding.keep_missing &= range.missing > 0;
  plan->coding.has_fill &= range.missing > 0;
  return ZEST_OK;
}

typedef struct finder {
  const zest_box *box;
  zest_runs_builder *builder;
  uint64_t span_length;
  uint64_t span_end; /* in the box, of the latest span */
  uint64_t shift;    /* from a place of that span to its place in the field */
  zest_run open;     /* on the host, a run whose end is still to come; it then has a length of 1 */
} finder;

/* Takes runs in rising order; neighbours may continue each other. */
static zest_status take_run(finder *found, zest_run run) {
  uint64_t end = run.start + run.length;
  for (uint64_t place = run.start; place < end;) {
    if (place >= found->span_end) {
      found->span_end = (place / found->span_length + 1) * found->span_length;
      found->shift = zest_place_in_field(found->box, place) - place;
    }
    uint64_t length = zest_min(end, found->span_end) - place;
    ZEST_TRY(zest_runs_add(found->builder, (zest_run){place + found->shift, length, run.value}));
    place += length;
  }
  return ZEST_OK;
}

ZEST_INLINE uint64_t value_at(const uint8_t *line, uint64_t x, int64_t stride, unsigned width) {
  const uint8_t *place = line + (int64_t)x * stride * (width / 8);
  if (width == 32) {
    uint32_t narrow;
    memcpy(&narrow, place, sizeof narrow);
    return narrow;
  }
  return zest_load_word(place, 0);
}

/* Ends the open run, and opens another if the value is missing. Places that are left out must be
 * valid or repeat the value before them. */
ZEST_INLINE zest_status visit(finder *found, const zest_coding *coding, uint64_t place,
                              uint64_t value) {
  zest_run ended = {found->open.start, place - found->open.start, found->open.value};
  bool was_open = found->open.length;
  found->open = (zest_run){place, zest_is_missing(value, coding->width, coding), value};
  return was_open ? take_run(found, ended) : ZEST_OK;
}

/* The next two give a bit for each of STRETCH neighbours. They have no branches, so that the
 * compiler turns them into vector code on any processor. */
#define FOUR_BITS(low) 1U << (low), 2U << (low), 4U << (low), 8U << (low)
static const uint32_t bit_of[STRETCH] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                         FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                         FOUR_BITS(24), FOUR_BITS(28)};

/* It looks only at their top 32 bits, so it may include valid ones. */
ZEST_INLINE uint32_t may_be_missing(const uint8_t *values, const zest_coding *coding,
                                    unsigned width) {
  uint32_t infinity = (uint32_t)(zest_infinity_bits(width) >> (width - 32));
  uint32_t fill = coding->has_fill ? (uint32_t)(coding->fill >> (width - 32)) : infinity;
  uint32_t bits = 0;
  for (unsigned x = 0; x < STRETCH; x++) {
    uint32_t top = (uint32_t)(value_at(values, x, 1, width) >> (width - 32));
    bits |= bit_of[x] & (-(uint32_t)((top & infinity) == infinity) | -(uint32_t)(top == fill));
  }
  return bits;
}

ZEST_INLINE uint32_t differ_from_previous(const uint8_t *values, unsigned width) {
  uint32_t bits = 0;
  for (unsigned x = 0; x < STRETCH; x++) {
    uint64_t change = value_at(values, x, 1, width) ^ value_at(values - width / 8, x, 1, width);
    bits |= bit_of[x] & -(uint32_t)((uint32_t)(change | change >> 32) != 0);
  }
  return bits;
}

/* Of a line with neighbours side by side, visits only the places where a run may start or end. */
ZEST_INLINE zest_status find_edges(const zest_coding *coding, const uint8_t *values, uint64_t size,
                                   uint64_t start, finder *found, unsigned width) {
  ZEST_TRY(visit(found, coding, start, value_at(values, 0, 1, width)));
  for (uint64_t x = 1; x < size; x += STRETCH) {
    uint64_t first = zest_min(x, size - STRETCH); /* the last stretch overlaps the one before */
    const uint8_t *stretch = values + first * (width / 8);
    __builtin_prefetch((const void *)((uintptr_t)stretch + PREFETCH_BYTES));
    __builtin_prefetch((const void *)((uintptr_t)stretch + PREFETCH_BYTES + 2 * width));
    uint32_t edges = may_be_missing(stretch, coding, width) >> (x - first);
    edges |= edges << 1 | (uint32_t)found->open.length;
    if (edges) {
      edges &= differ_from_previous(stretch, width) >> (x - first);
    }
    for (; edges; edges &= edges - 1) {
      uint64_t edge = x + (unsigned)__builtin_ctz(edges);
      ZEST_TRY(visit(found, coding, start + edge, value_at(values, edge, 1, width)));
    }
  }
  return ZEST_OK;
}

ZEST_INLINE zest_status find_in_lines(const zest_plan *plan, uint64_t begin, uint64_t end,
                                      finder *found, unsigned width) {
  zest_coding coding = plan->coding;
  coding.width = width;
  uint64_t line_size = plan->view.size[0];
  int64_t stride = plan->view.stride[0];
  for (uint64_t line = begin / line_size; line * line_size < end; line++) {
    uint64_t start = zest_max(line * line_size, begin);
    uint64_t size = zest_min((line + 1) * line_size, end) - start;
    const uint8_t *values =
        zest_line_start(plan, line) + (int64_t)(start - line * line_size) * stride * (width / 8);
    if (stride == 1 && size > STRETCH) {
      ZEST_TRY(find_edges(&coding, values, size, start, found, width));
      continue;
    }
    for (uint64_t x = 0; x < size; x++) {
      uint64_t value = value_at(values, x, stride, width);
      if (found->open.length ? value != found->open.value
                             : zest_is_missing(value, width, &coding)) {
        ZEST_TRY(visit(found, &coding, start + x, value));
      }
    }
  }
  return visit(found, &coding, end, 0);
}

static zest_status find_between(const zest_plan *plan, uint64_t begin, uint64_t end, finder found) {
  ZEST_TRY(plan->coding.width == 32 ? find_in_lines(plan, begin, end, &found, 32)
                                    : find_in_lines(plan, begin, end, &found, 64));
  return zest_runs_finish(found.builder);
}

typedef struct finding {
  const zest_plan *plan;
  finder start;
  zest_splice_part *parts;
  uint64_t count;
} finding;

/* The builder is on the stack, since neighbouring parts share cache lines. */
static zest_status find_in_part(void *shared, uint64_t number) {
  const finding *work = shared;
  zest_runs_builder builder = *work->start.builder;
  finder found = work->start;
  found.builder = &builder;
  work->parts[number].status =
      find_between(work->plan, zest_part_start(work->plan, number, work->count),
                   zest_part_start(work->plan, number + 1, work->count), found);
  work->parts[number].found = builder;
  return ZEST_OK;
}

static zest_status find_on_host(const zest_stream *stream, const zest_plan *plan,
                                const finder *found) {
  finding work = {plan, *found, .count = zest_value_parts(stream, plan)};
  if (work.count == 1) {
    return find_between(plan, 0, plan->values, *found);
  }
  work.parts = malloc(work.count * sizeof *work.parts);
  if (!work.parts) {
    return ZEST_ERROR_MEMORY;
  }
  zest_share(stream, plan, work.count, find_in_part, &work);
  zest_status status = zest_splice_runs(stream, plan, work.parts, work.count, found->builder);
  free(work.parts);
  return status;
}

/* The list of the whole field is kept as it comes. That of a box has to be put in its place. */
static zest_status take_list(const zest_plan *plan, uint8_t *stored, uint64_t size, finder *found) {
  zest_runs_builder *builder = found->builder;
  zest_missing_runs missing;
  bool is_list = zest_open_runs(plan, stored, size, &missing);
  ZEST_ASSERT(is_list);
  if (plan->values == builder->missing.field_values) {
    builder->missing = missing;
    builder->text.items = stored;
    return ZEST_OK;
  }
  zest_status status = ZEST_OK;
  for (zest_run_cursor cursor = zest_first_run(&missing); cursor.has_run && status == ZEST_OK;
       zest_next_run(&cursor)) {
    status = take_run(found, cursor.run);
  }
  free(stored);
  return status == ZEST_OK ? zest_runs_finish(builder) : status;
}

static zest_status find(zest_stream *stream, const zest_plan *plan, finder *found) {
  if (zest_on_device(stream, plan->view.data)) {
    uint8_t *stored;
    uint64_t size;
    ZEST_TRY(stream->backend->gpu->list_missing(&stream->context, &plan->coding, &plan->view,
                                                &stored, &size));
    return take_list(plan, stored, size, found);
  }
  return find_on_host(stream, plan, found);
}

zest_status zest_find_missing(zest_stream *stream, const zest_plan *plan, const zest_box *box,
                              zest_runs_builder *builder) {
  finder found = {.box = box, .builder = builder, .span_length = zest_span_length(box)};
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = find(stream, plan, &found);
  zest_fp_restore(saved);
  return zest_explain(stream, status);
}
