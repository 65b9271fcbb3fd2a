#include "serial/planes/tables.h"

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

static void fill_search(zest_1d_searches *searches, unsigned plane, unsigned known) {
  uint8_t byte = 0;
  zest_plain_bits out = {&byte, 0, 8};
  uint64_t digits[4] = {plane, plane >> 1, plane >> 2, plane >> 3};
  zest_plain_encode_plane(&out, digits, 4, 0, known);
  searches->bits[plane] = (uint8_t)(byte >> known << known);
  searches->length[plane] = (uint8_t)out.bit;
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

/* Coefficient i, up to the third, becomes known in plane[i], where its bit is digit[i]. */
static zest_1d_shape shape_of(const unsigned plane[3], const unsigned digit[3]) {
  zest_1d_shape shape = {.digits = UINT64_MAX, .implied = 63, .third = (uint8_t)plane[2]};
  for (unsigned now = 0, bit = 0; now < ZEST_1D_SHAPE_PLANES; now++) {
    for (unsigned i = 0; i < 4 && (!i || plane[i - 1] <= now); i++) {
      bool after_zero = i && plane[i - 1] == now && !digit[i - 1];
      if (i < 3 && plane[i] == now && !after_zero) {
        shape.digits ^= (uint64_t)1 << bit++;
      }
      if (i == 3 && after_zero) {
        shape.implied = (uint8_t)(4 * now + i);
      } else {
        shape.places |= (uint64_t)1 << (4 * now + i);
        bit++;
      }
    }
    shape.lengths[now + 1] = (uint8_t)bit;
  }
  return shape;
}

/* A step of 0 is a coefficient of 0, which the next follows with no test. Step n is a 1, and a test
 * that succeeds n - 1 planes later. */
static void fill_shapes(zest_tables *tables, unsigned second_step, unsigned third_step) {
  unsigned second = second_step - (second_step > 0), gap = third_step - (third_step > 0);
  for (unsigned last = 0; last < 2; last++) {
    tables->shapes_1d[second_step][1 + (third_step > 0) + 3 * gap][last] = shape_of(
        (unsigned[]){0, second, second + gap}, (unsigned[]){second_step > 0, third_step > 0, last});
  }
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
  for (unsigned plane = 0; plane < 16; plane++) {
    fill_search(&tables->first_searches_1d, plane, 0);
    fill_search(&tables->later_searches_1d, plane, __builtin_ctz(plane | 8) + 1);
  }
  for (unsigned second = 0; second <= ZEST_1D_SHAPE_PLANES; second++) {
    for (unsigned third = 0; third <= ZEST_1D_SHAPE_PLANES; third++) {
      fill_shapes(tables, second, third);
    }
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
