#include "bench/options.h"

#include "bench/decimal_comma.h"
#include "common/arguments.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

static const char help[] =
    "Usage: zest-bench [options] FILE|DIR...\n"
    "       zest-bench --targets DATA_DIR [--only LIST] [--peer PATH]\n"
    "       zest-bench --synthetic-targets [--only LIST]\n"
    "Times zest on raw fields and checks every result. A LIST has commas; all combinations run.\n"
    "\n"
    "What a file holds, where its name and size do not tell:\n"
    "  -f, -d, -t i32|i64|f32|f64   its type\n"
    "  -1 NX ... -4 NX NY NZ NW     its shape, x (fastest) first\n"
    "The array to time:\n"
    "  --synthetic         a generated 3D float field, in place of a file\n"
    "  --convert LIST      convert to these types\n"
    "  --size LIST         crop to whole blocks and repeat to these sizes, such as 512M\n"
    "  --tile NXxNYxNZ     the same, to this shape\n"
    "  --sweep             every size from 64K, four times the last, up to --size (512M)\n"
    "  --dims LIST         read the same memory as 1D, 2D, 3D or 4D\n"
    "Modes (default: -r 8 --relative 1e-3):\n"
    "  -r LIST, -p LIST, -a LIST    rates, precisions, tolerances\n"
    "  --relative LIST     tolerances as fractions of the value range\n"
    "  -R                  reversible\n"
    "  --fit[=LIST]        off, fast, thorough; for rates and tolerances (default: off; alone: "
    "fast)\n"
    "  --pointwise R, --non-negative     further bounds on fitted tolerances; they imply --fit\n"
    "  --header LIST       off, on (default: off)\n"
    "  --index LIST        off, on; for variable rate (default: off,on)\n"
    "  --checksum[=LIST]   off, chained, parallel (default: off; alone: chained)\n"
    "  --keep-missing[=LIST]        off, on; NaN and infinities come back exactly\n"
    "  --fill V            V marks missing data and comes back exactly, as those then do\n"
    "  --fill-as W         replace V by W, such as nan, and declare no fill value\n"
    "Back ends:\n"
    "  -x LIST             serial, omp, cuda, hip (default: all that are available)\n"
    "  --threads LIST      for omp (default: all cores)\n"
    "  --memory LIST       device, pinned, pageable; for GPUs (default: device)\n"
    "  --peer PATH         time this libzfp too\n"
    "Timing:\n"
    "  --seconds S         time for each direction, within 3 to 101 calls (default: 0.1)\n"
    "  --repeats N         exactly N timed calls, after one that warms up\n"
    "  --first-call        also report the first call after setting the policy\n"
    "Cliffs:\n"
    "  --cliffs            time each mode with every pair of options, with and without ghost "
    "cells,\n"
    "                      and list the cases below a quarter of a plainer one's speed; "
    "--synthetic\n"
    "                      then comes smooth, rough, sparse and masked\n"
    "Targets:\n"
    "  --targets DATA_DIR  measure the project's speed targets; --size caps their fields\n"
    "  --synthetic-targets the same cases on generated fields, which are not judged\n"
    "  --only LIST         those whose line contains one of these texts. Groups: gpu-latency,\n"
    "                      gpu-rate, gpu-header, gpu-tolerance, gpu-trailer, gpu-walk, gpu-fit,\n"
    "                      gpu-repeating, gpu-batch, gpu-small, gpu-host, omp, cpu-main,\n"
    "                      cpu-missing, cpu-fit, cpu-matrix, cpu-block\n"
    "Output:\n"
    "  --csv PATH, --json PATH      \"-\" is standard output\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 1 for an error or a wrong result, 2 for a missed target.\n";

enum {
  CONVERT = 256,
  SIZE,
  TILE,
  SWEEP,
  SYNTHETIC,
  DIMS,
  RELATIVE,
  FIT,
  POINTWISE,
  NON_NEGATIVE,
  HEADER,
  INDEX,
  CHECKSUM,
  KEEP_MISSING,
  FILL,
  FILL_AS,
  THREADS,
  MEMORY,
  PEER,
  SECONDS,
  REPEATS,
  FIRST_CALL,
  CLIFFS,
  TARGETS,
  SYNTHETIC_TARGETS,
  ONLY,
  CSV,
  JSON,
  HELP,
  VERSION
};

static const struct option long_options[] = {
    {"convert", required_argument, NULL, CONVERT},
    {"size", required_argument, NULL, SIZE},
    {"tile", required_argument, NULL, TILE},
    {"sweep", no_argument, NULL, SWEEP},
    {"synthetic", no_argument, NULL, SYNTHETIC},
    {"dims", required_argument, NULL, DIMS},
    {"relative", required_argument, NULL, RELATIVE},
    {"header", required_argument, NULL, HEADER},
    {"index", required_argument, NULL, INDEX},
    {"threads", required_argument, NULL, THREADS},
    {"memory", required_argument, NULL, MEMORY},
    {"peer", required_argument, NULL, PEER},
    {"seconds", required_argument, NULL, SECONDS},
    {"repeats", required_argument, NULL, REPEATS},
    {"first-call", no_argument, NULL, FIRST_CALL},
    {"cliffs", no_argument, NULL, CLIFFS},
    {"targets", required_argument, NULL, TARGETS},
    {"synthetic-targets", no_argument, NULL, SYNTHETIC_TARGETS},
    {"only", required_argument, NULL, ONLY},
    {"csv", required_argument, NULL, CSV},
    {"json", required_argument, NULL, JSON},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {"fit", optional_argument, NULL, FIT},
    {"pointwise", required_argument, NULL, POINTWISE},
    {"non-negative", no_argument, NULL, NON_NEGATIVE},
    {"checksum", optional_argument, NULL, CHECKSUM},
    {"keep-missing", optional_argument, NULL, KEEP_MISSING},
    {"fill", required_argument, NULL, FILL},
    {"fill-as", required_argument, NULL, FILL_AS},
    /* Abbreviations that later options made ambiguous. */
    {"f", no_argument, NULL, FIRST_CALL},
    {"fi", no_argument, NULL, FIRST_CALL},
    {"p", required_argument, NULL, PEER},
    {0}};

enum { SWEEP_FIRST_BYTES = 64 << 10, SWEEP_LAST_BYTES = 512 << 20 };

bool list_has(const list *values, uint64_t item) {
  for (size_t at = 0; at < values->count; at++) {
    if (values->items[at] == item) {
      return true;
    }
  }
  return false;
}

static void require_room(size_t count) {
  if (count == LIST_LIMIT) {
    fail("a list can have at most %d items", LIST_LIMIT);
  }
}

void list_add(list *values, uint64_t item) {
  require_room(values->count);
  values->items[values->count++] = item;
}

static void add_mode(options *chosen, coding_mode mode) {
  require_room(chosen->mode_count);
  chosen->modes[chosen->mode_count++] = mode;
}

/* `text` is NULL for an option that stands alone. */
static bool parse_switch(const char *option, const char *text) {
  static const char *const names[] = {"off", "on"};
  return !text || parse_choice(option, text, names, COUNT_OF(names));
}

static void parse_item(options *chosen, int option, const char *text) {
  switch (option) {
  case 'r':
    add_mode(chosen, parse_mode(MODE_RATE, text));
    break;
  case 'p':
    add_mode(chosen, parse_mode(MODE_PRECISION, text));
    break;
  case 'a':
    add_mode(chosen, parse_mode(MODE_ACCURACY, text));
    break;
  case RELATIVE:
    add_mode(chosen, parse_mode(MODE_RELATIVE, text));
    break;
  case 'x':
    list_add(&chosen->policies, parse_policy("-x", text));
    break;
  case CONVERT:
    list_add(&chosen->types, parse_type("--convert", text));
    break;
  case SIZE:
    list_add(&chosen->sizes, parse_bytes("--size", text));
    break;
  case DIMS:
    list_add(&chosen->dims, (uint64_t)parse_integer("--dims", text, 1, 4));
    break;
  case FIT:
    list_add(&chosen->efforts, parse_effort(text));
    break;
  case HEADER:
    list_add(&chosen->headers, parse_switch("--header", text));
    break;
  case INDEX:
    list_add(&chosen->indexes, parse_switch("--index", text));
    break;
  case CHECKSUM:
    list_add(&chosen->checksums,
             text ? parse_choice("--checksum", text, checksum_choices, COUNT_OF(checksum_choices))
                  : ZEST_CHECKSUM_CHAINED);
    break;
  case KEEP_MISSING:
    list_add(&chosen->keeps_missing, parse_switch("--keep-missing", text));
    break;
  case THREADS:
    list_add(&chosen->threads, (uint64_t)parse_integer("--threads", text, 1, 4096));
    break;
  default:
    list_add(&chosen->memories, parse_choice("--memory", text, memory_names, MEMORY_COUNT));
  }
}

static void parse_list(options *chosen, int option, char *text) {
  if (option == 'r' || option == 'a') {
    warn_of_decimal_commas(option == 'r' ? "-r" : "-a", text, LIST_OF_AMOUNTS);
  } else if (option == RELATIVE) {
    warn_of_decimal_commas("--relative", text, LIST_OF_FRACTIONS);
  } else if (option == SIZE) {
    warn_of_decimal_commas("--size", text, LIST_OF_SIZES);
  }
  do {
    parse_item(chosen, option, strsep(&text, ","));
  } while (text);
}

static void parse_option(options *chosen, int option) {
  switch (option) {
  case 'R':
    add_mode(chosen, (coding_mode){.kind = MODE_REVERSIBLE});
    break;
  case POINTWISE:
    chosen->bounds.pointwise = parse_pointwise(optarg);
    break;
  case NON_NEGATIVE:
    chosen->bounds.non_negative = true;
    break;
  case FILL:
    chosen->fill = optarg;
    break;
  case FILL_AS:
    chosen->swap.to = optarg;
    break;
  case TILE:
    parse_extents("--tile", optarg, &chosen->shape);
    break;
  case SWEEP:
    chosen->sweep = true;
    break;
  case SYNTHETIC:
    chosen->synthetic = true;
    break;
  case PEER:
    chosen->peer = optarg;
    break;
  case SECONDS:
    chosen->limits.seconds = parse_real("--seconds", optarg);
    break;
  case REPEATS:
    chosen->limits.least = (unsigned)parse_integer("--repeats", optarg, 1, 1000000);
    chosen->limits.most = chosen->limits.least;
    break;
  case FIRST_CALL:
    chosen->first_call = true;
    break;
  case CLIFFS:
    chosen->cliffs = true;
    break;
  case TARGETS:
  case SYNTHETIC_TARGETS:
    chosen->targets = true;
    chosen->target_fields = option == TARGETS ? optarg : NULL;
    break;
  case ONLY:
    chosen->only = optarg;
    break;
  case CSV:
    chosen->csv = optarg;
    break;
  case JSON:
    chosen->json = optarg;
    break;
  case HELP:
  case VERSION:
    print_and_exit(option == HELP ? help : NULL);
  case '?':
    fail("see zest-bench --help");
  default:
    parse_list(chosen, option, optarg);
  }
}

static void default_to(list *values, uint64_t item) {
  if (!values->count) {
    list_add(values, item);
  }
}

static void plan_sweep(list *sizes) {
  uint64_t last = sizes->count ? sizes->items[sizes->count - 1] : SWEEP_LAST_BYTES;
  sizes->count = 0;
  for (uint64_t size = SWEEP_FIRST_BYTES; size < last && size <= UINT64_MAX / 4; size *= 4) {
    list_add(sizes, size);
  }
  list_add(sizes, last);
}

/* A search for cliffs has some 900 cases, and needs no fine figures. */
static void plan_timing(options *chosen) {
  static const effort usual = {.least = 3, .most = 101, .seconds = 0.1};
  static const effort hasty = {.least = 2, .most = 6, .seconds = 5e-4, .hasty = true};
  effort *limits = &chosen->limits;
  if (!limits->least) {
    double seconds = limits->seconds;
    *limits = chosen->cliffs && isnan(seconds) ? hasty : usual;
    limits->seconds = isnan(seconds) ? limits->seconds : seconds;
  }
}

static void apply_defaults(options *chosen) {
  plan_timing(chosen);
  if (chosen->sweep) {
    plan_sweep(&chosen->sizes);
  }
  if (!chosen->mode_count) {
    add_mode(chosen, (coding_mode){.kind = MODE_RATE, .value = 8});
    add_mode(chosen, (coding_mode){.kind = MODE_RELATIVE, .value = 1e-3});
    if (chosen->cliffs) {
      add_mode(chosen, (coding_mode){.kind = MODE_PRECISION, .value = 16});
      add_mode(chosen, (coding_mode){.kind = MODE_REVERSIBLE});
    }
  }
  if (!chosen->indexes.count) {
    chosen->indexes = (list){{false, true}, 2};
  }
  default_to(&chosen->types, 0);
  default_to(&chosen->dims, 0);
  default_to(&chosen->sizes, 0);
  default_to(&chosen->efforts, has_bounds(&chosen->bounds) ? ZEST_FIT_FAST : ZEST_FIT_OFF);
  if (chosen->peer && !list_has(&chosen->efforts, ZEST_FIT_OFF)) {
    list_add(&chosen->efforts, ZEST_FIT_OFF); /* the only way that the peer can run */
  }
  default_to(&chosen->headers, false);
  default_to(&chosen->checksums, ZEST_CHECKSUM_OFF);
  if (chosen->swap.to) {
    chosen->swap.from = chosen->fill;
    chosen->fill = NULL;
  }
  default_to(&chosen->keeps_missing, chosen->fill != NULL);
  default_to(&chosen->memories, MEMORY_DEVICE);
  default_to(&chosen->threads, 0);
}

options parse_options(int argc, char **argv) {
  options chosen = {.limits.seconds = NAN};
  int option = 0;
  while ((option = getopt_long(argc, argv, FIELD_OPTIONS "r:p:a:Rx:", long_options, NULL)) != -1) {
    if (!parse_field_option(option, argc, argv, &chosen.given)) {
      parse_option(&chosen, option);
    }
  }
  chosen.paths = argv + optind;
  chosen.path_count = (size_t)(argc - optind);
  if ((chosen.path_count || chosen.synthetic) == chosen.targets) {
    fail("name files or folders to time, or else --targets; see zest-bench --help");
  }
  if (chosen.cliffs && (chosen.targets || chosen.peer || chosen.first_call)) {
    fail("--cliffs cannot go with --targets, --peer or --first-call");
  }
  if (chosen.only && !chosen.targets) {
    fail("--only chooses among --targets");
  }
  if (chosen.shape.dims && (chosen.sizes.count || chosen.sweep)) {
    fail("--tile sets the size, so it cannot go with --size or --sweep");
  }
  if (chosen.swap.to && !chosen.fill) {
    fail("--fill-as replaces the value that --fill names");
  }
  apply_defaults(&chosen);
  return chosen;
}
