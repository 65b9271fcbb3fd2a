/* What the library makes of each file: the command must agree.
 *
 *   judge-streams FILE...
 *
 * It prints the statuses of zest_decompress and of a reader. Where the first is ZEST_OK, the values
 * go to FILE.raw. */
#include "common/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static zest_status decompress(zest_stream *stream, const char *path, int descriptor) {
  static char bytes[1 << 16];
  size_t size = (size_t)pread(descriptor, bytes, sizeof bytes, 0);
  zest_header header;
  zest_status status = zest_read_header(stream, bytes, size, &header);
  if (status != ZEST_OK) {
    return status;
  }
  /* A field that is too large for its stream is refused before any value is written. */
  size_t raw_bytes = header.min_size <= size ? zest_field_bytes(&header.field) : 0;
  void *values = resize_memory(NULL, raw_bytes);
  status = zest_decompress(stream, &header.field, values, bytes, size, NULL);
  if (status == ZEST_OK) {
    char *name = format_text("%s.raw", path);
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(values, raw_bytes, 1, file) != 1 || fclose(file) != 0) {
      fail("cannot write %s", name);
    }
    free(name);
  }
  free(values);
  return status;
}

static zest_status read_whole(zest_stream *stream, int descriptor) {
  zest_io io = zest_descriptor_io(descriptor);
  zest_field field;
  zest_reader *reader;
  zest_status status = zest_reader_open(stream, &io, &field, &reader);
  if (status != ZEST_OK) {
    return status;
  }
  void *values = resize_memory(NULL, zest_field_bytes(&field));
  zest_reader_next(reader, &field, values);
  free(values);
  return zest_reader_close(reader, NULL);
}

int main(int argc, char **argv) {
  zest_stream *stream = open_stream();
  for (int at = 1; at < argc; at++) {
    int descriptor = open(argv[at], O_RDONLY);
    if (descriptor < 0) {
      fail("cannot read %s", argv[at]);
    }
    printf("%d %d\n", decompress(stream, argv[at], descriptor), read_whole(stream, descriptor));
    close(descriptor);
  }
  zest_stream_close(stream);
  finish_stdout();
  return EXIT_SUCCESS;
}
