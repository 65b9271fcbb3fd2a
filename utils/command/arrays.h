/* Files of uncompressed values, raw or .npy, read and written a box at a time. */
#ifndef COMMAND_ARRAYS_H
#define COMMAND_ARRAYS_H

#include "command/boxes.h"
#include "command/files.h"
#include "command/options.h"

typedef struct array_layout {
  zest_array shape;
  uint64_t start; /* the byte at which the values begin */
  bool big_endian;
} array_layout;

typedef struct array_reader {
  input file;
  array_layout layout;
  bool is_npy;
  bool has_x_slowest; /* so it must be transposed before it is read */
} array_reader;

/* Opens -i. A file of the wrong length is refused here, a pipe when that comes to light. */
array_reader array_open(const options *chosen);
void array_allow_seeking(array_reader *array);
void array_read(array_reader *array, const box *part, void *values);
void array_close(array_reader *array);

typedef struct array_writer {
  output *file;
  array_layout layout;
} array_writer;

bool writes_npy(const options *chosen);

/* Starts -o, which will be given these tiles in turn. */
array_writer array_create(const options *chosen, output *file, const tiling *tiles);

/* As output_write_behind. May leave the values byte-swapped. */
void array_write(array_writer *array, const box *part, void *values);

#endif
