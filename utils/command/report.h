#ifndef COMMAND_REPORT_H
#define COMMAND_REPORT_H

#include "command/session.h"

/* The statistics line, --info and --timing, as text or as one JSON object. */
void print_report(const session *run);

#endif
