#ifndef COMMAND_HELP_H
#define COMMAND_HELP_H

extern const char help_text[];

#endif
