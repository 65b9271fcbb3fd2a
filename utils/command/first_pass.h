/* What must be known of the whole field before its first block is coded: its range, its largest
 * magnitude, or the tolerance that meets a target. */
#ifndef COMMAND_FIRST_PASS_H
#define COMMAND_FIRST_PASS_H

#include "command/arrays.h"
#include "command/session.h"

bool needs_first_pass(const session *run);

/* Completes the stream's mode and the session's. `values` has room for a slab, and a field of one
 * slab is left in it. */
void run_first_pass(session *run, array_reader *array, void *values);

#endif
