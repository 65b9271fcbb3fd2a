#include "bench/cliffs.h"

#include "bench/option_pairs.h"

#include <math.h>
#include <stdlib.h>

#define ROW "%-52s %-6s %7s %15s %15s  %s\n"
#define CLIFF_ROW "%-18s %-15s %-10s %5s %6s %7s  %s\n"

static const double CLIFF_SHARE = 0.25;

/* What a case has and its neighbour lacks: an option, ghost cells or a texture. */
enum { STEP_GHOSTS = EXTRAS, STEP_TEXTURES, STEPS = STEP_TEXTURES + TEXTURES };

typedef struct timed_case {
  texture data;
  size_t mode; /* among the chosen */
  extra_set extras;
  bool ghosts;
  double speed[DIRECTIONS]; /* NaN if the result was wrong */
} timed_case;

typedef struct search {
  const options *chosen;
  report *out;
  engine on;
  timed_case *cases;
  size_t count;
} search;

static const char *step_name(unsigned step) {
  return step < STEP_GHOSTS    ? extra_names[step]
         : step == STEP_GHOSTS ? "ghost cells"
                               : texture_names[step - STEP_TEXTURES];
}

/* NULL if the case does not take this step. */
static const timed_case *neighbour(const search *run, const timed_case *of, unsigned step) {
  timed_case plain = *of;
  if (step < STEP_GHOSTS && of->extras >> step & 1) {
    plain.extras ^= 1U << step;
  } else if (step == STEP_GHOSTS && of->ghosts) {
    plain.ghosts = false;
  } else if (step == STEP_TEXTURES + of->data && of->data > TEXTURE_SMOOTH) {
    plain.data = TEXTURE_SMOOTH;
  } else {
    return NULL;
  }
  for (const timed_case *other = run->cases; other < run->cases + run->count; other++) {
    if (other->data == plain.data && other->mode == plain.mode && other->extras == plain.extras &&
        other->ghosts == plain.ghosts) {
      return other;
    }
  }
  return NULL;
}

/* Of the neighbour's speed; NaN if there is none. */
static double share_after(const search *run, const timed_case *one, unsigned step, direction way) {
  const timed_case *plain = neighbour(run, one, step);
  return plain ? one->speed[way] / plain->speed[way] : NAN;
}

typedef struct drop {
  double share;
  const char *step;
} drop;

static drop steepest_drop(const search *run, const timed_case *one, direction way) {
  drop steepest = {NAN, "-"};
  for (unsigned step = 0; step < STEPS; step++) {
    double share = share_after(run, one, step, way);
    if (!isnan(share) && !(share >= steepest.share)) {
      steepest = (drop){share, step_name(step)};
    }
  }
  return steepest;
}

static bool is_cliff(const search *run, const timed_case *one, direction way) {
  return steepest_drop(run, one, way).share < CLIFF_SHARE;
}

static void print_case(const search *run, const timed_case *one, const measurement *result) {
  drop in = steepest_drop(run, one, COMPRESS);
  drop back = steepest_drop(run, one, DECOMPRESS);
  const char *mark = in.share < CLIFF_SHARE || back.share < CLIFF_SHARE ? "  CLIFF" : "";
  fprintf(
      run->out->table, ROW, format_name(&result->expected->form).text, one->ghosts ? "yes" : "no",
      figure_text(compression_ratio(result)).text, figure_pair_text(one->speed).text,
      figure_pair_text((double[]){in.share, back.share}).text,
      result->wrong ? result->remark : short_format("%s / %s%s", in.step, back.step, mark).text);
  fflush(run->out->table);
}

static void note_speeds(timed_case *one, const measurement *result) {
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    one->speed[way] = throughput(result, way);
  }
}

/* So few calls are timed that one interruption can pass for a cliff. */
static bool deserves_retry(const search *run, const timed_case *one, const measurement *result) {
  return (is_cliff(run, one, COMPRESS) && result->seconds[COMPRESS] < LONG_CALL_SECONDS) ||
         (is_cliff(run, one, DECOMPRESS) && result->seconds[DECOMPRESS] < LONG_CALL_SECONDS);
}

static void time_case(search *run, timed_case one) {
  engine on = run->on;
  on.ghosts = one.ghosts;
  measurement result = bench_measure(run->out->state, on);
  note_speeds(&one, &result);
  if (!result.wrong && deserves_retry(run, &one, &result)) {
    measurement again = bench_measure(run->out->state, on);
    for (direction way = COMPRESS; way < DIRECTIONS && !again.wrong; way++) {
      again.seconds[way] = fmin(again.seconds[way], result.seconds[way]);
    }
    result = again;
    note_speeds(&one, &result);
  }
  report_add(run->out, &result);
  print_case(run, &one, &result);
  run->cases[run->count++] = one;
}

static extra_set allowed_extras(const search *run, const sample *input) {
  extra_set allowed = ~0U;
  if (is_gpu(run->on.policy) || !list_has(&run->chosen->efforts, ZEST_FIT_THOROUGH)) {
    allowed &= ~(1U << EXTRA_THOROUGH);
  }
  zest_range range;
  zest_stream *stream = open_stream();
  require(stream, zest_field_range(stream, &input->field, input->values.bytes, &range));
  zest_stream_close(stream);
  return range.min < 0 ? allowed & ~(1U << EXTRA_NON_NEGATIVE) : allowed;
}

/* The cases that declare the fill value, or else the others. */
static void time_formats(search *run, texture data, extra_set allowed, const char *fill) {
  bench *state = run->out->state;
  for (size_t at = 0; at < run->chosen->mode_count; at++) {
    coding_mode mode = run->chosen->modes[at];
    extra_set sets[MOST_SETS];
    size_t count = list_pairs(allowed & extras_for(mode.kind, state->input.field.type), sets);
    for (const extra_set *set = sets; set < sets + count; set++) {
      format form = format_with(mode, *set, fill);
      if ((*set >> EXTRA_FILL & 1) == (fill != NULL)) {
        bench_set_format(state, &form);
        time_case(run, (timed_case){data, at, *set, .ghosts = false});
        time_case(run, (timed_case){data, at, *set, .ghosts = true});
      }
    }
  }
}

/* Where no fill value is declared, NaN stands in for it. */
static void time_field(search *run, const raw_file *file, const recipe *steps, bool floating) {
  sample *input = &run->out->state->input;
  const char *fill = file->path ? run->chosen->fill : NULL;
  fill = fill ? fill : floating ? SYNTHETIC_FILL : "-9999";
  recipe undeclared = *steps;
  if (floating && !steps->swap.to) {
    undeclared.swap = (substitution){fill, "nan"};
  }
  sample_make(input, file, &undeclared);
  fprintf(run->out->table, "\n%s, on %s\n" ROW, sample_text(input).text, engine_text(&run->on).text,
          "case", "ghosts", "ratio", "GB/s", "share", "of the fastest neighbour, which is without");
  extra_set allowed = allowed_extras(run, input);
  time_formats(run, file->data, allowed, NULL);
  sample_make(input, file, steps);
  time_formats(run, file->data, allowed, fill);
}

static short_text case_text(const timed_case *one) {
  short_text text = short_format("%s%s", one->data ? texture_names[one->data] : "as given",
                                 one->ghosts ? " with ghost cells" : "");
  for (extra option = 0; option < EXTRAS; option++) {
    if (one->extras >> option & 1) {
      text = short_format("%s %s", text.text, extra_names[option]);
    }
  }
  return text;
}

/* One cause shows in many cases, so a line stands for all that share a step and a mode. */
static void print_cliff(const search *run, unsigned step, size_t mode, direction way) {
  const timed_case *worst = NULL;
  double least = CLIFF_SHARE;
  unsigned count = 0;
  for (const timed_case *one = run->cases; one < run->cases + run->count; one++) {
    double share = one->mode == mode ? share_after(run, one, step, way) : NAN;
    count += share < CLIFF_SHARE;
    if (share < least) {
      least = share;
      worst = one;
    }
  }
  if (worst) {
    fprintf(run->out->table, CLIFF_ROW, step_name(step), mode_text(&run->chosen->modes[mode]).text,
            way == COMPRESS ? "compress" : "decompress", short_format("%u", count).text,
            figure_text(least).text, figure_text(worst->speed[way]).text, case_text(worst).text);
  }
}

static void print_cliffs(const search *run) {
  size_t cliffs = 0;
  for (const timed_case *one = run->cases; one < run->cases + run->count; one++) {
    cliffs += is_cliff(run, one, COMPRESS) || is_cliff(run, one, DECOMPRESS);
  }
  fprintf(run->out->table, "\n%zu of %zu cases on %s are below a quarter of a neighbour's speed\n",
          cliffs, run->count, engine_text(&run->on).text);
  if (cliffs) {
    fprintf(run->out->table, CLIFF_ROW, "step", "mode", "direction", "cases", "share", "GB/s",
            "in the worst case");
  }
  for (unsigned step = 0; step < STEPS; step++) {
    for (size_t mode = 0; mode < run->chosen->mode_count; mode++) {
      print_cliff(run, step, mode, COMPRESS);
      print_cliff(run, step, mode, DECOMPRESS);
    }
  }
}

void find_cliffs(const options *chosen, report *out, const raw_file *file, const recipe *steps,
                 engine on) {
  size_t most = (size_t)2 * TEXTURES * MOST_SETS * chosen->mode_count;
  search run = {chosen, out, resolve_threads(on), resize_memory(NULL, most * sizeof *run.cases), 0};
  bool floating = is_floating(steps->type ? steps->type : file->field.type);
  if (file->path) {
    time_field(&run, file, steps, floating);
  } else {
    /* Integers are scaled to their largest value, which would be the mask's. */
    texture last = floating ? TEXTURE_MASKED : TEXTURE_SPARSE;
    for (texture data = TEXTURE_SMOOTH; data <= last; data++) {
      time_field(&run, &(raw_file){.field = file->field, .data = data}, steps, floating);
    }
  }
  print_cliffs(&run);
  free(run.cases);
}
