/* Explains why an input is not as long as its type and shape imply. */
#ifndef COMMAND_LENGTH_ERROR_H
#define COMMAND_LENGTH_ERROR_H

#include "command/arrays.h"

/* If `exact` is false, the input has at least `length` bytes. */
_Noreturn void fail_for_length(const array_reader *array, uint64_t length, bool exact);

#endif
