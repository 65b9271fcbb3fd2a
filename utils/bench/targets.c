#include "bench/targets.h"

#include "bench/arrays.h"
#include "bench/block_calls.h"
#include "bench/boxes.h"
#include "bench/control.h"
#include "bench/target_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROW "%-13s %-29s %-4s %13s %13s %13s %9s  %s\n"

typedef struct score {
  double figure[DIRECTIONS];
  double roof_percent[DIRECTIONS];
  const char *fault;    /* what went wrong in a measurement */
  const char *unjudged; /* why the figures do not count */
} score;

static bool is_time(metric measured) {
  return measured == GPU_STEADY_CALL || measured == GPU_FIRST_CALL;
}

static bool is_of_blocks(metric measured) {
  return measured == SMOOTH_BLOCKS || measured == ZERO_BLOCKS;
}

static bool is_of_arrays(metric measured) {
  return measured == HALF_TO_FLOAT || measured == VECTORS_TO_FIELDS || measured == VECTORS_RATIO;
}

static bool needs_peer(metric measured) {
  return measured == TIMES_PEER || measured == TIMES_PEER_AVX512 || is_of_blocks(measured);
}

static const char *unit(metric measured) {
  return measured == GPU_THROUGHPUT ? "GB/s" : is_time(measured) ? "us" : "x";
}

static bool is_selected(const target *row, const char *only) {
  if (!only) {
    return true;
  }
  short_text line = short_format("%s %s", row->group, row->name.text);
  for (const char *text = only;; text++) {
    size_t length = strcspn(text, ",");
    if (length && memmem(line.text, strlen(line.text), text, length)) {
      return true;
    }
    text += length;
    if (!*text) {
      return false;
    }
  }
}

/* False if none of the chosen policies serves this target. */
static bool choose_engine(const options *chosen, const target *row, engine *on) {
  *on = (engine){.memory = row->memory};
  if (needs_peer(row->measured) || row->measured == TIMES_FILLED_IN ||
      (is_of_arrays(row->measured) && row->memory != MEMORY_DEVICE)) {
    on->policy = ZEST_EXEC_SERIAL;
  } else if (row->measured == TIMES_ONE_CORE || row->measured == DECODING_SPEEDUP ||
             row->measured == CONTROL_SPEEDUP) {
    on->policy = ZEST_EXEC_OMP;
    on->threads = (unsigned)smaller(available_threads(), TARGET_CORES);
  } else {
    on->policy = list_has(&chosen->policies, ZEST_EXEC_CUDA) ? ZEST_EXEC_CUDA : ZEST_EXEC_HIP;
  }
  return list_has(&chosen->policies, on->policy);
}

static raw_file find_field(const target *row, const char *path) {
  raw_file file = {.field = synthetic_field()};
  for (; file.data < TEXTURES; file.data++) {
    if (strcmp(row->file, texture_names[file.data]) == 0) {
      return file;
    }
  }
  short_text problem;
  if (!identify_file(path, &(zest_field){0}, &file, &problem)) {
    fail("%s: %s", path, problem.text);
  }
  return file;
}

/* True if --size made the field smaller than the target's. */
static bool prepare_case(const options *chosen, bench *state, const target *row) {
  char *path = format_text("%s/%s", chosen->target_fields ? chosen->target_fields : "", row->file);
  raw_file file = find_field(row, path);
  recipe steps = row->steps;
  uint64_t cap = chosen->sizes.items[0];
  bool capped = cap && (steps.shape.dims || cap < steps.bytes);
  if (capped) {
    steps.bytes = cap;
    steps.shape.dims = 0;
  }
  sample_make(&state->input, &file, &steps);
  bench_set_format(state, &row->form);
  free(path);
  return capped;
}

static measurement measure_and_record(report *out, engine on, score *result) {
  measurement timed = bench_measure(out->state, on);
  report_add(out, &timed);
  if (isnan(timed.seconds[DECOMPRESS])) {
    result->fault = timed.remark;
  }
  return timed;
}

static score wrong_result(report *out) {
  out->any_wrong = true;
  return (score){.figure = {NAN, NAN}, .fault = "WRONG RESULT"};
}

static score measure_control(report *out, unsigned threads) {
  score result = {.unjudged = "a control"};
  return measure_independent_coders(out->state, threads, result.figure) ? result
                                                                        : wrong_result(out);
}

static score measure_batch(report *out, engine on) {
  score result = {0};
  measurement whole = measure_and_record(out, on, &result);
  double seconds[DIRECTIONS];
  if (!measure_boxes(out->state, on.policy, seconds)) {
    return wrong_result(out);
  }
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    result.figure[way] = whole.seconds[way] / seconds[way];
    result.roof_percent[way] = 100 * result.figure[way] * throughput(&whole, way) / whole.roof;
  }
  return result;
}

static score measure_array(report *out, metric measured, engine on) {
  score result = {0};
  double ratio;
  if (!compare_with_fields(out->state, on, measured == HALF_TO_FLOAT ? HALF_PRECISION : INTERLEAVED,
                           result.figure, &ratio)) {
    return wrong_result(out);
  }
  return measured == VECTORS_RATIO ? (score){.figure = {ratio, ratio}} : result;
}

/* The case that a row's figure is a multiple of. */
static target baseline_of(const target *row) {
  target base = *row;
  base.form.fit = (fit_choice){0};
  if (row->measured == TIMES_FILLED_IN) {
    base.steps.swap.to = "0";
    base.form.keep_missing = false;
  }
  return base;
}

static measurement measure_baseline(const options *chosen, report *out, const target *row,
                                    score *result) {
  bool differs = row->form.fit.effort || row->measured == TIMES_FILLED_IN;
  if (differs) {
    target base = baseline_of(row);
    prepare_case(chosen, out->state, &base);
  }
  measurement timed = measure_and_record(out, (engine){.peer = needs_peer(row->measured)}, result);
  if (differs) {
    prepare_case(chosen, out->state, row);
  }
  return timed;
}

static score measure_once(const options *chosen, report *out, const target *row, engine on) {
  score result = {0};
  out->state->first_call = row->measured == GPU_FIRST_CALL;
  measurement own = measure_and_record(out, on, &result);
  bool is_ratio = row->measured != GPU_THROUGHPUT && !is_time(row->measured);
  measurement base = is_ratio ? measure_baseline(chosen, out, row, &result) : own;
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    double seconds = out->state->first_call ? own.first_seconds[way] : own.seconds[way];
    result.figure[way] = row->measured == GPU_THROUGHPUT ? throughput(&own, way)
                         : is_time(row->measured)        ? 1e6 * seconds
                                                         : base.seconds[way] / seconds;
    result.roof_percent[way] = 100 * throughput(&own, way) / own.roof;
  }
  if (on.policy == ZEST_EXEC_OMP && on.threads < TARGET_CORES) {
    result.unjudged = "needs 16 cores";
  }
  return result;
}

/* A shared core changes speed between the two sides of a ratio by more than these rows' margins, so
 * the sides take turns. */
static score measure_in_rounds(const options *chosen, report *out, const target *row, engine on) {
  enum { ROUNDS = 5 };
  double figures[DIRECTIONS][ROUNDS];
  score result = {0};
  for (unsigned round = 0; round < ROUNDS && !result.fault; round++) {
    result = measure_once(chosen, out, row, on);
    figures[COMPRESS][round] = result.figure[COMPRESS];
    figures[DECOMPRESS][round] = result.figure[DECOMPRESS];
  }
  for (direction way = COMPRESS; way < DIRECTIONS && !result.fault; way++) {
    result.figure[way] = median(figures[way], ROUNDS);
  }
  return result;
}

static score measure_target(const options *chosen, report *out, const target *row, engine on) {
  if (row->measured == CONTROL_SPEEDUP) {
    return measure_control(out, on.threads);
  }
  if (row->measured == GPU_BOXES) {
    return measure_batch(out, on);
  }
  if (is_of_arrays(row->measured)) {
    return measure_array(out, row->measured, on);
  }
  if (is_of_blocks(row->measured)) {
    score result = {0};
    bool right = measure_block_calls(out->state, row->measured == ZERO_BLOCKS, result.figure);
    return right ? result : wrong_result(out);
  }
  bool is_close = on.policy == ZEST_EXEC_SERIAL && strcmp(row->group, "cpu-matrix") != 0;
  return is_close ? measure_in_rounds(chosen, out, row, on) : measure_once(chosen, out, row, on);
}

static bool reaches(const target *row, const score *result, const double bounds[DIRECTIONS]) {
  bool reached = bounds[COMPRESS] > 0 || bounds[DECOMPRESS] > 0;
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    double figure = result->figure[way];
    reached &=
        (is_time(row->measured) ? figure <= bounds[way] : figure >= bounds[way]) ||
        (row->measured == TIMES_ONE_CORE && result->roof_percent[way] >= TARGET_ROOF_PERCENT);
  }
  return reached;
}

static short_text round_pair_text(const double pair[DIRECTIONS]) {
  short_text halves[DIRECTIONS];
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    halves[way] =
        pair[way] ? short_format(pair[way] < 1 ? "%.2g" : "%.0f", pair[way]) : short_format("-");
  }
  return short_format("%s / %s", halves[COMPRESS].text, halves[DECOMPRESS].text);
}

static json_t *json_pair(const double pair[DIRECTIONS]) {
  return json_pack("[oo]", json_figure(pair[COMPRESS] > 0 ? pair[COMPRESS] : NAN),
                   json_figure(pair[DECOMPRESS] > 0 ? pair[DECOMPRESS] : NAN));
}

static void record(report *out, const target *row, const score *result, const char *verdict) {
  fprintf(out->table, ROW, row->group, row->name.text, unit(row->measured),
          figure_pair_text(result->figure).text, round_pair_text(row->must).text,
          round_pair_text(row->aim).text, round_pair_text(result->roof_percent).text, verdict);
  fflush(out->table);
  json_array_append_new(out->targets,
                        json_pack("{ss ss ss so so so so ss}", "group", row->group, "name",
                                  row->name.text, "unit", unit(row->measured), "measured",
                                  json_pair(result->figure), "must", json_pair(row->must), "aim",
                                  json_pair(row->aim), "roof_percent",
                                  json_pair(result->roof_percent), "verdict", verdict));
}

typedef enum verdict { NOT_RUN, NOT_JUDGED, MISSED, MET, VERDICTS } verdict;

/* What the row lacks, or NULL. */
static const char *obstacle(const options *chosen, const bench *state, const target *row,
                            engine *on) {
  if (!choose_engine(chosen, row, on)) {
    return "no such back end";
  }
  if (needs_peer(row->measured) && !chosen->peer) {
    return "needs --peer";
  }
  const char *processor = zest_stream_processor(state->host.backends[on->policy].stream);
  return row->measured == TIMES_PEER_AVX512 && strcmp(processor, "avx512") != 0 ? "needs AVX-512"
                                                                                : NULL;
}

static verdict run_target(const options *chosen, report *out, const target *row) {
  engine on;
  const char *lack = obstacle(chosen, out->state, row, &on);
  if (lack) {
    record(out, row, &(score){.figure = {NAN, NAN}}, short_format("not run: %s", lack).text);
    return NOT_RUN;
  }
  bool capped = prepare_case(chosen, out->state, row);
  score result = measure_target(chosen, out, row, on);
  if (result.fault) {
    record(out, row, &result, result.fault);
    return MISSED;
  }
  const char *excuse = capped                   ? "smaller field"
                       : !chosen->target_fields ? "synthetic"
                                                : result.unjudged;
  if (excuse) {
    record(out, row, &result, short_format("not judged: %s", excuse).text);
    return NOT_JUDGED;
  }
  bool met = reaches(row, &result, row->must);
  record(out, row, &result, !met ? "MISSED" : reaches(row, &result, row->aim) ? "aim met" : "met");
  return met ? MET : MISSED;
}

bool run_targets(const options *chosen, report *out) {
  static target targets[TARGET_LIMIT];
  size_t count = list_targets(targets);
  unsigned tally[VERDICTS] = {0};
  fputs("\nFigures are compress / decompress; x is the ratio to the peer (cpu), to one core (omp,\n"
        "gpu-repeating) or to plain fields (cpu-missing, gpu-batch, the array groups).\n",
        out->table);
  fprintf(out->table, ROW, "group", "case", "unit", "measured", "must", "aim", "% of roof",
          "verdict");
  for (const target *row = targets; row < targets + count; row++) {
    if (is_selected(row, chosen->only)) {
      target made = chosen->target_fields ? *row : with_synthetic_field(*row);
      tally[run_target(chosen, out, &made)]++;
    }
  }
  if (tally[MET] + tally[MISSED] + tally[NOT_JUDGED] == 0) {
    fail("no target %s", tally[NOT_RUN] ? "could be run" : "matches --only");
  }
  fprintf(out->table, "%u met, %u missed, %u not judged, %u not run\n", tally[MET], tally[MISSED],
          tally[NOT_JUDGED], tally[NOT_RUN]);
  return tally[MISSED] == 0;
}
