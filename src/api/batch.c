/* Batches: many fields in one call. */
#include "api/compress.h"
#include "api/whole_stream.h"
#include "core/dispatch.h"

#include <string.h>

static zest_status plan_batch(zest_stream *stream, zest_direction direction,
                              const zest_field *field, zest_plan *plan,
                              zest_packed_header *header) {
  ZEST_TRY(zest_plan_encoding(stream, field, plan));
  bool indexed = zest_wants_index(stream, plan);
  if (stream->checksum || plan->coding.keep_missing ||
      (direction == ZEST_DECOMPRESS && stream->expect_trailer && !indexed)) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "Checksums, kept missing values and expected trailers need zest_compress and "
                     "zest_decompress, not a batch call.");
  }
  if (direction == ZEST_DECOMPRESS) {
    plan->warnings = 0;
  }
  return zest_stream_header(stream, plan, indexed, header);
}

/* As on a GPU, the header must be the one that the caller's settings write. */
static zest_status check_item(zest_stream *stream, const zest_packed_header *header,
                              const void *buffer, uint64_t size) {
  uint64_t words[3] = {0};
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  ZEST_TRY(zest_check_length(stream, header->bits, size));
  ZEST_TRY(zest_move(stream, words, buffer, zest_whole_bytes(header->bits)));
  words[header->bits / 64] &= ((uint64_t)1 << header->bits % 64) - 1;
  if (memcmp(words, header->words, sizeof words) != 0) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MISMATCH);
  }
  return ZEST_OK;
}

static zest_status decompress_item(zest_stream *stream, const zest_field *field,
                                   const zest_packed_header *header, const zest_batch_item *item,
                                   const zest_result *compressed, zest_result *result) {
  uint64_t size = compressed ? zest_min(item->size, compressed->size) : item->size;
  zest_status status = compressed ? zest_explain(stream, (zest_status)compressed->status) : ZEST_OK;
  if (status == ZEST_OK) {
    status = check_item(stream, header, item->buffer, size);
  }
  if (status != ZEST_OK) {
    return zest_report(status, &(zest_result){0}, result);
  }
  return zest_decompress(stream, field, item->data, item->buffer, size, result);
}

/* Every item is tried. The status, like the stream's sentence, is that of the last that failed. */
static zest_status loop_on_host(zest_stream *stream, zest_direction direction,
                                const zest_field *field, const zest_packed_header *header,
                                const zest_whole_stream_job *job) {
  zest_status failure = ZEST_OK;
  for (size_t number = 0; number < job->count; number++) {
    const zest_batch_item *item = &job->items[number];
    zest_result *result = &job->results[number];
    zest_status status =
        direction == ZEST_COMPRESS
            ? zest_compress_item(stream, field, item, result)
            : decompress_item(stream, field, header, item,
                              job->compressed ? &job->compressed[number] : NULL, result);
    failure = status == ZEST_OK ? failure : status;
  }
  return failure;
}

static zest_status run_batch(zest_stream *stream, zest_direction direction, const zest_field *field,
                             const zest_batch_item *items, size_t count,
                             const zest_result *compressed, zest_result *results,
                             void *gpu_stream) {
  zest_plan plan;
  zest_packed_header header;
  ZEST_TRY(plan_batch(stream, direction, field, &plan, &header));
  if (zest_wants_index(stream, &plan)) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "Batches have no trailers: switch ZEST_OPTION_INDEX off.");
  }
  if (!count) {
    return ZEST_OK;
  }
  ZEST_REQUIRE(stream, items);
  ZEST_REQUIRE(stream, results);
  zest_whole_stream_job job = zest_make_whole_stream_job(stream, &plan, &header);
  job.items = items;
  job.count = count;
  job.compressed = compressed;
  job.results = results;
  job.gpu_stream = gpu_stream;
  if (stream->backend->gpu) {
    return zest_launch_whole_stream(stream, direction, &job);
  }
  ZEST_TRY(zest_check_reach(stream, items, "list of items"));
  ZEST_TRY(zest_check_reach(stream, results, "list of results"));
  if (compressed) {
    ZEST_TRY(zest_check_reach(stream, compressed, "list of results"));
  }
  return loop_on_host(stream, direction, field, &header, &job);
}

zest_status zest_compress_batch(zest_stream *stream, const zest_field *field,
                                const zest_batch_item *items, size_t count, zest_result *results,
                                void *gpu_stream) {
  return run_batch(stream, ZEST_COMPRESS, field, items, count, NULL, results, gpu_stream);
}

zest_status zest_decompress_batch(zest_stream *stream, const zest_field *field,
                                  const zest_batch_item *items, size_t count,
                                  const zest_result *compressed, zest_result *results,
                                  void *gpu_stream) {
  return run_batch(stream, ZEST_DECOMPRESS, field, items, count, compressed, results, gpu_stream);
}
