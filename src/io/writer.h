/* What the calls on a writer share. */
#ifndef ZEST_IO_WRITER_H
#define ZEST_IO_WRITER_H

#include "core/array_header.h"
#include "trailer/trailer.h"

struct zest_writer {
  zest_trailer trailer; /* has the field's plan, whether it is written or not */
  zest_stream *stream;
  zest_io io;
  zest_array_plan array;
  zest_packed_header headers[2]; /* without and with a trailer */

  uint64_t blocks; /* coded so far */
  uint64_t bits;
  uint8_t *buffer;
  size_t capacity;
  zest_summary summary;

  zest_status failure;
  bool with_trailer;
  uint8_t last_byte; /* held back while it is incomplete */
};

/* `field` is planned for encoding. It is the array's stack, if that has one. */
zest_status zest_open_writer(zest_stream *stream, const zest_io *io, const zest_array_plan *array,
                             const zest_plan *field, zest_writer **writer);

/* Codes the next slab of that field. */
zest_status zest_write_slab(zest_writer *writer, const zest_field *shape, const void *data,
                            void *decoded);

#endif
