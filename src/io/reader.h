/* What the calls on a reader share. */
#ifndef ZEST_IO_READER_H
#define ZEST_IO_READER_H

#include "core/array.h"
#include "io/slabs.h"

struct zest_reader {
  /* Of the bytes that a pipe has released. Only its end tells which kind is wanted. */
  zest_hash chained;
  zest_hash parallel;
  zest_io io;
  zest_array_plan array;
  zest_reading reading; /* of the array's stack, if it has one */
  zest_position next;   /* its bit is not kept up where an index is used */
  zest_status failure;  /* the first of zest_reader_next */
  bool searched;        /* for a trailer that nothing announces */
  bool runs_checked;
  bool gave_values_early; /* before it was known whether a trailer follows */
};

/* reader.c */

/* A reader that has read nothing, of a buffer if `io` is NULL. */
zest_status zest_new_reader(zest_stream *stream, const zest_io *io, const void *buffer, size_t size,
                            zest_reader **reader);

/* Follows zest_begin_reading. */
zest_status zest_start_reader(zest_reader *reader);

/* Refuses a pipe. */
zest_status zest_require_seeking(const zest_reader *reader, const char *purpose);

/* Finds out what follows the stream, once its end is known. */
zest_status zest_note_ending(zest_reader *reader);

/* Finds a trailer with missing values, if there is one, before any value is given out. */
zest_status zest_search_for_trailer(zest_reader *reader);

/* Loads the missing values, and refuses them unless every run can be read. */
zest_status zest_load_sound_runs(zest_reader *reader);

/* decode.c: the next slab, or a region, of the reading's field */

zest_status zest_read_slab(zest_reader *reader, const zest_field *shape, void *data);
zest_status zest_read_region(zest_reader *reader, const zest_region *region, void *data);

/* array_reader.c */

/* Reads a new reader's header, of either kind; with the header off, `array` says what it holds. */
zest_status zest_start_array_reader(zest_reader *reader, const zest_array *array);

#endif
