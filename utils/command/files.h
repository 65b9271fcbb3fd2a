/* Inputs and outputs addressed by offset. A pipe must be used in order, unless it is spooled. */
#ifndef COMMAND_FILES_H
#define COMMAND_FILES_H

#include "command/transfer.h"

enum { INPUT_HEAD_BYTES = ZEST_ARRAY_HEADER_MAX_BYTES };

typedef struct input {
  const char *name; /* for messages */
  int fd;
  bool seekable;
  uint64_t start;                 /* standard input may have been opened in the middle of a file */
  uint64_t size;                  /* of a pipe: the bytes taken from it so far */
  uint8_t head[INPUT_HEAD_BYTES]; /* can always be read again */
  size_t head_size;
} input;

/* "-" is standard input. */
input input_open(const char *path);
void input_close(input *file);

/* Returns fewer bytes only at the end. */
size_t input_read(input *file, uint64_t offset, void *bytes, size_t size);
void input_read_all(input *file, uint64_t offset, void *bytes, size_t size);

bool input_starts_with(const input *file, const char *magic);

typedef enum output_kind {
  OUTPUT_DISCARD,
  OUTPUT_DIRECT,  /* a pipe or a device */
  OUTPUT_SPOOLED, /* the same, held in a scratch file until the end */
  OUTPUT_REPLACE, /* a file, written under another name and renamed at the end */
  OUTPUT_SCRATCH
} output_kind;

typedef struct output {
  const char *name;
  output_kind kind;
  bool is_standard;
  int fd;
  int destination; /* OUTPUT_SPOOLED */
  char *path;      /* OUTPUT_REPLACE */
  char *temporary;
  uint64_t other_names;    /* hard links to the file that is replaced */
  bool replaces_only_copy; /* so it must be on the disk before the old one goes */
  uint64_t size;
  transfer latest;
} output;

/* "-" is standard output, and NULL discards. */
output output_open(const char *path);

/* A file that vanishes when closed: in memory if it will stay small, otherwise in $TMPDIR. */
output output_scratch(bool small);

/* Call before the first write, to be able to write in any order or to start again. */
void output_allow_seeking(output *file);

void output_write(output *file, uint64_t offset, const void *bytes, size_t size);

/* Writes while the caller goes on. The bytes must stay as they are until the next call on this
 * output has returned, so callers take turns with two buffers. */
void output_write_behind(output *file, uint64_t offset, const void *bytes, size_t size);
void output_wait(output *file);

/* For an output that allows seeking. One that discards gives zeros. */
void output_read_back(output *file, uint64_t offset, void *bytes, size_t size);

/* Hands back what was written to a scratch file, and leaves the output empty. */
input output_take_back(output *file);

/* Until they are committed, files that the outputs replace stay as they were. All are completed
 * before any is renamed. */
void outputs_commit(output *files, size_t count);

/* Whether two paths, or the streams that "-" stands for, are one file that can hold data. */
bool same_file(const char *first, int first_standard_fd, const char *second);

/* Time spent reading, and waiting for writes. */
extern double file_seconds;

#endif
