/* The header of NumPy's .npy format, versions 1 to 3. No I/O happens here. */
#ifndef COMMAND_NPY_HEADER_H
#define COMMAND_NPY_HEADER_H

#include "common/shapes.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_WRITTEN_BYTES = 320, NPY_HEADER_LIMIT = 1 << 20 };

/* The header's whole length, from its first 12 bytes; 0 if there is a `problem`. */
size_t npy_header_length(const uint8_t *bytes, size_t size, short_text *problem);

/* `bytes` starts at the magic. The array's layout tells the order of its axes and of its bytes. */
bool npy_parse_header(const uint8_t *bytes, size_t size, zest_array *array, short_text *problem);

/* Writes what NumPy would, and returns the length. */
size_t npy_write_header(const zest_array *array, char bytes[NPY_WRITTEN_BYTES]);

#endif
