#include "command/options.h"

#include "command/files.h"
#include "command/help.h"
#include "common/arguments.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_SLAB_BYTES = 100 << 20 };

enum {
  SHAPE = 256,
  SEPARATE,
  RELATIVE,
  PSNR,
  RATIO,
  FIT,
  POINTWISE,
  NON_NEGATIVE,
  FILL,
  REGION,
  SLAB,
  HELP,
  VERSION,
  NO_HEADER,
  INDEX,
  CHECKSUM,
  EXPECT_TRAILER,
  VERIFY,
  BIG_ENDIAN_FILES,
  NPY,
  INFO,
  JSON,
  TIMING
};

const char *const checksum_names[] = {"none", "chained", "parallel"};

static const struct option long_options[] = {{"shape", required_argument, NULL, SHAPE},
                                             {"separate", required_argument, NULL, SEPARATE},
                                             {"relative", required_argument, NULL, RELATIVE},
                                             {"fill", required_argument, NULL, FILL},
                                             {"region", required_argument, NULL, REGION},
                                             {"slab", required_argument, NULL, SLAB},
                                             {"help", no_argument, NULL, HELP},
                                             {"version", no_argument, NULL, VERSION},
                                             {"no-header", no_argument, NULL, NO_HEADER},
                                             {"index", no_argument, NULL, INDEX},
                                             {"checksum", optional_argument, NULL, CHECKSUM},
                                             {"expect-trailer", no_argument, NULL, EXPECT_TRAILER},
                                             {"verify", no_argument, NULL, VERIFY},
                                             {"big-endian", no_argument, NULL, BIG_ENDIAN_FILES},
                                             {"npy", no_argument, NULL, NPY},
                                             {"info", no_argument, NULL, INFO},
                                             {"json", no_argument, NULL, JSON},
                                             {"timing", no_argument, NULL, TIMING},
                                             {"psnr", required_argument, NULL, PSNR},
                                             {"ratio", required_argument, NULL, RATIO},
                                             {"fit", optional_argument, NULL, FIT},
                                             {"pointwise", required_argument, NULL, POINTWISE},
                                             {"non-negative", no_argument, NULL, NON_NEGATIVE},
                                             /* Abbreviations that later options made ambiguous. */
                                             {"f", required_argument, NULL, FILL},
                                             {"fi", required_argument, NULL, FILL},
                                             {"no", no_argument, NULL, NO_HEADER},
                                             {0}};

static bool *find_switch(options *chosen, int option) {
  const struct {
    int option;
    bool *setting;
  } switches[] = {{'h', &chosen->header},
                  {'s', &chosen->statistics},
                  {'q', &chosen->quiet},
                  {NO_HEADER, &chosen->no_header},
                  {NON_NEGATIVE, &chosen->fit.non_negative},
                  {INDEX, &chosen->index},
                  {EXPECT_TRAILER, &chosen->expect_trailer},
                  {VERIFY, &chosen->verify},
                  {BIG_ENDIAN_FILES, &chosen->big_endian},
                  {NPY, &chosen->npy},
                  {INFO, &chosen->info},
                  {JSON, &chosen->json},
                  {TIMING, &chosen->timing}};
  for (size_t at = 0; at < COUNT_OF(switches); at++) {
    if (switches[at].option == option) {
      return switches[at].setting;
    }
  }
  return NULL;
}

static void set_once(const char **setting, const char *option) {
  if (*setting) {
    fail("%s was given twice", option);
  }
  *setting = optarg;
}

static void choose_mode(options *chosen, coding_mode mode) {
  if (chosen->mode.kind) {
    fail("%s and %s are two modes; choose one", mode_options[chosen->mode.kind],
         mode_options[mode.kind]);
  }
  chosen->mode = mode;
}

static coding_mode parse_expert_mode(int argc, char **argv) {
  zest_params params;
  params.minbits = (uint32_t)parse_integer("-c minbits", optarg, 0, UINT32_MAX);
  params.maxbits =
      (uint32_t)parse_integer("-c maxbits", further_argument("-c", argc, argv), 0, UINT32_MAX);
  params.maxprec =
      (uint32_t)parse_integer("-c maxprec", further_argument("-c", argc, argv), 0, FULL_PRECISION);
  params.minexp =
      (int32_t)parse_integer("-c minexp", further_argument("-c", argc, argv), INT32_MIN, INT32_MAX);
  params.maxbits = params.maxbits ? params.maxbits : UNLIMITED_BITS;
  return (coding_mode){.kind = MODE_EXPERT, .params = params};
}

static void parse_execution(options *chosen, char *text) {
  chosen->has_policy = true;
  chosen->policy = parse_policy("-x", strsep(&text, "="));
  if (text && chosen->policy != ZEST_EXEC_OMP) {
    fail("-x: only omp takes a number of threads");
  }
  chosen->threads = text ? (unsigned)parse_integer("-x threads", strsep(&text, ","), 0, 4096) : 0;
  chosen->chunk = text ? (unsigned)parse_integer("-x chunk", text, 0, UINT32_MAX) : 0;
}

static bounds parse_region(char *text) {
  bounds region = {0};
  for (; text; region.dims++) {
    char *end = strsep(&text, ",");
    const char *begin = strsep(&end, ":");
    if (!end || region.dims == ZEST_MAX_AXES) {
      fail("--region takes 1 to %d ranges, x first, such as 0:64,10:20", ZEST_MAX_AXES);
    }
    uint64_t first = *begin ? (uint64_t)parse_integer("--region", begin, 0, INT64_MAX) : 0;
    uint64_t last = *end ? (uint64_t)parse_integer("--region", end, 0, INT64_MAX) : 0;
    if (*end && last <= first) {
      fail("--region: %s:%s is empty; a range leaves out its end", begin, end);
    }
    region.begin[region.dims] = first;
    region.end[region.dims] = last;
  }
  return region;
}

static zest_checksum parse_checksum(const char *text) {
  return ZEST_CHECKSUM_CHAINED +
         (text ? parse_choice("--checksum", text, checksum_names + ZEST_CHECKSUM_CHAINED,
                              ZEST_CHECKSUM_PARALLEL)
               : 0);
}

static void parse_shape(options *chosen) {
  int64_t lengths[ZEST_MAX_AXES];
  int count = scan_list(optarg, lengths);
  if (chosen->has_shape || chosen->given.dims) {
    fail("--shape: a shape was already given");
  }
  if (count < 0 || strchr(optarg, '-') || (!count && !strchr(optarg, '('))) {
    fail("--shape: '%s' is not a list of lengths, such as 20,48,100", optarg);
  }
  if (count > ZEST_MAX_AXES) {
    fail("--shape: '%s' has %d axes; the limit is %d", optarg, count, ZEST_MAX_AXES);
  }
  chosen->has_shape = true;
  chosen->given.dims = (unsigned)count;
  for (int axis = 0; axis < count; axis++) {
    chosen->given.size[axis] = (uint64_t)lengths[count - 1 - axis];
  }
}

static void parse_separate(axis_list *list) {
  if (list->count) {
    fail("--separate was given twice; give one list, such as 0,-1");
  }
  int count = scan_list(optarg, list->axes);
  if (count < 1 || count > ZEST_MAX_AXES) {
    fail("--separate: '%s' is not a list of 1 to %d of NumPy's axis numbers, such as 0,-1", optarg,
         ZEST_MAX_AXES);
  }
  list->count = (unsigned)count;
}

static void parse_option(options *chosen, int option, int argc, char **argv) {
  switch (option) {
  case 'i':
    set_once(&chosen->raw_input, "-i");
    break;
  case 'z':
    set_once(&chosen->stream, "-z");
    break;
  case 'o':
    set_once(&chosen->raw_output, "-o");
    break;
  case FILL:
    set_once(&chosen->fill, "--fill");
    break;
  case 'r':
    choose_mode(chosen, parse_mode(MODE_RATE, optarg));
    break;
  case 'p':
    choose_mode(chosen, parse_mode(MODE_PRECISION, optarg));
    break;
  case 'a':
    choose_mode(chosen, parse_mode(MODE_ACCURACY, optarg));
    break;
  case RELATIVE:
    choose_mode(chosen, parse_mode(MODE_RELATIVE, optarg));
    break;
  case PSNR:
  case RATIO:
    choose_mode(chosen, parse_mode(option == PSNR ? MODE_PSNR : MODE_RATIO, optarg));
    break;
  case FIT:
    chosen->fit.effort = parse_effort(optarg);
    break;
  case CHECKSUM:
    chosen->checksum = parse_checksum(optarg);
    break;
  case POINTWISE:
    chosen->fit.pointwise = parse_pointwise(optarg);
    break;
  case 'R':
    choose_mode(chosen, (coding_mode){.kind = MODE_REVERSIBLE});
    break;
  case 'c':
    choose_mode(chosen, parse_expert_mode(argc, argv));
    break;
  case 'x':
    parse_execution(chosen, optarg);
    break;
  case SHAPE:
    parse_shape(chosen);
    break;
  case SEPARATE:
    parse_separate(&chosen->separate);
    break;
  case REGION:
    chosen->region = parse_region(optarg);
    break;
  case SLAB:
    chosen->slab_bytes = parse_bytes("--slab", optarg);
    break;
  case HELP:
  case VERSION:
    print_and_exit(option == HELP ? help_text : NULL);
  default:
    fail("see zest --help");
  }
}

static void refuse(bool condition, const char *reason) {
  if (condition) {
    fail("%s", reason);
  }
}

static void check_fit(const options *chosen) {
  mode_kind kind = chosen->mode.kind;
  refuse(chosen->fit.pointwise > 0 && kind != MODE_ACCURACY && kind != MODE_RELATIVE,
         "--pointwise needs -a or --relative, which bounds the error of values near zero");
  refuse(chosen->fit.non_negative && !is_tolerance(kind),
         "--non-negative needs -a, --relative, --psnr or --ratio");
  if (chosen->fit.effort && !is_tolerance(kind) && kind != MODE_RATE) {
    fail("--fit needs a tolerance or a rate (-a, --relative or -r), not %s", mode_options[kind]);
  }
}

static task choose_task(const options *chosen) {
  refuse(!chosen->raw_input && !chosen->stream,
         "give -i to compress or -z to decode; see zest --help");
  refuse(chosen->header && chosen->no_header, "-h and --no-header contradict each other");
  if (chosen->raw_input) {
    refuse(!chosen->mode.kind, "choose a mode: -r, -p, -a, --relative, --psnr, --ratio, -R or -c");
    check_fit(chosen);
    refuse(chosen->info, "--info describes the stream that -z names, so it cannot go with -i");
    refuse(chosen->region.dims, "--region decodes the stream that -z names; it cannot go with -i");
    return TASK_COMPRESS;
  }
  refuse(chosen->statistics, "-s compares with the original, so it needs -i");
  if (chosen->info) {
    refuse(chosen->raw_output || chosen->region.dims, "--info cannot go with -o or --region");
    return TASK_INFO;
  }
  bool decodes = chosen->raw_output || chosen->region.dims;
  return chosen->index && !decodes ? TASK_ADD_INDEX : TASK_DECOMPRESS;
}

static void check_files(const options *chosen) {
  refuse(same_file(chosen->raw_input, STDIN_FILENO, chosen->stream),
         "-i and -z name the same file, which would destroy the input");
  refuse(same_file(chosen->raw_input, STDIN_FILENO, chosen->raw_output),
         "-i and -o name the same file, which would destroy the input");
  refuse(same_file(chosen->stream, chosen->raw_input ? STDOUT_FILENO : STDIN_FILENO,
                   chosen->raw_output),
         "-z and -o name the same file");
}

options parse_options(int argc, char **argv) {
  static const char letters[] = FIELD_OPTIONS "i:z:o:hsqr:p:a:Rc:x:";
  options chosen = {.slab_bytes = DEFAULT_SLAB_BYTES};
  int option = 0;
  while ((option = getopt_long(argc, argv, letters, long_options, NULL)) != -1) {
    bool *setting = find_switch(&chosen, option);
    if (setting) {
      *setting = true;
    } else if (!parse_array_option(option, argc, argv, &chosen.given)) {
      parse_option(&chosen, option, argc, argv);
    }
  }
  if (optind < argc && chosen.fit.effort && strcmp(argv[optind], "thorough") == 0) {
    fail("write --fit=thorough, with no space");
  }
  if (optind < argc) {
    fail("'%s' belongs to no option; files go after -i, -z and -o", argv[optind]);
  }
  chosen.has_shape |= chosen.given.dims > 0;
  if (chosen.given.type && !has_countable_bytes(&chosen.given)) {
    fail("an array of %s is too large for 64-bit sizes", array_text(&chosen.given).text);
  }
  if (!chosen.fit.effort && (has_bounds(&chosen.fit) || is_target(chosen.mode.kind))) {
    chosen.fit.effort = ZEST_FIT_FAST;
  }
  chosen.work = choose_task(&chosen);
  check_files(&chosen);
  return chosen;
}
