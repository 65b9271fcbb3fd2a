#include "api/host_batch.h"

#include "api/compress.h"
#include "core/dispatch.h"

#include <string.h>

typedef struct host_batch {
  zest_stream *stream;
  zest_direction direction;
  const zest_field *field;
  const zest_whole_stream_job *job;
  uint64_t values; /* of all items */
} host_batch;

static const zest_field *field_of(const host_batch *batch, size_t number) {
  return batch->field ? batch->field : &batch->stream->shapes.fields[number];
}

static uint64_t values_of(const host_batch *batch, size_t number) {
  const zest_field *field = field_of(batch, number);
  return zest_field_bytes(field) / zest_type_size(field->type);
}

/* As on a GPU, the header must be the one that the caller's settings write. */
static zest_status check_item(zest_stream *stream, const zest_field *field, const void *buffer,
                              uint64_t size) {
  zest_plan plan;
  zest_packed_header header;
  uint64_t words[3] = {0};
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  ZEST_TRY(zest_stream_header(stream, &plan, zest_wants_index(stream, &plan), &header));
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  ZEST_TRY(zest_check_length(stream, header.bits, size));
  ZEST_TRY(zest_move(stream, words, buffer, zest_whole_bytes(header.bits)));
  words[header.bits / 64] &= ((uint64_t)1 << header.bits % 64) - 1;
  if (memcmp(words, header.words, sizeof words) != 0) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MISMATCH);
  }
  return ZEST_OK;
}

static zest_status decompress_item(zest_stream *stream, const zest_field *field,
                                   const zest_batch_item *item, const zest_result *compressed,
                                   zest_result *result) {
  uint64_t size = compressed ? zest_min(item->size, compressed->size) : item->size;
  zest_status status = compressed ? zest_explain(stream, (zest_status)compressed->status) : ZEST_OK;
  if (status == ZEST_OK) {
    status = check_item(stream, field, item->buffer, size);
  }
  if (status != ZEST_OK) {
    return zest_report(status, &(zest_result){0}, result);
  }
  return zest_decompress(stream, field, item->data, item->buffer, size, result);
}

static zest_status code_item(const host_batch *batch, zest_stream *stream, size_t number) {
  const zest_whole_stream_job *job = batch->job;
  const zest_field *field = field_of(batch, number);
  return batch->direction == ZEST_COMPRESS
             ? zest_compress_item(stream, field, &job->items[number], &job->results[number])
             : decompress_item(stream, field, &job->items[number],
                               job->compressed ? &job->compressed[number] : NULL,
                               &job->results[number]);
}

/* An item goes to a single thread where the batch has work for several times the threads that the
 * item itself could use. */
static bool takes_one_thread(const host_batch *batch, size_t number) {
  enum { VALUES_A_THREAD = 1 << 14 };
  uint64_t values = values_of(batch, number);
  return batch->stream->backend->share &&
         batch->values / values > zest_max(values / VALUES_A_THREAD, 1);
}

static zest_status code_on_one_thread(void *shared, uint64_t number) {
  const host_batch *batch = shared;
  if (takes_one_thread(batch, number)) {
    zest_stream own = *batch->stream;
    own.backend = &zest_serial_backend;
    (void)code_item(batch, &own, number);
  }
  return ZEST_OK;
}

static void share_items(host_batch *batch) {
  zest_context *context = &batch->stream->context;
  unsigned dims = batch->job->coding.dims;
  for (size_t number = 0; number < batch->job->count; number++) {
    batch->values += values_of(batch, number);
  }
  double origin = context->timed ? zest_seconds() : 0;
  batch->stream->backend->share(context, dims, batch->values / zest_block_values(dims),
                                batch->job->count, code_on_one_thread, batch);
  context->timing.kernels += context->timed ? zest_seconds() - origin : 0;
}

zest_status zest_run_batch_on_host(zest_stream *stream, zest_direction direction,
                                   const zest_field *field, const zest_whole_stream_job *job) {
  ZEST_TRY(zest_check_reach(stream, job->items, "list of items"));
  ZEST_TRY(zest_check_reach(stream, job->results, "list of results"));
  if (job->compressed) {
    ZEST_TRY(zest_check_reach(stream, job->compressed, "list of results"));
  }
  host_batch batch = {stream, direction, field, job, 0};
  if (stream->backend->share) {
    share_items(&batch);
  }
  zest_status failure = ZEST_OK;
  for (size_t number = 0; number < job->count; number++) {
    /* An item that failed on a thread's own stream fails again here, to leave its sentence. */
    if (!takes_one_thread(&batch, number) || job->results[number].status != ZEST_OK) {
      zest_status status = code_item(&batch, stream, number);
      failure = status == ZEST_OK ? failure : status;
    }
  }
  return failure;
}
