/* Puts a stream's blocks behind another header, which moves every bit of them. */
#ifndef ZEST_IO_REHEADING_H
#define ZEST_IO_REHEADING_H

#include "core/file.h"
#include "core/header.h"
#include "trailer/checksum.h"

typedef struct zest_reheading {
  zest_file *from;
  uint64_t first_bit; /* the blocks are bits [first_bit, end_bit) of that */
  uint64_t end_bit;
  const zest_packed_header *header;
  const zest_io *to;
} zest_reheading;

static inline uint64_t zest_reheaded_bits(const zest_reheading *job) {
  return job->header->bits + (job->end_bit - job->first_bit);
}

/* Writes the new stream to another file, in order, up to its last byte that is not padding. The
 * hash, unless NULL, is given the same bytes. */
zest_status zest_rehead_copy(const zest_reheading *job, zest_hash *hash);

/* The same within one file. The header must not get shorter. */
zest_status zest_rehead_in_place(const zest_reheading *job);

#endif
