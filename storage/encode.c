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

static bool is_store_fill(const encoding *job, const uint8_t *value) {
  uint64_t bits = 0;
  memcpy(&bits, value, zest_type_size(zest_part_type(job->frame.chunk.type)));
  return !bits || (job->coder->has_fill && bits == job->coder->fill);
}

/* Padding ends a chunk. It can only start one whose far corner has been written first. */
static zest_chunk_box crop(encoding *job) {
  const zest_array *chunk = &job->frame.chunk;
  zest_chunk_box by_first = crop_to(job, job->values);
  zest_chunk_box by_last = crop_to(job, last_value(job));
  uint64_t kept = zest_box_values(chunk, &by_last);
  bool is_padded = kept < zest_count_values(chunk) && is_store_fill(job, last_value(job));
  bool starts_unwritten =
      kept == zest_count_values(chunk) || zest_box_values(chunk, &by_first) < kept;
  return !is_padded && starts_unwritten ? crop_to(job, job->values) : by_last;
}

static zest_status encode_box(encoding *job, zest_chunk_box box) {
  job->frame.parts = (zest_bytes){0};
  return zest_add_part(job->coder, &job->frame, &box, job->values, &job->bytes, &job->size);
}

static zest_status encode_afresh(encoding *job) { return encode_box(job, crop(job)); }

/* The background stays, since it tells the gaps that are yet to be written. */
static zest_status encode_losslessly(encoding *job, const zest_frame *earlier, const char *cause) {
  free(job->bytes);
  job->bytes = NULL;
  job->coder->mode.goal = ZEST_CHUNK_LOSSLESS;
  CHUNK_TRY(encode_box(job, crop_to(job, earlier->background)));
  return CHUNK_FAIL(job->coder, ZEST_OK, "%s", cause);
}

/* Leaves `job->bytes` NULL if a value of the earlier parts has been replaced. */
static zest_status extend(encoding *job, const zest_frame *earlier, void *decoded) {
  const zest_array *chunk = &job->frame.chunk;
  CHUNK_TRY(zest_decode_frame(job->coder, earlier, decoded));
  zest_chunk_box unpadded = crop_to(job, last_value(job));
  bool has_more = true;
  bool fills_gaps = false;
  zest_part part;
  for (zest_bytes rest = earlier->parts; zest_next_part(chunk, &rest, &part);) {
    zest_box_change change =
        zest_compare_box(chunk, &part.box, job->values, decoded, earlier->background);
    if (change == ZEST_BOX_OVERWRITTEN) {
      return ZEST_OK;
    }
    fills_gaps |= change == ZEST_BOX_FILLED_IN;
    has_more &= !zest_box_holds(chunk, &part.box, &unpadded);
  }
  if (fills_gaps) {
    return encode_losslessly(job, earlier,
                             "It was written in parts that left gaps; write whole chunks.");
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
        job, earlier,
        "It was written in parts too small to gain from a lossy mode; write whole chunks.");
  }
  return ZEST_OK;
}

static zest_status try_to_extend(encoding *job, const zest_frame *earlier) {
  void *decoded = malloc(zest_count_bytes(&earlier->chunk));
  zest_status status = decoded ? extend(job, earlier, decoded) : CHUNK_OUT_OF_MEMORY(job->coder);
  free(decoded);
  return status;
}

static zest_status encode_from_memory(encoding *job) {
  for (zest_memo_rank limit = {SIZE_MAX, 0}; !job->bytes;) {
    zest_frame earlier;
    void *parts;
    CHUNK_TRY(
        zest_recall_frame(job->coder, &job->frame.chunk, job->values, &limit, &earlier, &parts));
    zest_status status = parts ? try_to_extend(job, &earlier) : encode_afresh(job);
    free(parts);
    CHUNK_TRY(status);
  }
  return ZEST_OK;
}

static zest_status encode_over(encoding *job, zest_bytes stored) {
  zest_frame earlier;
  CHUNK_TRY(zest_parse_frame(job->coder, stored, &earlier));
  if (!zest_same_shape(&earlier.chunk, &job->frame.chunk)) {
    return CHUNK_FAIL(job->coder, ZEST_ERROR_MISMATCH, "The earlier bytes are another chunk's.");
  }
  CHUNK_TRY(try_to_extend(job, &earlier));
  return job->bytes
             ? ZEST_OK
             : encode_losslessly(job, &earlier,
                                 "Some of its values were overwritten, and coding the "
                                 "others again would add to their errors; write whole chunks.");
}

static zest_status encode(encoding *job) {
  const zest_chunk_coder *coder = job->coder;
  if (coder->mode.goal == ZEST_CHUNK_LOSSLESS || !(coder->remembers || coder->earlier)) {
    return encode_afresh(job);
  }
  return coder->remembers ? encode_from_memory(job)
                          : encode_over(job, (zest_bytes){coder->earlier, coder->earlier_size});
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
