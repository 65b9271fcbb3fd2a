#ifndef COMMAND_OPTIONS_H
#define COMMAND_OPTIONS_H

#include "common/fit.h"
#include "common/shapes.h"

typedef enum task { TASK_COMPRESS, TASK_DECOMPRESS, TASK_ADD_INDEX, TASK_INFO } task;

/* Half-open, x first. An end of 0 is the field's. */
typedef struct bounds {
  unsigned dims; /* 0 without --region */
  uint64_t begin[ZEST_MAX_AXES];
  uint64_t end[ZEST_MAX_AXES];
} bounds;

/* NumPy's numbers, which may count from the end. */
typedef struct axis_list {
  unsigned count;
  int64_t axes[ZEST_MAX_AXES];
} axis_list;

typedef struct options {
  task work;
  const char *raw_input;  /* -i */
  const char *stream;     /* -z */
  const char *raw_output; /* -o */
  zest_array given;       /* type and shape; either may be unset */
  bool has_shape;
  axis_list separate;
  coding_mode mode;
  fit_choice fit;
  zest_checksum checksum;
  const char *fill;
  bounds region;
  bool has_policy;
  zest_exec policy;
  unsigned threads;
  unsigned chunk;
  uint64_t slab_bytes;
  bool header;
  bool no_header;
  bool index;
  bool expect_trailer;
  bool verify;
  bool big_endian;
  bool npy;
  bool info;
  bool statistics;
  bool json;
  bool timing;
  bool quiet;
} options;

extern const char *const checksum_names[]; /* by zest_checksum */

/* Ends the program for --help, --version and options that make no sense together. */
options parse_options(int argc, char **argv);

#endif
