#include "common/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool progress_is_shown;

void occupy_standard_descriptors(void) {
  int fd = 0;
  while ((fd = open("/", O_PATH)) >= 0 && fd <= STDERR_FILENO) {
  }
  close(fd);
}

void progress_clear(void) {
  if (progress_is_shown) {
    fputs("\r\033[K", stderr);
    progress_is_shown = false;
  }
}

static void print_message(const char *format, va_list arguments) {
  progress_clear();
  fprintf(stderr, "%s: ", program_invocation_short_name);
  vfprintf(stderr, format, arguments);
}

void progress_line(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
  progress_is_shown = true;
}

void notice(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

void require(const zest_stream *stream, zest_status status) {
  if (status != ZEST_OK) {
    fail("%s", zest_stream_error(stream));
  }
}

zest_stream *open_stream(void) {
  zest_stream *stream = zest_stream_open();
  if (!stream) {
    fail("out of memory");
  }
  return stream;
}

void set_option(zest_stream *stream, zest_option option, int64_t value) {
  require(stream, zest_stream_set_option(stream, option, value));
}

void *resize_memory(void *memory, size_t size) {
  void *resized = realloc(memory, size ? size : 1);
  if (!resized) {
    fail("out of memory: %zu bytes are needed", size);
  }
  return resized;
}

char *format_listed(const char *format, va_list arguments) {
  char *text = NULL;
  if (vasprintf(&text, format, arguments) < 0) {
    fail("out of memory");
  }
  return text;
}

char *format_text(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = format_listed(format, arguments);
  va_end(arguments);
  return text;
}

void finish_stdout(void) {
  if (fflush(stdout) != 0 || ferror(stdout)) {
    fail("cannot write to standard output: %s", strerror(errno));
  }
}

void print_and_exit(const char *help) {
  if (help) {
    fputs(help, stdout);
  } else {
    printf("%s %s\n", program_invocation_short_name, zest_version());
  }
  finish_stdout();
  exit(EXIT_SUCCESS);
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
