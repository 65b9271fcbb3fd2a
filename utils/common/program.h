/* Messages, memory and the clock. Both programs stop at their first error. */
#ifndef UTILS_PROGRAM_H
#define UTILS_PROGRAM_H

#include <stdarg.h>
#include <stdbool.h>
#include <zest.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Where cores are busy, a team of threads can wait a whole time slice for one of them. Work on
 * fewer values than this takes less on one thread. */
enum { PARALLEL_VALUES = 1 << 21 };

/* Call first. A file that got the number of a closed standard descriptor would be given messages,
 * so those numbers are taken by something that can be neither read nor written. */
void occupy_standard_descriptors(void);

/* One line on stderr, after the program's name. */
PRINTF_LIKE void notice(const char *format, ...);
PRINTF_LIKE _Noreturn void fail(const char *format, ...);

/* Rewrites the terminal's last line; the next message, or progress_clear, wipes it. */
PRINTF_LIKE void progress_line(const char *format, ...);
void progress_clear(void);

/* Fails with the stream's sentence unless the status is ZEST_OK. */
void require(const zest_stream *stream, zest_status status);
zest_stream *open_stream(void);
void set_option(zest_stream *stream, zest_option option, int64_t value);

/* These never return NULL. */
void *resize_memory(void *memory, size_t size);
PRINTF_LIKE char *format_text(const char *format, ...);
char *format_listed(const char *format, va_list arguments);

/* Fails if anything printed to stdout was lost. */
void finish_stdout(void);

/* For --help, or with NULL for --version. */
_Noreturn void print_and_exit(const char *help);

double seconds_now(void);

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t divide_up(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }

#endif
