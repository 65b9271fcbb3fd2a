/* Compresses a 3D array to within a tolerance and decompresses it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zest.h>

enum { NX = 100, NY = 48, NZ = 20 };
static const double tolerance = 1e-3;

static double original[NZ][NY][NX];
static double decoded[NZ][NY][NX];

static void check(const zest_stream *stream, zest_status status) {
  if (status != ZEST_OK) {
    fprintf(stderr, "%s\n", zest_stream_error(stream));
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  for (int z = 0; z < NZ; z++) {
    for (int y = 0; y < NY; y++) {
      for (int x = 0; x < NX; x++) {
        original[z][y][x] = 15 + 10 * sin(x / 13.0) * cos(y / 9.0) + z / 5.0;
      }
    }
  }

  zest_stream *stream = zest_stream_open();
  check(stream, zest_stream_set_accuracy(stream, tolerance));
  zest_field field = zest_field_3d(ZEST_DOUBLE, NX, NY, NZ);
  size_t capacity = zest_compress_bound(stream, &field);
  void *buffer = malloc(capacity);
  zest_result result;
  check(stream, zest_compress(stream, &field, original, buffer, capacity, &result));
  check(stream, zest_decompress(stream, &field, decoded, buffer, result.size, NULL));
  free(buffer);
  zest_stream_close(stream);

  double error = 0;
  for (int z = 0; z < NZ; z++) {
    for (int y = 0; y < NY; y++) {
      for (int x = 0; x < NX; x++) {
        error = fmax(error, fabs(decoded[z][y][x] - original[z][y][x]));
      }
    }
  }
  printf("zest %s: ratio %.1f, largest error %.2g\n", zest_version(),
         (double)sizeof original / (double)result.size, error);
  return error <= tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}
