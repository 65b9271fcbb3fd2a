#include "serial/coder/tables.h"

#include <pthread.h>

#include "codec/plain_planes.h"

zest_tables zest_coder_tables;

static zest_1d_code encode_two_planes(unsigned known, unsigned planes) {
  uint8_t bytes[2] = {0};
  zest_plain_bits out = {bytes, 0, 16};
  uint64_t digits[4] = {planes, planes >> 1, planes >> 2, planes >> 3};
  known = zest_plain_encode_plane(&out, digits, 4, 0, known);
  known = zest_plain_encode_plane(&out, digits, 4, 4, known);
  return (zest_1d_code){(uint16_t)(bytes[0] | bytes[1] << 8), (uint8_t)out.bit, (uint8_t)known};
}

static zest_1d_step decode_window(unsigned known, unsigned window) {
  unsigned length = 31 - __builtin_clz(window);
  unsigned budget = length < ZEST_1D_WINDOW ? length : UINT8_MAX;
  uint8_t byte = (uint8_t)window;
  zest_plain_bits in = {&byte, 0, length};
  zest_1d_step step = {0};
  while (step.count < ZEST_1D_STEP_PLANES && in.bit < length) {
    uint64_t digits[4] = {0};
    known = zest_plain_decode_plane(&in, digits, 4, 0, known, budget);
    if (in.bit > ZEST_1D_WINDOW && length == ZEST_1D_WINDOW) {
      break;
    }
    step.planes |= (digits[0] | digits[1] << 1 | digits[2] << 2 | digits[3] << 3) << 4 * step.count;
    step.known = (uint8_t)known;
    for (unsigned plane = step.count++; plane < ZEST_1D_STEP_PLANES; plane++) {
      step.length[plane] = (uint8_t)zest_min(in.bit, length);
    }
  }
  return step;
}

static void fill_doubling(zest_tables *tables, unsigned byte) {
  for (unsigned place = 0; place < 8; place++) {
    if (byte >> place & 1) {
      tables->doubled[byte] |= 3U << (place + tables->ones[byte]);
      tables->undoubled[byte] |= 1U << (place - tables->ones[byte]);
      tables->ones[byte]++;
    }
  }
}

static void fill_tables(void) {
  zest_tables *tables = &zest_coder_tables;
  for (unsigned byte = 0; byte < 256; byte++) {
    fill_doubling(tables, byte);
  }
  for (unsigned known = 0; known < ZEST_1D_STATES; known++) {
    for (unsigned planes = 0; planes < 256; planes++) {
      tables->encode_1d[known][planes] = encode_two_planes(known, planes);
    }
    for (unsigned window = 1; window < 2U << ZEST_1D_WINDOW; window++) {
      tables->decode_1d[known][window] = decode_window(known, window);
    }
  }
}

void zest_prepare_tables(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_tables);
}
