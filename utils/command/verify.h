#ifndef COMMAND_VERIFY_H
#define COMMAND_VERIFY_H

#include "command/session.h"

/* Prints the library's warnings. With --verify, fails if the decoded values break a promise. */
void judge_promises(const session *run);

#endif
