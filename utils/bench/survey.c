#include "bench/survey.h"

#include "bench/cliffs.h"
#include "bench/warnings.h"

/* A GPU has one for each kind of memory, and OpenMP for each number of threads. */
static size_t list_engines(const options *chosen, zest_exec policy, engine engines[LIST_LIMIT]) {
  bool threaded = policy == ZEST_EXEC_OMP;
  size_t count = is_gpu(policy) ? chosen->memories.count : threaded ? chosen->threads.count : 1;
  for (size_t at = 0; at < count; at++) {
    engines[at] = (engine){.policy = policy,
                           .memory = is_gpu(policy) ? chosen->memories.items[at] : MEMORY_PAGEABLE,
                           .threads = threaded ? (unsigned)chosen->threads.items[at] : 0};
  }
  return count;
}

static void run_policy(const options *chosen, report *out, zest_exec policy, bool with_peer) {
  engine engines[LIST_LIMIT];
  size_t count = list_engines(chosen, policy, engines);
  for (engine *on = engines; on < engines + count; on++) {
    on->peer = with_peer;
    measurement result = bench_measure(out->state, *on);
    report_add(out, &result);
    report_print(out, &result);
  }
}

/* A fixed rate needs no index, and the peer has neither a trailer nor a fit. */
static void run_format(const options *chosen, report *out, const format *form) {
  bool for_zest =
      form->mode.kind == MODE_RATE ? !form->index : list_has(&chosen->indexes, form->index);
  bool for_peer = chosen->peer && is_plain_zfp(form);
  if (for_zest || for_peer) {
    bench_set_format(out->state, form);
  }
  for (size_t at = 0; at < chosen->policies.count; at++) {
    zest_exec policy = (zest_exec)chosen->policies.items[at];
    if (for_zest) {
      run_policy(chosen, out, policy, false);
    }
    if (for_peer) {
      run_policy(chosen, out, policy, true);
    }
  }
}

static void run_trailers(const options *chosen, report *out, format form) {
  for (size_t checksum = 0; checksum < chosen->checksums.count; checksum++) {
    form.checksum = (zest_checksum)chosen->checksums.items[checksum];
    for (size_t keep = 0; keep < chosen->keeps_missing.count; keep++) {
      form.keep_missing = chosen->keeps_missing.items[keep];
      form.fill = form.keep_missing ? chosen->fill : NULL;
      form.index = false;
      run_format(chosen, out, &form);
      form.index = true;
      run_format(chosen, out, &form);
    }
  }
}

static void run_fit(const options *chosen, report *out, coding_mode mode, zest_fit_effort level) {
  format form = {.mode = mode};
  if (level && is_tolerance(mode.kind)) {
    form.fit = chosen->bounds;
  }
  form.fit.effort = level;
  for (size_t at = 0; at < chosen->headers.count; at++) {
    form.header = chosen->headers.items[at];
    run_trailers(chosen, out, form);
  }
}

/* What has no fit runs once, without it. */
static void run_sample(const options *chosen, report *out) {
  for (const coding_mode *mode = chosen->modes; mode < chosen->modes + chosen->mode_count; mode++) {
    bool fits = is_floating(out->state->input.field.type) &&
                (mode->kind == MODE_RATE || is_tolerance(mode->kind));
    for (size_t at = 0; at < (fits ? chosen->efforts.count : 1); at++) {
      run_fit(chosen, out, *mode, fits ? (zest_fit_effort)chosen->efforts.items[at] : ZEST_FIT_OFF);
    }
  }
}

static void run_cliffs(const options *chosen, report *out, const raw_file *file,
                       const recipe *steps) {
  for (size_t at = 0; at < chosen->policies.count; at++) {
    engine engines[LIST_LIMIT];
    size_t count = list_engines(chosen, (zest_exec)chosen->policies.items[at], engines);
    for (const engine *on = engines; on < engines + count; on++) {
      find_cliffs(chosen, out, file, steps, *on);
    }
  }
}

static void run_field(const options *chosen, report *out, const raw_file *file) {
  for (size_t type = 0; type < chosen->types.count; type++) {
    for (size_t size = 0; size < chosen->sizes.count; size++) {
      for (size_t dims = 0; dims < chosen->dims.count; dims++) {
        recipe steps = {(zest_type)chosen->types.items[type], chosen->swap,
                        chosen->sizes.items[size], chosen->shape,
                        (unsigned)chosen->dims.items[dims]};
        if (chosen->cliffs) {
          run_cliffs(chosen, out, file, &steps);
        } else {
          sample_make(&out->state->input, file, &steps);
          run_sample(chosen, out);
        }
      }
    }
  }
}

static bool run_file(const options *chosen, report *out, const char *path) {
  raw_file file;
  short_text problem;
  if (!identify_file(path, &chosen->given, &file, &problem)) {
    add_warning("%s: %s", path, problem.text);
    return false;
  }
  run_field(chosen, out, &file);
  return true;
}

typedef struct folder_run {
  const options *chosen;
  report *out;
  unsigned found;
  unsigned timed;
} folder_run;

static void run_found_file(const char *path, void *context) {
  folder_run *files = context;
  files->found++;
  files->timed += run_file(files->chosen, files->out, path);
}

bool run_survey(const options *chosen, report *out) {
  bool complete = true;
  if (chosen->synthetic) {
    run_field(chosen, out, &(raw_file){.field = synthetic_field()});
  }
  for (size_t at = 0; at < chosen->path_count; at++) {
    const char *path = chosen->paths[at];
    if (!is_folder(path)) {
      complete &= run_file(chosen, out, path);
      continue;
    }
    folder_run files = {chosen, out, 0, 0};
    visit_fields(path, true, run_found_file, &files);
    if (!files.found) {
      add_warning("%s has no raw fields (.f32, .f64, .d64, .dat, ...); unpack any archives first",
                  path);
    }
    complete &= files.found && files.timed == files.found;
  }
  return complete;
}
