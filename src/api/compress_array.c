/* Compression of a whole array: its stack is coded into the buffer in place, or a chunk at a time.
 */
#include "api/compress.h"
#include "api/whole_stream.h"
#include "codec/losses.h"
#include "core/array_header.h"
#include "core/chunks.h"
#include "core/dispatch.h"
#include "core/fit.h"
#include "core/in_place.h"
#include "trailer/add_piece.h"
#include "trailer/write.h"

#include <float.h>
#include <math.h>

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

typedef struct compression {
  zest_trailer trailer; /* has the stack's plan, whether it is written or not */
  zest_stream *stream;
  uint8_t *buffer;
  size_t capacity;
  zest_result *result;
  bool any_missing;
} compression;

static zest_status encode(compression *job, const zest_selection *chunk, zest_addition *piece) {
  zest_outcome outcome;
  ZEST_TRY(zest_encode_blocks(job->stream, &chunk->plan, job->buffer, job->capacity,
                              job->result->bits, piece->lengths, &outcome));
  job->result->bits = outcome.end_bit;
  job->result->warnings |= outcome.warnings;
  job->any_missing |= chunk->plan.coding.keep_missing;
  return chunk->plan.coding.keep_missing
             ? zest_find_missing(job->stream, &chunk->plan, &chunk->box, &piece->runs)
             : ZEST_OK;
}

static zest_status write_box(compression *job, const zest_field *shape, const uint64_t origin[4],
                             void *data) {
  zest_selection chunk;
  zest_addition piece;
  ZEST_TRY(zest_select_box(job->stream, &job->trailer.field, shape, origin, &chunk));
  chunk.plan.view.data = data;
  ZEST_TRY(zest_look_for_missing(job->stream, &chunk.plan));
  ZEST_TRY(zest_begin_addition(job->stream, &job->trailer, zest_box_blocks(&chunk.box), &piece));
  return zest_end_addition(&piece, encode(job, &chunk, &piece));
}

static zest_status write_chunk(void *shared, const zest_chunk *chunk) {
  compression *job = shared;
  ZEST_TRY(zest_convert(job->stream, &chunk->conversion));
  ZEST_TRY(zest_judge_unsigned(job->stream, chunk, &job->result->warnings));
  return write_box(job, &chunk->field, chunk->conversion.origin, chunk->conversion.carried.data);
}

static zest_packed_header header_of(const compression *job, const zest_array_plan *plan,
                                    const zest_plan *stack, bool with_trailer) {
  return job->stream->header ? zest_pack_array_header(plan, &stack->params, with_trailer)
                             : (zest_packed_header){0};
}

/* The header comes last, since it says whether a trailer follows. */
static zest_status write_stack(compression *job, const zest_array_plan *plan,
                               const zest_plan *stack, const void *data) {
  zest_stream *stream = job->stream;
  ZEST_TRY(zest_start_trailer(stream, stack, false, &job->trailer));
  *job->result = (zest_result){.bits = header_of(job, plan, stack, false).bits};
  ZEST_TRY(zest_array_values(&plan->array)
               ? zest_for_each_chunk(stream, plan, data, write_chunk, job)
               : write_box(job, &plan->stack, (uint64_t[4]){0}, &(uint64_t){0}));
  bool with_trailer = zest_needs_trailer(stream, stack, job->any_missing);
  zest_packed_header header = header_of(job, plan, stack, with_trailer);
  if (header.bits / 8 <= job->capacity) {
    ZEST_TRY(zest_move(stream, job->buffer, header.words, header.bits / 8));
  }
  return zest_end_in_buffer(stream, with_trailer ? &job->trailer : NULL, job->buffer, job->capacity,
                            job->result);
}

/* ZEST_ERROR_UNSUPPORTED means that it takes a workspace, as a list of missing values does. The
 * encoder's warning shows that there are some. */
static zest_status write_in_place(const compression *job, const zest_array_plan *plan,
                                  zest_plan stack, const void *data) {
  zest_stream *stream = job->stream;
  zest_in_place how;
  bool keeps_missing = stack.coding.keep_missing;
  bool with_trailer = zest_needs_trailer(stream, &stack, false);
  zest_packed_header header = header_of(job, plan, &stack, with_trailer);
  if (!zest_view_in_place(stream, plan, &plan->array, data, &how, &stack) ||
      job->capacity < zest_padded_bytes(header.bits + zest_fewest_bits(&stack)) ||
      !zest_on_device(stream, job->buffer)) {
    return ZEST_ERROR_UNSUPPORTED;
  }
  zest_whole_stream_job whole =
      zest_make_whole_stream_job(stream, &stack, &(zest_packed_header){0});
  whole.coding.keep_missing = false;
  whole.has_trailer = with_trailer;
  whole.lead_bits = header.bits;
  ZEST_TRY(zest_move(stream, job->buffer, header.words, header.bits / 8));
  zest_status status =
      zest_run_whole_stream(stream, ZEST_COMPRESS, whole, job->buffer, job->capacity, job->result);
  return keeps_missing && job->result->warnings & ZEST_WARNING_NONFINITE ? ZEST_ERROR_UNSUPPORTED
                                                                         : status;
}

static zest_status write_array(compression *job, zest_array_plan *plan, const void *data) {
  zest_plan stack;
  ZEST_TRY(zest_plan_stack(job->stream, plan, &stack));
  zest_status status =
      job->stream->backend->gpu ? write_in_place(job, plan, stack, data) : ZEST_ERROR_UNSUPPORTED;
  if (status != ZEST_ERROR_UNSUPPORTED) {
    return status;
  }
  status = write_stack(job, plan, &stack, data);
  job->result->warnings = stack.warnings | zest_public_warnings(job->result->warnings);
  zest_end_trailer(&job->trailer);
  return status;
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

static zest_status compress(compression *job, zest_array_plan *plan, const void *data) {
  zest_stream *stream = job->stream;
  ZEST_TRY(zest_check_buffer(stream, job->buffer, job->capacity));
  ZEST_TRY(zest_choose_carrier(stream, plan));
  if (!finds_magnitude(stream, plan)) {
    return write_array(job, plan, data);
  }
  stream->magnitude = 0;
  ZEST_TRY(zest_for_each_chunk(stream, plan, data, raise_magnitude, stream));
  stream->has_magnitude = true;
  zest_status status = write_array(job, plan, data);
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
    status = compress(
        &(compression){.stream = stream, .buffer = buffer, .capacity = capacity, .result = &found},
        &plan, data);
  }
  return zest_report(status, &found, result);
}
