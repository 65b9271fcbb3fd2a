/* Finds the tolerance at which the fit meets a PSNR or a ratio. */
#include "api/range.h"
#include "codec/plain_transform.h"
#include "target/search.h"
#include "target/trial.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A hair inside the promised 0.5 dB and 5%, since callers compute their own figures. */
static const double psnr_margin = 0.4999, ratio_margin = 1.04999;

/* Size and error step where the tolerance passes a power of two. A restraint bridges the step from
 * its coarse side: see zest_tuning. It needs a tolerance some way past the step. */
static const double past_the_step = 1.06, first_restraint = 0.25, most_restraint = 8;

typedef struct attempt {
  double tolerance;
  zest_tuning tuning;
  double excess; /* NAN if it has not been measured */
} attempt;

typedef struct quest {
  zest_stream *stream;
  zest_target target;
  double goal;
  zest_field_source source;
  zest_relative seen;
  zest_sample sample;
  zest_trial trial;
  bool on_sample;
  zest_target_search tolerances;
  zest_target_search restraints;
  attempt latest;
  attempt best;
} quest;

static bool is_psnr(const quest *job) { return job->target == ZEST_TARGET_PSNR; }

static const zest_array *array_of(const quest *job) { return &job->source.array.array; }

/* Searches run over octaves, with the sign that makes the excess rise. */
static double oriented(const quest *job, double octaves) {
  return is_psnr(job) ? -octaves : octaves;
}

static zest_status adopt(quest *job, const attempt *chosen) {
  job->seen.tuning = chosen->tuning;
  return zest_use_found_tolerance(job->stream, &job->source.field, &job->seen, chosen->tolerance);
}

static double excess_of(const quest *job, double figure) {
  double raw =
      (double)zest_array_values(array_of(job)) * (double)zest_type_size(array_of(job)->type);
  return is_psnr(job) ? -10 * log10(figure) / psnr_margin
                      : log(raw / figure / job->goal) / log(ratio_margin);
}

static double reached(const quest *job, double excess) {
  return is_psnr(job) ? job->goal + excess * psnr_margin : job->goal * pow(ratio_margin, excess);
}

/* The least excess that meets the goal, or else the nearest miss. */
static bool is_better(const attempt *one, const attempt *other) {
  if (isnan(other->excess) || one->excess == other->excess) {
    return isnan(other->excess) || one->tolerance > other->tolerance;
  }
  return other->excess < 0 ? one->excess > other->excess
                           : one->excess >= 0 && one->excess < other->excess;
}

static zest_status measure_latest(quest *job, double *excess) {
  double figure;
  ZEST_TRY(adopt(job, &job->latest));
  ZEST_TRY(job->on_sample ? zest_try_sample(&job->trial, &job->sample, &figure)
                          : zest_try_whole(&job->trial, &figure));
  *excess = job->latest.excess = excess_of(job, figure);
  job->best = is_better(&job->latest, &job->best) ? job->latest : job->best;
  return ZEST_OK;
}

static zest_status measure_tolerance(void *shared, double at, double *excess) {
  quest *job = shared;
  job->latest.tolerance = fmin(exp2(oriented(job, at)), DBL_MAX);
  return measure_latest(job, excess);
}

static zest_status measure_restraint(void *shared, double at, double *excess) {
  quest *job = shared;
  job->latest.tuning.restraint = -oriented(job, at);
  return measure_latest(job, excess);
}

static zest_status vary_restraint(quest *job, zest_finding *found) {
  double start = oriented(job, -job->latest.tuning.restraint);
  return zest_narrow_down(&job->restraints, start, measure_restraint, job, found);
}

/* Goes on from the latest attempt. `steps` tells whether a step has hidden the margin. */
static zest_status vary_tolerance(quest *job, zest_finding *found, bool *steps) {
  double start = oriented(job, log2(job->latest.tolerance));
  job->latest.tuning.restraint = 0;
  ZEST_TRY(zest_narrow_down(&job->tolerances, start, measure_tolerance, job, found));
  *steps = !found->landed && isfinite(found->above - found->below);
  if (!*steps) {
    return ZEST_OK;
  }
  double coarse = exp2(is_psnr(job) ? -found->below : found->above);
  job->latest.tolerance = fmin(coarse * past_the_step, DBL_MAX);
  job->latest.tuning.restraint = first_restraint;
  return vary_restraint(job, found);
}

/* Starts from the best attempt so far, and leaves the best of its own. */
static zest_status close_in(quest *job, double leeway, double resolution) {
  zest_finding found = {0};
  bool steps = false;
  job->latest = job->best;
  job->best.excess = NAN;
  job->tolerances.leeway = job->restraints.leeway = leeway;
  job->tolerances.resolution = resolution;
  ZEST_TRY(job->latest.tuning.restraint > 0 ? vary_restraint(job, &found) : ZEST_OK);
  ZEST_TRY(found.landed ? ZEST_OK : vary_tolerance(job, &found, &steps));
  if (steps && !found.landed && !job->stream->non_negative) {
    job->latest.tuning.by_decoding = !job->latest.tuning.by_decoding;
    ZEST_TRY(vary_tolerance(job, &found, &steps));
  }
  job->best = found.landed ? job->latest : job->best;
  return ZEST_OK;
}

/* The error that the PSNR allows, as a share of half the range: zfp takes that for the peak. */
static double allowed_share(const quest *job) { return pow(10, -job->goal / 20); }

/* A PSNR is relative to the range, so an undeclared fill value spoils it in the same way. */
static zest_status scan_slab(void *shared, const zest_selection *slab) {
  const quest *job = shared;
  zest_field shape = zest_field_of_plan(&slab->plan);
  const void *data = slab->plan.view.data;
  double fraction = is_psnr(job) ? allowed_share(job) : 0;
  zest_stream *stream = job->stream;
  uint32_t fill_type = stream->fill_type;
  stream->fill_type = zest_source_widens(&job->source) ? 0 : fill_type;
  zest_status status =
      zest_box_blocks(&slab->box).first
          ? zest_stream_extend_relative_accuracy(stream, &shape, data, NULL)
          : zest_stream_set_relative_accuracy(stream, fraction, &shape, data, NULL);
  stream->fill_type = fill_type;
  return status;
}

static zest_target_search search_between(const quest *job, double one, double other, double slope) {
  one = oriented(job, one), other = oriented(job, other);
  return (zest_target_search){fmin(one, other), fmax(one, other), slope, .resolution = 0x1p-12};
}

static void plan_search(quest *job) {
  unsigned width = job->source.field.coding.width;
  double least = zest_plain_real(1, width), magnitude = fmax(job->seen.magnitude, least);
  double half_range = fmax(job->seen.high.extreme / 2 + job->seen.low.extreme / 2, 0);
  job->trial = (zest_trial){&job->source, is_psnr(job), .unit = half_range * allowed_share(job)};
  /* Errors tend to be a quarter of the tolerance, and each doubling of it saves a bit a value. */
  double bits = 8 * (double)zest_type_size(zest_real_type(array_of(job)->type)) / job->goal;
  double guess = is_psnr(job) ? 4 * job->trial.unit : half_range * exp2(-bits - 3);
  double slope = is_psnr(job) ? 6 / psnr_margin : 1 / (1 + bits) / log(ratio_margin);
  job->best.tolerance = fmax(guess > 0 ? guess : magnitude * DBL_EPSILON, least);
  /* At twice the magnitude every block is one bit. */
  job->tolerances = search_between(job, log2(least), log2(magnitude) + 1, slope);
  job->restraints = search_between(job, 0, -most_restraint, slope);
}

static zest_status refuse_goal(const quest *job, double most) {
  if (is_psnr(job)) {
    return ZEST_FAIL(job->stream, ZEST_ERROR_LIMIT,
                     "No tolerance gives a PSNR of %g dB, which is beyond the precision of %s; use "
                     "reversible mode.",
                     job->goal, zest_type_name(array_of(job)->type));
  }
  return ZEST_FAIL(job->stream, ZEST_ERROR_LIMIT,
                   "No tolerance gives a ratio of %g: with every value lost, this field's is %.4g.",
                   job->goal, most);
}

static const char *consequence(const quest *job) {
  if (job->best.tolerance > job->seen.magnitude && job->seen.magnitude > 0) {
    return "that tolerance is above every value, so all are lost";
  }
  return is_psnr(job) ? "the stream is larger than the target needs"
                      : "reversible mode may meet the target with no loss";
}

static void warn_of_excess(const quest *job, double least) {
  char *sentence = job->stream->relative.excess_warning;
  const char *unit = is_psnr(job) ? " dB" : "";
  snprintf(sentence, ZEST_SENTENCE_BYTES,
           "No tolerance was found that comes close to the %s of %g%s, and the nearest above gives "
           "%.5g%s; %s.",
           is_psnr(job) ? "PSNR" : "ratio", job->goal, unit, least, unit, consequence(job));
}

static zest_status find_tolerance(quest *job) {
  zest_stream *stream = job->stream;
  stream->fit = stream->fit ? stream->fit : ZEST_FIT_FAST;
  ZEST_TRY(zest_for_each_slab(&job->source, scan_slab, job));
  job->seen = stream->relative;
  plan_search(job);
  bool samples = zest_is_worth_sampling(&job->source.field);
  if (samples) {
    ZEST_TRY(zest_take_sample(&job->source, &job->sample));
    job->on_sample = true;
    ZEST_TRY(close_in(job, 0.15, 0x1p-12));
    job->on_sample = false;
  }
  /* A pass over a large field is too dear to find the very edge of a step. */
  ZEST_TRY(close_in(job, 0.5, samples ? 0x1p-5 : 0x1p-12));
  if (job->best.excess < 0) {
    return refuse_goal(job, reached(job, job->best.excess));
  }
  ZEST_TRY(adopt(job, &job->best));
  if (job->best.excess > 1) {
    warn_of_excess(job, reached(job, job->best.excess));
  }
  return ZEST_OK;
}

static zest_status check_quest(const quest *job) {
  zest_stream *stream = job->stream;
  if (job->target != ZEST_TARGET_PSNR && job->target != ZEST_TARGET_RATIO) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "There is no target %d.", (int)job->target);
  }
  if (!(job->goal <= DBL_MAX && (is_psnr(job) ? job->goal > 0 : job->goal >= 1))) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The %s, not %g.",
                     is_psnr(job) ? "PSNR must be a positive number of decibels"
                                  : "ratio must be finite and at least 1",
                     job->goal);
  }
  if (!job->source.field.coding.floating) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "A PSNR or a ratio is met by a tolerance, which the format lacks for %s; use "
                     "a fixed rate or precision.",
                     zest_type_name(array_of(job)->type));
  }
  if (stream->has_pointwise) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "A pointwise bound needs a tolerance, not a PSNR or a ratio.");
  }
  return ZEST_OK;
}

/* Trials change the stream's settings, which a failure must leave as they were. */
static zest_status search(quest *job) {
  ZEST_TRY(check_quest(job));
  zest_stream *stream = job->stream;
  zest_stream before = *stream;
  zest_status status = find_tolerance(job);
  if (status != ZEST_OK) {
    before.context = stream->context;
    zest_set_error(&before, "%s", stream->error);
    *stream = before;
  }
  zest_end_trials(&job->trial);
  free(job->sample.values.bytes);
  zest_close_source(&job->source);
  return status;
}

static zest_status pursue(quest *job, double *tolerance) {
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = search(job);
  zest_fp_restore(saved);
  if (status == ZEST_OK && tolerance) {
    *tolerance = job->stream->tolerance;
  }
  return status;
}

zest_status zest_stream_set_target_in_slabs(zest_stream *stream, zest_target target, double goal,
                                            const zest_field *field, zest_slab_source *source,
                                            void *user, double *tolerance) {
  ZEST_REQUIRE(stream, source);
  quest job = {.stream = stream, .target = target, .goal = goal};
  ZEST_TRY(zest_open_source(stream, field, source, user, &job.source));
  return pursue(&job, tolerance);
}

typedef struct whole_field {
  const zest_field *field;
  const void *data;
} whole_field;

static zest_status give_whole(void *user, uint64_t number, zest_field *slab, const void **data) {
  const whole_field *whole = user;
  ZEST_ASSERT(number == 0);
  *slab = *whole->field;
  *data = whole->data;
  return ZEST_OK;
}

zest_status zest_stream_set_target(zest_stream *stream, zest_target target, double goal,
                                   const zest_field *field, const void *data, double *tolerance) {
  return zest_stream_set_target_in_slabs(stream, target, goal, field, give_whole,
                                         &(whole_field){field, data}, tolerance);
}

typedef struct whole_array {
  const zest_array *array;
  const void *data;
} whole_array;

static zest_status give_whole_array(void *user, uint64_t number, zest_array *slab,
                                    const void **data) {
  const whole_array *whole = user;
  ZEST_ASSERT(number == 0);
  *slab = *whole->array;
  *data = whole->data;
  return ZEST_OK;
}

zest_status zest_stream_set_array_target(zest_stream *stream, zest_target target, double goal,
                                         const zest_array *array, const void *data,
                                         zest_array_source *source, void *user, double *tolerance) {
  ZEST_REQUIRE(stream, array);
  if (data && source) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "Give `data` or `source`, not both.");
  }
  quest job = {.stream = stream, .target = target, .goal = goal};
  whole_array whole = {array, data};
  ZEST_TRY(zest_open_array_source(stream, array, source ? source : give_whole_array,
                                  source ? user : &whole, &job.source));
  return pursue(&job, tolerance);
}
