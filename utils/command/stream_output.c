#include "command/stream_output.h"

#include <stdlib.h>
#include <string.h>

static zest_status write_stream(void *user, uint64_t offset, const void *from, size_t size) {
  stream_output *to = user;
  if (to->file->kind == OUTPUT_DISCARD) {
    return ZEST_OK;
  }
  unsigned turn = to->turn ^= 1;
  if (size > to->capacities[turn]) {
    free(to->copies[turn]);
    to->capacities[turn] = size + size / 4;
    to->copies[turn] = resize_memory(NULL, to->capacities[turn]);
  }
  memcpy(to->copies[turn], from, size);
  output_write_behind(to->file, offset, to->copies[turn], size);
  return ZEST_OK;
}

/* The writer asks for no bytes if it may have to go back, so only then is a pipe spooled. */
static zest_status read_back(void *user, uint64_t offset, void *to, size_t *size) {
  output *file = ((stream_output *)user)->file;
  output_allow_seeking(file);
  output_read_back(file, offset, to, *size);
  return ZEST_OK;
}

zest_io stream_output_open(stream_output *to, output *file) {
  *to = (stream_output){.file = file};
  return (zest_io){.user = to, .read = read_back, .write = write_stream};
}

void stream_output_close(stream_output *to) {
  output_wait(to->file);
  free(to->copies[0]);
  free(to->copies[1]);
}
