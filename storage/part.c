#include "part.h"

#include "failure.h"
#include "fill.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below this, the trailer that an index needs costs more than its speed is worth. */
enum { FEWEST_INDEXED_VALUES = 1 << 15 };

typedef struct part_coding {
  zest_array array;
  const void *values; /* side by side */
  size_t overhead;    /* the frame's bytes, which count towards a ratio */
  void *stream;
  zest_result result;
} part_coding;

/* For scans, which take four axes at most. */
static zest_field field_of(const part_coding *job) {
  return zest_field_1d(job->array.type, zest_count_values(&job->array));
}

static zest_status set_target(zest_stream *stream, zest_target target, double goal,
                              const part_coding *job) {
  if (target == ZEST_TARGET_RATIO && goal > 0) {
    double raw = (double)zest_count_bytes(&job->array);
    goal = raw / fmax(raw / goal - (double)job->overhead, 1);
  }
  return zest_stream_set_array_target(stream, target, goal, &job->array, job->values, NULL, NULL,
                                      NULL);
}

static zest_status set_mode(zest_stream *stream, zest_chunk_mode mode, const part_coding *job) {
  zest_field all = field_of(job);
  switch (mode.goal) {
  case ZEST_CHUNK_TOLERANCE:
    return zest_stream_set_accuracy(stream, mode.number);
  case ZEST_CHUNK_RELATIVE:
    return zest_stream_set_relative_accuracy(stream, mode.number, &all, job->values, NULL);
  case ZEST_CHUNK_RATE:
    return zest_stream_set_rate(stream, mode.number);
  case ZEST_CHUNK_PRECISION:
    return zest_stream_set_precision(stream, (unsigned)fmin(fmax(mode.number, 0), 64));
  case ZEST_CHUNK_PSNR:
    return set_target(stream, ZEST_TARGET_PSNR, mode.number, job);
  case ZEST_CHUNK_RATIO:
    return set_target(stream, ZEST_TARGET_RATIO, mode.number, job);
  default:
    return zest_stream_set_reversible(stream);
  }
}

zest_status zest_check_chunk_mode(zest_chunk_coder *coder, const zest_array *chunk) {
  static const uint64_t zero[ZEST_LARGEST_VALUE_BYTES / sizeof(uint64_t)];
  if (coder->mode.goal > ZEST_CHUNK_RATIO) {
    return CHUNK_FAIL(coder, ZEST_ERROR_ARGUMENT, "There is no mode %u.", coder->mode.goal);
  }
  part_coding trial = {{chunk->type, 1, .size = {1}}, .values = zero};
  zest_status status = set_mode(coder->stream, coder->mode, &trial);
  if (status == ZEST_ERROR_LIMIT && coder->mode.goal >= ZEST_CHUNK_PSNR) {
    return ZEST_OK; /* more values may meet it */
  }
  if (status == ZEST_OK) {
    status = zest_compress_array(coder->stream, &trial.array, zero, NULL, 0, NULL);
  }
  return zest_relay(coder, status == ZEST_ERROR_CAPACITY ? ZEST_OK : status);
}

static zest_status compress(zest_chunk_coder *coder, zest_chunk_mode mode, part_coding *job) {
  if (mode.goal == ZEST_CHUNK_LOSSLESS) {
    zest_stream_set_pointwise(coder->stream, 0);
    zest_stream_set_option(coder->stream, ZEST_OPTION_NON_NEGATIVE, 0);
  }
  CHUNK_TRY(zest_relay(coder, set_mode(coder->stream, mode, job)));
  size_t capacity = zest_array_bound(coder->stream, &job->array);
  if (!capacity) {
    return zest_relay(coder, ZEST_ERROR_LIMIT);
  }
  free(job->stream);
  job->stream = malloc(capacity);
  if (!job->stream) {
    return CHUNK_OUT_OF_MEMORY(coder);
  }
  return zest_relay(coder, zest_compress_array(coder->stream, &job->array, job->values, job->stream,
                                               capacity, &job->result));
}

/* The mode has been checked, so what it still refuses is these values. */
static zest_status compress_unharmed(zest_chunk_coder *coder, part_coding *job) {
  if (coder->mode.goal != ZEST_CHUNK_LOSSLESS) {
    zest_field all = field_of(job);
    CHUNK_TRY(
        zest_relay(coder, zest_declare_fill(coder->stream, coder->has_fill ? &coder->fill : NULL,
                                            &all, job->values)));
  }
  zest_status status = compress(coder, coder->mode, job);
  uint32_t harms = job->result.warnings & ~(uint32_t)ZEST_WARNING_TARGET_EXCEEDED;
  if (status == ZEST_OK && harms) {
    status = CHUNK_FAIL(coder, ZEST_ERROR_LIMIT, "%s",
                        zest_stream_warning(coder->stream, harms & -harms));
  }
  /* The library's sentence would name the stream's ratio, which is above the one asked for. */
  if (status == ZEST_ERROR_LIMIT && !harms && coder->mode.goal == ZEST_CHUNK_RATIO) {
    status = CHUNK_FAIL(coder, status, "No tolerance gives its %zu bytes a ratio of %g.",
                        zest_count_bytes(&job->array), coder->mode.number);
  }
  return status == ZEST_ERROR_ARGUMENT || status == ZEST_ERROR_LIMIT
             ? compress(coder, (zest_chunk_mode){ZEST_CHUNK_LOSSLESS, 0}, job)
             : status;
}

/* zfp's header shares 48 bits among the axes. Any separate axis brings zest's own header. */
static void make_describable(zest_array *array) {
  unsigned shortest = 0;
  bool is_too_long = false;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    shortest = array->size[axis] < array->size[shortest] ? axis : shortest;
    is_too_long |= array->size[axis] > (uint64_t)1 << 48 / array->dims;
  }
  if (is_too_long && !array->separate && array->dims <= 4 && array->type <= ZEST_DOUBLE) {
    array->separate = 1U << shortest;
  }
}

static bool is_contiguous(const zest_array *chunk, const zest_chunk_box *box) {
  uint64_t last = zest_box_values(chunk, box) - 1;
  return zest_box_offset(chunk, box, last) - zest_box_offset(chunk, box, 0) ==
         last * zest_type_size(chunk->type);
}

zest_status zest_add_part(zest_chunk_coder *coder, const zest_frame *frame,
                          const zest_chunk_box *box, const void *data, void **bytes, size_t *size) {
  const zest_array *chunk = &frame->chunk;
  if (!zest_box_values(chunk, box)) {
    return zest_pack_frame(coder, frame, &(zest_part){0}, bytes, size);
  }
  part_coding job = {zest_array_of_box(chunk, box),
                     (const uint8_t *)data + zest_box_offset(chunk, box, 0),
                     .overhead = zest_frame_overhead(frame, box)};
  memset(job.array.stride, 0, sizeof job.array.stride);
  make_describable(&job.array);
  if (zest_box_values(chunk, box) < FEWEST_INDEXED_VALUES) {
    zest_stream_set_option(coder->stream, ZEST_OPTION_INDEX, 0);
  }
  void *gathered = NULL;
  if (!is_contiguous(chunk, box)) {
    job.values = gathered = malloc(zest_count_bytes(&job.array));
    if (!gathered) {
      return CHUNK_OUT_OF_MEMORY(coder);
    }
    zest_gather_box(chunk, box, data, gathered);
  }
  zest_status status = compress_unharmed(coder, &job);
  free(gathered);
  if (status == ZEST_OK) {
    zest_part part = {*box, {job.stream, job.result.size}};
    status = zest_pack_frame(coder, frame, &part, bytes, size);
  }
  free(job.stream);
  return status;
}
