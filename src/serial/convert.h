/* Moves values between an array and its stack, on one thread. */
#ifndef ZEST_SERIAL_CONVERT_H
#define ZEST_SERIAL_CONVERT_H

#include "backend/backend.h"
#include "serial/engine.h"

void zest_convert_values(const zest_engine *engine, const zest_conversion *job);

#endif
