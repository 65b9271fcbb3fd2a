/* Works out what a raw file holds from its name and size. */
#ifndef BENCH_CATALOG_H
#define BENCH_CATALOG_H

#include "bench/synthetic.h"
#include "common/names.h"

typedef struct raw_file {
  const char *path; /* NULL for the synthetic field */
  zest_field field;
  bool big_endian;
  texture data; /* of the synthetic field */
} raw_file;

/* What `given` sets (type, shape or both) takes precedence. On failure, `problem` says why. */
bool identify_file(const char *path, const zest_field *given, raw_file *file, short_text *problem);

/* Whether the name has an extension that raw fields have. */
bool looks_like_field(const char *path);

bool is_folder(const char *path);

/* Visits each file with such a name in a folder and its subfolders, in order. A folder that cannot
 * be read is an error if `all` is set, and is passed over if not. */
void visit_fields(const char *folder, bool all, void (*visit)(const char *path, void *context),
                  void *context);

#endif
