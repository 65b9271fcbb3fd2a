/* Decompression of an array in a buffer, through a reader unless it is whole and plain. */
#include "api/decompress.h"
#include "core/dispatch.h"
#include "core/in_place.h"
#include "io/reader.h"

#include <string.h>

/* Missing values are restored in a workspace. With no header, their list may be found only now. */
static zest_status read_whole(zest_reader *reader, const zest_array *array, void *data) {
  zest_reading *reading = &reader->reading;
  zest_plan stack = reading->plan;
  zest_in_place how;
  if (reader->array.is_stacked && !reading->trailer.info.missing_bytes &&
      zest_view_in_place(reading->file.stream, &reader->array, array, data, &how, &stack)) {
    ZEST_TRY(zest_decode_reading(reading, &stack));
    if (!reading->trailer.info.missing_bytes) {
      return ZEST_OK;
    }
  }
  return zest_reader_next_array(reader, array, NULL, data);
}

static zest_status read_buffer(zest_reader *reader, const zest_array *array, const uint64_t *origin,
                               void *data) {
  const zest_array *stored = &reader->array.array;
  ZEST_TRY(zest_start_array_reader(reader, array));
  if (stored->type != array->type || stored->dims != array->dims ||
      (!origin && memcmp(stored->size, array->size, sizeof *array->size * array->dims) != 0)) {
    return ZEST_FAIL(reader->reading.file.stream, ZEST_ERROR_MISMATCH,
                     "The header describes %s, but the array is %s.",
                     zest_describe_array(stored).text, zest_describe_array(array).text);
  }
  return origin ? zest_reader_next_array(reader, array, origin, data)
                : read_whole(reader, array, data);
}

static zest_status decompress(zest_stream *stream, const zest_array *array, const uint64_t *origin,
                              void *data, const void *buffer, size_t size, zest_result *result) {
  ZEST_REQUIRE(stream, array);
  zest_array_plan plan;
  ZEST_TRY(zest_plan_array(stream, array, false, &plan));
  if (origin && !stream->header) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "With no header, nothing gives the shape of a region's array: use a reader.");
  }
  if (!origin && !plan.is_stacked) {
    zest_field field = zest_field_of_array(array);
    zest_status status = zest_decompress(stream, &field, data, buffer, size, result);
    if (status != ZEST_ERROR_UNSUPPORTED) { /* else the stream may have separate axes */
      return status;
    }
  }
  zest_reader *reader;
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  ZEST_TRY(zest_new_reader(stream, NULL, buffer, size, &reader));
  zest_status status = read_buffer(reader, array, origin, data);
  if (status == ZEST_OK) {
    const zest_reading *reading = &reader->reading;
    *result = (zest_result){reading->consumed, reading->end_bit,
                            .warnings = reading->warnings & ~(uint32_t)ZEST_WARNING_LEFT_OVER};
  }
  zest_reader_close(reader, NULL);
  return status;
}

zest_status zest_decompress_array(zest_stream *stream, const zest_array *array,
                                  const uint64_t *origin, void *data, const void *buffer,
                                  size_t size, zest_result *result) {
  zest_result found = {0};
  return zest_report(decompress(stream, array, origin, data, buffer, size, &found), &found, result);
}
