#include "field.h"

#include "backend/backend.h"

#include <stdlib.h>

zest_field zest_field_from_zfp(const zfp_field *field) {
  return (zest_field){.type = field->type,
                      .dims = zfp_field_dimensionality(field),
                      .size = {field->nx, field->ny, field->nz, field->nw},
                      .stride = {field->sx, field->sy, field->sz, field->sw}};
}

size_t zfp_type_size(zfp_type type) {
  return type <= zfp_type_double ? zest_type_size((zest_type)type) : 0;
}

zfp_field *zfp_field_4d(void *data, zfp_type type, size_t nx, size_t ny, size_t nz, size_t nw) {
  zfp_field *field = malloc(sizeof *field);
  if (field) {
    *field = (zfp_field){.type = type, .nx = nx, .ny = ny, .nz = nz, .nw = nw, .data = data};
  }
  return field;
}

zfp_field *zfp_field_3d(void *data, zfp_type type, size_t nx, size_t ny, size_t nz) {
  return zfp_field_4d(data, type, nx, ny, nz, 0);
}

zfp_field *zfp_field_2d(void *data, zfp_type type, size_t nx, size_t ny) {
  return zfp_field_3d(data, type, nx, ny, 0);
}

zfp_field *zfp_field_1d(void *data, zfp_type type, size_t nx) {
  return zfp_field_2d(data, type, nx, 0);
}

zfp_field *zfp_field_alloc(void) { return zfp_field_1d(NULL, zfp_type_none, 0); }

void zfp_field_free(zfp_field *field) { free(field); }

void *zfp_field_pointer(const zfp_field *field) { return field->data; }

zfp_type zfp_field_type(const zfp_field *field) { return field->type; }

uint zfp_field_precision(const zfp_field *field) { return 8 * (uint)zfp_type_size(field->type); }

uint zfp_field_dimensionality(const zfp_field *field) {
  return !field->nx ? 0 : !field->ny ? 1 : !field->nz ? 2 : !field->nw ? 3 : 4;
}

size_t zfp_field_blocks(const zfp_field *field) {
  zest_field shape = zest_field_from_zfp(field);
  size_t blocks = shape.dims > 0;
  for (unsigned axis = 0; axis < shape.dims; axis++) {
    blocks *= zest_blocks_along(shape.size[axis]);
  }
  return blocks;
}

size_t zfp_field_size(const zfp_field *field, size_t *size) {
  zest_field shape = zest_field_from_zfp(field);
  size_t values = 1;
  for (unsigned axis = 0; axis < 4; axis++) {
    values *= zest_max(shape.size[axis], 1);
    if (size && axis < shape.dims) {
      size[axis] = shape.size[axis];
    }
  }
  return values;
}

zfp_bool zfp_field_stride(const zfp_field *field, ptrdiff_t *stride) {
  zest_field shape = zest_field_from_zfp(field);
  size_t contiguous = 1;
  for (unsigned axis = 0; stride && axis < shape.dims; axis++) {
    stride[axis] = shape.stride[axis] ? shape.stride[axis] : (ptrdiff_t)contiguous;
    contiguous *= shape.size[axis];
  }
  return field->sx || field->sy || field->sz || field->sw;
}

/* How far a field reaches on each side of its first element, in elements. */
typedef struct reach {
  size_t below;
  size_t above;
} reach;

static reach reach_of(const zfp_field *field) {
  size_t size[4] = {1, 1, 1, 1};
  ptrdiff_t stride[4] = {0};
  zfp_field_size(field, size);
  zfp_field_stride(field, stride);
  reach result = {0, 0};
  for (unsigned axis = 0; axis < 4; axis++) {
    size_t last = (size[axis] - 1) * (size_t)stride[axis];
    if (stride[axis] < 0) {
      result.below -= last;
    } else {
      result.above += last;
    }
  }
  return result;
}

static size_t elements_spanned(const zfp_field *field) {
  reach sides = reach_of(field);
  return sides.below + 1 + sides.above;
}

void *zfp_field_begin(const zfp_field *field) {
  return field->data ? (char *)field->data - reach_of(field).below * zfp_type_size(field->type)
                     : NULL;
}

size_t zfp_field_size_bytes(const zfp_field *field) {
  return elements_spanned(field) * zfp_type_size(field->type);
}

zfp_bool zfp_field_is_contiguous(const zfp_field *field) {
  return elements_spanned(field) == zfp_field_size(field, NULL);
}

void zfp_field_set_pointer(zfp_field *field, void *data) { field->data = data; }

zfp_type zfp_field_set_type(zfp_field *field, zfp_type type) {
  if (!zfp_type_size(type)) {
    return zfp_type_none;
  }
  field->type = type;
  return type;
}

void zfp_field_set_size_4d(zfp_field *field, size_t nx, size_t ny, size_t nz, size_t nw) {
  field->nx = nx;
  field->ny = ny;
  field->nz = nz;
  field->nw = nw;
}

void zfp_field_set_size_3d(zfp_field *field, size_t nx, size_t ny, size_t nz) {
  zfp_field_set_size_4d(field, nx, ny, nz, 0);
}

void zfp_field_set_size_2d(zfp_field *field, size_t nx, size_t ny) {
  zfp_field_set_size_3d(field, nx, ny, 0);
}

void zfp_field_set_size_1d(zfp_field *field, size_t nx) { zfp_field_set_size_2d(field, nx, 0); }

void zfp_field_set_stride_4d(zfp_field *field, ptrdiff_t sx, ptrdiff_t sy, ptrdiff_t sz,
                             ptrdiff_t sw) {
  field->sx = sx;
  field->sy = sy;
  field->sz = sz;
  field->sw = sw;
}

void zfp_field_set_stride_3d(zfp_field *field, ptrdiff_t sx, ptrdiff_t sy, ptrdiff_t sz) {
  zfp_field_set_stride_4d(field, sx, sy, sz, 0);
}

void zfp_field_set_stride_2d(zfp_field *field, ptrdiff_t sx, ptrdiff_t sy) {
  zfp_field_set_stride_3d(field, sx, sy, 0);
}

void zfp_field_set_stride_1d(zfp_field *field, ptrdiff_t sx) {
  zfp_field_set_stride_2d(field, sx, 0);
}
