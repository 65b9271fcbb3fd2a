/* Writes an array's stream, a slab at a time. */
#include "core/dispatch.h"
#include "core/file.h"
#include "io/array_boxes.h"
#include "io/writer.h"

zest_status zest_writer_open_array(zest_stream *stream, const zest_io *io, const zest_array *array,
                                   zest_writer **writer) {
  ZEST_REQUIRE(stream, writer);
  *writer = NULL;
  zest_array_plan plan;
  zest_plan stack;
  ZEST_TRY(zest_plan_array(stream, array, stream->header, &plan));
  if (!plan.is_stacked) {
    zest_field field = zest_field_of_array(array);
    return zest_writer_open(stream, io, &field, writer);
  }
  ZEST_TRY(zest_check_io(stream, io, true));
  ZEST_TRY(zest_plan_stack(stream, &plan, &stack));
  ZEST_TRY(zest_open_writer(stream, io, &plan, &stack, writer));
  if (!zest_array_values(array)) {
    (*writer)->failure = zest_write_slab(*writer, &plan.stack, &(uint64_t){0}, NULL);
  }
  return ZEST_OK;
}

typedef struct writing {
  zest_writer *writer;
  void *decoded;
} writing;

static zest_status write_chunk(void *shared, const zest_chunk *chunk) {
  const writing *job = shared;
  zest_stream *stream = job->writer->stream;
  void *carried = chunk->conversion.carried.data;
  ZEST_TRY(zest_convert(stream, &chunk->conversion));
  ZEST_TRY(zest_judge_unsigned(stream, chunk, &job->writer->summary.warnings));
  ZEST_TRY(zest_write_slab(job->writer, &chunk->field, carried, job->decoded ? carried : NULL));
  if (!job->decoded) {
    return ZEST_OK;
  }
  zest_conversion back = chunk->conversion;
  back.array.data = job->decoded;
  back.narrows = true;
  return zest_convert(stream, &back);
}

static zest_status write_next(zest_writer *writer, const zest_array *slab, const void *data,
                              void *decoded) {
  zest_stream *stream = writer->stream;
  ZEST_TRY(zest_check_array_box(stream, &writer->array.array, slab, NULL));
  if (!zest_array_values(slab)) {
    return ZEST_OK;
  }
  if (!writer->array.is_stacked) {
    zest_field field = zest_field_of_array(slab);
    return zest_write_slab(writer, &field, data, decoded);
  }
  if (decoded && data) {
    ZEST_TRY(zest_check_array_data(stream, slab->type, decoded));
    if (zest_on_device(stream, decoded) != zest_on_device(stream, data)) {
      return ZEST_FAIL(
          stream, ZEST_ERROR_UNSUPPORTED,
          "An array's `data` and `decoded` must both be in device memory, or neither.");
    }
  }
  return zest_run_on_slab(stream, &writer->array, writer->blocks, slab, data, write_chunk,
                          &(writing){writer, decoded});
}

zest_status zest_writer_next_array(zest_writer *writer, const zest_array *slab, const void *data,
                                   void *decoded) {
  if (!writer) {
    return ZEST_ERROR_ARGUMENT;
  }
  if (writer->failure == ZEST_OK) {
    writer->failure = write_next(writer, slab, data, decoded);
  }
  return writer->failure;
}
