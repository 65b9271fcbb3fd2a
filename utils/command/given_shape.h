/* What the command line says of an array, beside what a file says. */
#ifndef COMMAND_GIVEN_SHAPE_H
#define COMMAND_GIVEN_SHAPE_H

#include "command/options.h"

/* Fails if a type or shape was given that is not the one that the file `name` says it has. Axes of
 * length 1 do not count. */
void require_agreement(const options *chosen, const zest_array *stored, const char *name);

/* With the shape on the command line, if there is one; it may have more or fewer axes of length 1.
 * No axis is separate. */
zest_array as_given(const options *chosen, const zest_array *stored);

/* With the axes of --separate. */
zest_array with_separate_axes(const options *chosen, const zest_array *array);

/* The separate axes by NumPy's numbers, rising. Returns their count. */
unsigned list_separate_axes(const zest_array *array, uint64_t numbers[ZEST_MAX_AXES]);

/* The same as --separate takes them. */
short_text separate_text(const zest_array *array);

/* zfp's command writes a header only when asked. An array that zfp does not know gets one unless
 * that is declined. */
bool wants_header(const options *chosen, const zest_array *array);

/* Whether a stream is taken to start with a header. */
bool expects_header(const options *chosen);

#endif
