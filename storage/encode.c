/* From a chunk's values to its stored bytes: which box is coded, and which parts are kept. */
#include "decode.h"
#include "failure.h"
#include "part.h"
#include "unfinished.h"

#include <stdlib.h>
#include <string.h>

zest_status zest_shape_chunk(zest_chunk_coder *coder, unsigned rank, const uint64_t *size,
                             uint64_t separate, zest_array *chunk) {
  if (rank < 64 && separate >> rank) {
    return CHUNK_FAIL(coder, ZEST_ERROR_ARGUMENT,
                      "A separate axis is not among the array's %u axes.", rank);
  }
  chunk->dims = chunk->separate = 0;
  chunk->size[0] = 1;
  for (unsigned axis = rank; axis-- > 0;) {
    if (!size[axis]) {
      return CHUNK_FAIL(coder, ZEST_ERROR_ARGUMENT, "A chunk cannot be empty.");
    }
    if (size[axis] > 1 && chunk->dims == ZEST_MAX_AXES) {
      return CHUNK_FAIL(coder, ZEST_ERROR_LIMIT,
                        "A chunk may be longer than 1 along at most %d axes.", ZEST_MAX_AXES);
    }
    if (size[axis] > 1) {
      chunk->separate |= (uint32_t)(separate >> axis & 1) << chunk->dims;
      chunk->size[chunk->dims++] = size[axis];
    }
  }
  chunk->dims += !chunk->dims;
  return ZEST_OK;
}

typedef struct encoding {
  zest_chunk_coder *coder;
  zest_frame frame;
  const uint8_t *values; /* little-endian */
  void *bytes;
  size_t size;
} encoding;

static const uint8_t *last_value(const encoding *job) {
  return job->values + zest_count_bytes(&job->frame.chunk) - zest_type_size(job->frame.chunk.type);
}

static zest_chunk_box crop_to(encoding *job, const uint8_t *background) {
  const zest_array *chunk = &job->frame.chunk;
  memcpy(job->frame.background, background, zest_type_size(chunk->type));
  return zest_bound_changes(chunk, job->values, background, true);
}

/* Padding ends a chunk. It can only start one whose far corner has been written first. */
static zest_status encode_afresh(encoding *job) {
  const zest_array *chunk = &job->frame.chunk;
  zest_chunk_box box = crop_to(job, last_value(job));
  if (zest_box_values(chunk, &box) == zest_count_values(chunk)) {
    box = crop_to(job, job->values);
  }
  job->frame.parts = (zest_bytes){0};
  return zest_add_part(job->coder, &job->frame, &box, job->values, &job->bytes, &job->size);
}

static zest_status encode_losslessly(encoding *job, const char *cause) {
  free(job->bytes);
  job->bytes = NULL;
  job->coder->mode.goal = ZEST_CHUNK_LOSSLESS;
  CHUNK_TRY(encode_afresh(job));
  return CHUNK_FAIL(job->coder, ZEST_OK, "%s", cause);
}

/* Leaves `job->bytes` NULL if any of the earlier parts has changed. */
static zest_status extend(encoding *job, const zest_frame *earlier, void *decoded) {
  const zest_array *chunk = &job->frame.chunk;
  CHUNK_TRY(zest_decode_frame(job->coder, earlier, decoded));
  zest_chunk_box unpadded = crop_to(job, last_value(job));
  bool has_more = true;
  zest_part part;
  for (zest_bytes rest = earlier->parts; zest_next_part(chunk, &rest, &part);) {
    if (!zest_box_is_unchanged(chunk, &part.box, job->values, decoded)) {
      return ZEST_OK;
    }
    has_more &= !zest_box_holds(chunk, &part.box, &unpadded);
  }
  job->frame.parts = earlier->parts;
  if (!has_more) { /* at most the padding has changed */
    return zest_pack_frame(job->coder, &job->frame, &(zest_part){0}, &job->bytes, &job->size);
  }
  memcpy(job->frame.background, earlier->background, sizeof earlier->background);
  zest_chunk_box box = zest_bound_changes(chunk, job->values, decoded, false);
  CHUNK_TRY(zest_add_part(job->coder, &job->frame, &box, job->values, &job->bytes, &job->size));
  if (zest_box_values(chunk, &box) && job->size > zest_count_bytes(chunk)) {
    return encode_losslessly(
        job, "It was written in parts too small to gain from a lossy mode; write whole chunks.");
  }
  return ZEST_OK;
}

static zest_status extend_any(encoding *job) {
  const zest_array *chunk = &job->frame.chunk;
  zest_status status = ZEST_OK;
  for (uint64_t before = UINT64_MAX; status == ZEST_OK && !job->bytes;) {
    zest_frame earlier;
    void *parts;
    CHUNK_TRY(zest_recall_frame(job->coder, chunk, job->values, &before, &earlier, &parts));
    if (!parts) {
      break;
    }
    void *decoded = malloc(zest_count_bytes(chunk));
    status = decoded ? extend(job, &earlier, decoded) : CHUNK_OUT_OF_MEMORY(job->coder);
    free(decoded);
    free(parts);
  }
  return status;
}

static zest_status encode(encoding *job) {
  if (job->coder->mode.goal == ZEST_CHUNK_LOSSLESS) {
    return encode_afresh(job);
  }
  CHUNK_TRY(extend_any(job));
  if (job->bytes) {
    return ZEST_OK;
  }
  return job->coder->has_decoded_values
             ? encode_losslessly(job, "Some of its values were overwritten, and coding the others "
                                      "again would add to their errors; write whole chunks.")
             : encode_afresh(job);
}

zest_status zest_encode_chunk(zest_chunk_coder *coder, const zest_array *chunk, const void *data,
                              void **bytes, size_t *size) {
  /* One checksum covers the frame and all of its streams. */
  bool has_checksum = zest_stream_option(coder->stream, ZEST_OPTION_CHECKSUM);
  zest_stream_set_option(coder->stream, ZEST_OPTION_CHECKSUM, ZEST_CHECKSUM_OFF);
  CHUNK_TRY(zest_check_chunk_mode(coder, chunk));
  encoding job = {coder, {*chunk, .has_checksum = has_checksum}, .values = data};
  void *swapped = NULL;
  if (chunk->layout & ZEST_LAYOUT_BIG_ENDIAN) {
    job.values = swapped = malloc(zest_count_bytes(chunk));
    if (!swapped) {
      return CHUNK_OUT_OF_MEMORY(coder);
    }
    zest_swap_bytes(chunk->type, data, swapped, zest_count_bytes(chunk));
  }
  coder->message[0] = '\0';
  zest_status status = encode(&job);
  free(swapped);
  if (status != ZEST_OK) {
    free(job.bytes);
    return status;
  }
  *bytes = job.bytes;
  *size = job.size;
  return ZEST_OK;
}
