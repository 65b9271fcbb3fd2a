#ifndef COMMAND_INDEXING_H
#define COMMAND_INDEXING_H

#include "command/source.h"

/* Gives a variable-rate source an index in memory, beside what its trailer already holds. */
void index_in_memory(source *from);

#endif
