/* Times one case on one back end, and checks what it timed. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/ghosts.h"
#include "bench/machine.h"
#include "bench/peer.h"
#include "bench/sample.h"
#include "bench/stopwatch.h"
#include "common/deviation.h"
#include "common/json.h"
#include "common/scalar.h"

typedef enum direction { COMPRESS, DECOMPRESS, DIRECTIONS } direction;

/* What decides the bytes. */
typedef struct format {
  coding_mode mode;
  bool header;
  bool index;
  bool scans; /* each call resolves its relative tolerance, which changes only the time */
  fit_choice fit;
  zest_checksum checksum;
  bool keep_missing;
  const char *fill; /* as the user wrote it, since its bits depend on the type; or NULL */
} format;

extern const char *const checksum_choices[ZEST_CHECKSUM_PARALLEL + 1];

static inline bool keeps_missing(const format *form) { return form->keep_missing || form->fill; }

/* Whether zfp could write the same bytes. */
static inline bool is_plain_zfp(const format *form) {
  return !form->index && !form->fit.effort && !form->checksum && !keeps_missing(form);
}

/* What must not. */
typedef struct engine {
  zest_exec policy;
  memory_kind memory;
  unsigned threads; /* for omp; 0 takes all */
  bool peer;
  bool ghosts; /* the arrays have ghost cells */
} engine;

/* With the number of threads that will run. */
engine resolve_threads(engine on);

/* The right result for the current sample in one format. */
typedef struct reference {
  format form;
  coding_mode absolute;
  scalar fill;
  double magnitude; /* for a fit to a tolerance; negative otherwise */
  zest_params params;
  size_t bound;
  zest_result result;
  json_t *warnings; /* the sentences behind the result's */
  buffer stream;
  buffer values;
  deviation error;
  const char *fault; /* a promise that is broken although nothing warned of it, or NULL */
} reference;

typedef struct bench {
  machine host;
  peer *rival; /* may be NULL */
  effort limits;
  bool first_call;    /* the first call's result is checked too, so that its time can be reported */
  bool speed_only;    /* nobody will see the error, so it need not be measured */
  bool keeps_streams; /* cases share their back end's stream, since a GPU's takes long to open */
  sample input;
  reference expected;
  buffer rearranged; /* values on their way to a workspace, or to be compared with one */
} bench;

/* Figures that could not be measured are NaN, and `remark` says why. */
typedef struct measurement {
  const sample *input;
  const reference *expected;
  engine on;
  double seconds[DIRECTIONS];
  double first_seconds[DIRECTIONS];
  double setup_seconds;
  double roof; /* GB/s of uncompressed data that plain copying would allow */
  bool wrong;
  const char *remark;
} measurement;

/* Computes the reference for the current sample, and shows its warnings. */
void bench_set_format(bench *state, const format *form);

/* "relative 0.001 +fit +header". */
short_text format_name(const format *form);

/* A new stream in the current format, for the caller to close. With a header, a fit finds the
 * largest magnitude in each call; with none, it is told. */
zest_stream *bench_open_stream(const bench *state, unsigned threads);

/* The result points into the state, and is valid until its sample or format changes. */
measurement bench_measure(bench *state, engine on);

void bench_release(bench *state);

/* GB/s of uncompressed data. */
double throughput(const measurement *result, direction way);
double compression_ratio(const measurement *result);

#endif
