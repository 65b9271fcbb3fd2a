#include "bench/survey.h"

#include "bench/synthetic.h"
#include "bench/warnings.h"

static void run_engine(report *out, engine on) {
  measurement result = bench_measure(out->state, on);
  report_add(out, &result);
  report_print(out, &result);
}

static void run_policy(const options *chosen, report *out, engine on) {
  if (is_gpu(on.policy)) {
    for (size_t at = 0; at < chosen->memories.count; at++) {
      on.memory = (memory_kind)chosen->memories.items[at];
      run_engine(out, on);
    }
  } else if (on.policy == ZEST_EXEC_OMP) {
    for (size_t at = 0; at < chosen->threads.count; at++) {
      on.threads = (unsigned)chosen->threads.items[at];
      run_engine(out, on);
    }
  } else {
    run_engine(out, on);
  }
}

/* A fixed rate needs no index, and the peer has none. */
static void run_format(const options *chosen, report *out, const format *form) {
  bool for_zest =
      form->mode.kind == MODE_RATE ? !form->index : list_has(&chosen->indexes, form->index);
  bool for_peer = chosen->peer && !form->index;
  if (for_zest || for_peer) {
    bench_set_format(out->state, form);
  }
  for (size_t at = 0; at < chosen->policies.count; at++) {
    zest_exec policy = (zest_exec)chosen->policies.items[at];
    if (for_zest) {
      run_policy(chosen, out, (engine){.policy = policy});
    }
    if (for_peer) {
      run_policy(chosen, out, (engine){.policy = policy, .peer = true});
    }
  }
}

static void run_sample(const options *chosen, report *out) {
  for (size_t mode = 0; mode < chosen->mode_count; mode++) {
    for (size_t at = 0; at < chosen->headers.count; at++) {
      run_format(chosen, out, &(format){chosen->modes[mode], chosen->headers.items[at], false});
      run_format(chosen, out, &(format){chosen->modes[mode], chosen->headers.items[at], true});
    }
  }
}

static void run_field(const options *chosen, report *out, const raw_file *file) {
  for (size_t type = 0; type < chosen->types.count; type++) {
    for (size_t size = 0; size < chosen->sizes.count; size++) {
      for (size_t dims = 0; dims < chosen->dims.count; dims++) {
        recipe steps = {(zest_type)chosen->types.items[type], chosen->sizes.items[size],
                        chosen->shape, (unsigned)chosen->dims.items[dims]};
        sample_make(&out->state->input, file, &steps);
        run_sample(chosen, out);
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
