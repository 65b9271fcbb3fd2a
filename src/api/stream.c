/* A stream's life and options. */
#include "core/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 4096, MIN_DEVICE_MEMORY = 1 << 20, DEFAULT_DEVICE_MEMORY = 256 << 20 };

zest_stream *zest_stream_open(void) {
  zest_stream *stream = calloc(1, sizeof *stream);
  if (!stream) {
    return NULL;
  }
  stream->backend = &zest_serial_backend;
  stream->exec = ZEST_EXEC_SERIAL;
  stream->header = true;
  stream->empty_trailer = true;
  stream->context.device_memory = DEFAULT_DEVICE_MEMORY;
  zest_stream_set_reversible(stream);
  if (stream->backend->open(&stream->context) != ZEST_OK) {
    free(stream);
    return NULL;
  }
  return stream;
}

void zest_stream_close(zest_stream *stream) {
  if (stream) {
    stream->backend->close(&stream->context);
    free(stream->shapes.fields);
    free(stream);
  }
}

static zest_status check_range(zest_stream *stream, const char *name, int64_t value, int64_t least,
                               int64_t most) {
  if (value < least || value > most) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "%s must be %" PRId64 " to %" PRId64 ", not %" PRId64 ".", name, least, most,
                     value);
  }
  return ZEST_OK;
}

static zest_status set_switch(zest_stream *stream, bool *setting, int64_t value) {
  ZEST_TRY(check_range(stream, "An option that is on or off", value, 0, 1));
  *setting = value;
  return ZEST_OK;
}

zest_status zest_stream_set_option(zest_stream *stream, zest_option option, int64_t value) {
  ZEST_REQUIRE(stream, stream);
  switch (option) {
  case ZEST_OPTION_HEADER:
    return set_switch(stream, &stream->header, value);
  case ZEST_OPTION_THREADS:
    ZEST_TRY(check_range(stream, "The number of threads", value, 0, MAX_THREADS));
    stream->context.threads = (unsigned)value;
    return ZEST_OK;
  case ZEST_OPTION_CHUNK:
    ZEST_TRY(check_range(stream, "The blocks in a chunk", value, 0, UINT32_MAX));
    stream->context.chunk = (uint64_t)value;
    return ZEST_OK;
  case ZEST_OPTION_INDEX:
    return set_switch(stream, &stream->index, value);
  case ZEST_OPTION_CHECKSUM:
    ZEST_TRY(check_range(stream, "The kind of checksum", value, ZEST_CHECKSUM_OFF,
                         ZEST_CHECKSUM_PARALLEL));
    stream->checksum = (zest_checksum)value;
    return ZEST_OK;
  case ZEST_OPTION_KEEP_MISSING:
    return set_switch(stream, &stream->keep_missing, value);
  case ZEST_OPTION_EXPECT_TRAILER:
    return set_switch(stream, &stream->expect_trailer, value);
  case ZEST_OPTION_DEVICE_MEMORY:
    ZEST_TRY(check_range(stream, "The bytes of GPU memory", value, MIN_DEVICE_MEMORY, INT64_MAX));
    stream->context.device_memory = (uint64_t)value;
    return ZEST_OK;
  case ZEST_OPTION_TIMING:
    return set_switch(stream, &stream->context.timed, value);
  case ZEST_OPTION_EMPTY_TRAILER:
    return set_switch(stream, &stream->empty_trailer, value);
  case ZEST_OPTION_FIT:
    ZEST_TRY(check_range(stream, "The effort of the fit", value, ZEST_FIT_OFF, ZEST_FIT_THOROUGH));
    stream->fit = (zest_fit_effort)value;
    return ZEST_OK;
  case ZEST_OPTION_NON_NEGATIVE:
    return set_switch(stream, &stream->non_negative, value);
  }
  return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "There is no option %d.", (int)option);
}

int64_t zest_stream_option(const zest_stream *stream, zest_option option) {
  if (!stream) {
    return -1;
  }
  switch (option) {
  case ZEST_OPTION_HEADER:
    return stream->header;
  case ZEST_OPTION_THREADS:
    return stream->context.threads;
  case ZEST_OPTION_CHUNK:
    return (int64_t)stream->context.chunk;
  case ZEST_OPTION_INDEX:
    return stream->index;
  case ZEST_OPTION_CHECKSUM:
    return stream->checksum;
  case ZEST_OPTION_KEEP_MISSING:
    return stream->keep_missing;
  case ZEST_OPTION_EXPECT_TRAILER:
    return stream->expect_trailer;
  case ZEST_OPTION_DEVICE_MEMORY:
    return (int64_t)stream->context.device_memory;
  case ZEST_OPTION_TIMING:
    return stream->context.timed;
  case ZEST_OPTION_EMPTY_TRAILER:
    return stream->empty_trailer;
  case ZEST_OPTION_FIT:
    return stream->fit;
  case ZEST_OPTION_NON_NEGATIVE:
    return stream->non_negative;
  }
  return -1;
}

zest_status zest_stream_set_fill(zest_stream *stream, zest_type type, const void *value) {
  ZEST_REQUIRE(stream, stream);
  if (!value) {
    stream->fill_type = 0;
    return ZEST_OK;
  }
  ZEST_TRY(zest_check_type(stream, type));
  if (zest_real_type(type) != type) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "A fill value marks either part of a complex value: declare it as %s.",
                     zest_type_name(zest_real_type(type)));
  }
  stream->fill = 0;
  memcpy(&stream->fill, value, zest_type_size(type));
  stream->fill_type = type;
  stream->keep_missing = true;
  return ZEST_OK;
}

zest_status zest_stream_timing(const zest_stream *stream, zest_timing *timing) {
  if (!stream || !timing) {
    return ZEST_ERROR_ARGUMENT;
  }
  *timing = stream->context.timing;
  return ZEST_OK;
}
