#include "command/region.h"

#include <inttypes.h>

/* Reading this much in vain is cheaper than another call. */
enum { SLACK_BYTES = 1 << 16 };

box chosen_region(const session *run) {
  const bounds *region = &run->chosen->region;
  const zest_field *field = &run->field;
  if (region->dims != field->dims) {
    fail("--region has %u range%s, but the field is %uD: %s", region->dims,
         region->dims == 1 ? "" : "s", field->dims, shape_text(field).text);
  }
  box part = {.field = *field};
  for (unsigned axis = 0; axis < field->dims; axis++) {
    uint64_t end = region->end[axis] ? region->end[axis] : field->size[axis];
    if (end > field->size[axis] || region->begin[axis] >= end) {
      fail("--region: %" PRIu64 ":%" PRIu64
           " along %c lies outside the field, which is %s, x first",
           region->begin[axis], end, "xyzw"[axis], shape_text(field).text);
    }
    part.origin[axis] = region->begin[axis];
    part.field.size[axis] = end - region->begin[axis];
  }
  return part;
}

static uint64_t blocks_touched(const zest_region *region, unsigned axis) {
  return divide_up(region->origin[axis] % 4 + region->box.size[axis], 4);
}

static size_t bytes_of_own_blocks(const session *run, const zest_region *region) {
  zest_field blocks = run->field;
  for (unsigned axis = 0; axis < blocks.dims; axis++) {
    blocks.size[axis] = 4 * blocks_touched(region, axis);
  }
  return session_bound(run, &blocks);
}

/* A thin box can span the whole stream, so it is halved until little lies between its blocks. */
static void decode_region(source *from, zest_region region, char *values) {
  session *run = from->run;
  zest_window window = {.first_block_bit = from->first_bit, .trailer = from->trailer};
  uint64_t end = 0;
  region.window = &window;
  source_require(from, zest_locate_region(run->stream, &run->field, &region, &window.offset, &end));
  size_t size = end - window.offset;
  unsigned axis = run->field.dims - 1;
  while (axis > 0 && blocks_touched(&region, axis) == 1) {
    axis--;
  }
  if (axis == 0 || size <= bytes_of_own_blocks(run, &region) + SLACK_BYTES) {
    const uint8_t *bytes = source_fetch(from, window.offset, &size);
    source_require(from,
                   zest_decompress_region(run->stream, &run->field, &region, values, bytes, size));
    return;
  }
  uint64_t half = blocks_touched(&region, axis) / 2 * 4 - region.origin[axis] % 4;
  zest_region rest = region;
  region.box.size[axis] = half;
  rest.origin[axis] += half;
  rest.box.size[axis] -= half;
  decode_region(from, region, values);
  decode_region(from, rest,
                values +
                    half * (uint64_t)region.box.stride[axis] * zest_type_size(region.box.type));
}

void decode_box(source *from, const box *part, void *values) {
  zest_region region = {.box = part->field};
  uint64_t stride = 1;
  for (unsigned axis = 0; axis < part->field.dims; axis++) {
    region.origin[axis] = part->origin[axis];
    region.box.stride[axis] = (int64_t)stride;
    stride *= part->field.size[axis];
  }
  decode_region(from, region, values);
}
