#ifndef COMMAND_VERIFY_H
#define COMMAND_VERIFY_H

#include "command/session.h"

/* Fails if the decoded values break a promise, or a warning says that values were lost. */
void verify(const session *run);

#endif
