/* The ranks compress their slabs of a 3D field of floats and write one .zfp file together, with the
 * bytes that a single process would write. */
#include "slabs.h"

#include <string.h>

/* A rank's part of the stream, from bit 0 of `bytes`. */
typedef struct part {
  uint8_t *bytes;
  uint64_t bits;
} part;

static float *read_slab(const char *path, const zest_field *whole, const slab *mine) {
  MPI_File file = open_file(path, MPI_MODE_RDONLY);
  MPI_Offset size;
  MPI_File_get_size(file, &size);
  if ((uint64_t)size != zest_field_bytes(whole)) {
    fail("The input does not have the size of that many floats.");
  }
  float *data = zeroed(mine->raw_bytes);
  MPI_File_read_at_all(file, (MPI_Offset)mine->raw_offset, data, mpi_count(mine->raw_bytes),
                       MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return data;
}

/* A fit's parameters follow from the largest magnitude of the whole field. */
static void agree_on_magnitude(zest_stream *stream, const slab *mine, const float *data) {
  zest_range range = {0};
  if (mine->raw_bytes) {
    check(stream, zest_field_range(stream, &mine->field, data, &range));
  }
  double largest = range.max > -range.min ? range.max : -range.min;
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  check(stream, zest_stream_set_magnitude(stream, largest));
}

/* Rank 0's part starts with the header. The spare zeros at the end become the stream's padding. */
static part compress_slab(zest_stream *stream, const zest_field *whole, const slab *mine,
                          const float *data, zest_trailer *trailer) {
  size_t capacity = mine->raw_bytes ? zest_compress_bound(stream, &mine->field) : 0;
  capacity += ZEST_HEADER_MAX_BYTES;
  part own = {zeroed(capacity + 16), 0};
  zest_result result;
  if (mine->rank == 0) {
    check(stream, zest_write_header(stream, whole, trailer != NULL, own.bytes, capacity, &result));
    own.bits = result.bits;
  }
  if (mine->raw_bytes) {
    zest_piece piece = {.bit = own.bits, .trailer = trailer, .origin = {0, 0, mine->first_plane}};
    check(stream,
          zest_compress_piece(stream, &mine->field, data, own.bytes, capacity, &piece, &result));
    own.bits += result.bits;
    for (uint32_t left = result.warnings; left; left &= left - 1) {
      fprintf(stderr, "%s\n", zest_warning_message((zest_warning)(left & -left)));
    }
  }
  return own;
}

/* Parts meet at any bit, but a file is written in bytes. So each rank writes the bytes that begin
 * in its part, and completes the last one with the first bits of the parts that follow. Returns the
 * bits of all parts. */
static uint64_t write_parts(MPI_File file, const slab *mine, part own) {
  struct opening {
    uint64_t bits;
    uint64_t first_byte;
  } opening = {own.bits, own.bytes[0]}, *openings = zeroed(mine->ranks * sizeof opening);
  MPI_Allgather(&opening, 2, MPI_UINT64_T, openings, 2, MPI_UINT64_T, MPI_COMM_WORLD);

  uint64_t start = 0;
  for (int rank = 0; rank < mine->rank; rank++) {
    start += openings[rank].bits;
  }
  uint64_t end = start + own.bits;
  uint64_t first = (start + 7) / 8;
  uint64_t count = (mine->rank + 1 < mine->ranks ? (end + 7) / 8 : (end + 63) / 64 * 8) - first;
  unsigned skipped = (unsigned)(8 * first - start);
  for (uint64_t i = 0; i < count; i++) {
    own.bytes[i] = (uint8_t)((own.bytes[i] | own.bytes[i + 1] << 8) >> skipped);
  }
  for (int rank = mine->rank + 1; rank < mine->ranks; rank++) {
    if (count > 0 && end < 8 * (first + count)) {
      own.bytes[count - 1] |= (uint8_t)(openings[rank].first_byte << end % 8);
    }
    end += openings[rank].bits;
  }
  free(openings);
  MPI_File_write_at_all(file, (MPI_Offset)first, own.bytes, mpi_count(count), MPI_BYTE,
                        MPI_STATUS_IGNORE);
  return end;
}

/* With no buffer, the calls that produce a trailer's bytes report the size that they need. */
static void send_trailer(zest_stream *stream, const zest_trailer *trailer) {
  zest_result result;
  zest_trailer_export(stream, trailer, NULL, 0, &result);
  void *bytes = zeroed(result.size);
  check(stream, zest_trailer_export(stream, trailer, bytes, result.size, &result));
  MPI_Send(bytes, mpi_count(result.size), MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  free(bytes);
}

static void receive_trailer(zest_stream *stream, zest_trailer *trailer) {
  MPI_Status message;
  int size;
  MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &message);
  MPI_Get_count(&message, MPI_BYTE, &size);
  void *bytes = zeroed(size);
  MPI_Recv(bytes, size, MPI_BYTE, message.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(stream, zest_trailer_merge(stream, trailer, bytes, size));
  free(bytes);
}

static void write_trailer(MPI_File file, const slab *mine, zest_stream *stream,
                          zest_trailer *trailer, uint64_t stream_bits) {
  if (mine->rank > 0) {
    send_trailer(stream, trailer);
    return;
  }
  for (int rank = 1; rank < mine->ranks; rank++) {
    receive_trailer(stream, trailer);
  }
  zest_result result;
  zest_trailer_write(stream, trailer, stream_bits, NULL, 0, &result);
  void *bytes = zeroed(result.size);
  check(stream, zest_trailer_write(stream, trailer, stream_bits, bytes, result.size, &result));
  uint64_t padded = (stream_bits + 63) / 64 * 8;
  MPI_File_write_at(file, (MPI_Offset)padded, bytes, mpi_count(result.size), MPI_BYTE,
                    MPI_STATUS_IGNORE);
  free(bytes);
}

static double number(const char *text) {
  char *rest;
  double value = strtod(text, &rest);
  if (rest == text || *rest || !(value >= 0 && value < 1e15)) {
    fprintf(stderr, "%s: ", text);
    fail("not a usable number.");
  }
  return value;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const char *mode = argc == 8 ? argv[5] : "";
  if (strcmp(mode, "rate") != 0 && strcmp(mode, "tolerance") != 0 && strcmp(mode, "fit") != 0) {
    fail("usage: mpi-compress IN.raw NX NY NZ rate|tolerance|fit VALUE OUT.zfp");
  }
  zest_field whole = zest_field_3d(ZEST_FLOAT, (size_t)number(argv[2]), (size_t)number(argv[3]),
                                   (size_t)number(argv[4]));
  if (zest_field_bytes(&whole) == 0) {
    fail("The field is empty or too large.");
  }

  slab mine = my_slab(&whole);
  float *data = read_slab(argv[1], &whole, &mine);
  zest_stream *stream = zest_stream_open();
  if (strcmp(mode, "fit") == 0) {
    check(stream, zest_stream_set_option(stream, ZEST_OPTION_FIT, ZEST_FIT_FAST));
    agree_on_magnitude(stream, &mine, data);
  }

  /* Blocks of varying length need an index, so that a reader can find its own. */
  zest_trailer *trailer = NULL;
  if (strcmp(mode, "rate") == 0) {
    check(stream, zest_stream_set_rate(stream, number(argv[6])));
  } else {
    check(stream, zest_stream_set_accuracy(stream, number(argv[6])));
    check(stream, zest_stream_set_option(stream, ZEST_OPTION_INDEX, 1));
    check(stream, zest_trailer_open(stream, &whole, &trailer));
  }

  part own = compress_slab(stream, &whole, &mine, data, trailer);
  MPI_File file = open_file(argv[7], MPI_MODE_CREATE | MPI_MODE_WRONLY);
  uint64_t stream_bits = write_parts(file, &mine, own);
  if (trailer) {
    write_trailer(file, &mine, stream, trailer, stream_bits);
  }
  MPI_File_close(&file);

  free(own.bytes);
  free(data);
  zest_trailer_close(trailer);
  zest_stream_close(stream);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
