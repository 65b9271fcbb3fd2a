/* Another implementation of libzfp's API, loaded at run time to be timed beside zest. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "common/program.h"

typedef struct peer peer;

peer *peer_load(const char *path);

/* zest's own libzfp, from beside libzest, with words of the same size as the model's. */
peer *peer_load_replacement(const peer *model);

void peer_release(peer *library);
const char *peer_version(const peer *library);

/* Prepares the calls below. False if the library was built without the policy. */
bool peer_configure(peer *library, zest_exec policy, unsigned threads, const zest_field *field,
                    const zest_params *params, bool header);

/* zfp does not check its buffer, so it must have this many bytes. */
size_t peer_bound(const peer *library);
void peer_set_buffer(peer *library, void *bytes, size_t capacity);

/* The stream's size in bytes; 0 if the library cannot do this. */
size_t peer_compress(peer *library, const void *values);
size_t peer_decompress(peer *library, void *values);

/* A partial block has three values along each axis. */
typedef enum block_form { BLOCK_CONTIGUOUS, BLOCK_STRIDED, BLOCK_PARTIAL, BLOCK_FORMS } block_form;

/* Codes `count` blocks that lie side by side, a call each, from the stream's start. Returns the
 * seconds taken. */
double peer_time_blocks(peer *library, bool encodes, block_form form, const zest_field *block,
                        char *values, size_t count);

/* Ends the blocks that were encoded, and returns their size in bytes. */
size_t peer_flush(peer *library);

#endif
