/* The stream that -z names, opened with the library's reader. */
#ifndef COMMAND_STREAM_INPUT_H
#define COMMAND_STREAM_INPUT_H

#include "command/session.h"

/* The reader refers to this, so it must not move. */
typedef struct stream_input {
  session *run;
  input file;
  zest_reader *reader;
  const char *activity; /* shown with the share of the file that has been read; may be NULL */
} stream_input;

/* Sets the session's format from the header or the options. A pipe is spooled if `needs_seeking`,
 * or if the reader would do better with a file. */
void stream_input_open(stream_input *from, session *run, bool needs_seeking);

/* Fails with the library's sentence, after the file's name. Otherwise leaves what the reader now
 * knows in the session. */
void stream_input_require(const stream_input *from, zest_status status);

/* Gives the reader's warnings. */
void stream_input_close(stream_input *from);

#endif
