/* What can be done with the rest of a pipe. */
#ifndef COMMAND_SPOOL_H
#define COMMAND_SPOOL_H

#include "command/files.h"

/* The whole length. The rest of a pipe is thrown away, but an endless one is given up on: then
 * `exact` is false. */
uint64_t input_length(input *file, bool *exact);

/* Moves what is left of a pipe, up to offset `limit`, to a scratch file, which it returns. */
input input_spool(input *pipe, uint64_t limit);

#endif
