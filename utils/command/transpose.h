#ifndef COMMAND_TRANSPOSE_H
#define COMMAND_TRANSPOSE_H

#include "command/arrays.h"

/* Replaces an array that is stored with x slowest by a scratch copy with x fastest, using
 * about twice `limit` bytes. Where a stream has no record of the order, only this way does an array
 * in Fortran order come back with its own shape. */
void transpose_to_scratch(array_reader *array, uint64_t limit);

#endif
