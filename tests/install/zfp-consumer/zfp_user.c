/* A program written for zfp. It succeeds if it runs on zest's libzfp with the given word size. */
#include <stdlib.h>
#include <string.h>
#include <zfp.h>

int main(int argc, char **argv) {
  int32 values[5] = {3, 1, 4, 1, 5};
  int32 decoded[5] = {0};
  uint64 buffer[16];
  bitstream *bits = stream_open(buffer, sizeof buffer);
  zfp_stream *stream = zfp_stream_open(bits);
  zfp_field *field = zfp_field_1d(values, zfp_type_int32, 5);
  zfp_stream_set_reversible(stream);
  size_t written = zfp_compress(stream, field);
  zfp_stream_rewind(stream);
  zfp_field_set_pointer(field, decoded);
  size_t read = zfp_decompress(stream, field);
  zfp_field_free(field);
  zfp_stream_close(stream);
  stream_close(bits);

  int is_ours = argc == 2 && strstr(zfp_version_string, "zest") &&
                stream_word_bits == strtoul(argv[1], NULL, 10);
  int came_back = written > 0 && read == written && memcmp(values, decoded, sizeof values) == 0;
  return is_ours && came_back ? EXIT_SUCCESS : EXIT_FAILURE;
}
