/* Prints how many times faster one libzfp is than another on single blocks and small fields, by the
 * processor time of the best of several alternating rounds. scripts/compare-libzfp runs it. */
#include "cases.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { VALUES = 1 << 16, BYTES = 16 * VALUES, ROUNDS = 9 };

typedef struct workload {
  zfp_type type;
  unsigned dims;
  size_t edge; /* of a field, or 0 for single blocks */
  zfp_mode mode;
} workload;

static int32 int32s[VALUES];
static int64 int64s[VALUES];
static float floats[VALUES];
static double doubles[VALUES];
static double decoded[2][VALUES];
static uint64_t streams[2][BYTES / 8];

static double processor_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void set_mode(zfp_stream *stream, const workload *work) {
  if (work->mode == zfp_mode_fixed_rate) {
    ZFP(zfp_stream_set_rate)(stream, 8, work->type, work->dims, zfp_false);
  } else if (work->mode == zfp_mode_fixed_accuracy) {
    ZFP(zfp_stream_set_accuracy)(stream, 1e-3);
  } else {
    ZFP(zfp_stream_set_reversible)(stream);
  }
}

/* Codes all the values, a block or a field at a time, and returns the seconds taken. */
static double pass(const workload *work, bool encodes, void *buffer, char *values) {
  zfp_stream *stream = open_on(buffer, BYTES);
  set_mode(stream, work);
  size_t edge = work->edge;
  size_t count = edge ? edge * edge * edge : (size_t)1 << 2 * work->dims;
  size_t width = ZFP(zfp_type_size)(work->type);
  zfp_field field = {work->type, .nx = edge, .ny = edge, .nz = edge};
  size_t (*code)(zfp_stream *, void *) =
      edge ? symbol_of(library, encodes ? "zfp_compress" : "zfp_decompress")
           : block_function(encodes ? "encode" : "decode", CONTIGUOUS, work->type, work->dims);
  double start = processor_seconds();
  for (size_t first = 0; first < VALUES; first += count) {
    field.data = values + first * width;
    code(stream, edge ? &field : field.data);
  }
  double seconds = processor_seconds() - start;
  if (encodes) {
    ZFP(zfp_stream_flush)(stream);
  }
  close_both(stream);
  return seconds;
}

static void print_ratios(void *const libraries[2], workload work) {
  void *const inputs[] = {NULL, int32s, int64s, floats, doubles};
  void *values = inputs[work.type];
  double encoding[2] = {INFINITY, INFINITY};
  double decoding[2] = {INFINITY, INFINITY};
  for (unsigned turn = 0; turn < 2 * ROUNDS; turn++) {
    unsigned side = turn % 2;
    library = libraries[side];
    encoding[side] = fmin(encoding[side], pass(&work, true, streams[side], values));
    decoding[side] = fmin(decoding[side], pass(&work, false, streams[side], (char *)decoded[side]));
  }
  if (memcmp((char *)decoded[0], (char *)decoded[1], sizeof decoded[0]) != 0) {
    fputs("The two libraries decode different values.\n", stderr);
    exit(EXIT_FAILURE);
  }
  printf("  %5.1fx / %4.1fx", encoding[1] / encoding[0], decoding[1] / decoding[0]);
}

static void print_row(void *const libraries[2], zfp_type type, unsigned dims, size_t edge) {
  const zfp_mode modes[] = {zfp_mode_fixed_rate, zfp_mode_fixed_accuracy, zfp_mode_reversible};
  printf("%-6s %uD ", type_names[type], dims);
  if (edge) {
    printf("field %2zu^3", edge);
  } else {
    printf("block     ");
  }
  for (unsigned i = 0; i < 3; i++) {
    print_ratios(libraries, (workload){type, dims, edge, modes[i]});
  }
  putchar('\n');
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: zfp-speed OUR_LIBZFP THEIR_LIBZFP\n", stderr);
    return EXIT_FAILURE;
  }
  void *const libraries[2] = {open_library(argv[1]), open_library(argv[2])};
  uint64_t seed = 1;
  for (unsigned i = 0; i < VALUES; i++) {
    doubles[i] = sin(i / 50.0) + 0.01 * random_real(&seed);
    floats[i] = (float)doubles[i];
    int32s[i] = (int32)(1e6 * doubles[i]);
    int64s[i] = (int64)(1e15 * doubles[i]);
  }
  printf("%-20s%16s%16s%16s\n", "encode / decode", "rate 8", "tolerance", "reversible");
  for (zfp_type type = zfp_type_int32; type <= zfp_type_double; type++) {
    for (unsigned dims = 1; dims <= 4; dims++) {
      print_row(libraries, type, dims, 0);
    }
    for (size_t edge = 4; edge <= 32; edge *= 2) {
      print_row(libraries, type, 3, edge);
    }
  }
  return EXIT_SUCCESS;
}
