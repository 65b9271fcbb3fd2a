/* Any number of ranks decompress a 3D .zfp file that has a fixed rate or an index. Each reads only
 * the bytes of its own slab. */
#include "slabs.h"

/* The ranks' ranges overlap, and Open MPI 4.1's collective read can then return wrong bytes. */
static void *read_bytes(MPI_File file, uint64_t offset, uint64_t size) {
  void *bytes = zeroed(size);
  MPI_File_read_at(file, (MPI_Offset)offset, bytes, mpi_count(size), MPI_BYTE, MPI_STATUS_IGNORE);
  return bytes;
}

/* Also gives the stream the file's mode. */
static zest_header read_header(MPI_File file, uint64_t file_size, zest_stream *stream) {
  uint64_t size = file_size < ZEST_HEADER_MAX_BYTES ? file_size : ZEST_HEADER_MAX_BYTES;
  void *bytes = read_bytes(file, 0, size);
  zest_header header;
  check(stream, zest_read_header(stream, bytes, size, &header));
  free(bytes);
  if (header.field.dims != 3 || header.min_size > file_size) {
    fail("The file does not hold a whole 3D field.");
  }
  check(stream, zest_stream_set_params(stream, &header.params));
  return header;
}

static zest_trailer *read_trailer(MPI_File file, uint64_t file_size, zest_stream *stream,
                                  const zest_header *header) {
  uint64_t size = 0;
  if (file_size >= ZEST_FOOTER_BYTES) {
    void *footer = read_bytes(file, file_size - ZEST_FOOTER_BYTES, ZEST_FOOTER_BYTES);
    size = zest_trailer_size(footer);
    free(footer);
  }
  if (size > file_size || (size == 0 && header->promises_trailer)) {
    fail("The file has lost its trailer.");
  }
  zest_trailer *trailer = NULL;
  if (size > 0) {
    void *bytes = read_bytes(file, file_size - size, size);
    check(stream, zest_trailer_read(stream, &header->field, bytes, size, &trailer));
    free(bytes);
  }
  return trailer;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc != 3) {
    fail("usage: mpi-decompress IN.zfp OUT.raw");
  }
  zest_stream *stream = zest_stream_open();
  MPI_File file = open_file(argv[1], MPI_MODE_RDONLY);
  MPI_Offset file_size;
  MPI_File_get_size(file, &file_size);
  zest_header header = read_header(file, file_size, stream);
  zest_trailer *trailer = read_trailer(file, file_size, stream, &header);

  slab mine = my_slab(&header.field);
  zest_window window = {.first_block_bit = header.bits, .trailer = trailer};
  zest_region region = {.origin = {0, 0, mine.first_plane}, .box = mine.field, .window = &window};
  uint64_t begin = 0;
  uint64_t end = 0;
  if (mine.raw_bytes) {
    check(stream, zest_locate_region(stream, &header.field, &region, &begin, &end));
  }
  void *bytes = read_bytes(file, begin, end - begin);
  MPI_File_close(&file);

  void *data = zeroed(mine.raw_bytes);
  window.offset = begin;
  if (mine.raw_bytes) {
    check(stream, zest_decompress_region(stream, &header.field, &region, data, bytes, end - begin));
  }
  file = open_file(argv[2], MPI_MODE_CREATE | MPI_MODE_WRONLY);
  MPI_File_write_at_all(file, (MPI_Offset)mine.raw_offset, data, mpi_count(mine.raw_bytes),
                        MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  free(data);
  free(bytes);
  zest_trailer_close(trailer);
  zest_stream_close(stream);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
