#ifndef COMMAND_REGION_H
#define COMMAND_REGION_H

#include "command/source.h"

/* The box that --region names in the session's field. */
box chosen_region(const session *run);

/* Reads only the parts of the stream that the box needs. At variable rate the source must have an
 * index. */
void decode_box(source *from, const box *part, void *values);

#endif
