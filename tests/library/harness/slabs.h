/* Takes a field through a reader or a writer in slabs of random sizes. */
#ifndef ZEST_TESTS_SLABS_H
#define ZEST_TESTS_SLABS_H

#include "memory_file.h"
#include "placement.h"

/* These return the first failure. `decoded` is laid out like the values; a writer's may be NULL. */
zest_status write_slabs(zest_stream *stream, sample *given, const zest_io *io, array *decoded,
                        zest_summary *summary);
zest_status read_slabs(zest_stream *stream, uint64_t *random, const zest_io *io, array *decoded,
                       zest_summary *summary);

#endif
