/* An engine is the stages of one instruction set. */
#ifndef ZEST_SERIAL_ENGINE_H
#define ZEST_SERIAL_ENGINE_H

#include "serial/common/lines.h"
#include "serial/common/stages.h"

typedef struct zest_engine {
  const char *name;
  zest_line_converter *convert_line;
  const zest_lanes *narrow;
  const zest_lanes *wide;
  const zest_coder *coders;
  const zest_lane_coder *lane_coders[4]; /* by dimensions; NULL where there is none */
} zest_engine;

enum { ZEST_MAX_ENGINES = 5 };

/* Lists the engines that this processor can run and returns their number. */
unsigned zest_list_engines(const zest_engine *engines[ZEST_MAX_ENGINES]);

/* The fastest of them that ZEST_ISA allows. */
const zest_engine *zest_choose_engine(void);

static inline const zest_lanes *zest_lanes_for(const zest_engine *engine,
                                               const zest_coding *coding) {
  return coding->width == 32 ? engine->narrow : engine->wide;
}

static inline const zest_coder *zest_coder_for(const zest_engine *engine,
                                               const zest_coding *coding) {
  return &engine->coders[coding->dims - 1];
}

#endif
