#include "gpu/geometry.h"

/* Prefetched values must arrive before they are wanted, and still be in the cache then. */
enum { LEAST_BYTES_AHEAD = 3 << 20, MOST_BYTES_AHEAD = 8 << 20 };

static void look_ahead(gpu_box *box, const zest_coding *coding) {
  uint64_t layers = box->along[coding->dims - 1].value;
  uint64_t layer_bytes = box->blocks / layers * zest_block_values(coding->dims) * coding->width / 8;
  uint64_t distance = zest_divide_up(LEAST_BYTES_AHEAD, layer_bytes);
  if (layer_bytes <= MOST_BYTES_AHEAD && distance + 1 < layers) {
    box->prefetching_layers = layers - distance - 1;
    box->ahead = (int64_t)distance * 4 * box->stride[coding->dims - 1];
  }
}

static gpu_halves halves_of(const zest_view *view) {
  zest_widener kind = view->in_place ? view->in_place->kind : ZEST_WIDEN_NOTHING_32;
  return kind == ZEST_WIDEN_FLOAT16    ? GPU_FLOAT16
         : kind == ZEST_WIDEN_BFLOAT16 ? GPU_BFLOAT16
                                       : GPU_NO_HALVES;
}

int64_t gpu_value_bytes(const zest_view *view, const zest_coding *coding) {
  return halves_of(view) ? 2 : coding->width / 8;
}

static gpu_strata strata_of(const zest_in_place *array, int64_t value_bytes, uint64_t first_slice) {
  return (gpu_strata){gpu_make_divisor(array->inner),
                      gpu_make_divisor(zest_blocks_along(array->slices)),
                      array->inner_stride * value_bytes, array->outer_stride * value_bytes,
                      (uint32_t)(first_slice / 4)};
}

static bool has_rows_of(const gpu_box *box, int64_t packet_bytes) {
  int64_t strides = box->strata.inner_stride | box->strata.outer_stride;
  return (strides | box->stride[1] | box->stride[2] | box->stride[3]) % packet_bytes == 0;
}

gpu_box gpu_make_box(const zest_view *view, const zest_coding *coding, const uint64_t origin[4]) {
  gpu_box box = {.data = view->data,
                 .blocks = 1,
                 .whole_blocks = true,
                 .stacked = gpu_is_stacked(view),
                 .halves = halves_of(view)};
  int64_t value_bytes = gpu_value_bytes(view, coding);
  for (unsigned axis = 0; axis < 4; axis++) {
    bool used = axis < coding->dims;
    box.stride[axis] = used && view->size[axis] > 1 ? view->stride[axis] * value_bytes : 0;
    box.skew[axis] = used && origin ? origin[axis] % 4 : 0;
    box.data = (char *)((uintptr_t)box.data - box.skew[axis] * (uint64_t)box.stride[axis]);
    uint64_t end = box.skew[axis] + view->size[axis];
    box.along[axis] = gpu_make_divisor(zest_blocks_along(end));
    if (box.stacked && axis + 1 == coding->dims) {
      box.strata = strata_of(view->in_place, value_bytes, origin ? origin[axis] : 0);
      end = view->in_place->slices;
    }
    box.last_places[axis] = (end - 1) % 4 + 1;
    box.blocks *= box.along[axis].value;
    box.whole_blocks &= !used || (box.skew[axis] == 0 && end % 4 == 0);
  }
  box.packed_rows = view->stride[0] == 1 && !box.halves && has_rows_of(&box, 16);
  box.packed_halves = view->stride[0] == 1 && box.halves && has_rows_of(&box, 8);
  box.whole_lines = box.skew[0] == 0 && box.last_places[0] == 4;
  box.packed_blocks = box.packed_rows && !box.skew[0] ? view->size[0] / 4 : 0;
  look_ahead(&box, coding);
  return box;
}

gpu_runs gpu_make_runs(const gpu_box *box, const uint64_t corner[4], const uint64_t field_size[4],
                       unsigned entry_shift) {
  gpu_runs runs = {.blocks = 1, .field_blocks = 1, .entry_shift = entry_shift};
  bool spans_field = true;
  for (unsigned axis = 0; axis < 4; axis++) {
    uint64_t along = zest_blocks_along(field_size[axis]);
    runs.block_stride[axis] = runs.field_blocks;
    runs.first_block += corner[axis] * runs.field_blocks;
    runs.field_blocks *= along;
    runs.blocks *= spans_field ? box->along[axis].value : 1;
    spans_field &= box->along[axis].value == along;
  }
  runs.count = box->blocks / runs.blocks;
  uint64_t last_in_entry = ((uint64_t)1 << entry_shift) - 1;
  uint64_t lead = runs.count == 1 ? runs.first_block & last_in_entry : last_in_entry;
  runs.entries = gpu_make_divisor(zest_shift_up(lead + runs.blocks, entry_shift));
  return runs;
}
