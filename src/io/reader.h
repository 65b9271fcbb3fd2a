/* What the calls on a reader share. */
#ifndef ZEST_IO_READER_H
#define ZEST_IO_READER_H

#include "io/slabs.h"

struct zest_reader {
  /* Of the bytes that a pipe has released. Only its end tells which kind is wanted. */
  zest_hash chained;
  zest_hash parallel;
  zest_io io;
  zest_reading reading;
  zest_position next;  /* its bit is not kept up where an index is used */
  zest_status failure; /* the first of zest_reader_next */
  bool searched;       /* for a trailer that nothing announces */
  bool runs_checked;
  bool gave_values_early; /* before it was known whether a trailer follows */
};

/* reader.c */

/* Refuses a pipe. */
zest_status zest_require_seeking(const zest_reader *reader, const char *purpose);

/* Finds out what follows the stream, once its end is known. */
zest_status zest_note_ending(zest_reader *reader);

/* Finds a trailer with missing values, if there is one, before any value is given out. */
zest_status zest_search_for_trailer(zest_reader *reader);

/* Loads the missing values, and refuses them unless every run can be read. */
zest_status zest_load_sound_runs(zest_reader *reader);

#endif
