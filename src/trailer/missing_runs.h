/* The list of missing values: runs in the field's order, as docs/format.md specifies them. It has
 * the same compact form while it is built as when it is stored. */
#ifndef ZEST_TRAILER_MISSING_RUNS_H
#define ZEST_TRAILER_MISSING_RUNS_H

#include "codec/missing_list.h"
#include "trailer/list.h"
#include "trailer/staged_output.h"

/* The most bytes that a list of this field can take. */
uint64_t zest_runs_bound(const zest_plan *plan);

/* The size of the stored form; 0 for a list without runs, which is not stored. */
uint64_t zest_runs_bytes(const zest_missing_runs *missing);
void zest_write_runs(const zest_missing_runs *missing, zest_staged_output *output);

/* Writes what comes before the text. */
void zest_write_runs_directory(const zest_missing_runs *missing, zest_staged_output *output);

/* False unless the `size` bytes are laid out as a list of this field. */
bool zest_open_runs(const zest_plan *plan, const uint8_t *bytes, uint64_t size,
                    zest_missing_runs *missing);

/* The same for the counts alone, which need only the head of the list. */
bool zest_count_runs(const zest_plan *plan, const uint8_t *head, uint64_t size,
                     zest_missing_runs *missing);

typedef struct zest_run_cursor {
  zest_missing_runs missing;
  zest_run run;
  uint64_t runs_read;
  uint64_t text_read;
  bool has_run; /* false after the last run, and after damage */
  bool damaged;
} zest_run_cursor;

zest_run_cursor zest_first_run(const zest_missing_runs *missing);
void zest_next_run(zest_run_cursor *cursor);

/* Moves on to the first run that ends after `place`, by way of the directory. */
void zest_seek_run(zest_run_cursor *cursor, uint64_t place);

/* Whether every run can be read. A seek passes over damage without seeing it. */
bool zest_runs_are_sound(const zest_missing_runs *missing);

typedef struct zest_runs_builder {
  zest_missing_runs missing; /* complete after zest_runs_finish */
  zest_list directory;
  zest_list text;
  uint64_t text_passed; /* bytes that came before those in `text`, and were not kept */
  zest_run written;
  zest_run pending; /* held back, since the next run may continue it */
} zest_runs_builder;

zest_runs_builder zest_runs_start(const zest_plan *field);
void zest_runs_free(zest_runs_builder *builder);

/* These leave no sentence. A run that starts before the end of the last is ZEST_ERROR_CORRUPT. */
zest_status zest_runs_add(zest_runs_builder *builder, zest_run run);
zest_status zest_runs_finish(zest_runs_builder *builder);

/* Fills a new builder with a list's runs, and finishes it. */
zest_status zest_runs_copy(zest_runs_builder *builder, const zest_missing_runs *missing);

#endif
