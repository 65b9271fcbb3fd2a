#include "serial/common/output.h"

#include <string.h>

void zest_output_open(zest_output *output, uint8_t *buffer, uint64_t begin, uint64_t end,
                      uint64_t start_bit) {
  output->buffer = buffer;
  output->begin = begin;
  output->end = end;
  output->byte = start_bit / 8;
  output->bit = start_bit % 8;
  bool continues = output->bit && output->byte >= begin && output->byte < end;
  output->stage[0] = continues ? buffer[output->byte] & ((1U << output->bit) - 1) : 0;
}

static void deliver(const zest_output *output, uint64_t bytes) {
  uint64_t from = zest_max(output->byte, output->begin);
  uint64_t to = zest_min(output->byte + bytes, output->end);
  if (from < to) {
    memcpy(output->buffer + from, (const uint8_t *)output->stage + (from - output->byte),
           to - from);
  }
}

void zest_output_drain(zest_output *output) {
  uint64_t words = output->bit / 64;
  deliver(output, 8 * words);
  output->stage[0] = output->stage[words];
  output->byte += 8 * words;
  output->bit %= 64;
}

uint8_t *zest_output_reserve(zest_output *output, uint64_t bytes) {
  uint64_t first = output->byte + output->bit / 8;
  if (output->bit % 8 || first < output->begin || first + bytes > output->end) {
    return NULL;
  }
  deliver(output, output->bit / 8);
  output->byte = first + bytes;
  output->bit = output->stage[0] = 0;
  return output->buffer + first;
}

void zest_output_zeros(zest_output *output, uint64_t count) {
  while (count) {
    zest_output_drain(output);
    uint64_t step = zest_min(count, ZEST_STAGE_FULL_BITS);
    output->bit += step;
    memset(output->stage + 1, 0, output->bit / 64 * 8);
    count -= step;
  }
}

uint64_t zest_output_close(zest_output *output) {
  deliver(output, zest_divide_up(output->bit, 8));
  return 8 * output->byte + output->bit;
}
