#include "api/whole_stream.h"

#include "core/dispatch.h"
#include "core/fit.h"
#include "trailer/checksum.h"

#include <string.h>

zest_whole_stream_job zest_make_whole_stream_job(const zest_stream *stream, const zest_plan *plan,
                                                 const zest_packed_header *header) {
  bool indexed = zest_wants_index(stream, plan);
  return (zest_whole_stream_job){.coding = plan->coding,
                                 .view = plan->view,
                                 .count = 1,
                                 .header = {header->words[0], header->words[1], header->words[2]},
                                 .header_bits = header->bits,
                                 .warnings = plan->warnings,
                                 .indexed = indexed,
                                 .has_trailer = indexed || stream->checksum,
                                 .checksum = stream->checksum,
                                 .tie = zest_tie(plan)};
}

zest_status zest_plan_whole_stream(zest_stream *stream, const zest_plan *plan, bool with_trailer,
                                   zest_whole_stream_job *job) {
  zest_packed_header header;
  ZEST_TRY(zest_stream_header(stream, plan, with_trailer, &header));
  *job = zest_make_whole_stream_job(stream, plan, &header);
  job->has_trailer = with_trailer;
  if (plan->coding.keep_missing) {
    ZEST_TRY(zest_stream_header(stream, plan, true, &header));
    memcpy(job->listing_header, header.words, sizeof job->listing_header);
    job->listing_header_bits = header.bits;
  }
  return ZEST_OK;
}

zest_status zest_reserve_whole_stream(zest_stream *stream, const zest_whole_stream_job *job) {
  uint64_t bits = zest_block_count(job->view.size) * zest_block_max_bits(&job->coding);
  if (__builtin_mul_overflow(bits, job->count, &bits) || bits >= ZEST_BIT_LIMIT) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT, "%zu such fields could take 2^62 bits.",
                     (size_t)job->count);
  }
  const zest_gpu_calls *gpu = stream->backend->gpu;
  return gpu && job->count ? zest_explain(stream, gpu->reserve(&stream->context, job)) : ZEST_OK;
}

zest_status zest_launch_whole_stream(zest_stream *stream, zest_direction direction,
                                     zest_whole_stream_job *job) {
  const zest_gpu_calls *gpu = stream->backend->gpu;
  if (direction == ZEST_DECOMPRESS) {
    job->coding = zest_coding_for_reading(job->coding);
  }
  job->size = zest_min(job->size, ZEST_BIT_LIMIT / 8);
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status =
      (direction == ZEST_COMPRESS ? gpu->compress : gpu->decompress)(&stream->context, job);
  zest_fp_restore(saved);
  return zest_explain(stream, status);
}

zest_status zest_run_whole_stream(zest_stream *stream, zest_direction direction,
                                  zest_whole_stream_job job, const void *buffer, size_t size,
                                  zest_result *result) {
  job.buffer = (uint8_t *)buffer;
  job.size = size;
  job.results = result;
  job.synchronous = true;
  ZEST_TRY(zest_launch_whole_stream(stream, direction, &job));
  zest_status verdict = zest_judge_fit(stream, result->warnings);
  if (verdict != ZEST_OK) {
    *result = (zest_result){0};
    return verdict;
  }
  if (result->status == ZEST_ERROR_CAPACITY) {
    ZEST_TRY(zest_check_capacity(stream, result->size, size));
  }
  return zest_explain(stream, (zest_status)result->status);
}
