/* Formats that users give by mistake. */
#ifndef COMMAND_FOREIGN_H
#define COMMAND_FOREIGN_H

#include "command/files.h"

/* Starts the stream of an array that is not plain. */
#define ARRAY_MAGIC "zestar"

/* The rest of a sentence about a file that starts like a well-known format, or NULL. */
const char *foreign_format(const input *file);

#endif
