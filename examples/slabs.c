/* Writes a 3D field to a file and reads it back, holding only a few planes of it at a time. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zest.h>

enum { NX = 200, NY = 100, NZ = 50, PLANES = 8 };
static const double tolerance = 1e-3;

static float planes[PLANES][NY][NX];

static void check(const zest_stream *stream, zest_status status) {
  if (status != ZEST_OK) {
    fprintf(stderr, "%s\n", zest_stream_error(stream));
    exit(EXIT_FAILURE);
  }
}

static float value_at(int x, int y, int z) { return (float)(sin(x / 13.0) * cos(y / 9.0) + z); }

static zest_field slab_from(int z) {
  return zest_field_3d(ZEST_FLOAT, NX, NY, NZ - z < PLANES ? NZ - z : PLANES);
}

static void write_field(zest_stream *stream, int descriptor) {
  zest_io io = zest_descriptor_io(descriptor);
  zest_field field = zest_field_3d(ZEST_FLOAT, NX, NY, NZ);
  zest_writer *writer;
  check(stream, zest_writer_open(stream, &io, &field, &writer));
  for (int z = 0; z < NZ; z += PLANES) {
    zest_field slab = slab_from(z);
    for (int at = 0; at < PLANES * NY * NX; at++) {
      planes[at / NX / NY][at / NX % NY][at % NX] =
          value_at(at % NX, at / NX % NY, z + at / NX / NY);
    }
    check(stream, zest_writer_next(writer, &slab, planes, NULL));
  }
  check(stream, zest_writer_close(writer, NULL));
}

/* Returns the largest error along one column. */
static double read_field(zest_stream *stream, int descriptor) {
  zest_io io = zest_descriptor_io(descriptor);
  zest_field field;
  zest_reader *reader;
  double error = 0;
  check(stream, zest_reader_open(stream, &io, &field, &reader));
  for (int z = 0; z < NZ; z += PLANES) {
    zest_field slab = slab_from(z);
    check(stream, zest_reader_next(reader, &slab, planes));
    for (int plane = 0; plane < (int)slab.size[2]; plane++) {
      error = fmax(error, fabsf(planes[plane][7][11] - value_at(11, 7, z + plane)));
    }
  }
  check(stream, zest_reader_close(reader, NULL));
  return error;
}

int main(int argc, char **argv) {
  int descriptor = argc == 2 ? open(argv[1], O_RDWR | O_CREAT | O_TRUNC, 0666) : -1;
  if (descriptor < 0) {
    fputs("usage: slabs FILE.zfp, which must be writable\n", stderr);
    return EXIT_FAILURE;
  }
  zest_stream *stream = zest_stream_open();
  check(stream, zest_stream_set_accuracy(stream, tolerance));
  check(stream, zest_stream_set_option(stream, ZEST_OPTION_CHECKSUM, 1));
  write_field(stream, descriptor);
  lseek(descriptor, 0, SEEK_SET);
  double error = read_field(stream, descriptor);
  zest_stream_close(stream);
  printf("largest error %.2g\n", error);
  return close(descriptor) == 0 && error <= tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}
