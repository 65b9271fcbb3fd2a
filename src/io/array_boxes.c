#include "io/array_boxes.h"

#include <inttypes.h>

/* Decoding this many values in vain is cheaper than another call. */
enum { SLACK_VALUES = 4096 };

zest_status zest_check_array_box(zest_stream *stream, const zest_array *whole,
                                 const zest_array *box, const uint64_t *origin) {
  ZEST_TRY(zest_check_array(stream, box));
  if (box->type != whole->type || box->dims != whole->dims) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The box is %uD %s, but its array is %uD %s.",
                     box->dims, zest_type_name(box->type), whole->dims,
                     zest_type_name(whole->type));
  }
  for (unsigned axis = 0; axis < whole->dims; axis++) {
    uint64_t first = origin ? origin[axis] : 0;
    if (first > whole->size[axis] || box->size[axis] > whole->size[axis] - first) {
      return ZEST_FAIL(
          stream, ZEST_ERROR_ARGUMENT,
          "The box lies outside the array: along axis %u, counted from x, it takes %" PRIu64
          " values from %" PRIu64 ", of %" PRIu64 ".",
          axis, box->size[axis], first, whole->size[axis]);
    }
  }
  return ZEST_OK;
}

/* ---- Slabs ---- */

/* Moves the box to where this block of the stack lies, and returns that block's stratum. */
static uint64_t move_to_block(zest_stacking *box, uint64_t block) {
  for (zest_axis *along = box->coded; along < box->coded + box->dims - 1; along++) {
    along->first = block % zest_blocks_along(along->size) * 4;
    block /= zest_blocks_along(along->size);
  }
  zest_stratum stratum = zest_identify_stratum(box, block);
  box->coded[box->dims - 1].first = 4 * stratum.number;
  for (zest_axis *along = box->separate; along < box->separate + box->separate_axes; along++) {
    along->first = stratum.part % along->size;
    stratum.part /= along->size;
  }
  return block;
}

/* Axes come in the order in which the stream passes along them, `step` places at a time. Once one
 * is cut, the later ones can take only one step. */
static bool takes_next_steps(const zest_axis *along, uint64_t step, bool *is_cut) {
  uint64_t left = along->size - along->first;
  bool follows = (along->count == left || (along->count < left && along->count % step == 0)) &&
                 (!*is_cut || along->count <= step);
  *is_cut |= along->count < along->size;
  return follows;
}

static bool is_consecutive(const zest_stacking *box) {
  bool follows = true;
  bool is_cut = false;
  for (unsigned axis = 0; axis + 1 < box->dims; axis++) {
    follows &= takes_next_steps(&box->coded[axis], 4, &is_cut);
  }
  for (unsigned axis = 0; axis <= box->separate_axes; axis++) {
    follows &= axis != box->inner_axes || takes_next_steps(&box->coded[box->dims - 1], 4, &is_cut);
    follows &= axis == box->separate_axes || takes_next_steps(&box->separate[axis], 1, &is_cut);
  }
  return follows;
}

zest_status zest_run_on_slab(zest_stream *stream, const zest_array_plan *plan, uint64_t block,
                             const zest_array *slab, const void *data, zest_chunk_task *task,
                             void *shared) {
  zest_stacking box = zest_stack_box(plan, slab, NULL, data);
  uint64_t first = move_to_block(&box, block);
  if (first == box.parts * box.strata) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The array, %s, has no more slabs.",
                     zest_describe_array(&plan->array).text);
  }
  if (!is_consecutive(&box)) {
    return ZEST_FAIL(
        stream, ZEST_ERROR_ARGUMENT,
        "The blocks of a slab of %s do not come next in the stream: cut only the array's "
        "slowest axis, to a multiple of 4 or to what is left.",
        zest_describe_array(slab).text);
  }
  uint64_t strata = zest_blocks_along(box.coded[box.dims - 1].count);
  for (unsigned axis = 0; axis < box.separate_axes; axis++) {
    strata *= box.separate[axis].count;
  }
  zest_chunker chunker;
  zest_status status = zest_open_chunker(stream, plan, &box, task, shared, &chunker);
  status = status == ZEST_OK ? zest_run_chunks(&chunker, first, first + strata) : status;
  zest_close_chunker(&chunker);
  return status;
}

/* ---- Regions ---- */

/* Strata that are yet to be decoded, and how many unwanted ones may lie between two of them. */
typedef struct pending_strata {
  zest_chunker *chunker;
  uint64_t slack;
  uint64_t first;
  uint64_t end;
} pending_strata;

static zest_status add_strata(pending_strata *pending, uint64_t first, uint64_t end) {
  if (pending->end && first > pending->end + pending->slack) {
    ZEST_TRY(zest_run_chunks(pending->chunker, pending->first, pending->end));
    pending->end = 0;
  }
  pending->first = pending->end ? pending->first : first;
  pending->end = end;
  return ZEST_OK;
}

/* The array's number for the box's part of this number. */
static uint64_t part_in_array(const zest_stacking *box, uint64_t in_box) {
  uint64_t part = 0;
  uint64_t step = 1;
  for (const zest_axis *along = box->separate; along < box->separate + box->separate_axes;
       along++) {
    part += (along->first + in_box % along->count) * step;
    in_box /= along->count;
    step *= along->size;
  }
  return part;
}

static zest_status run_on_strata(zest_chunker *chunker, const zest_stacking *box) {
  const zest_axis *slowest = &box->coded[box->dims - 1];
  uint64_t begin = slowest->first / 4;
  uint64_t strata = zest_blocks_along(slowest->first + slowest->count) - begin;
  pending_strata pending = {chunker, .slack = SLACK_VALUES / 4};
  uint64_t inner = 1;
  uint64_t parts = 1;
  for (unsigned axis = 0; axis + 1 < box->dims; axis++) {
    pending.slack /= zest_max(box->coded[axis].count, 4);
  }
  for (unsigned axis = 0; axis < box->separate_axes; axis++) {
    parts *= box->separate[axis].count;
    inner = axis < box->inner_axes ? parts : inner;
  }
  for (uint64_t part = 0; part < parts; part += inner) {
    uint64_t lowest = part_in_array(box, part);
    uint64_t width = part_in_array(box, part + inner - 1) + 1 - lowest;
    uint64_t first = zest_place_stratum(box, (zest_stratum){lowest, begin});
    uint64_t together = box->inner - width <= pending.slack ? strata : 1;
    for (uint64_t done = 0; done < strata; done += together, first += box->inner) {
      ZEST_TRY(add_strata(&pending, first, first + (together - 1) * box->inner + width));
    }
  }
  return zest_run_chunks(chunker, pending.first, pending.end);
}

zest_status zest_run_on_region(zest_stream *stream, const zest_array_plan *plan,
                               const uint64_t *origin, const zest_array *box, void *data,
                               zest_chunk_task *task, void *shared) {
  zest_stacking placed = zest_stack_box(plan, box, origin, data);
  zest_chunker chunker;
  zest_status status = zest_open_chunker(stream, plan, &placed, task, shared, &chunker);
  status = status == ZEST_OK ? run_on_strata(&chunker, &placed) : status;
  zest_close_chunker(&chunker);
  return status;
}

/* ---- Missing values ---- */

bool zest_repeats_values(const zest_array_plan *plan) {
  if (!plan->is_stacked || !zest_array_values(&plan->array)) {
    return false;
  }
  zest_stacking whole = zest_stack_box(plan, &plan->array, NULL, NULL);
  return whole.parts > 1 && whole.coded[whole.dims - 1].size % 4;
}

uint64_t zest_count_own_missing(const zest_array_plan *plan, const zest_missing_runs *missing) {
  zest_stacking whole = zest_stack_box(plan, &plan->array, NULL, NULL);
  uint64_t count = 0;
  for (zest_run_cursor at = zest_first_run(missing); at.has_run; zest_next_run(&at)) {
    count += zest_own_places_below(&whole, at.run.start + at.run.length) -
             zest_own_places_below(&whole, at.run.start);
  }
  return count;
}
