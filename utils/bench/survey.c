#include "bench/survey.h"

#include "bench/synthetic.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    notice("%s: %s", path, problem.text);
    return false;
  }
  run_field(chosen, out, &file);
  return true;
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Archives unpack into folders of their own. The limit also ends loops of links. */
enum { FOLDER_DEPTH = 4 };

typedef struct tally {
  unsigned found;
  unsigned timed;
} tally;

static void run_folder(const options *chosen, report *out, const char *folder, unsigned depth,
                       tally *files) {
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_visible, alphasort);
  if (count < 0) {
    fail("cannot read %s: %s", folder, strerror(errno));
  }
  for (int at = 0; at < count; at++) {
    char *path = format_text("%s/%s", folder, entries[at]->d_name);
    if (is_folder(path) && depth < FOLDER_DEPTH) {
      run_folder(chosen, out, path, depth + 1, files);
    } else if (looks_like_field(path)) {
      files->found++;
      files->timed += run_file(chosen, out, path);
    }
    free(path);
    free(entries[at]);
  }
  free(entries);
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
    tally files = {0};
    run_folder(chosen, out, path, 0, &files);
    if (!files.found) {
      notice("%s has no raw fields (.f32, .f64, .d64, .dat, ...); unpack any archives first", path);
    }
    complete &= files.found && files.timed == files.found;
  }
  return complete;
}
