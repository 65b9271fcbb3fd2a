/* The serial back end. Its state is the engine. */
#include "serial/block_runs.h"
#include "serial/convert.h"

static zest_status open_context(zest_context *context) {
  context->state = (void *)zest_choose_engine();
  return ZEST_OK;
}

static void close_context(zest_context *context) { context->state = NULL; }

static const char *processor(const zest_context *context) {
  const zest_engine *engine = context->state;
  return engine->name;
}

static zest_status encode(zest_context *context, const zest_encode_job *job,
                          zest_outcome *outcome) {
  zest_output output;
  zest_output_open(&output, job->buffer, 0, job->capacity, job->start_bit);
  outcome->warnings =
      zest_encode_run(context->state, job, 0, zest_block_count(job->view.size), &output);
  outcome->end_bit = zest_output_close(&output);
  return zest_divide_up(outcome->end_bit, 8) > job->capacity ? ZEST_ERROR_CAPACITY : ZEST_OK;
}

static zest_status decode(zest_context *context, const zest_decode_job *job,
                          zest_outcome *outcome) {
  zest_block_stream stream;
  zest_block_stream_open(&stream, context->state, &job->coding, &job->source, job->index,
                         zest_block_count(job->field_size));
  zest_status status = zest_decode_run(context->state, job, 0, zest_blocks_to_decode(job), &stream);
  *outcome = (zest_outcome){zest_block_stream_bit(&stream), 0};
  return status;
}

static zest_status walk(zest_context *context, const zest_walk_job *job, zest_outcome *outcome) {
  zest_block_stream stream;
  zest_block_stream_open(&stream, context->state, &job->coding, &job->source, NULL, job->blocks);
  zest_status status = zest_block_stream_seek(&stream, 0);
  status = status ? status : zest_walk_run(&stream, job->blocks, &job->lengths);
  *outcome = (zest_outcome){zest_block_stream_bit(&stream), 0};
  return status;
}

static zest_status find_range(zest_context *context, const zest_coding *coding,
                              const zest_view *view, zest_range *range) {
  zest_extremes found = ZEST_NO_EXTREMES;
  zest_scan_values(context->state, coding, view, 0, zest_view_values(view), &found);
  *range = zest_range_of(coding, &found);
  return ZEST_OK;
}

static void convert(const zest_context *context, const zest_conversion *job) {
  zest_convert_values(context->state, job);
}

const zest_backend zest_serial_backend = {open_context, close_context, processor, encode, decode,
                                          walk,         find_range,    NULL,      NULL,   convert};
