/* The back end's jobs done with the plain form, one block at a time. */
#include <string.h>

#include "backend.h"
#include "codec/plain_block.h"

static void first_place(const uint64_t size[4], uint64_t block, uint64_t place[4]) {
  for (unsigned axis = 0; axis < 4; axis++) {
    place[axis] = block % zest_blocks_along(size[axis]) * 4;
    block /= zest_blocks_along(size[axis]);
  }
}

static char *element(const zest_coding *coding, const zest_view *view, const uint64_t place[4]) {
  int64_t offset = 0;
  for (unsigned axis = 0; axis < 4; axis++) {
    offset += (int64_t)place[axis] * view->stride[axis];
  }
  return (char *)view->data + offset * (int64_t)(coding->width / 8);
}

static uint64_t load(const zest_coding *coding, const zest_view *view, const uint64_t place[4]) {
  uint64_t bits = 0;
  memcpy(&bits, element(coding, view, place), coding->width / 8);
  return bits;
}

static void gather(const zest_encode_job *job, uint64_t block, uint64_t *values, bool *own) {
  uint64_t corner[4], place[4];
  first_place(job->view.size, block, corner);
  for (unsigned i = 0; i < zest_block_values(job->coding.dims); i++) {
    own[i] = true;
    for (unsigned axis = 0; axis < 4; axis++) {
      unsigned count = (unsigned)zest_min(job->view.size[axis] - corner[axis], 4);
      place[axis] = corner[axis] + zest_completion_source(i >> 2 * axis & 3, count);
      own[i] = own[i] && (i >> 2 * axis & 3) < count;
    }
    values[i] = load(&job->coding, &job->view, place);
  }
}

static void scatter(const zest_decode_job *job, uint64_t block, const uint64_t *values) {
  uint64_t corner[4], place[4];
  first_place(job->field_size, block, corner);
  for (unsigned i = 0; i < zest_block_values(job->coding.dims); i++) {
    bool inside = true;
    for (unsigned axis = 0; axis < 4; axis++) {
      place[axis] = corner[axis] + (i >> 2 * axis & 3) - job->origin[axis];
      inside = inside && place[axis] < job->view.size[axis];
    }
    if (inside) {
      memcpy(element(&job->coding, &job->view, place), &values[i], job->coding.width / 8);
    }
  }
}

static bool breaks_tolerance(const zest_coding *coding, const uint64_t *values, const bool *own) {
  uint8_t bytes[ZEST_DEFAULT_MAXBITS / 8 + 1];
  uint64_t decoded[ZEST_MAX_BLOCK_VALUES] = {0};
  zest_plain_bits bits = {bytes, 0, 8 * sizeof bytes};
  unsigned width = coding->width;
  int exponent = zest_plain_exponent(coding, values);
  int wanted = zest_planes_wanted(exponent, coding->minexp, coding->dims);
  if (!zest_may_break_tolerance(exponent, wanted, coding->dims, width)) {
    return false;
  }
  zest_plain_encode_block(coding, values, &bits);
  bits.bit = 0;
  zest_plain_decode_block(coding, &bits, decoded);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    if (own[i] && !zest_is_missing(values[i], width, coding) &&
        zest_breaks_tolerance(zest_plain_real(values[i], width), zest_plain_real(decoded[i], width),
                              coding->tolerance)) {
      return true;
    }
  }
  return false;
}

static void add_length(const zest_coding *coding, const zest_unit_lengths *lengths, uint64_t block,
                       uint64_t bits) {
  if (lengths->bits) {
    lengths->bits[(lengths->phase + block) >> zest_unit_shift(coding->dims)] += (uint32_t)bits;
  }
}

static zest_status encode(zest_context *context, const zest_encode_job *job,
                          zest_outcome *outcome) {
  (void)context;
  zest_plain_bits out = {job->buffer, job->start_bit, zest_min(job->capacity, UINT64_MAX / 16) * 8};
  outcome->warnings = 0;
  for (uint64_t block = 0; block < zest_block_count(job->view.size); block++) {
    uint64_t values[ZEST_MAX_BLOCK_VALUES] = {0}, start = out.bit;
    bool own[ZEST_MAX_BLOCK_VALUES] = {0};
    gather(job, block, values, own);
    outcome->warnings |= zest_plain_encode_block(&job->coding, values, &out);
    if (job->coding.check_tolerance && breaks_tolerance(&job->coding, values, own)) {
      outcome->warnings |= ZEST_WARNING_TOLERANCE;
    }
    add_length(&job->coding, &job->lengths, block, out.bit - start);
  }
  outcome->end_bit = out.bit;
  return out.bit <= out.end ? ZEST_OK : ZEST_ERROR_CAPACITY;
}

static bool decode_at(const zest_coding *coding, const zest_source *source, uint64_t *bit,
                      uint64_t *values) {
  if (*bit < 8 * source->offset) {
    return false;
  }
  zest_plain_bits in = {(uint8_t *)source->bytes, *bit - 8 * source->offset,
                        zest_min(source->size, UINT64_MAX / 16) * 8};
  bool whole = zest_plain_decode_block(coding, &in, values);
  *bit = in.bit + 8 * source->offset;
  return whole;
}

static bool in_box(const zest_decode_job *job, uint64_t block) {
  uint64_t corner[4];
  bool inside = true;
  first_place(job->field_size, block, corner);
  for (unsigned axis = 0; axis < 4; axis++) {
    inside = inside && corner[axis] + 4 > job->origin[axis] &&
             corner[axis] < job->origin[axis] + job->view.size[axis];
  }
  return inside;
}

static zest_status decode(zest_context *context, const zest_decode_job *job,
                          zest_outcome *outcome) {
  (void)context;
  uint64_t values[ZEST_MAX_BLOCK_VALUES] = {0}, blocks = zest_block_count(job->field_size);
  bool fixed = zest_is_fixed_rate(&job->coding), indexed = job->index && !fixed;
  unsigned shift = indexed ? job->index->entry_shift : 0;
  uint64_t bit = job->source.first_block_bit, next = 0;
  for (uint64_t entry = 0; entry < zest_shift_up(blocks, shift); entry++) {
    uint64_t first = entry << shift, end = zest_min((entry + 1) << shift, blocks);
    bool wanted = false;
    for (uint64_t block = first; block < end; block++) {
      wanted = wanted || in_box(job, block);
    }
    if (!wanted) {
      bit += job->coding.maxbits;
      continue;
    }
    if (indexed && !(zest_index_entry_start(job->index, entry, &bit) &&
                     zest_index_entry_start(job->index, entry + 1, &next))) {
      return ZEST_ERROR_CORRUPT;
    }
    for (uint64_t block = first; block < end; block++) {
      if (!decode_at(&job->coding, &job->source, &bit, values)) {
        return ZEST_ERROR_TRUNCATED;
      }
      scatter(job, block, values);
    }
    if (indexed && bit != next) {
      return ZEST_ERROR_CORRUPT;
    }
  }
  *outcome = (zest_outcome){bit, 0};
  return ZEST_OK;
}

static zest_status walk(zest_context *context, const zest_walk_job *job, zest_outcome *outcome) {
  (void)context;
  uint64_t values[ZEST_MAX_BLOCK_VALUES] = {0}, bit = job->source.first_block_bit;
  for (uint64_t block = 0; block < job->blocks; block++) {
    uint64_t start = bit;
    if (!decode_at(&job->coding, &job->source, &bit, values)) {
      return ZEST_ERROR_TRUNCATED;
    }
    add_length(&job->coding, &job->lengths, block, bit - start);
  }
  *outcome = (zest_outcome){bit, 0};
  return ZEST_OK;
}

static zest_status range(zest_context *context, const zest_coding *coding, const zest_view *view,
                         zest_range *found) {
  (void)context;
  uint64_t count = view->size[0] * view->size[1] * view->size[2] * view->size[3];
  *found = (zest_range){0};
  for (uint64_t i = 0; i < count; i++) {
    uint64_t place[4], rest = i;
    for (unsigned axis = 0; axis < 4; axis++) {
      place[axis] = rest % view->size[axis];
      rest /= view->size[axis];
    }
    uint64_t bits = load(coding, view, place);
    if (zest_is_missing(bits, coding->width, coding)) {
      found->missing++;
      continue;
    }
    double value = coding->floating ? zest_plain_real(bits, coding->width)
                                    : (double)zest_plain_signed(bits, coding->width);
    found->min = i == found->missing || value < found->min ? value : found->min;
    found->max = i == found->missing || value > found->max ? value : found->max;
  }
  return ZEST_OK;
}

static zest_status open_context(zest_context *context) {
  context->state = NULL;
  return ZEST_OK;
}

static void close_context(zest_context *context) { (void)context; }

static const char *processor(const zest_context *context) {
  (void)context;
  return "scalar";
}

const zest_backend zest_serial_backend = {open_context, close_context, processor, encode,
                                          decode,       walk,          range,     NULL};
const zest_backend zest_omp_backend = {open_context, close_context, processor, encode,
                                       decode,       walk,          range,     NULL};
