#include "command/attributes.h"
#include "command/cleanup.h"
#include "command/files.h"
#include "common/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 20 };

static _Noreturn void fail_writing(const output *file) {
  if (file->kind == OUTPUT_SCRATCH || file->kind == OUTPUT_SPOOLED) {
    fail("cannot write a temporary file: %s; set TMPDIR to a folder with room", strerror(errno));
  }
  fail("cannot write %s: %s", file->name, strerror(errno));
}

static place place_named(const char *path, int standard_fd) {
  return strcmp(path, "-") == 0 ? place_of_descriptor(standard_fd) : place_of_path(path);
}

bool same_file(const char *first, int first_standard_fd, const char *second) {
  if (!first || !second) {
    return false;
  }
  place one = place_named(first, first_standard_fd);
  place other = place_named(second, STDOUT_FILENO);
  if (!one.known && !other.known && first_standard_fd == STDOUT_FILENO) {
    one = place_of_new_file(first);
    other = place_of_new_file(second);
  }
  /* A socket carries each direction apart. */
  return collide(&one, &other) &&
         !(S_ISSOCK(one.status.st_mode) && first_standard_fd == STDIN_FILENO);
}

static void open_direct(output *file, const char *path) {
  file->kind = OUTPUT_DIRECT;
  file->fd = file->is_standard ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
  if (file->fd < 0) {
    fail_writing(file);
  }
  if (isatty(file->fd)) {
    fail("%s is a terminal, and the output is binary; give a file or a pipe", file->name);
  }
  fcntl(file->fd, F_SETPIPE_SZ, CHUNK_BYTES); /* only for speed, so it may fail */
}

output output_open(const char *path) {
  output file = {.kind = OUTPUT_DISCARD, .fd = -1};
  place nowhere = place_of_path("/dev/null");
  place out = place_of_descriptor(STDOUT_FILENO);
  place at = path ? place_named(path, STDOUT_FILENO) : nowhere;
  if (!path || same_place(&at, &nowhere)) {
    return file;
  }
  bool standard = strcmp(path, "-") == 0;
  file.name = standard ? "standard output" : path;
  if (at.known ? !standard && access(path, W_OK) != 0 : standard || errno != ENOENT || !*path) {
    fail_writing(&file);
  }
  file.is_standard = same_place(&at, &out);
  if (at.known && (!S_ISREG(at.status.st_mode) || file.is_standard)) {
    open_direct(&file, path);
  } else {
    file.kind = OUTPUT_REPLACE;
    file.path = follow_links(path); /* renaming over a link would replace the link */
    file.other_names = at.known ? at.status.st_nlink - 1 : 0;
    file.temporary = format_text("%.*s.zest-XXXXXX", folder_length(file.path), file.path);
    file.fd = cleanup_create(file.temporary);
    if (file.fd < 0) {
      fail_writing(&file);
    }
  }
  return file;
}

output output_scratch(bool small) {
  output file = {.name = "a temporary file", .kind = OUTPUT_SCRATCH};
  if (small) {
    file.fd = memfd_create("zest", MFD_CLOEXEC);
  } else {
    const char *folder = getenv("TMPDIR");
    char *path = format_text("%s/zest-XXXXXX", folder && *folder ? folder : P_tmpdir);
    file.fd = cleanup_create(path);
    if (file.fd >= 0) {
      unlink(path);
    }
    cleanup_forget(path);
    free(path);
  }
  if (file.fd < 0) {
    fail_writing(&file);
  }
  return file;
}

void output_allow_seeking(output *file) {
  if (file->kind == OUTPUT_DIRECT) {
    file->kind = OUTPUT_SPOOLED;
    file->destination = file->fd;
    file->fd = output_scratch(false).fd;
  }
}

void output_wait(output *file) {
  double start = seconds_now();
  errno = transfer_wait(&file->latest);
  if (errno) {
    fail_writing(file);
  }
  file_seconds += seconds_now() - start;
}

static void start_writing(output *file, uint64_t offset, const void *bytes, size_t size,
                          bool behind) {
  output_wait(file);
  file->size = larger(file->size, offset + size);
  if (file->kind != OUTPUT_DISCARD) {
    double start = seconds_now();
    file->latest = (transfer){.fd = file->fd,
                              .offset = file->kind == OUTPUT_DIRECT ? -1 : (int64_t)offset,
                              .bytes = bytes,
                              .size = size};
    transfer_start(&file->latest, behind);
    file_seconds += seconds_now() - start;
  }
}

void output_write_behind(output *file, uint64_t offset, const void *bytes, size_t size) {
  start_writing(file, offset, bytes, size, true);
}

void output_write(output *file, uint64_t offset, const void *bytes, size_t size) {
  start_writing(file, offset, bytes, size, false);
  output_wait(file);
}

static input as_input(output *file) {
  output_wait(file);
  return (input){.name = file->name, .fd = file->fd, .seekable = true, .size = file->size};
}

void output_read_back(output *file, uint64_t offset, void *bytes, size_t size) {
  input written = as_input(file);
  if (file->kind == OUTPUT_DISCARD) {
    memset(bytes, 0, size);
  } else {
    input_read_all(&written, offset, bytes, size);
  }
}

input output_take_back(output *file) {
  input written = as_input(file);
  written.head_size = input_read(&written, 0, written.head, sizeof written.head);
  file->size = 0;
  file->fd = -1;
  if (file->kind == OUTPUT_SPOOLED) {
    file->kind = OUTPUT_DIRECT;
    file->fd = file->destination;
  }
  return written;
}

static void empty_spool(output *file) {
  input spool = output_take_back(file);
  char *chunk = resize_memory(NULL, CHUNK_BYTES);
  for (uint64_t at = 0; at < spool.size; at += CHUNK_BYTES) {
    size_t size = smaller(CHUNK_BYTES, spool.size - at);
    input_read_all(&spool, at, chunk, size);
    output_write(file, at, chunk, size);
  }
  free(chunk);
  input_close(&spool);
}

static void complete(const output *file) {
  if (file->kind == OUTPUT_REPLACE) {
    inherit_attributes(file->fd, file->path);
    if (file->replaces_only_copy && fsync(file->fd) != 0) {
      fail_writing(file);
    }
  }
  if (file->kind != OUTPUT_DISCARD && close(file->fd) != 0) {
    fail_writing(file);
  }
}

static void replace(output *file) {
  if (rename(file->temporary, file->path) != 0) {
    fail_writing(file);
  }
  cleanup_forget(file->temporary);
  free(file->temporary);
  free(file->path);
}

void outputs_commit(output *files, size_t count) {
  for (output *file = files; file < files + count; file++) {
    output_wait(file);
    if (file->kind == OUTPUT_SPOOLED) {
      empty_spool(file);
    }
  }
  double start = seconds_now();
  for (output *file = files; file < files + count; file++) {
    complete(file);
  }
  for (output *file = files; file < files + count; file++) {
    if (file->kind == OUTPUT_REPLACE) {
      replace(file);
    }
  }
  file_seconds += seconds_now() - start;
}
