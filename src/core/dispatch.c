#include "core/dispatch.h"

#include "core/fit.h"

#include <string.h>

typedef struct call {
  zest_fp_environment saved;
  bool timed; /* a GPU back end times itself, to tell transfers from kernels */
  double start;
} call;

static call begin_call(const zest_stream *stream) {
  call begun = {.saved = zest_fp_use_default(),
                .timed = stream->context.timed && !stream->backend->gpu};
  if (begun.timed) {
    begun.start = zest_seconds();
  }
  return begun;
}

static zest_status end_call(zest_stream *stream, const call *begun, zest_status status) {
  if (begun->timed) {
    stream->context.timing.kernels += zest_seconds() - begun->start;
  }
  zest_fp_restore(begun->saved);
  return zest_explain(stream, status);
}

zest_status zest_plan_data(zest_stream *stream, const void *data, zest_plan *plan) {
  ZEST_REQUIRE(stream, data);
  if ((uintptr_t)data & (plan->coding.width / 8 - 1) && zest_on_device(stream, data)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The data is not aligned for values of type %s.",
                     zest_type_name(plan->type));
  }
  plan->view.data = (void *)data;
  return zest_check_reach(stream, data, "data");
}

zest_status zest_check_buffer(zest_stream *stream, const void *buffer, uint64_t size) {
  if (!size) {
    return ZEST_OK;
  }
  ZEST_REQUIRE(stream, buffer);
  return zest_check_reach(stream, buffer, "buffer");
}

zest_status zest_await_caller(zest_stream *stream) {
  const zest_gpu_calls *gpu = stream->backend->gpu;
  return gpu ? zest_explain(stream, gpu->wait(&stream->context)) : ZEST_OK;
}

zest_status zest_move(zest_stream *stream, void *to, const void *from, size_t size) {
  if (!size) {
    return ZEST_OK;
  }
  if (!stream->backend->gpu) {
    memcpy(to, from, size);
    return ZEST_OK;
  }
  call begun = begin_call(stream);
  return end_call(stream, &begun, stream->backend->gpu->copy(&stream->context, to, from, size));
}

/* What backend.h promises of every job. */
static bool is_checked(const zest_plan *plan) {
  const zest_coding *coding = &plan->coding;
  return plan->blocks && coding->dims >= 1 && coding->dims <= 4 && coding->maxbits &&
         coding->maxbits >= zest_block_header_bits(coding) && coding->minbits <= coding->maxbits &&
         !(coding->keep_missing && zest_is_reversible(coding)) &&
         zest_most_bits(plan) < ZEST_BIT_LIMIT;
}

/* What every back end promises of the blocks that it has passed. */
static bool is_possible_end(const zest_plan *plan, uint64_t start_bit, uint64_t end_bit) {
  return end_bit >= start_bit + zest_fewest_bits(plan) &&
         end_bit <= start_bit + zest_most_bits(plan);
}

zest_status zest_encode_blocks(zest_stream *stream, const zest_plan *plan, void *buffer,
                               uint64_t capacity, uint64_t start_bit, zest_unit_lengths lengths,
                               zest_outcome *outcome) {
  ZEST_ASSERT(is_checked(plan) && plan->view.data && start_bit < ZEST_BIT_LIMIT);
  *outcome = (zest_outcome){start_bit + zest_fewest_bits(plan), 0};
  if (zest_whole_bytes(outcome->end_bit) > capacity) {
    if (zest_is_fixed_rate(&plan->coding)) {
      return ZEST_OK;
    }
    capacity = 0;
  }
  zest_encode_job job = {.coding = plan->coding,
                         .view = plan->view,
                         .buffer = buffer,
                         .capacity = zest_min(capacity, ZEST_BIT_LIMIT / 8),
                         .start_bit = start_bit,
                         .lengths = lengths};
  call begun = begin_call(stream);
  zest_status status = stream->backend->encode(&stream->context, &job, outcome);
  if (status == ZEST_ERROR_CAPACITY) {
    stream->context.error[0] = '\0';
    status = ZEST_OK;
  }
  ZEST_ASSERT(status != ZEST_OK || is_possible_end(plan, start_bit, outcome->end_bit));
  ZEST_TRY(end_call(stream, &begun, status));
  return zest_judge_fit(stream, outcome->warnings);
}

static zest_status decode(zest_stream *stream, const zest_plan *plan, const uint64_t origin[4],
                          const uint64_t field_size[4], const zest_source *source,
                          const zest_index *index, zest_outcome *outcome) {
  ZEST_ASSERT(is_checked(plan) && plan->view.data && source->first_block_bit < ZEST_BIT_LIMIT);
  ZEST_ASSERT(!source->size_is_bound || !stream->backend->gpu);
  zest_decode_job job = {.coding = zest_coding_for_reading(plan->coding),
                         .view = plan->view,
                         .origin = {origin[0], origin[1], origin[2], origin[3]},
                         .field_size = {field_size[0], field_size[1], field_size[2], field_size[3]},
                         .source = *source,
                         .index = index};
  call begun = begin_call(stream);
  return end_call(stream, &begun, stream->backend->decode(&stream->context, &job, outcome));
}

zest_status zest_decode_box(zest_stream *stream, const zest_plan *plan, const uint64_t origin[4],
                            const uint64_t field_size[4], const zest_source *source,
                            const zest_index *index) {
  ZEST_ASSERT(index || zest_is_fixed_rate(&plan->coding));
  zest_outcome outcome = {0};
  return decode(stream, plan, origin, field_size, source, index, &outcome);
}

zest_status zest_decode_blocks(zest_stream *stream, const zest_plan *plan,
                               const zest_source *source, const zest_index *index,
                               uint64_t *end_bit) {
  static const uint64_t origin[4];
  zest_outcome outcome = {source->first_block_bit + zest_fewest_bits(plan), 0};
  ZEST_TRY(zest_check_length(stream, outcome.end_bit, source->size));
  ZEST_TRY(decode(stream, plan, origin, plan->view.size, source, index, &outcome));
  ZEST_ASSERT(!source->offset && zest_whole_bytes(outcome.end_bit) <= source->size);
  ZEST_ASSERT(index || is_possible_end(plan, source->first_block_bit, outcome.end_bit));
  *end_bit = outcome.end_bit;
  return ZEST_OK;
}

/* A GPU back end leaves some work on host memory to the CPU's. */
#ifdef ZEST_HAVE_OPENMP
static const zest_backend *const helper = &zest_omp_backend;
#else
static const zest_backend *const helper = &zest_serial_backend;
#endif

static zest_context helper_context(const zest_stream *stream) {
  return (zest_context){.threads = stream->backend->gpu->host_threads(&stream->context),
                        .chunk = stream->context.chunk};
}

static zest_status open_helper(zest_stream *stream, zest_context *context) {
  ZEST_TRY(stream->backend->gpu->wait(&stream->context));
  *context = helper_context(stream);
  return helper->open(context);
}

static zest_status walk_on_host(zest_stream *stream, const zest_walk_job *job,
                                zest_outcome *outcome) {
  zest_context context;
  ZEST_TRY(open_helper(stream, &context));
  zest_status status = helper->walk(&context, job, outcome);
  helper->close(&context);
  return status;
}

static zest_status scan_on_host(zest_stream *stream, const zest_plan *plan, zest_range *range) {
  zest_context context;
  ZEST_TRY(open_helper(stream, &context));
  zest_status status = helper->range(&context, &plan->coding, &plan->view, range);
  helper->close(&context);
  return status;
}

zest_status zest_walk_blocks(zest_stream *stream, const zest_plan *plan, const zest_source *source,
                             zest_unit_lengths lengths, uint64_t *end_bit) {
  zest_outcome outcome = {source->first_block_bit + zest_fewest_bits(plan), 0};
  ZEST_TRY(zest_check_length(stream, outcome.end_bit, source->size));
  if (!zest_is_fixed_rate(&plan->coding)) {
    zest_walk_job job = {zest_coding_for_reading(plan->coding), plan->blocks, *source, lengths};
    call begun = begin_call(stream);
    zest_status status = source->size_is_bound && stream->backend->gpu
                             ? walk_on_host(stream, &job, &outcome)
                             : stream->backend->walk(&stream->context, &job, &outcome);
    ZEST_TRY(end_call(stream, &begun, status));
    ZEST_ASSERT(zest_whole_bytes(outcome.end_bit) <= source->size);
    ZEST_ASSERT(is_possible_end(plan, source->first_block_bit, outcome.end_bit));
  }
  *end_bit = outcome.end_bit;
  return ZEST_OK;
}

static zest_status scan(zest_stream *stream, const zest_plan *plan, zest_range *range) {
  const zest_backend *backend = stream->backend;
  if (!backend->gpu) {
    return backend->range(&stream->context, &plan->coding, &plan->view, range);
  }
  if (zest_on_device(stream, plan->view.data)) {
    return backend->gpu->range(&stream->context, &plan->coding, &plan->view, range);
  }
  return scan_on_host(stream, plan, range);
}

zest_status zest_scan_range(zest_stream *stream, const zest_plan *plan, zest_range *range) {
  *range = (zest_range){0};
  call begun = begin_call(stream);
  return end_call(stream, &begun, scan(stream, plan, range));
}

static zest_status convert(zest_stream *stream, const zest_conversion *job) {
  const zest_backend *backend = stream->backend;
  if (!backend->gpu) {
    backend->convert(&stream->context, job);
    return ZEST_OK;
  }
  if (zest_on_device(stream, job->carried.data)) {
    return backend->gpu->convert(&stream->context, job);
  }
  zest_context context;
  ZEST_TRY(open_helper(stream, &context));
  helper->convert(&context, job);
  helper->close(&context);
  return ZEST_OK;
}

zest_status zest_convert(zest_stream *stream, const zest_conversion *job) {
  call begun = begin_call(stream);
  return end_call(stream, &begun, convert(stream, job));
}

zest_status zest_checksum_on_device(zest_stream *stream, const zest_checksum_job *job) {
  call begun = begin_call(stream);
  return end_call(stream, &begun, stream->backend->gpu->checksum(&stream->context, job));
}

void zest_share(const zest_stream *stream, const zest_plan *plan, uint64_t count, zest_task *task,
                void *shared) {
  if (stream && stream->backend->share && count > 1) {
    stream->backend->share(&stream->context, plan->coding.dims, plan->blocks, count, task, shared);
    return;
  }
  if (stream && stream->backend->gpu && helper->share && count > 1) {
    zest_context context = helper_context(stream);
    helper->share(&context, plan->coding.dims, plan->blocks, count, task, shared);
    return;
  }
  for (uint64_t number = 0; number < count; number++) {
    task(shared, number);
  }
}
