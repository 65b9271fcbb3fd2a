/* A position in the caller's memory, for reading or for writing bits, lowest first. Memory is
 * touched a word at a time, so the last bits written reach it only with stream_flush.
 *
 * Past the declared size, writes are dropped and reads give zeros. The position moves all the same,
 * so stream_size above stream_capacity shows that it happened. These calls need host memory. */
#ifndef ZFP_BITSTREAM_H
#define ZFP_BITSTREAM_H

#include "internal/zfp/system.h"
#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct bitstream bitstream;
typedef uint64 bitstream_offset;
typedef uint64 bitstream_size;
typedef size_t bitstream_count;

/* 8 or 64, according to the library that is loaded. */
extern const size_t stream_word_bits;

/* A program that defines inline_ compiles its own copy of these calls. */
#ifndef inline_
bitstream_count stream_alignment(void);

/* The buffer remains the caller's, and a clone shares it. NULL when out of memory. */
bitstream *stream_open(void *buffer, size_t bytes);
bitstream *stream_clone(const bitstream *stream);
void stream_close(bitstream *stream);

void *stream_data(const bitstream *stream);
size_t stream_capacity(const bitstream *stream);

/* Bytes of the words written or read so far. */
size_t stream_size(const bitstream *stream);

/* Words are always consecutive: these give 1 and 0. */
size_t stream_stride_block(const bitstream *stream);
ptrdiff_t stream_stride_delta(const bitstream *stream);

/* After this the stream may be either read or written. */
void stream_rewind(bitstream *stream);

/* Reading. `count` is at most 64. Aligning moves to a word boundary and returns the bits passed. */
uint stream_read_bit(bitstream *stream);
uint64 stream_read_bits(bitstream *stream, bitstream_count count);
bitstream_offset stream_rtell(const bitstream *stream);
void stream_rseek(bitstream *stream, bitstream_offset offset);
void stream_skip(bitstream *stream, bitstream_size count);
bitstream_count stream_align(bitstream *stream);

/* Writing. stream_write_bits returns the bits of `value` above the `count` that it wrote. Padding
 * is zeros; flushing pads to a word boundary and returns the bits added. */
uint stream_write_bit(bitstream *stream, uint bit);
uint64 stream_write_bits(bitstream *stream, uint64 value, bitstream_count count);
bitstream_offset stream_wtell(const bitstream *stream);
void stream_wseek(bitstream *stream, bitstream_offset offset);
void stream_pad(bitstream *stream, bitstream_size count);
bitstream_count stream_flush(bitstream *stream);

void stream_copy(bitstream *to, bitstream *from, bitstream_size count);
#endif

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
