/* What the host driver passes to the codec's kernels, and what every kernel shares. Each kernel
 * takes one struct by value. */
#ifndef ZEST_GPU_LAUNCH_CODEC_H
#define ZEST_GPU_LAUNCH_CODEC_H

#include "backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This folder is compiled once for each vendor, and a static libzest can hold both. */
#define PER_VENDOR(name) __asm__("zest_" ZEST_GPU_VENDOR "_" #name)

/* An AMD compute unit has 64 KiB of shared memory for its four SIMDs, under a third of what an
 * H100's multiprocessor has. Rows are shorter there. */
#if defined(ZEST_GPU_IS_cuda) || defined(ZEST_GPU_LONG_ROWS)
enum { GPU_SHORT_ROWS = false };
#else
enum { GPU_SHORT_ROWS = true };
#endif

enum {
  /* Threads exchange registers only within a squad, which is a warp or half of a 64-lane wave. */
  GPU_SQUAD = 32,
  GPU_SMALLEST_GROUP = 64,
  GPU_GROUP = 128,
  GPU_LARGE_GROUP = 256,
  /* The fit of 3D floats at a fixed rate is faster in two groups of this size than in three. */
  GPU_WIDE_GROUP = 192,
  /* A 4D block does not fit one thread's registers, so a team of threads shares it. A group has a
   * team for each lane of a warp or wave, which then holds one member of each and does not diverge.
   */
  GPU_TEAM_4D = 8,
  GPU_TEAMS = GPU_SHORT_ROWS ? 2 * GPU_SQUAD : GPU_SQUAD,
  GPU_GROUP_4D = GPU_TEAM_4D * GPU_TEAMS
};

/* At variable rate short rows cannot all hold the longest block. Each then takes what its own block
 * needs, and seats that find no room wait for another turn. */
#define GPU_PACKS_ROWS(dims) (GPU_SHORT_ROWS && (dims) >= 3)

/* The bit planes of its block that a team's memory holds at once. */
#define GPU_TEAM_PLANES(width) (GPU_SHORT_ROWS ? 16 : (width))

ZEST_INLINE unsigned gpu_team_size(unsigned dims) { return dims == 4 ? GPU_TEAM_4D : 1; }

/* The words that a plane coder may touch after the one in which its budget ends. An encoder's last
 * is the next row's spare word. */
ZEST_INLINE unsigned gpu_encoder_slack(unsigned dims) { return dims < 3 ? 1 : dims == 3 ? 5 : 19; }
ZEST_INLINE unsigned gpu_decoder_slack(unsigned dims) { return dims < 3 ? 1 : dims == 3 ? 2 : 9; }

/* Rows are filled in aligned packets, and a block keeps its place in the first. */
enum { GPU_PACKET_BITS = 128 };

/* The words of a decoder's row whose bits end at `end`. */
ZEST_INLINE unsigned gpu_staged_words(unsigned dims, unsigned end) {
  unsigned filled = (end + GPU_PACKET_BITS - 1) / GPU_PACKET_BITS * (GPU_PACKET_BITS / 32);
  unsigned read = end / 32 + 1 + gpu_decoder_slack(dims);
  return filled > read ? filled : read;
}

/* An encoder's packed rows are this many words further apart than their bits would be in the
 * stream. Only a block that is cut overshoots its length by a plane. */
ZEST_INLINE unsigned gpu_row_spacing(unsigned dims, bool may_be_cut) {
  return may_be_cut ? gpu_encoder_slack(dims) + 1 : 3;
}

/* What the fit at a fixed rate notes about a 3D block. */
enum { GPU_RATE_NOTES_BYTES = 48 };

/* At variable rate rows are joined through registers, of which each thread has this many to lend.
 * They hold the longest block, or several in 1D and 2D. */
#define GPU_CARRIED_WORDS(width, dims)                                                             \
  ((dims) < 3 ? 37 : (dims) == 3 ? 2 * (width) + 3 : (width) + 2)

/* Where there is no shared memory to spare, values on their way to the array pass through this many
 * words for each thread of the rows, or in 4D of the teams' memory. */
#define GPU_PASSAGE_WORDS(width, dims)                                                             \
  ((width) == 64 && (dims) == 3 ? 32 : GPU_PACKS_ROWS(dims) ? (width) / 8 : 0)

/* Memory takes writes in 32-byte sectors, and a line of a 32-bit block fills half of one. So in 3D
 * and 4D, where a thread cannot hold two blocks, two seats take an entry's blocks in turn. Returns
 * log2 of the seats for an entry. */
ZEST_INLINE unsigned gpu_sharing_shift(unsigned width, unsigned dims, unsigned entry_shift) {
  return width == 32 && dims >= 3 && entry_shift > 0;
}

typedef struct gpu_divisor {
  uint64_t value;
  uint64_t reciprocal;       /* (2^64 - 1) / value */
  uint32_t short_reciprocal; /* (2^32 - 1) / value */
} gpu_divisor;

/* For a divisor below 2^32. Leaves the quotient in `number`. */
ZEST_INLINE uint32_t gpu_take_remainder(uint32_t *number, const gpu_divisor *divisor) {
  uint32_t value = (uint32_t)divisor->value;
  uint32_t reciprocal = divisor->short_reciprocal;
  uint32_t quotient = (uint32_t)((uint64_t)*number * reciprocal >> 32);
  uint32_t remainder = *number - quotient * value;
  bool short_by_one = remainder >= value;
  *number = quotient + short_by_one;
  return short_by_one ? remainder - value : remainder;
}

/* Where the layers of blocks lie, along the last axis, if they are the strata of several parts: see
 * codec/stacking.h. There are under 2^32 of them. */
typedef struct gpu_strata {
  gpu_divisor inner;   /* parts */
  gpu_divisor of_part; /* strata */
  int64_t inner_stride;
  int64_t outer_stride;
  uint32_t first; /* the box's first, in the stack */
} gpu_strata;

typedef enum gpu_halves { GPU_NO_HALVES, GPU_FLOAT16, GPU_BFLOAT16 } gpu_halves;

/* The blocks that cover an array: under 2^32 of them, except in 1D. In a region the first block
 * along an axis may start `skew` places before the array does, and `data` is where that block's
 * corner would be. */
typedef struct gpu_box {
  char *data;
  uint64_t packed_blocks; /* 1D: so many whole ones lie side by side from `data` */
  int64_t stride[4];      /* bytes */
  gpu_divisor along[4];
  uint32_t skew[4];
  uint32_t last_places[4]; /* 1 to 4: where the array ends in the last block */
  uint64_t blocks;
  /* A block in one of the first layers along the last axis has a whole one this many bytes on. */
  uint64_t prefetching_layers;
  int64_t ahead;
  bool packed_rows;  /* values are adjacent along x, and the other strides are multiples of 16 */
  bool whole_lines;  /* no block overhangs along x */
  bool whole_blocks; /* nor along any other axis */
  bool stacked;      /* `last_places` and `whole_blocks` are then those of each part */
  uint8_t halves; /* gpu_halves: the array has 16-bit floats, so its rows do not count as packed */
  bool packed_halves; /* they are adjacent along x, and the other strides are multiples of 8 */
  gpu_strata strata;
} gpu_box;

/* What sets a field apart in a batch of different shapes. */
typedef struct gpu_shape {
  gpu_box box;
  uint64_t tie;
  uint64_t first_start_bit; /* the place of its own in the batch's start bits */
  uint32_t header[5];
} gpu_shape;

typedef struct gpu_tile_place {
  uint32_t field;
  uint32_t number; /* in that field */
} gpu_tile_place;

/* A tile is the work of one group of threads. Each seat (a thread, or a team in 4D) takes one block
 * a round, whose bits pass through a row of shared memory. */
typedef struct gpu_tile {
  const gpu_tile_place *places; /* of each tile if shapes differ; `per_field` is then the most */
  uint32_t seats;
  uint32_t rounds;
  uint32_t blocks;         /* seats x rounds */
  uint32_t per_field;      /* tiles */
  uint32_t count;          /* tiles of all fields */
  uint32_t team_pitch;     /* 4D: words from one team's memory to the next; rows follow them all */
  uint32_t pitch;          /* words from row to row, odd to spread the banks; if packed, the mean */
  uint32_t content_bits;   /* zest_block_content_bits */
  uint32_t row_capacity;   /* the most bits that a row holds */
  uint32_t row_reciprocal; /* encoding: 2^31 / the words of that, rounded up */
  gpu_divisor even_bits;   /* encoding: a row's length with its padding if that is constant, or 0 */
} gpu_tile;

/* A result's reserved words: the first four are a Buffer's, and this one gathers the bits that
 * travel with the warnings but are not public: ZEST_KEPT_AN_INTEGER or ZEST_FIT_REFUSALS. */
enum { GPU_PRIVATE_BITS = 4 };

/* Where the compressed bits are, and where the outcome goes. */
typedef struct gpu_buffer {
  uint8_t *bytes;
  uint64_t size;
  const zest_batch_item *items;  /* if set, these replace the above and the box's data */
  const zest_result *compressed; /* decoding: the results that wrote the buffers, or NULL */
  zest_result *results;          /* one for each field, zeroed */
  uint32_t header[5];
  uint32_t header_bits;
  /* Decoding: if set, replaces the launch's `start`. Only the device may know a header's length. */
  const uint64_t *found_start;
  /* If set, these replace the header and the launch's box, which is then that of most blocks. */
  const gpu_shape *shapes;
} gpu_buffer;

typedef struct gpu_words {
  uint64_t *first;
  uint64_t count;
} gpu_words;

/* Where encoders note what they have told a result. Each field of each launch has a new stamp. */
enum { GPU_NOTES = 256 };

typedef struct gpu_news {
  uint64_t *notes;
  uint64_t stamp; /* of the first field */
} gpu_news;

typedef struct gpu_encode_launch {
  zest_coding coding;
  gpu_box box;
  gpu_tile tile;
  gpu_buffer buffer;
  uint64_t start; /* the first block's bit */
  /* Variable rate: if set, the first block's bit is this result's `bits` & previous_mask. */
  const zest_result *previous;
  uint64_t previous_mask;
  uint32_t padding_mask; /* 7 to fill the last byte with zeros, 63 for the last word */
  uint32_t warnings;
  gpu_news news;
  uint64_t *progress; /* variable rate: a counter, then a word for each tile; zeroed */
  gpu_words stale;    /* variable rate: an earlier launch's progress, which this one clears */
  /* If set, receives the bit at which each unit starts, then the end. The first block is `phase`
   * blocks into its unit. */
  uint64_t *start_bits;
  uint32_t phase;
} gpu_encode_launch;

typedef enum gpu_addressing {
  GPU_BY_RATE,  /* an entry is one block, at a multiple of the block size */
  GPU_BY_INDEX, /* from a trailer's packed index */
  GPU_BY_PAGES, /* the same for a whole field, where a squad's entries share few pages */
  GPU_BY_LIST   /* for each run, the bit at which each of its entries starts, then their end */
} gpu_addressing;

/* The blocks of a box lie in the stream as runs of equal length. A seat decodes one entry of a run,
 * and stores those of its blocks that belong to the run. */
typedef struct gpu_runs {
  uint64_t count;
  uint64_t blocks;
  gpu_divisor entries;      /* at most, in a run */
  uint64_t first_block;     /* of the box, in the field */
  uint64_t block_stride[4]; /* of the field */
  uint64_t field_blocks;
  uint32_t entry_shift;
  /* Components that lie side by side share their sectors. So neighbouring seats take the same entry
   * of each of the inner parts' strata, which have this many; 0 if seats follow the stream. */
  gpu_divisor woven_entries;
} gpu_runs;

/* The number in the field of a run's first block. A box with several runs has under 2^32 blocks. */
ZEST_INLINE uint64_t gpu_run_start(const gpu_runs *runs, const gpu_box *box, uint64_t run,
                                   unsigned dims) {
  uint32_t in_box = (uint32_t)(run * runs->blocks);
  uint64_t in_field = runs->first_block;
  for (unsigned axis = 0; axis < dims; axis++) {
    in_field += gpu_take_remainder(&in_box, &box->along[axis]) * runs->block_stride[axis];
  }
  return in_field;
}

typedef struct gpu_decode_launch {
  zest_coding coding;
  gpu_box box;
  gpu_tile tile;
  gpu_buffer buffer;
  /* Added, wrapping, to a position that the rate or the index gives, to make it a bit of the
   * buffer. */
  uint64_t start;
  /* The rest is unused by the kernel for consecutive fixed-rate blocks. */
  gpu_addressing addressing;
  gpu_runs runs;
  zest_index index;
  /* For a whole field, in place of `index`: one for each field, with no entries after a failure;
   * or else each squad reads the trailer, and a group after the last tile's checks it and its tie.
   */
  const zest_index *found_index;
  bool finds_index;
  uint64_t tie;
  const uint64_t *start_bits;
} gpu_decode_launch;

typedef struct gpu_clear_launch {
  gpu_words results;
  gpu_words progress;
  gpu_words notes;
} gpu_clear_launch;

/* Kernel handles, as the runtime's launch call takes them. */
typedef enum gpu_encoder {
  GPU_ENCODE_FIXED, /* lossy at a fixed rate, with no missing values to keep and no check but for
                       overflow */
  GPU_ENCODE_LOSSY,
  GPU_ENCODE_REVERSIBLE,
  GPU_ENCODERS
} gpu_encoder;

typedef enum gpu_decoder {
  GPU_DECODE_CONSECUTIVE,
  GPU_DECODE_LOSSY,
  GPU_DECODE_REVERSIBLE,
  GPU_DECODERS
} gpu_decoder;

typedef enum gpu_array_coder {
  GPU_ARRAY_FIXED,
  GPU_ARRAY_LOSSY,
  GPU_ARRAY_FITTED,
  GPU_ARRAY_CODERS
} gpu_array_coder;

const void *gpu_encoder_32(unsigned dims, gpu_encoder kind) PER_VENDOR(gpu_encoder_32);
const void *gpu_encoder_64(unsigned dims, gpu_encoder kind) PER_VENDOR(gpu_encoder_64);
const void *gpu_rate_fitter_32(unsigned dims) PER_VENDOR(gpu_rate_fitter_32);
const void *gpu_rate_fitter_64(unsigned dims) PER_VENDOR(gpu_rate_fitter_64);
const void *gpu_bound_fitter_32(unsigned dims, zest_fit_search search)
    PER_VENDOR(gpu_bound_fitter_32);
const void *gpu_bound_fitter_64(unsigned dims, zest_fit_search search)
    PER_VENDOR(gpu_bound_fitter_64);
const void *gpu_decoder_32(unsigned dims, gpu_decoder kind) PER_VENDOR(gpu_decoder_32);
const void *gpu_decoder_64(unsigned dims, gpu_decoder kind) PER_VENDOR(gpu_decoder_64);
/* For an array in place: see zest_codes_in_place. */
const void *gpu_array_encoder(unsigned width, unsigned dims, gpu_array_coder kind)
    PER_VENDOR(gpu_array_encoder);
const void *gpu_array_decoder(unsigned width, unsigned dims, gpu_decoder kind)
    PER_VENDOR(gpu_array_decoder);
const void *gpu_clear_kernel(void) PER_VENDOR(gpu_clear_kernel);

#ifdef __cplusplus
}
#endif

#endif
