/* Lookup tables of the plane coder. */
#ifndef ZEST_SERIAL_PLANES_TABLES_H
#define ZEST_SERIAL_PLANES_TABLES_H

#include <stdint.h>

/* A plane of four coefficients is verbatim once three are known, so 1D has three states. */
enum { ZEST_1D_STATES = 3, ZEST_1D_WINDOW = 8, ZEST_1D_STEP_PLANES = 4 };

typedef struct zest_1d_code {
  uint16_t bits;
  uint8_t length;
  uint8_t known;
} zest_1d_code;

typedef struct zest_1d_step {
  uint16_t planes;
  uint8_t count;
  uint8_t known;
  uint8_t length[ZEST_1D_STEP_PLANES]; /* after each plane; the last is that of all */
} zest_1d_step;

enum {
  ZEST_1D_SHAPE_PLANES = 15,
  /* How far those tests are when they come in the last of these planes. */
  ZEST_1D_SECOND_LIMIT = 2 * ZEST_1D_SHAPE_PLANES,
  ZEST_1D_THIRD_LIMIT = 3 * ZEST_1D_SHAPE_PLANES - 1
};

/* The code of a 1D block's first planes that are not empty. It follows from where the second and
 * the third coefficient's tests are, each counted from the one before, and from the third's bit. */
typedef struct zest_1d_shape {
  _Alignas(64)
      uint64_t digits; /* the code's bits that are in the string: all but the tests that are 1 */
  uint64_t places;     /* where they go */
  uint8_t lengths[2 * ZEST_1D_SHAPE_PLANES + 1]; /* by planes; 0 for more than the shape has */
  uint8_t implied; /* the place of the last coefficient's 1 if the code leaves it out, or else 63 */
  uint8_t third;   /* the plane in which the third coefficient becomes known */
} zest_1d_shape;

/* What a plane of four adds to the bits of its known coefficients, for a byte shuffle. */
typedef struct zest_1d_searches {
  uint8_t bits[16];
  uint8_t length[16]; /* of the whole plane */
} zest_1d_searches;

typedef struct zest_tables {
  zest_1d_shape shapes_1d[ZEST_1D_SECOND_LIMIT / 2 + 1][ZEST_1D_THIRD_LIMIT + 1][2];
  /* By state and two planes. */
  zest_1d_code encode_1d[ZEST_1D_STATES][256];
  /* By state and the next bits under a leading one. A full window gives the whole planes in it; a
   * shorter one is the end of the budget. */
  zest_1d_step decode_1d[ZEST_1D_STATES][2 << ZEST_1D_WINDOW];
  /* By plane: with no coefficient known, and with the known ones replaced by a 1 for the last. */
  zest_1d_searches first_searches_1d;
  zest_1d_searches later_searches_1d;
  /* For processors without a fast PDEP; see bits.h. */
  uint16_t doubled[256];
  uint8_t undoubled[256];
  uint8_t ones[256];
} zest_tables;

extern __attribute__((visibility("hidden"))) zest_tables zest_coder_tables;

/* Fills the tables, once, from the plain form. */
void zest_prepare_tables(void);

#endif
