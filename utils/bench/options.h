#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "bench/measure.h"

enum { LIST_LIMIT = 64 };

typedef struct list {
  uint64_t items[LIST_LIMIT];
  size_t count;
} list;

/* Every list has at least one item, except `policies`: empty means all that are available. */
typedef struct options {
  char **paths;
  size_t path_count;
  zest_field given; /* type and shape from flags; either may be unset */
  list types;       /* 0: the file's own */
  list dims;        /* 0: the file's own */
  list sizes;       /* 0: the file's own */
  zest_field shape;
  bool synthetic;
  bool sweep;
  bool cliffs;
  coding_mode modes[LIST_LIMIT];
  size_t mode_count;
  list efforts;
  fit_choice bounds; /* for every fitted tolerance */
  list headers;
  list indexes;
  list checksums;
  list keeps_missing;
  const char *fill;
  substitution swap; /* of the fill value, which is then not declared */
  list policies;
  list memories;
  list threads; /* 0: all */
  const char *peer;
  effort limits;
  bool first_call;
  bool targets;
  const char *target_fields; /* their folder, or NULL for synthetic ones */
  const char *only;
  const char *csv;
  const char *json;
} options;

options parse_options(int argc, char **argv);

bool list_has(const list *values, uint64_t item);
void list_add(list *values, uint64_t item);

#endif
