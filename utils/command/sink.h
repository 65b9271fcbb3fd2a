/* Writes a stream a piece at a time: header, blocks, padding and trailer. */
#ifndef COMMAND_SINK_H
#define COMMAND_SINK_H

#include "command/session.h"

typedef struct sink {
  session *run;
  output *file;
  zest_trailer *trailer; /* is given every byte, for its checksum; may be NULL */
  uint64_t bits;
  uint64_t header_bits;
  uint8_t *buffer; /* starts with the last byte, while that is incomplete */
  uint8_t *spare;  /* the previous buffer, which may still be being written */
  size_t capacity; /* enough for any of the session's slabs */
} sink;

/* Writes the header, if the session has one. */
sink sink_open(session *run, output *file, zest_trailer *trailer, bool promise_trailer);

/* Whether the session's header has a form that promises a trailer. */
bool header_can_promise(const session *run);

/* Sends on the `bits` that have been put in the buffer from bit `out->bits % 8`. */
void sink_advance(sink *out, uint64_t bits);

/* Appends bits [begin, end) of a seekable file. */
void sink_copy(sink *out, input *from, uint64_t begin, uint64_t end);

/* Rewrites what was written, behind the longer header that promises a trailer. The output must
 * allow seeking, and the trailer must not have a checksum. */
void sink_promise_trailer(sink *out);

/* Leaves the sizes in the session. */
void sink_close(sink *out, bool with_trailer);

/* The trailer as it follows a stream of `stream_bits`; release it with free. */
uint8_t *trailer_bytes(const session *run, zest_trailer *trailer, uint64_t stream_bits,
                       size_t *size);

static inline uint64_t padded_bytes(uint64_t bits) { return 8 * divide_up(bits, 64); }

#endif
