/* Whole arrays to and from buffers, through the writer and the reader unless they are plain. */
#include "api/compress.h"
#include "core/array_header.h"
#include "core/dispatch.h"
#include "core/fit.h"
#include "io/array_boxes.h"
#include "io/reader.h"
#include "io/writer.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* As in zest_compress, a call that has the whole array finds a fit's magnitude by itself. */
static bool finds_magnitude(const zest_stream *stream, const zest_array_plan *plan) {
  bool floating = plan->stack.type == ZEST_FLOAT || plan->stack.type == ZEST_DOUBLE;
  return stream->header && !stream->has_magnitude &&
         zest_needs_magnitude(stream, &(zest_plan){.coding.floating = floating});
}

static zest_status plan_longest(zest_stream *stream, zest_array_plan *plan, zest_plan *stack) {
  ZEST_TRY(zest_choose_carrier(stream, plan));
  if (!finds_magnitude(stream, plan)) {
    return zest_plan_stack(stream, plan, stack);
  }
  stream->has_magnitude = true;
  stream->magnitude = plan->stack.type == ZEST_FLOAT ? FLT_MAX : DBL_MAX;
  zest_status status = zest_plan_stack(stream, plan, stack);
  stream->has_magnitude = false;
  return status;
}

size_t zest_array_bound(zest_stream *stream, const zest_array *array) {
  zest_array_plan plan;
  zest_plan stack;
  if (!stream || zest_plan_array(stream, array, stream->header, &plan) != ZEST_OK) {
    return 0;
  }
  if (!plan.is_stacked) {
    zest_field field = zest_field_of_array(array);
    return zest_compress_bound(stream, &field);
  }
  if (plan_longest(stream, &plan, &stack) != ZEST_OK) {
    return 0;
  }
  return zest_stream_bound(
      stream, &stack, stream->header ? zest_pack_array_header(&plan, &stack.params, true).bits : 0);
}

/* A buffer as a file. What does not fit is dropped, so that the size that is needed comes out. */
typedef struct buffer_file {
  zest_stream *stream;
  uint8_t *bytes;
  size_t capacity;
} buffer_file;

static zest_status write_buffer(void *user, uint64_t offset, const void *from, size_t size) {
  const buffer_file *file = user;
  return offset + size <= file->capacity ? zest_move(file->stream, file->bytes + offset, from, size)
                                         : ZEST_OK;
}

/* A writer that can read back rewrites the header for a late missing value. That of an array keeps
 * its length, so nothing is ever read. */
/* NOLINTNEXTLINE(readability-non-const-parameter): zest_io sets the signature */
static zest_status read_nothing(void *user, uint64_t offset, void *to, size_t *size) {
  (void)user, (void)offset, (void)to;
  return *size ? ZEST_ERROR_UNSUPPORTED : ZEST_OK;
}

static zest_status write_buffer_file(buffer_file *file, const zest_array *array, const void *data,
                                     zest_result *result) {
  zest_io io = {file, read_nothing, write_buffer, .start = 0};
  zest_writer *writer;
  ZEST_TRY(zest_writer_open_array(file->stream, &io, array, &writer));
  (void)zest_writer_next_array(writer, array, data, NULL);
  uint64_t bits = writer->bits;
  zest_summary summary;
  ZEST_TRY(zest_writer_close(writer, &summary));
  *result = (zest_result){summary.size, bits, .warnings = summary.warnings};
  return zest_check_capacity(file->stream, summary.size, file->capacity);
}

static zest_status raise_magnitude(void *shared, const zest_chunk *chunk) {
  zest_stream *stream = shared;
  zest_plan plan;
  zest_range range;
  ZEST_TRY(zest_widen_for_scan(stream, chunk, &plan));
  plan.coding.has_fill &= stream->keep_missing;
  ZEST_TRY(zest_scan_range(stream, &plan, &range));
  zest_fp_environment saved = zest_fp_use_default();
  const zest_range *volatile found = &range;
  stream->magnitude = fmax(stream->magnitude, fmax(found->max, -found->min));
  zest_fp_restore(saved);
  return ZEST_OK;
}

static zest_status compress(buffer_file *file, zest_array_plan *plan, const void *data,
                            zest_result *result) {
  zest_stream *stream = file->stream;
  ZEST_TRY(zest_check_buffer(stream, file->bytes, file->capacity));
  ZEST_TRY(zest_choose_carrier(stream, plan));
  if (!finds_magnitude(stream, plan)) {
    return write_buffer_file(file, &plan->array, data, result);
  }
  stream->magnitude = 0;
  ZEST_TRY(zest_for_each_chunk(stream, plan, data, raise_magnitude, stream));
  stream->has_magnitude = true;
  zest_status status = write_buffer_file(file, &plan->array, data, result);
  stream->has_magnitude = false;
  return status;
}

zest_status zest_compress_array(zest_stream *stream, const zest_array *array, const void *data,
                                void *buffer, size_t capacity, zest_result *result) {
  zest_result found = {0};
  zest_array_plan plan;
  zest_status status =
      stream ? zest_plan_array(stream, array, stream->header, &plan) : ZEST_ERROR_ARGUMENT;
  if (status == ZEST_OK && !plan.is_stacked) {
    zest_field field = zest_field_of_array(array);
    return zest_compress(stream, &field, data, buffer, capacity, result);
  }
  if (status == ZEST_OK) {
    status = compress(&(buffer_file){stream, buffer, capacity}, &plan, data, &found);
  }
  return zest_report(status, &found, result);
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
  return zest_reader_next_array(reader, array, origin, data);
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
