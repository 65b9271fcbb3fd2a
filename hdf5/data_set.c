#include "data_set.h"

#include "storage/values.h"

#include <string.h>

static zest_type integer_type(const hdf5_library *hdf5, hid_t type) {
  bool is_signed = hdf5->H5Tget_sign(type) == H5T_SGN_2;
  switch (hdf5->H5Tget_size(type)) {
  case 1:
    return is_signed ? ZEST_INT8 : ZEST_UINT8;
  case 2:
    return is_signed ? ZEST_INT16 : ZEST_UINT16;
  case 4:
    return is_signed ? ZEST_INT32 : ZEST_UINT32;
  case 8:
    return is_signed ? ZEST_INT64 : ZEST_UINT64;
  default:
    return 0;
  }
}

/* HDF5 describes a float by its fields, and has names for the 16-bit ones only in later releases.
 */
static zest_type floating_type(const hdf5_library *hdf5, hid_t type) {
  static const struct {
    zest_type type;
    size_t exponent_bits;
  } known[] = {{ZEST_FLOAT16, 5}, {ZEST_BFLOAT16, 8}, {ZEST_FLOAT, 8}, {ZEST_DOUBLE, 11}};
  size_t sign_place, exponent_place, exponent_bits, fraction_place, fraction_bits;
  size_t size = hdf5->H5Tget_size(type);
  if (hdf5->H5Tget_fields(type, &sign_place, &exponent_place, &exponent_bits, &fraction_place,
                          &fraction_bits) < 0 ||
      fraction_place != 0 || exponent_place != fraction_bits ||
      sign_place != fraction_bits + exponent_bits || sign_place + 1 != 8 * size) {
    return 0;
  }
  for (size_t number = 0; number < sizeof known / sizeof *known; number++) {
    if (zest_type_size(known[number].type) == size &&
        known[number].exponent_bits == exponent_bits &&
        hdf5->H5Tget_ebias(type) + 1 == (size_t)1 << (exponent_bits - 1)) {
      return known[number].type;
    }
  }
  return 0;
}

/* 0 for a type that zest lacks. */
static zest_type real_type(const hdf5_library *hdf5, hid_t type) {
  int kind = hdf5->H5Tget_class(type);
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) ||
      hdf5->H5Tget_precision(type) != 8 * hdf5->H5Tget_size(type) ||
      (hdf5->H5Tget_order(type) != H5T_ORDER_LE && hdf5->H5Tget_order(type) != H5T_ORDER_BE)) {
    return 0;
  }
  return kind == H5T_INTEGER ? integer_type(hdf5, type) : floating_type(hdf5, type);
}

/* The type of a complex value's parts, or else a copy of the type. Before HDF5 2.0 had a class for
 * complex numbers, h5py and netCDF stored a record of two like members. */
static hid_t open_part(const hdf5_library *hdf5, hid_t type) {
  int kind = hdf5->H5Tget_class(type);
  if (kind == H5T_COMPLEX) {
    return hdf5->H5Tget_super(type);
  }
  if (kind == H5T_COMPOUND && hdf5->H5Tget_nmembers(type) == 2) {
    hid_t first = hdf5->H5Tget_member_type(type, 0);
    hid_t second = hdf5->H5Tget_member_type(type, 1);
    bool is_pair = hdf5->H5Tequal(first, second) > 0 &&
                   hdf5->H5Tget_size(type) == 2 * hdf5->H5Tget_size(first);
    hdf5->H5Tclose(second);
    if (is_pair) {
      return first;
    }
    hdf5->H5Tclose(first);
  }
  return hdf5->H5Tcopy(type);
}

static const char *learn_type(const hdf5_library *hdf5, hid_t type, hid_t part,
                              filter_settings *settings) {
  zest_type found = real_type(hdf5, part);
  if (hdf5->H5Tget_size(part) != hdf5->H5Tget_size(type)) {
    found = found == ZEST_FLOAT    ? ZEST_COMPLEX_FLOAT
            : found == ZEST_DOUBLE ? ZEST_COMPLEX_DOUBLE
                                   : 0;
  }
  if (!found) {
    return "The data set's type is not one that zest codes: integers of 8 to 64 bits, floats of 16 "
           "to 64 bits, and complex numbers of 64 or 128.";
  }
  settings->type = (uint8_t)found;
  settings->flags = hdf5->H5Tget_order(part) == H5T_ORDER_BE ? CHUNK_BIG_ENDIAN : 0;
  return NULL;
}

/* HDF5's default fill, zero, marks nothing as missing. */
static const char *learn_fill(const hdf5_library *hdf5, hid_t properties, hid_t type, hid_t part,
                              filter_settings *settings) {
  double value[ZEST_LARGEST_VALUE_BYTES / sizeof(double)] = {settings->request.fill};
  int outcome;
  if (settings->request.options & OPTION_FILL) {
    outcome = hdf5->H5Tconvert(*hdf5->H5T_NATIVE_DOUBLE_g, part, 1, value, NULL, H5P_DEFAULT);
  } else {
    int defined;
    outcome = hdf5->H5Pfill_value_defined(properties, &defined);
    if (outcome >= 0 && defined != H5D_FILL_VALUE_USER_DEFINED) {
      return NULL;
    }
    outcome = outcome < 0 ? outcome : hdf5->H5Pget_fill_value(properties, type, value);
  }
  if (outcome < 0) {
    return "HDF5 cannot give the fill value in the data set's type.";
  }
  zest_type part_type = zest_part_type(settings->type);
  uint64_t fill = 0;
  memcpy(&fill, value, zest_type_size(part_type));
  if (settings->flags & CHUNK_BIG_ENDIAN) {
    zest_swap_bytes(part_type, &fill, &fill, zest_type_size(part_type));
  }
  settings->fill = fill;
  settings->flags |= CHUNK_HAS_FILL;
  return NULL;
}

static const char *learn_shape(const hdf5_library *hdf5, hid_t properties, zest_chunk_coder *coder,
                               filter_settings *settings) {
  uint64_t size[H5S_MAX_RANK];
  int rank = hdf5->H5Pget_chunk(properties, H5S_MAX_RANK, size);
  if (rank < 0) {
    return "The data set has no chunks.";
  }
  zest_array chunk = {0};
  if (zest_shape_chunk(coder, rank, size, separate_axes(&settings->request, rank), &chunk) !=
      ZEST_OK) {
    return coder->message;
  }
  settings->dims = (uint8_t)chunk.dims;
  settings->separate = (uint8_t)chunk.separate;
  for (unsigned axis = 0; axis < chunk.dims; axis++) {
    if (chunk.size[axis] > UINT32_MAX) {
      return "A chunk must be shorter than 2^32 along each axis.";
    }
    settings->size[axis] = (uint32_t)chunk.size[axis];
  }
  return NULL;
}

const char *describe_data_set(const hdf5_library *hdf5, hid_t properties, hid_t type,
                              zest_chunk_coder *coder, filter_settings *settings) {
  hid_t part = open_part(hdf5, type);
  const char *fault = learn_type(hdf5, type, part, settings);
  fault = fault ? fault : learn_fill(hdf5, properties, type, part, settings);
  hdf5->H5Tclose(part);
  return fault ? fault : learn_shape(hdf5, properties, coder, settings);
}
