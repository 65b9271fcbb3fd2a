/* The header of NumPy's .npy format, versions 1 to 3. No I/O happens here. */
#ifndef COMMAND_NPY_HEADER_H
#define COMMAND_NPY_HEADER_H

#include "common/names.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_WRITTEN_BYTES = 192, NPY_HEADER_LIMIT = 1 << 20 };

typedef struct npy_header {
  zest_field field; /* x is NumPy's last axis, in either order of storage */
  bool big_endian;
  bool fortran_order;
} npy_header;

/* The header's whole length, from its first 12 bytes; 0 if there is a `problem`. */
size_t npy_header_length(const uint8_t *bytes, size_t size, short_text *problem);

/* `bytes` starts at the magic. */
bool npy_parse_header(const uint8_t *bytes, size_t size, npy_header *header, short_text *problem);

/* Describes a little-endian array in C order, and returns the length. */
size_t npy_write_header(const zest_field *field, char bytes[NPY_WRITTEN_BYTES]);

#endif
