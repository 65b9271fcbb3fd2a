/* Calls into the stream's back end. Each runs in the default floating-point environment, counts
 * its time, and leaves a sentence when it fails. */
#ifndef ZEST_CORE_DISPATCH_H
#define ZEST_CORE_DISPATCH_H

#include "backend/fp_environment.h"
#include "core/plan.h"

#include <time.h>

/* The clock of ZEST_OPTION_TIMING. */
static inline double zest_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* policy.c */

/* Every pointer to the caller's data or bytes enters here. Refuses memory that the stream's policy
 * cannot reach, and on a GPU notes that earlier work may still be using it. */
zest_status zest_check_reach(zest_stream *stream, const void *pointer, const char *name);

static inline bool zest_on_device(const zest_stream *stream, const void *pointer) {
  return stream->backend->gpu && stream->backend->gpu->in_device_memory(pointer);
}

/* dispatch.c */

/* Checks the caller's array and makes it the plan's. */
zest_status zest_plan_data(zest_stream *stream, const void *data, zest_plan *plan);

/* Checks the caller's buffer, which may be NULL if it is empty. */
zest_status zest_check_buffer(zest_stream *stream, const void *buffer, uint64_t size);

/* Comes before the host touches the caller's memory, which work on a GPU may still be using. */
zest_status zest_await_caller(zest_stream *stream);

/* Copies between any memory that the policy can reach. */
zest_status zest_move(zest_stream *stream, void *to, const void *from, size_t size);

/* Codes the plan's view from `start_bit`. Blocks that do not fit are no error here: `end_bit` shows
 * it, and the caller knows the size that is needed in all. */
zest_status zest_encode_blocks(zest_stream *stream, const zest_plan *plan, void *buffer,
                               uint64_t capacity, uint64_t start_bit, zest_unit_lengths lengths,
                               zest_outcome *outcome);

/* Decodes the whole of the plan's view, or finds its end. `index` may be NULL. */
zest_status zest_decode_blocks(zest_stream *stream, const zest_plan *plan,
                               const zest_source *source, const zest_index *index,
                               uint64_t *end_bit);
zest_status zest_walk_blocks(zest_stream *stream, const zest_plan *plan, const zest_source *source,
                             zest_unit_lengths lengths, uint64_t *end_bit);

/* Decodes the plan's view as the box at `origin` of a field of `field_size`. */
zest_status zest_decode_box(zest_stream *stream, const zest_plan *plan, const uint64_t origin[4],
                            const uint64_t field_size[4], const zest_source *source,
                            const zest_index *index);

zest_status zest_scan_range(zest_stream *stream, const zest_plan *plan, zest_range *range);

/* The array and the stack are both in device memory, or both on the host. */
zest_status zest_convert(zest_stream *stream, const zest_conversion *job);

/* Whether a whole stream's checksum is for zest_checksum_on_device. The host is done with a short
 * one in its own memory before a GPU would have it. */
static inline bool zest_gpu_should_hash(const zest_stream *stream, const void *bytes,
                                        uint64_t size) {
  return stream->backend->gpu && (size >= 1 << 20 || zest_on_device(stream, bytes));
}

zest_status zest_checksum_on_device(zest_stream *stream, const zest_checksum_job *job);

/* Runs tasks that do not fail, on the threads that code the plan's blocks or copy them for a GPU.
 * With no such threads, or no stream, they run on this one. */
void zest_share(const zest_stream *stream, const zest_plan *plan, uint64_t count, zest_task *task,
                void *shared);

/* The blocks of a stream that starts at `bytes`. A size beyond any stream's is cut down. */
static inline zest_source zest_source_at(const void *bytes, uint64_t size, uint64_t first_bit) {
  return (zest_source){
      .bytes = bytes, .size = zest_min(size, ZEST_BIT_LIMIT / 8), .first_block_bit = first_bit};
}

#endif
