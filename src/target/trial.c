#include "target/trial.h"

#include "codec/plain_transform.h"
#include "core/dispatch.h"
#include "io/array_boxes.h"
#include "io/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Squares are rounded up to integers, whose sum does not depend on their order. */
enum { FRACTION_BITS = 30, TASKS = 64 };

typedef struct squares {
  unsigned __int128 sum;
  uint64_t count;
} squares;

typedef struct comparison {
  zest_plan plan; /* of the original values, with the fill value */
  const void *decoded;
  double unit;
  const zest_stacking *stack; /* NULL unless some of its layers only complete a stratum */
  uint64_t first_layer;
  squares found[TASKS];
} comparison;

ZEST_INLINE uint64_t bits_at(const void *values, uint64_t place, unsigned width) {
  uint64_t bits = 0;
  memcpy(&bits, (const uint8_t *)values + place * (width / 8), width / 8);
  return bits;
}

ZEST_INLINE squares compare(const comparison *job, uint64_t begin, uint64_t end, unsigned width) {
  /* Stands for a square that is too large to count, and outweighs all the others. */
  const unsigned __int128 too_large = (unsigned __int128)1 << 80;
  squares found = {0};
  for (uint64_t place = begin; place < end; place++) {
    uint64_t bits = bits_at(job->plan.view.data, place, width);
    if (zest_is_missing(bits, width, &job->plan.coding)) {
      continue;
    }
    double error =
        zest_plain_real(bits, width) - zest_plain_real(bits_at(job->decoded, place, width), width);
    found.count++;
    if (error != 0) {
      double square = (error / job->unit) * (error / job->unit) * (1 << FRACTION_BITS);
      found.sum += square < 0x1p62 ? (uint64_t)(int64_t)square + 1 : too_large;
    }
  }
  return found;
}

static void add_to(squares *total, squares more) {
  total->sum += more.sum;
  total->count += more.count;
}

static squares compare_run(const comparison *job, uint64_t begin, uint64_t end) {
  return job->plan.coding.width == 32 ? compare(job, begin, end, 32) : compare(job, begin, end, 64);
}

static squares compare_own_layers(const comparison *job, uint64_t begin, uint64_t end) {
  const zest_stacking *stack = job->stack;
  uint64_t layer_values = job->plan.values / job->plan.view.size[stack->dims - 1];
  squares found = {0};
  for (uint64_t stop; begin < end; begin = stop) {
    uint64_t layer = job->first_layer + begin / layer_values;
    stop = zest_min((begin / layer_values + 1) * layer_values, end);
    if (4 * zest_identify_stratum(stack, layer / 4).number + layer % 4 <
        stack->coded[stack->dims - 1].size) {
      add_to(&found, compare_run(job, begin, stop));
    }
  }
  return found;
}

static zest_status compare_share(void *shared, uint64_t number) {
  comparison *job = shared;
  uint64_t begin = job->plan.values * number / TASKS, end = job->plan.values * (number + 1) / TASKS;
  zest_fp_environment saved = zest_fp_use_default();
  job->found[number] = (job->stack ? compare_own_layers : compare_run)(job, begin, end);
  zest_fp_restore(saved);
  return ZEST_OK;
}

/* Gives the decoded values the rounding that they will get on their way back to the caller. */
static zest_status round_decoded(zest_trial *trial, uint64_t count) {
  zest_stream *stream = trial->source->stream;
  zest_array_plan line = trial->source->array;
  line.array = (zest_array){line.array.type, 1, .size = {count}};
  ZEST_TRY(zest_reserve_scratch(stream, &trial->narrowed, count * zest_type_size(line.array.type)));
  zest_conversion job = {
      line.widening, .narrows = true,
      .array = zest_stack_box(&line, &line.array, NULL, trial->narrowed.bytes),
      .carried = {.data = trial->decoded.bytes, .size = {count, 1, 1, 1}, .stride = {1}}};
  ZEST_TRY(zest_convert(stream, &job));
  job.narrows = false;
  return zest_convert(stream, &job);
}

/* `origin` is the place of `original` in the source's field, or NULL for a sample. */
static zest_status add_squares(zest_trial *trial, const zest_plan *original, const uint64_t *origin,
                               squares *total) {
  const zest_field_source *source = trial->source;
  comparison job = {.plan = *original, .decoded = trial->decoded.bytes, .unit = trial->unit};
  ZEST_TRY(zest_source_widens(source) ? round_decoded(trial, original->values)
                                      : zest_plan_fill(source->stream, &job.plan));
  zest_stacking stack;
  if (origin && zest_repeats_values(&source->array)) {
    stack = zest_stack_box(&source->array, &source->array.array, NULL, NULL);
    job.stack = &stack;
    job.first_layer = origin[stack.dims - 1];
  }
  zest_share(source->stream, original, TASKS, compare_share, &job);
  for (unsigned task = 0; task < TASKS; task++) {
    add_to(total, job.found[task]);
  }
  return ZEST_OK;
}

static double mean_of(const squares *total) {
  return total->count ? ldexp((double)total->sum, -FRACTION_BITS) / (double)total->count : 0;
}

static zest_status make_room_to_decode(zest_trial *trial, const zest_plan *part) {
  return zest_reserve_scratch(trial->source->stream, &trial->decoded,
                              part->values * (part->coding.width / 8));
}

static zest_status discard(void *user, uint64_t offset, const void *from, size_t size) {
  (void)user, (void)offset, (void)from, (void)size;
  return ZEST_OK;
}

/* With a file that can be read back, a writer gives the size that zest_compress does. */
/* NOLINTNEXTLINE(readability-non-const-parameter): zest_io sets the signature */
static zest_status give_zeros(void *user, uint64_t offset, void *to, size_t *size) {
  (void)user, (void)offset;
  memset(to, 0, *size);
  return ZEST_OK;
}

static const zest_io nowhere = {.read = give_zeros, .write = discard};

/* Closing after a failure would blame the slabs that are left. */
static zest_status close_writer(zest_writer *writer, zest_status status, zest_summary *summary) {
  if (status == ZEST_OK) {
    return zest_writer_close(writer, summary);
  }
  zest_stream *stream = writer->stream;
  char cause[sizeof stream->error];
  memcpy(cause, stream->error, sizeof cause);
  zest_writer_close(writer, NULL);
  return ZEST_FAIL(stream, status, "%s", cause);
}

/* These two give the bytes of the sample's blocks, and decode them if the error is wanted. */
static zest_status code_sample(zest_trial *trial, const zest_sample *sample, uint64_t *bytes) {
  zest_stream *stream = trial->source->stream;
  zest_field shape = zest_field_of_plan(&sample->plan);
  zest_scratch *coded = &trial->coded;
  zest_plan plan;
  zest_result result;
  ZEST_TRY(zest_plan_field(stream, &shape, &plan));
  ZEST_TRY(zest_reserve_scratch(stream, coded, zest_whole_bytes(zest_most_bits(&plan))));
  ZEST_TRY(zest_compress_piece(stream, &shape, sample->values.bytes, coded->bytes, coded->size,
                               &(zest_piece){0}, &result));
  *bytes = result.size;
  return trial->wants_error
             ? zest_decompress_piece(stream, &shape, trial->decoded.bytes, coded->bytes,
                                     result.size, &(zest_piece){0}, NULL)
             : ZEST_OK;
}

/* Only an array's writer tightens the tolerance for the rounding. */
static zest_status code_widened_sample(zest_trial *trial, const zest_sample *sample,
                                       uint64_t *bytes) {
  zest_field shape = zest_field_of_plan(&sample->plan);
  zest_array array = zest_array_of_field(&shape);
  zest_writer *writer;
  array.type = trial->source->array.array.type;
  ZEST_TRY(zest_writer_open_array(trial->source->stream, &nowhere, &array, &writer));
  zest_status status = zest_write_slab(writer, &shape, sample->values.bytes,
                                       trial->wants_error ? trial->decoded.bytes : NULL);
  *bytes = zest_whole_bytes(writer->bits - writer->headers->bits);
  return close_writer(writer, status, NULL);
}

zest_status zest_try_sample(zest_trial *trial, const zest_sample *sample, double *figure) {
  const zest_field_source *source = trial->source;
  uint64_t bytes;
  squares total = {0};
  ZEST_TRY(trial->wants_error ? make_room_to_decode(trial, &sample->plan) : ZEST_OK);
  ZEST_TRY((zest_source_widens(source) ? code_widened_sample : code_sample)(trial, sample, &bytes));
  ZEST_TRY(trial->wants_error ? add_squares(trial, &sample->plan, NULL, &total) : ZEST_OK);
  *figure = trial->wants_error
                ? mean_of(&total)
                : (double)bytes * (double)source->field.blocks / (double)sample->plan.blocks;
  return ZEST_OK;
}

typedef struct pass {
  zest_trial *trial;
  zest_writer *writer;
  squares total;
} pass;

static zest_status write_slab(void *shared, const zest_selection *slab) {
  zest_field shape = zest_field_of_plan(&slab->plan);
  return zest_write_slab(((pass *)shared)->writer, &shape, slab->plan.view.data, NULL);
}

static zest_status write_and_compare(void *shared, const zest_selection *part) {
  pass *job = shared;
  zest_field shape = zest_field_of_plan(&part->plan);
  ZEST_TRY(make_room_to_decode(job->trial, &part->plan));
  ZEST_TRY(zest_write_slab(job->writer, &shape, part->plan.view.data, job->trial->decoded.bytes));
  return add_squares(job->trial, &part->plan, part->box.origin, &job->total);
}

zest_status zest_try_whole(zest_trial *trial, double *figure) {
  zest_field_source *source = trial->source;
  pass job = {.trial = trial};
  zest_summary summary;
  ZEST_TRY(zest_writer_open_array(source->stream, &nowhere, &source->array.array, &job.writer));
  zest_status status = trial->wants_error ? zest_for_each_host_part(source, write_and_compare, &job)
                                          : zest_for_each_slab(source, write_slab, &job);
  ZEST_TRY(close_writer(job.writer, status, &summary));
  *figure = trial->wants_error ? mean_of(&job.total) : (double)summary.size;
  return ZEST_OK;
}

void zest_end_trials(zest_trial *trial) {
  free(trial->coded.bytes);
  free(trial->decoded.bytes);
  free(trial->narrowed.bytes);
}
