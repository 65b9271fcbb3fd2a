#include "checks.h"

#include <stdlib.h>
#include <string.h>

#include "random.h"
#include "reference.h"
#include "serial/engine.h"

static uint64_t end_bit(const sample *made) { return made->starts[made->blocks]; }

/* Lengths to be filled in, beside the right ones. */
typedef struct lengths {
  zest_unit_lengths found;
  uint32_t *expected;
  size_t count;
} lengths;

static lengths prepare_lengths(sample *made) {
  lengths both = {.found.phase =
                      random_below(&made->random, 1U << zest_unit_shift(made->coding.dims))};
  both.expected = sample_unit_lengths(made, both.found.phase, &both.count);
  both.found.bits = one_in(&made->random, 4) ? NULL : calloc(both.count, sizeof(uint32_t));
  return both;
}

static bool settle_lengths(lengths *both) {
  bool same = !both->found.bits ||
              memcmp(both->found.bits, both->expected, both->count * sizeof(uint32_t)) == 0;
  free(both->found.bits);
  free(both->expected);
  return same;
}

static bool encodes_into(subject *tested, sample *made, guarded buffer, zest_status expected) {
  lengths both = prepare_lengths(made);
  zest_encode_job job = {made->coding, made->field.view, buffer.bytes,
                         buffer.size,  made->starts[0],  both.found};
  zest_outcome outcome = {0};
  zest_status status = tested->backend->encode(&tested->context, &job, &outcome);
  return settle_lengths(&both) && status == expected && outcome.end_bit == end_bit(made) &&
         verdict_on(outcome.warnings) == made->warnings;
}

bool encodes_alike(subject *tested, sample *made) {
  size_t size = made->stream.size, spare = random_below(&made->random, 2);
  guarded buffer = guarded_allocate(size + spare);
  bool same = encodes_into(tested, made, buffer, ZEST_OK) &&
              memcmp(buffer.bytes, made->stream.bytes, size) == 0 &&
              (!spare || buffer.bytes[size] == UNTOUCHED);
  guarded_free(buffer);
  return same;
}

bool reports_a_small_buffer(subject *tested, sample *made) {
  if (zest_is_fixed_rate(&made->coding)) {
    return true;
  }
  size_t size = made->stream.size;
  guarded buffer =
      guarded_allocate(one_in(&made->random, 2) ? size - 1 : random_below(&made->random, size));
  bool reported = encodes_into(tested, made, buffer, ZEST_ERROR_CAPACITY);
  guarded_free(buffer);
  return reported;
}

/* The plain form reads `plain`, and the back end the job's own source. Both write to an array of
 * random layout, all of whose memory must then be equal. */
static bool decoders_agree(subject *tested, sample *made, zest_decode_job job, zest_source plain) {
  array expected = random_array(&made->random, &job.coding, job.view.size);
  array found = array_like(&expected);
  bool whole = memcmp(job.view.size, job.field_size, sizeof job.field_size) == 0;
  zest_outcome outcome = {0};
  uint64_t end = 0;
  job.view = found.view;
  zest_status status = tested->backend->decode(&tested->context, &job, &outcome);
  job.view = expected.view;
  job.source = plain;
  bool same = status == reference_decode(&job, &end);
  if (same && status == ZEST_OK) {
    same = (!whole || outcome.end_bit == end) &&
           memcmp(found.memory.bytes, expected.memory.bytes, found.memory.size) == 0;
  }
  guarded_free(expected.memory);
  guarded_free(found.memory);
  return same;
}

bool decodes_alike(subject *tested, sample *made) {
  zest_decode_job job = sample_decode_job(made);
  return decoders_agree(tested, made, job, job.source);
}

bool decodes_within_an_overstated_size(subject *tested, sample *made) {
  zest_decode_job job = sample_decode_job(made);
  job.source.size_is_bound = true;
  job.source.size =
      one_in(&made->random, 2) ? UINT64_MAX : job.source.size + random_below(&made->random, 500);
  return decoders_agree(tested, made, job, sample_source(made));
}

bool decodes_out_of_a_longer_source(subject *tested, sample *made) {
  guarded longer = guarded_allocate(made->stream.size * random_between(&made->random, 2, 40));
  for (size_t byte = 0; byte < longer.size; byte++) {
    longer.bytes[byte] = made->stream.bytes[byte % made->stream.size];
  }
  longer.bytes[made->stream.size - 1] |= end_bit(made) % 8 ? 0xff << end_bit(made) % 8 : 0;
  zest_decode_job job = sample_decode_job(made);
  job.source.bytes = longer.bytes;
  job.source.size = longer.size;
  bool same = decoders_agree(tested, made, job, sample_source(made));
  guarded_free(longer);
  return same;
}

/* Returns the first block that the box touches, and the last through `last`. */
static uint64_t choose_box(sample *made, zest_decode_job *job, uint64_t *last) {
  uint64_t first = 0;
  *last = 0;
  for (unsigned axis = 4; axis--;) {
    uint64_t size = job->field_size[axis];
    if (!one_in(&made->random, 3)) {
      job->origin[axis] = random_below(&made->random, size);
      job->view.size[axis] = 1 + random_below(&made->random, size - job->origin[axis]);
    }
    first = first * zest_blocks_along(size) + job->origin[axis] / 4;
    *last = *last * zest_blocks_along(size) + (job->origin[axis] + job->view.size[axis] - 1) / 4;
  }
  return first;
}

/* The source holds only the entries that the box needs. */
bool decodes_a_box(subject *tested, sample *made) {
  zest_decode_job job = sample_decode_job(made);
  zest_index index = sample_index(made);
  job.index = zest_is_fixed_rate(&made->coding) ? NULL : &index;
  unsigned shift = job.index ? index.entry_shift : 0;
  uint64_t last, first = choose_box(made, &job, &last) >> shift << shift;
  uint64_t end = zest_min(zest_shift_up(last + 1, shift) << shift, made->blocks);
  job.source.offset = made->starts[first] / 8;
  job.source.size = zest_divide_up(made->starts[end], 8) - job.source.offset;
  guarded window = guarded_copy(made->stream.bytes + job.source.offset, job.source.size);
  job.source.bytes = window.bytes;
  bool same = decoders_agree(tested, made, job, sample_source(made));
  guarded_free(window);
  free((void *)index.bytes);
  return same;
}

bool decodes_with_an_index(subject *tested, sample *made) {
  zest_decode_job job = sample_decode_job(made);
  zest_index index = sample_index(made);
  job.index = &index;
  bool same = decoders_agree(tested, made, job, job.source);
  free((void *)index.bytes);
  return same;
}

bool decodes_damage_alike(subject *tested, sample *made) {
  uint64_t *random = &made->random, size = made->stream.size;
  bool cut = !zest_is_fixed_rate(&made->coding) && one_in(random, 2);
  guarded damaged = guarded_copy(made->stream.bytes, cut ? random_below(random, size) : size);
  for (uint64_t hits = cut ? 0 : one_in(random, 2) ? 3 : 2 * size; hits--;) {
    damaged.bytes[random_below(random, size)] = (uint8_t)random_bits(random);
  }
  zest_decode_job job = sample_decode_job(made);
  job.source.bytes = damaged.bytes;
  job.source.size = damaged.size;
  bool same = decoders_agree(tested, made, job, job.source);
  guarded_free(damaged);
  return same;
}

/* The plain form knows no index, so the verdict is compared with that of the portable engine, which
 * reads one block after another. */
bool judges_damage_by_an_index(subject *tested, sample *made) {
  const zest_engine *engines[ZEST_MAX_ENGINES];
  zest_list_engines(engines);
  guarded damaged = guarded_copy(made->stream.bytes, made->stream.size);
  uint64_t bit = random_below(&made->random, 8 * damaged.size);
  damaged.bytes[bit / 8] ^= 1U << bit % 8;
  zest_index index = sample_index(made);
  zest_decode_job job = sample_decode_job(made);
  array found = array_like(&made->field);
  zest_outcome outcome;
  job.source.bytes = damaged.bytes;
  job.index = &index;
  job.view = found.view;
  zest_status due =
      zest_serial_backend.decode(&(zest_context){.state = (void *)engines[0]}, &job, &outcome);
  bool same = due == ZEST_OK ? decoders_agree(tested, made, job, job.source)
                             : tested->backend->decode(&tested->context, &job, &outcome) == due;
  guarded_free(found.memory);
  guarded_free(damaged);
  free((void *)index.bytes);
  return same;
}

bool notices_a_wrong_index(subject *tested, sample *made) {
  if (zest_is_fixed_rate(&made->coding)) {
    return true;
  }
  uint64_t error = one_in(&made->random, 2) ? 1 : UINT64_MAX;
  uint64_t wrong = 1 + random_below(&made->random, made->blocks), kept = made->random;
  zest_index index = sample_index(made);
  wrong = zest_min(zest_shift_up(wrong, index.entry_shift) << index.entry_shift, made->blocks);
  free((void *)index.bytes);
  made->random = kept;

  made->starts[wrong] += error;
  index = sample_index(made);
  made->starts[wrong] -= error;

  zest_decode_job job = sample_decode_job(made);
  array found = array_like(&made->field);
  zest_outcome outcome;
  job.view = found.view;
  job.index = &index;
  zest_status status = tested->backend->decode(&tested->context, &job, &outcome);
  guarded_free(found.memory);
  free((void *)index.bytes);
  return status == ZEST_ERROR_CORRUPT;
}

bool walks_alike(subject *tested, sample *made) {
  if (zest_is_fixed_rate(&made->coding)) {
    return true;
  }
  lengths both = prepare_lengths(made);
  zest_walk_job job = {made->coding, made->blocks, sample_source(made), both.found};
  zest_outcome outcome = {0};
  job.source.size_is_bound = one_in(&made->random, 4);
  job.source.size += job.source.size_is_bound ? 1000 : 0;
  zest_status status = tested->backend->walk(&tested->context, &job, &outcome);
  bool same = settle_lengths(&both) && status == ZEST_OK && outcome.end_bit == end_bit(made);
  job.lengths.bits = NULL;
  job.source.size = made->stream.size - 1;
  return same && tested->backend->walk(&tested->context, &job, &outcome) == ZEST_ERROR_TRUNCATED;
}

bool finds_the_range(subject *tested, sample *made) {
  zest_range found, expected = reference_range(&made->coding, &made->field.view);
  return tested->backend->range(&tested->context, &made->coding, &made->field.view, &found) ==
             ZEST_OK &&
         found.min == expected.min && found.max == expected.max &&
         found.missing == expected.missing;
}
