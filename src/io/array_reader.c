/* Reads an array's stream, a slab or a region at a time. */
#include "core/array_header.h"
#include "core/dispatch.h"
#include "io/array_boxes.h"
#include "io/reader.h"

#include <string.h>

static zest_status follow_header(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  zest_stream *stream = reading->file.stream;
  zest_packed_header packed = {0};
  zest_header header;
  /* A pipe may stay open after a short stream, so it is not read further than is needed. */
  bool is_pipe = reading->file.is_pipe;
  ZEST_TRY(zest_file_copy(&reading->file, 0, packed.words,
                          is_pipe ? ZEST_HEADER_MAX_BYTES : ZEST_ARRAY_HEADER_MAX_BYTES));
  if (!zest_starts_array(&packed, reading->file.size)) {
    ZEST_TRY(zest_begin_reading(reading, NULL));
    zest_field field = zest_field_of_plan(&reading->plan);
    memset(field.stride, 0, sizeof field.stride);
    reader->array.array = zest_array_of_field(&field);
    return ZEST_OK;
  }
  ZEST_TRY(is_pipe
               ? zest_file_copy(&reading->file, 0, packed.words, zest_array_header_bytes(&packed))
               : ZEST_OK);
  ZEST_TRY(zest_parse_array_header(stream, &packed, reading->file.size, &reader->array, &header));
  ZEST_TRY(zest_plan_shape(stream, &header.field, &reading->plan));
  ZEST_TRY(zest_plan_mode(stream, &header.params, &reading->plan));
  reading->header_bits = header.bits;
  reading->promise = header.promises_trailer ? ZEST_PROMISE_FIRM : ZEST_PROMISE_NONE;
  return zest_look_for_trailer(reading);
}

static zest_status follow_settings(zest_reader *reader, const zest_array *array) {
  zest_reading *reading = &reader->reading;
  zest_stream *stream = reading->file.stream;
  ZEST_TRY(zest_plan_array(stream, array, false, &reader->array));
  if (!reader->array.is_stacked) {
    zest_field field = zest_field_of_array(array);
    return zest_begin_reading(reading, &field);
  }
  zest_plan written;
  ZEST_TRY(zest_plan_stack(stream, &reader->array, &written));
  ZEST_TRY(zest_plan_shape(stream, &reader->array.stack, &reading->plan));
  ZEST_TRY(zest_plan_mode(stream, &written.params, &reading->plan));
  return zest_look_for_trailer(reading);
}

zest_status zest_start_array_reader(zest_reader *reader, const zest_array *array) {
  ZEST_TRY(reader->reading.file.stream->header ? follow_header(reader)
                                               : follow_settings(reader, array));
  ZEST_TRY(zest_start_reader(reader));
  return zest_array_values(&reader->array.array)
             ? ZEST_OK
             : zest_read_slab(reader, &reader->array.stack, &(uint64_t){0});
}

zest_status zest_reader_open_array(zest_stream *stream, const zest_io *io, zest_array *array,
                                   zest_reader **reader) {
  ZEST_REQUIRE(stream, reader);
  *reader = NULL;
  ZEST_REQUIRE(stream, array);
  ZEST_TRY(zest_check_io(stream, io, false));
  zest_reader *made;
  ZEST_TRY(zest_new_reader(stream, io, NULL, 0, &made));
  zest_status status = zest_start_array_reader(made, array);
  if (status != ZEST_OK) {
    zest_reader_close(made, NULL);
    return status;
  }
  *array = made->array.array;
  *reader = made;
  return ZEST_OK;
}

static zest_status narrow(zest_reader *reader, const zest_chunk *chunk) {
  zest_conversion back = chunk->conversion;
  if (reader->reading.trailer.info.missing_bytes && !back.widening.has_fill &&
      back.widening.kind >= ZEST_WIDEN_8_TO_INT32) {
    return ZEST_FAIL(reader->reading.file.stream, ZEST_ERROR_MISMATCH,
                     "The stream has missing integers, but no header that gives their fill value: "
                     "declare it, as for compression.");
  }
  back.narrows = true;
  return zest_convert(reader->reading.file.stream, &back);
}

static zest_status read_next_chunk(void *shared, const zest_chunk *chunk) {
  ZEST_TRY(zest_read_slab(shared, &chunk->field, chunk->conversion.carried.data));
  return narrow(shared, chunk);
}

static zest_status read_box(zest_reader *reader, const zest_field *box, const uint64_t *origin,
                            void *data) {
  zest_region region = {.box = *box};
  memcpy(region.origin, origin, sizeof *origin * box->dims);
  return zest_read_region(reader, &region, data);
}

static zest_status read_any_chunk(void *shared, const zest_chunk *chunk) {
  const zest_conversion *job = &chunk->conversion;
  ZEST_TRY(read_box(shared, &chunk->field, job->origin, job->carried.data));
  return narrow(shared, chunk);
}

static zest_status read_array(zest_reader *reader, const zest_array *box, const uint64_t *origin,
                              void *data) {
  zest_stream *stream = reader->reading.file.stream;
  const zest_array_plan *plan = &reader->array;
  ZEST_TRY(zest_check_array_box(stream, &plan->array, box, origin));
  if (!zest_array_values(box)) {
    return ZEST_OK;
  }
  if (!plan->is_stacked) {
    zest_field field = zest_field_of_array(box);
    return origin ? read_box(reader, &field, origin, data) : zest_read_slab(reader, &field, data);
  }
  return origin ? zest_run_on_region(stream, plan, origin, box, data, read_any_chunk, reader)
                : zest_run_on_slab(stream, plan, reader->next.block, box, data, read_next_chunk,
                                   reader);
}

zest_status zest_reader_next_array(zest_reader *reader, const zest_array *box,
                                   const uint64_t *origin, void *data) {
  if (!reader) {
    return ZEST_ERROR_ARGUMENT;
  }
  if (origin) {
    return read_array(reader, box, origin, data);
  }
  if (reader->failure == ZEST_OK) {
    reader->failure = read_array(reader, box, NULL, data);
  }
  return reader->failure;
}
