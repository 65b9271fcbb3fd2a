#include "target/trial.h"

#include "codec/plain_transform.h"
#include "core/dispatch.h"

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

static zest_status compare_share(void *shared, uint64_t number) {
  comparison *job = shared;
  uint64_t begin = job->plan.values * number / TASKS, end = job->plan.values * (number + 1) / TASKS;
  zest_fp_environment saved = zest_fp_use_default();
  job->found[number] =
      job->plan.coding.width == 32 ? compare(job, begin, end, 32) : compare(job, begin, end, 64);
  zest_fp_restore(saved);
  return ZEST_OK;
}

static zest_status add_squares(const zest_trial *trial, const zest_plan *original, squares *total) {
  zest_stream *stream = trial->source->stream;
  comparison job = {.plan = *original, .decoded = trial->decoded.bytes, .unit = trial->unit};
  ZEST_TRY(zest_plan_fill(stream, &job.plan));
  zest_share(stream, original, TASKS, compare_share, &job);
  for (unsigned task = 0; task < TASKS; task++) {
    total->sum += job.found[task].sum;
    total->count += job.found[task].count;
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

zest_status zest_try_sample(zest_trial *trial, const zest_sample *sample, double *figure) {
  zest_stream *stream = trial->source->stream;
  zest_field shape = zest_field_of_plan(&sample->plan);
  zest_scratch *coded = &trial->coded;
  zest_plan plan;
  zest_result result;
  squares total = {0};
  ZEST_TRY(zest_plan_field(stream, &shape, &plan));
  ZEST_TRY(zest_reserve_scratch(stream, coded, zest_whole_bytes(zest_most_bits(&plan))));
  ZEST_TRY(zest_compress_piece(stream, &shape, sample->values.bytes, coded->bytes, coded->size,
                               &(zest_piece){0}, &result));
  if (!trial->wants_error) {
    *figure = (double)result.size * (double)trial->source->field.blocks / (double)plan.blocks;
    return ZEST_OK;
  }
  ZEST_TRY(make_room_to_decode(trial, &plan));
  ZEST_TRY(zest_decompress_piece(stream, &shape, trial->decoded.bytes, coded->bytes, result.size,
                                 &(zest_piece){0}, NULL));
  ZEST_TRY(add_squares(trial, &sample->plan, &total));
  *figure = mean_of(&total);
  return ZEST_OK;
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

typedef struct pass {
  zest_trial *trial;
  zest_writer *writer;
  squares total;
} pass;

static zest_status write_slab(void *shared, const zest_selection *slab) {
  zest_field shape = zest_field_of_plan(&slab->plan);
  return zest_writer_next(((pass *)shared)->writer, &shape, slab->plan.view.data, NULL);
}

static zest_status write_and_compare(void *shared, const zest_selection *part) {
  pass *job = shared;
  zest_field shape = zest_field_of_plan(&part->plan);
  ZEST_TRY(make_room_to_decode(job->trial, &part->plan));
  ZEST_TRY(zest_writer_next(job->writer, &shape, part->plan.view.data, job->trial->decoded.bytes));
  return add_squares(job->trial, &part->plan, &job->total);
}

zest_status zest_try_whole(zest_trial *trial, double *figure) {
  static const zest_io nowhere = {.read = give_zeros, .write = discard};
  zest_field_source *source = trial->source;
  zest_field shape = zest_field_of_plan(&source->field);
  pass job = {.trial = trial};
  zest_summary summary;
  ZEST_TRY(zest_writer_open(source->stream, &nowhere, &shape, &job.writer));
  zest_status status = trial->wants_error ? zest_for_each_host_part(source, write_and_compare, &job)
                                          : zest_for_each_slab(source, write_slab, &job);
  if (status != ZEST_OK) {
    /* Closing would blame the slabs that are left. */
    char cause[sizeof source->stream->error];
    memcpy(cause, source->stream->error, sizeof cause);
    zest_writer_close(job.writer, NULL);
    return ZEST_FAIL(source->stream, status, "%s", cause);
  }
  ZEST_TRY(zest_writer_close(job.writer, &summary));
  *figure = trial->wants_error ? mean_of(&job.total) : (double)summary.size;
  return ZEST_OK;
}

void zest_end_trials(zest_trial *trial) {
  free(trial->coded.bytes);
  free(trial->decoded.bytes);
}
