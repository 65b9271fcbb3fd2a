/* Any number of ranks decompress a 3D .zfp file. With a fixed rate or an index, each reads only the
 * bytes of its own slab. */
#include "slabs.h"

/* The ranks' bytes overlap, and Open MPI 4.1's collective read can then return wrong ones. */
static zest_status read_bytes(void *file, uint64_t offset, void *to, size_t *size) {
  MPI_Status status;
  int count = *size < INT_MAX ? (int)*size : INT_MAX;
  MPI_File_read_at(*(MPI_File *)file, (MPI_Offset)offset, to, count, MPI_BYTE, &status);
  MPI_Get_count(&status, MPI_BYTE, &count);
  *size = (size_t)count;
  return ZEST_OK;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc != 3) {
    fail("usage: mpi-decompress IN.zfp OUT.raw");
  }
  MPI_File file = open_file(argv[1], MPI_MODE_RDONLY);
  MPI_Offset file_size;
  MPI_File_get_size(file, &file_size);

  zest_stream *stream = zest_stream_open();
  zest_io io = {.user = &file, .read = read_bytes, .size = (uint64_t)file_size};
  zest_field field;
  zest_reader *reader;
  check(stream, zest_reader_open(stream, &io, &field, &reader));
  if (field.dims != 3) {
    fail("The file does not hold a 3D field.");
  }
  slab mine = my_slab(&field);
  zest_region region = {.origin = {0, 0, mine.first_plane}, .box = mine.field};
  void *data = zeroed(mine.raw_bytes);
  if (mine.raw_bytes) {
    check(stream, zest_reader_region(reader, &region, data));
  }
  check(stream, zest_reader_close(reader, NULL));
  MPI_File_close(&file);

  file = open_file(argv[2], MPI_MODE_CREATE | MPI_MODE_WRONLY);
  MPI_File_write_at_all(file, (MPI_Offset)mine.raw_offset, data, mpi_count(mine.raw_bytes),
                        MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  free(data);
  zest_stream_close(stream);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
