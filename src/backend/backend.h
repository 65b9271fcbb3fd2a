/* What the API asks of a back end. Jobs arrive checked: shapes are not empty, bit positions and
 * byte spans fit in 63 bits, and the coding is valid. Bytes of a stream or index are never trusted.
 * On the calling thread the floating-point environment is the default one. */
#ifndef ZEST_BACKEND_BACKEND_H
#define ZEST_BACKEND_BACKEND_H

#include "codec/coding.h"
#include "codec/index.h"
#include "codec/stacking.h"
#include "codec/widening.h"
#include "zest.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a view the stack of an array that stays where it is. A GPU's encoders and decoders take
 * such a view in device memory, of all the stack, if zest_codes_in_place and no missing value is
 * kept. Its strides, like these, count the array's own values. */
typedef struct zest_in_place {
  zest_widener kind; /* nothing is widened, or 16-bit floats are, with no fill */
  uint64_t slices;   /* of a part */
  uint64_t inner;    /* parts, as in zest_stacking; 0 if the array is one part */
  int64_t inner_stride;
  int64_t outer_stride; /* from those parts to the next as many */
} zest_in_place;

/* Each of these takes kernels of its own, so they are only the commonest. */
ZEST_INLINE bool zest_codes_in_place(const zest_coding *coding) {
  return (coding->dims == 2 || coding->dims == 3) && !zest_is_reversible(coding) &&
         !coding->has_fill && (!coding->fit.search || coding->fit.search == ZEST_SEARCH_RESIDUALS);
}

/* An array with its strides resolved, in elements. Axes from `dims` upward have size 1. */
typedef struct zest_view {
  void *data;
  uint64_t size[4];
  int64_t stride[4];
  const zest_in_place *in_place; /* or NULL */
} zest_view;

ZEST_INLINE uint64_t zest_blocks_along(uint64_t size) { return (size + 3) / 4; }

ZEST_INLINE uint64_t zest_block_count(const uint64_t size[4]) {
  return zest_blocks_along(size[0]) * zest_blocks_along(size[1]) * zest_blocks_along(size[2]) *
         zest_blocks_along(size[3]);
}

/* Receives the bits that a run of blocks adds to each unit of the index. The run's first block is
 * `phase` blocks into the unit of bits[0]. Host memory, zeroed by the caller; NULL if not wanted.
 */
typedef struct zest_unit_lengths {
  uint32_t *bits;
  uint32_t phase;
} zest_unit_lengths;

/* Keeps the bits below `start_bit`, fills the last byte with zeros and touches no later byte. When
 * the blocks do not fit, nothing is written past `capacity` (which may be 0), the status is
 * ZEST_ERROR_CAPACITY, and the outcome and the lengths are still complete. At fixed rate the caller
 * has checked that they fit. */
typedef struct zest_encode_job {
  zest_coding coding;
  zest_view view;
  uint8_t *buffer;
  uint64_t capacity;
  uint64_t start_bit;
  zest_unit_lengths lengths;
} zest_encode_job;

/* Where a stream's blocks are. Bits count from the start of the stream, of which `bytes` holds
 * [offset, offset + size). A block that ends beyond them is ZEST_ERROR_TRUNCATED; at fixed rate the
 * caller has checked that none does. */
typedef struct zest_source {
  const uint8_t *bytes;
  uint64_t offset;
  uint64_t size;
  uint64_t first_block_bit;
  /* No byte after the last block may be read. Set only for host memory on a CPU back end. */
  bool size_is_bound;
} zest_source;

/* Decodes the box at `origin` with the view's size. Unless the rate is fixed or there is an index,
 * the box is the whole field and the source's offset is 0. An entry of the index that does not end
 * where the next begins is ZEST_ERROR_CORRUPT. The index is in host memory, or in the source's. */
typedef struct zest_decode_job {
  zest_coding coding;
  zest_view view;
  uint64_t origin[4];
  uint64_t field_size[4];
  zest_source source;
  const zest_index *index;
} zest_decode_job;

/* Finds the end of `blocks` variable-rate blocks without decoding them. */
typedef struct zest_walk_job {
  zest_coding coding;
  uint64_t blocks;
  zest_source source;
  zest_unit_lengths lengths;
} zest_walk_job;

/* Moves values between a box of an array and `carried`, which is the box at `origin` of the array's
 * stack. Along the slowest axis that starts with a stratum, and may have values that the array's
 * box lacks: narrowing passes over them. Along the others it lies within the array's box. */
typedef struct zest_conversion {
  zest_widening widening;
  zest_stacking array;
  zest_view carried;
  uint64_t origin[4];
  bool narrows;
} zest_conversion;

typedef struct zest_outcome {
  uint64_t end_bit;  /* after the last block; unspecified for a box that is not the whole field */
  uint32_t warnings; /* as raised: a caller sees zest_public_warnings of them */
} zest_outcome;

enum { ZEST_SENTENCE_BYTES = 512 };

/* The part of a stream that its back end sees. A back end writes `error` only if it knows more than
 * the status says, as with a runtime's message. */
typedef struct zest_context {
  void *state;
  unsigned threads;
  bool omp_would_hang; /* as the back end was opened; for a module, which cannot ask */
  uint64_t chunk;
  uint64_t device_memory;
  bool timed;
  /* A GPU back end has waited for the caller's earlier work. The API clears this whenever it takes
   * a pointer from the caller, so that a call waits once however many copies it makes. */
  bool caller_awaited;
  zest_timing timing;
  char error[ZEST_SENTENCE_BYTES];
} zest_context;

typedef zest_status zest_task(void *shared, uint64_t number);

typedef struct zest_backend {
  zest_status (*open)(zest_context *context); /* sets `state`; leaves nothing behind on failure */
  void (*close)(zest_context *context);
  const char *(*processor)(const zest_context *context);
  zest_status (*encode)(zest_context *context, const zest_encode_job *job, zest_outcome *outcome);
  zest_status (*decode)(zest_context *context, const zest_decode_job *job, zest_outcome *outcome);
  zest_status (*walk)(zest_context *context, const zest_walk_job *job, zest_outcome *outcome);
  /* For a view in host memory; NULL on a GPU, where the serial back end's serves. */
  zest_status (*range)(zest_context *context, const zest_coding *coding, const zest_view *view,
                       zest_range *range);
  const struct zest_gpu_calls *gpu; /* NULL on the CPU */
  /* Shares the API's own work on a field among the threads that would code its `blocks`. It runs
   * tasks 0 to `count` - 1, which do not fail. NULL where there are no such threads. */
  void (*share)(const zest_context *context, unsigned dims, uint64_t blocks, uint64_t count,
                zest_task *task, void *shared);
  /* For host memory, as `range` is. */
  void (*convert)(const zest_context *context, const zest_conversion *job);
} zest_backend;

extern const zest_backend zest_serial_backend;
extern const zest_backend zest_omp_backend;

/* Whether this process was forked from one that may have had OpenMP threads. */
bool zest_omp_would_hang(void);

/* The one symbol of each GPU module. It returns NULL unless `version` is the ZEST_MODULE_VERSION
 * that the module was built with, since this interface changes between releases. */
enum {
  ZEST_MODULE_VERSION = ZEST_VERSION_MAJOR << 16 | ZEST_VERSION_MINOR << 8 | ZEST_VERSION_PATCH
};
typedef const zest_backend *zest_module_entry(unsigned version);
ZEST_API zest_module_entry zest_cuda_module;
ZEST_API zest_module_entry zest_hip_module;

#ifdef __cplusplus
}
#endif

#endif
