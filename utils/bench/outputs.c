#include "bench/outputs.h"

#include "common/places.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_stdout(const char *path) { return path && strcmp(path, "-") == 0; }

static place place_of_report(const char *path) {
  if (!path || is_stdout(path)) {
    return (place){0};
  }
  place at = place_of_path(path);
  if (!at.known && errno == ENOENT) {
    at = place_of_new_file(path);
  } else if (at.known && S_ISDIR(at.status.st_mode)) {
    fail("cannot write %s: %s", path, strerror(EISDIR));
  } else if (at.known) {
    at.known = access(path, W_OK) == 0;
  }
  if (!at.known) {
    fail("cannot write %s: %s", path, strerror(errno));
  }
  return at;
}

enum { CSV, JSON, REPORTS };
static const char *const report_options[REPORTS] = {"--csv", "--json"};

typedef struct outputs {
  place reports[REPORTS];
  place out;
  place errors;
} outputs;

static void protect_input(const char *path, void *context) {
  const outputs *all = context;
  place input = place_of_path(path);
  if (!input.known || !S_ISREG(input.status.st_mode)) {
    return;
  }
  /* The message would be the harm. */
  if (collide(&input, &all->errors)) {
    exit(EXIT_FAILURE);
  }
  if (collide(&input, &all->out)) {
    fail("standard output would write over %s, which is an input", path);
  }
  for (unsigned kind = 0; kind < REPORTS; kind++) {
    if (collide(&input, &all->reports[kind])) {
      fail("%s would write over %s, which is an input", report_options[kind], path);
    }
  }
}

static void protect_fields(const char *path, outputs *all) {
  if (is_folder(path)) {
    visit_fields(path, false, protect_input, all);
  } else {
    protect_input(path, all);
  }
}

/* --peer may be a name that only the loader can turn into a path. */
static int protect_library(struct dl_phdr_info *library, size_t size, void *all) {
  (void)size;
  protect_input(library->dlpi_name, all);
  return 0;
}

static void protect_inputs(const options *chosen, outputs *all) {
  for (size_t at = 0; at < chosen->path_count; at++) {
    protect_fields(chosen->paths[at], all);
  }
  if (chosen->target_fields) {
    protect_fields(chosen->target_fields, all);
  }
  dl_iterate_phdr(protect_library, all);
}

/* `--csv *.f32` takes the first field for the report. A report from an earlier run, such as
 * out.dat, has a field's extension too, but starts as one. */
static bool holds_a_field(const char *path, const place *at) {
  if (!at->known || !S_ISREG(at->status.st_mode) || !at->status.st_size ||
      !looks_like_field(path)) {
    return false;
  }
  char start[sizeof "field,"] = "";
  FILE *file = fopen(path, "rb");
  bool is_report = file && fread(start, sizeof start - 1, 1, file) == 1 &&
                   (strcmp(start, "field,") == 0 || strcmp(start, "{\n \"sy") == 0);
  if (file) {
    fclose(file);
  }
  return !is_report;
}

void check_outputs(options *chosen) {
  const char **paths[REPORTS] = {&chosen->csv, &chosen->json};
  outputs all = {.out = place_of_descriptor(STDOUT_FILENO),
                 .errors = place_of_descriptor(STDERR_FILENO)};
  for (unsigned kind = 0; kind < REPORTS; kind++) {
    all.reports[kind] = place_of_report(*paths[kind]);
  }
  protect_inputs(chosen, &all);
  for (unsigned kind = 0; kind < REPORTS; kind++) {
    const place *at = &all.reports[kind];
    const char *path = *paths[kind];
    if (collide(at, &all.out)) {
      *paths[kind] = "-";
    } else if (S_ISREG(at->status.st_mode) && collide(at, &all.errors)) {
      fail("%s and standard error cannot both go to %s", report_options[kind], path);
    } else if (holds_a_field(path, at)) {
      fail("%s would write over %s, which looks like a raw field; name the report, or remove "
           "that file",
           report_options[kind], path);
    }
  }
  if (is_stdout(chosen->csv) && is_stdout(chosen->json)) {
    fail("--csv and --json cannot both go to standard output");
  }
  if (collide(&all.reports[CSV], &all.reports[JSON])) {
    fail("--csv and --json cannot both go to %s", chosen->json);
  }
}
