/* What the command does. Each task leaves its outputs in the session, not yet committed. */
#ifndef COMMAND_TASKS_H
#define COMMAND_TASKS_H

#include "command/session.h"

void compress_file(session *run);
void decompress_file(session *run);
void add_index(session *run);
void inspect_file(session *run);

#endif
