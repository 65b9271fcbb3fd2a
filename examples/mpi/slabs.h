/* What the two MPI examples share: how a 3D field is divided among the ranks, and how they fail. */
#ifndef SLABS_H
#define SLABS_H

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <zest.h>

static inline _Noreturn void fail(const char *cause) {
  fprintf(stderr, "%s\n", cause);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exit(EXIT_FAILURE);
}

static inline void check(const zest_stream *stream, zest_status status) {
  if (status != ZEST_OK) {
    fail(zest_stream_error(stream));
  }
}

static inline void *zeroed(size_t bytes) {
  void *memory = calloc(bytes ? bytes : 1, 1);
  if (!memory) {
    fail("Out of memory.");
  }
  return memory;
}

static inline int mpi_count(uint64_t bytes) {
  if (bytes > INT_MAX) {
    fail("MPI moves less than 2 GiB at a time; use more ranks.");
  }
  return (int)bytes;
}

static inline MPI_File open_file(const char *path, int access) {
  MPI_File file;
  if (MPI_File_open(MPI_COMM_WORLD, path, access, MPI_INFO_NULL, &file) != MPI_SUCCESS) {
    fprintf(stderr, "%s: ", path);
    fail("cannot open this file.");
  }
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  if (access & MPI_MODE_CREATE) {
    MPI_File_set_size(file, 0);
  }
  return file;
}

/* A rank's planes. They start at a multiple of 4, and with many ranks there may be none. */
typedef struct slab {
  int rank;
  int ranks;
  uint64_t first_plane;
  zest_field field;
  uint64_t raw_offset;
  uint64_t raw_bytes;
} slab;

static inline uint64_t first_plane_of(int rank, int ranks, uint64_t planes) {
  uint64_t plane = (planes + 3) / 4 * rank / ranks * 4;
  return plane < planes ? plane : planes;
}

static inline slab my_slab(const zest_field *whole) {
  slab mine = {.field = *whole};
  MPI_Comm_rank(MPI_COMM_WORLD, &mine.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &mine.ranks);
  mine.first_plane = first_plane_of(mine.rank, mine.ranks, whole->size[2]);
  mine.field.size[2] = first_plane_of(mine.rank + 1, mine.ranks, whole->size[2]) - mine.first_plane;
  mine.raw_offset = mine.first_plane * (zest_field_bytes(whole) / whole->size[2]);
  mine.raw_bytes = zest_field_bytes(&mine.field);
  return mine;
}

#endif
