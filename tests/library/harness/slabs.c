#include "slabs.h"

/* Slabs are one block thick along the axes above `cut`, and whole along those below it. */
typedef struct slab_cursor {
  const array *values;
  unsigned cut;
  uint64_t origin[4];
  zest_field slab;
  size_t offset; /* of the slab's first value in the array's memory */
} slab_cursor;

static slab_cursor before_first_slab(uint64_t *random, const array *values) {
  unsigned dims = values->field.dims;
  slab_cursor at = {values, .cut = one_in(random, 3) ? random_below(random, dims) : dims - 1};
  at.slab = values->field;
  memcpy(at.slab.stride, values->stride, sizeof at.slab.stride);
  at.slab.size[at.cut] = 0;
  return at;
}

static bool next_slab(uint64_t *random, slab_cursor *at) {
  const zest_field *whole = &at->values->field;
  unsigned axis = at->cut;
  for (; axis < whole->dims; at->origin[axis++] = 0) {
    at->origin[axis] += at->slab.size[axis];
    if (at->origin[axis] < whole->size[axis]) {
      break;
    }
  }
  if (axis == whole->dims) {
    return false;
  }
  for (axis = at->cut; axis < whole->dims; axis++) {
    uint64_t left = whole->size[axis] - at->origin[axis];
    uint64_t size = axis > at->cut ? 4 : 4 + 4 * random_below(random, whole->size[axis] / 4 + 1);
    at->slab.size[axis] = size < left ? size : left;
  }
  at->offset = (size_t)(value_address(at->values, at->origin) - at->values->memory.bytes);
  return true;
}

zest_status write_slabs(zest_stream *stream, sample *given, const zest_io *io, array *decoded,
                        zest_summary *summary) {
  zest_writer *writer;
  zest_status status = zest_writer_open(stream, io, &given->values.field, &writer);
  if (status != ZEST_OK) {
    return status;
  }
  placed from = place_array(&given->random, &given->values, ANY_MEMORY);
  placed to = decoded ? place_array(&given->random, decoded, ANY_MEMORY) : (placed){0};
  slab_cursor at = before_first_slab(&given->random, &given->values);
  while (status == ZEST_OK && next_slab(&given->random, &at)) {
    status = zest_writer_next(writer, &at.slab, from.bytes + at.offset,
                              decoded ? to.bytes + at.offset : NULL);
  }
  CHECK_STATUS(zest_writer_close(writer, summary), status);
  take_back(&from, NULL);
  if (decoded) {
    take_back(&to, decoded->memory.bytes);
  }
  return status;
}

zest_status read_slabs(zest_stream *stream, uint64_t *random, const zest_io *io, array *decoded,
                       zest_summary *summary) {
  zest_field field = decoded->field;
  zest_reader *reader;
  zest_status status = zest_reader_open(stream, io, &field, &reader);
  if (status != ZEST_OK) {
    return status;
  }
  CHECK(field.type == decoded->field.type && field.dims == decoded->field.dims &&
        memcmp(field.size, decoded->field.size, field.dims * sizeof *field.size) == 0);
  placed to = place_array(random, decoded, ANY_MEMORY);
  slab_cursor at = before_first_slab(random, decoded);
  while (status == ZEST_OK && next_slab(random, &at)) {
    status = zest_reader_next(reader, &at.slab, to.bytes + at.offset);
  }
  CHECK_STATUS(zest_reader_close(reader, summary), status);
  take_back(&to, decoded->memory.bytes);
  return status;
}
