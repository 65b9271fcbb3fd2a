#include "reference.h"

#include <math.h>
#include <string.h>

#include "codec/losses.h"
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

static uint32_t losses_of_value(const zest_coding *coding, uint64_t value, uint64_t decoded) {
  unsigned width = coding->width;
  if (!coding->floating) {
    return (decoded == coding->fill ? ZEST_WARNING_DECODES_AS_FILL : 0) |
           (value ? ZEST_WARNING_SMALL_INTEGERS : 0);
  }
  double real = zest_plain_real(decoded, width);
  bool broken = zest_breaks_bound(coding, zest_plain_real(value, width), real);
  bool as_fill = decoded != value && real == zest_plain_real(coding->fill, width);
  return (broken ? ZEST_WARNING_TOLERANCE : 0) | (isinf(real) ? ZEST_WARNING_OVERFLOW : 0) |
         (as_fill ? ZEST_WARNING_DECODES_AS_FILL : 0);
}

static uint32_t losses_of_code(const zest_coding *coding, const uint64_t *values, const bool *own,
                               zest_plain_bits *code) {
  uint64_t decoded[ZEST_MAX_BLOCK_VALUES] = {0};
  uint32_t warnings = 0;
  zest_plain_decode_block(coding, code, decoded);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    if (own[i] && !zest_is_missing(values[i], coding->width, coding)) {
      warnings |= losses_of_value(coding, values[i], decoded[i]) & coding->checks;
    }
  }
  return warnings;
}

uint32_t reference_losses(const zest_encode_job *job, uint64_t block, uint64_t *bit) {
  uint64_t values[ZEST_MAX_BLOCK_VALUES] = {0};
  bool own[ZEST_MAX_BLOCK_VALUES] = {0};
  zest_plain_bits code = {job->buffer, *bit, 8 * job->capacity};
  gather(job, block, values, own);
  uint32_t warnings = losses_of_code(&job->coding, values, own, &code);
  *bit = code.bit;
  return warnings;
}

/* Judges every block, not only those that the fast form suspects. */
static uint32_t losses_of_block(const zest_coding *given, const uint64_t *values, const bool *own) {
  uint8_t bytes[ZEST_DEFAULT_MAXBITS / 8 + 1];
  zest_plain_bits bits = {bytes, 0, 8 * sizeof bytes};
  zest_coding coding = *given;
  coding.minbits = 1;
  zest_plain_encode_block(&coding, values, own, &bits);
  bits = (zest_plain_bits){bytes, 0, bits.bit};
  uint32_t warnings = losses_of_code(&coding, values, own, &bits);
  for (bits.bit = 0; bits.bit < bits.end && coding.checks & ZEST_WARNING_SMALL_INTEGERS;) {
    warnings |= zest_plain_get(&bits, 1) ? ZEST_KEPT_AN_INTEGER : 0;
  }
  return warnings;
}

uint32_t verdict_on(uint32_t raised) {
  return raised & ZEST_FIT_REFUSALS ? raised & ZEST_FIT_REFUSALS : zest_public_warnings(raised);
}

zest_outcome reference_encode(const zest_encode_job *job, uint64_t *starts) {
  zest_plain_bits out = {job->buffer, job->start_bit, 8 * job->capacity};
  uint32_t warnings = 0;
  starts[0] = out.bit;
  for (uint64_t block = 0; block < zest_block_count(job->view.size); block++) {
    uint64_t values[ZEST_MAX_BLOCK_VALUES] = {0};
    bool own[ZEST_MAX_BLOCK_VALUES] = {0};
    gather(job, block, values, own);
    warnings |= zest_plain_encode_block(&job->coding, values, own, &out);
    warnings |= job->coding.checks ? losses_of_block(&job->coding, values, own) : 0;
    starts[block + 1] = out.bit;
  }
  return (zest_outcome){out.bit, verdict_on(warnings)};
}

zest_status reference_decode(const zest_decode_job *job, uint64_t *end_bit) {
  const zest_source *source = &job->source;
  zest_plain_bits in = {(uint8_t *)source->bytes, source->first_block_bit, 8 * source->size};
  for (uint64_t block = 0; block < zest_block_count(job->field_size); block++) {
    uint64_t values[ZEST_MAX_BLOCK_VALUES] = {0};
    if (!zest_plain_decode_block(&job->coding, &in, values)) {
      return ZEST_ERROR_TRUNCATED;
    }
    scatter(job, block, values);
  }
  *end_bit = in.bit;
  return ZEST_OK;
}

void *value_address(const zest_coding *coding, const zest_view *view, uint64_t value) {
  uint64_t place[4];
  for (unsigned axis = 0; axis < 4; axis++) {
    place[axis] = value % view->size[axis];
    value /= view->size[axis];
  }
  return element(coding, view, place);
}

zest_range reference_range(const zest_coding *coding, const zest_view *view) {
  zest_range found = {0};
  for (uint64_t i = 0; i < view->size[0] * view->size[1] * view->size[2] * view->size[3]; i++) {
    uint64_t bits = 0;
    memcpy(&bits, value_address(coding, view, i), coding->width / 8);
    if (zest_is_missing(bits, coding->width, coding)) {
      found.missing++;
      continue;
    }
    double value = coding->floating ? zest_plain_real(bits, coding->width)
                                    : (double)zest_plain_signed(bits, coding->width);
    found.min = i == found.missing || value < found.min ? value : found.min;
    found.max = i == found.missing || value > found.max ? value : found.max;
  }
  return found;
}
