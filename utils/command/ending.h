/* What follows a stream's blocks: padding, a trailer, or bytes that do not belong. */
#ifndef COMMAND_ENDING_H
#define COMMAND_ENDING_H

#include "command/source.h"

/* Loads a seekable file's trailer, if it has one. Fails if it is `expected` and absent. */
void find_trailer(source *from, bool expected);

/* Reads the whole stream if there is a checksum. Fails if one is `required` and absent. */
void verify_checksum(source *from, bool required);

/* After the last block: sets the session's size and returns the number of bytes left over. */
uint64_t check_ending(source *from);

/* The same, with a warning if any are. */
void finish_stream(source *from);

#endif
