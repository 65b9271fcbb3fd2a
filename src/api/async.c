/* Asynchronous calls. */
#include "api/whole_stream.h"
#include "core/dispatch.h"
#include "trailer/write.h"

zest_status zest_stream_reserve(zest_stream *stream, const zest_field *field, size_t count) {
  zest_plan plan;
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  zest_whole_stream_job job = zest_make_whole_stream_job(stream, &plan, &(zest_packed_header){0});
  job.count = count;
  job.has_trailer |= stream->expect_trailer;
  return zest_reserve_whole_stream(stream, &job);
}

static zest_status enqueue(zest_stream *stream, zest_direction direction, const zest_field *field,
                           const void *data, const void *buffer, size_t size,
                           const zest_result *compressed, zest_result *result, void *gpu_stream) {
  ZEST_REQUIRE(stream, result);
  ZEST_REQUIRE(stream, buffer);
  if (!stream->backend->gpu) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "Asynchronous calls need the CUDA or HIP policy.");
  }
  zest_plan plan;
  zest_whole_stream_job job;
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  ZEST_TRY(zest_plan_data(stream, data, &plan));
  ZEST_TRY(zest_plan_whole_stream(stream, &plan, zest_needs_trailer(stream, &plan, false), &job));
  if (direction == ZEST_DECOMPRESS) {
    job.warnings = 0;
    job.has_trailer |= stream->expect_trailer;
  }
  if (zest_is_fixed_rate(&plan.coding)) {
    uint64_t bits = job.header_bits + zest_fewest_bits(&plan);
    ZEST_TRY(direction == ZEST_COMPRESS ? zest_check_capacity(stream, zest_padded_bytes(bits), size)
                                        : zest_check_length(stream, bits, size));
  }
  job.buffer = (uint8_t *)buffer;
  job.size = size;
  job.compressed = compressed;
  job.results = result;
  job.gpu_stream = gpu_stream;
  return zest_launch_whole_stream(stream, direction, &job);
}

zest_status zest_compress_async(zest_stream *stream, const zest_field *field, const void *data,
                                void *buffer, size_t capacity, zest_result *result,
                                void *gpu_stream) {
  return enqueue(stream, ZEST_COMPRESS, field, data, buffer, capacity, NULL, result, gpu_stream);
}

zest_status zest_decompress_async(zest_stream *stream, const zest_field *field, void *data,
                                  const void *buffer, size_t size, const zest_result *compressed,
                                  zest_result *result, void *gpu_stream) {
  return enqueue(stream, ZEST_DECOMPRESS, field, data, buffer, size, compressed, result,
                 gpu_stream);
}
