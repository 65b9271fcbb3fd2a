/* The encoder writes whole words and runs past a budget before it cuts back, so it works on a stage
 * of its own. Only finished bytes reach the caller's buffer. */
#ifndef ZEST_SERIAL_COMMON_OUTPUT_H
#define ZEST_SERIAL_COMMON_OUTPUT_H

#include "codec/coding.h"

enum {
  ZEST_STAGE_FULL_BITS = 16384,
  ZEST_SHORT_PADDING_BITS = 4096, /* longer padding goes through zest_output_zeros */
  ZEST_STAGE_WORDS =
      (ZEST_STAGE_FULL_BITS + ZEST_DEFAULT_MAXBITS + ZEST_SHORT_PADDING_BITS) / 64 + 16
};

typedef struct zest_output {
  uint8_t *buffer;
  uint64_t begin; /* bytes outside [begin, end) are dropped */
  uint64_t end;
  uint64_t byte; /* where the stage starts in the buffer */
  uint64_t bit;  /* the next one of the stage; its word is zero from there up */
  uint64_t stage[ZEST_STAGE_WORDS];
} zest_output;

/* Bits below `start_bit` are kept. */
void zest_output_open(zest_output *output, uint8_t *buffer, uint64_t begin, uint64_t end,
                      uint64_t start_bit);

/* Moves the stage's whole words to the buffer. */
void zest_output_drain(zest_output *output);

/* Passes the next `bytes` of the buffer, which the caller is to fill. NULL, with nothing done,
 * unless the output is at a whole byte and keeps them all. */
uint8_t *zest_output_reserve(zest_output *output, uint64_t bytes);

void zest_output_zeros(zest_output *output, uint64_t count);

/* Fills the last byte with zeros and returns the bit after the last one written. */
uint64_t zest_output_close(zest_output *output);

#endif
