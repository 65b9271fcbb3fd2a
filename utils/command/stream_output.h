/* An output as the file that the library writes a stream to. */
#ifndef COMMAND_STREAM_OUTPUT_H
#define COMMAND_STREAM_OUTPUT_H

#include "command/files.h"

/* The callbacks refer to this, so it must not move. */
typedef struct stream_output {
  output *file;
  void *copies[2]; /* one is filled while the other is being written */
  size_t capacities[2];
  unsigned turn;
} stream_output;

zest_io stream_output_open(stream_output *to, output *file);
void stream_output_close(stream_output *to);

#endif
