/* Lookup tables of the plane coder. */
#ifndef ZEST_SERIAL_CODER_TABLES_H
#define ZEST_SERIAL_CODER_TABLES_H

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

typedef struct zest_tables {
  /* By state and two planes. */
  zest_1d_code encode_1d[ZEST_1D_STATES][256];
  /* By state and the next bits under a leading one. A full window gives the whole planes in it; a
   * shorter one is the end of the budget. */
  zest_1d_step decode_1d[ZEST_1D_STATES][2 << ZEST_1D_WINDOW];
  /* For processors without a fast PDEP; see bits.h. */
  uint16_t doubled[256];
  uint8_t undoubled[256];
  uint8_t ones[256];
} zest_tables;

extern __attribute__((visibility("hidden"))) zest_tables zest_coder_tables;

/* Fills the tables, once, from the plain form. */
void zest_prepare_tables(void);

#endif
