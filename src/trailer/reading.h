/* A whole stream that is being read: where its blocks start and end, and which trailer is its own.
 * Every way of reading goes by these rules, so that a damaged stream gets one verdict. */
#ifndef ZEST_TRAILER_READING_H
#define ZEST_TRAILER_READING_H

#include "core/box.h"
#include "trailer/missing_runs.h"
#include "trailer/parse.h"

typedef enum zest_promise {
  ZEST_PROMISE_NONE,
  ZEST_PROMISE_DOUBTFUL, /* zfp 0.5.0 to 0.5.3 wrote the same header, and no trailer */
  ZEST_PROMISE_FIRM      /* by the header, or by the caller */
} zest_promise;

typedef struct zest_reading {
  zest_file file;
  zest_plan plan;
  uint32_t header_bits;
  zest_promise promise;
  uint32_t warnings;

  uint64_t end_bit;  /* after the last block; 0 until that is known */
  uint64_t consumed; /* known with end_bit */
  zest_parsed_trailer trailer;
  bool trailer_came_late; /* it was found only at the end of the blocks */
  bool verified;

  /* Once they are loaded. The copies are NULL where a section is used in place. */
  zest_missing_runs missing;
  void *runs_copy;
  void *index_copy;
} zest_reading;

/* Reads the header of `reading->file`, and finds the trailer if that needs no decoding. The other
 * members must be zero. With a header, `field` may be NULL to take whatever that describes. */
zest_status zest_begin_reading(zest_reading *reading, const zest_field *field);
void zest_end_reading(zest_reading *reading);

/* The second half of zest_begin_reading, once the plan, the header's bits and the promise are set.
 */
zest_status zest_look_for_trailer(zest_reading *reading);

/* The size of the trailer whose footer ends the file, whichever stream that belongs to, or 0. */
zest_status zest_read_last_footer(zest_file *file, uint64_t footer[ZEST_FOOTER_WORDS],
                                  uint64_t *size);

/* The byte at which blocks must have ended. */
static inline uint64_t zest_blocks_limit(const zest_reading *reading) {
  return reading->trailer.size ? reading->trailer.offset : reading->file.size;
}

/* Takes the status of decoding or walking, and explains blocks that pass that limit. */
zest_status zest_judge_blocks(const zest_reading *reading, zest_status status);

/* Takes the end that decoding has found: checks it against the trailer, or looks for one there. */
zest_status zest_reach_end(zest_reading *reading, uint64_t end_bit);

/* Refuses a file whose footer claims all that precedes it, if the stream was read otherwise. It is
 * part of zest_begin_reading, except for a pipe, which must first be read to its end. */
zest_status zest_check_last_footer(zest_reading *reading);

/* Verifies the checksum, once, if a trailer with one has been found. Not for a pipe. */
zest_status zest_verify_reading(zest_reading *reading);

/* The index, in host memory or in the buffer's; NULL if there is none. */
zest_status zest_load_index(zest_reading *reading, const zest_index **index);

/* Brings any missing values to host memory, as `reading->missing`. */
zest_status zest_load_runs(zest_reading *reading);

/* Puts the missing values back into `part`, whose view is `box` of the field. A list that is on the
 * same device stays there. */
zest_status zest_restore_from_reading(zest_reading *reading, const zest_plan *part,
                                      const zest_box *box);

#endif
