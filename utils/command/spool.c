#include "command/spool.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 1 << 20, PATIENCE_BYTES = 64 << 20 };

/* Takes a pipe's bytes up to offset `limit`. False if it ends first. */
static bool drain(input *pipe, uint64_t limit, output *copy) {
  char *chunk = resize_memory(NULL, CHUNK_BYTES);
  size_t count = 1;
  while (count && pipe->size < limit) {
    uint64_t offset = pipe->size;
    count = input_read(pipe, offset, chunk, smaller(CHUNK_BYTES, limit - offset));
    output_write(copy, offset, chunk, count);
  }
  free(chunk);
  return count != 0;
}

uint64_t input_length(input *file, bool *exact) {
  output nowhere = output_open(NULL);
  *exact = file->seekable || !drain(file, 2 * file->size + PATIENCE_BYTES, &nowhere);
  return file->size;
}

input input_spool(input *pipe, uint64_t limit) {
  output copy = output_scratch(limit <= PATIENCE_BYTES);
  output_write(&copy, 0, pipe->head, pipe->head_size);
  drain(pipe, limit, &copy);
  input file = output_take_back(&copy);
  file.name = pipe->name;
  return file;
}
