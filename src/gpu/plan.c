#include "gpu/plan.h"

#include <stdlib.h>

#include "codec/fit.h"
#include "codec/invariant.h"
#include "codec/rate_fit.h"

enum {
  /* A bound on what the kernels declare themselves: tables, cursors and the store's passage. With
   * short rows only 4D comes near a device's limit, and declares less. */
  DECLARED_SHARED_BYTES = GPU_SHORT_ROWS ? 4 << 10 : 12 << 10,
  /* Above these, shared memory rather than registers limits the groups on a multiprocessor. */
  ROUNDS_SHARED_BYTES = GPU_SHORT_ROWS ? 11 << 10 : 20 << 10,
  TEAMS_SHARED_BYTES = 147 << 9,
  SEATS_SHARED_BYTES = GPU_SHORT_ROWS ? 59 << 9 : TEAMS_SHARED_BYTES,
  /* Fewer groups than this for each multiprocessor leave it waiting. */
  GROUPS_WANTED = 4,
  /* No multiprocessor holds more threads of a variable-rate encoder. Any more would only start in
   * order to end. */
  MOST_THREADS_AT_ONCE = 1536,
  MOST_THREADS_AT_ONCE_3D = 512,
  /* A squad visits a page or two for each woven part. With more, its seats search faster alone. */
  MOST_PARTS_BY_PAGES = 9,
  /* The longest rows for entries that shared memory holds for as many groups as registers do. */
  ENTRY_ROW_BITS_1D = 1100,
  ENTRY_ROW_BITS_2D = 2170,
  /* Short rows leave a compute unit eight waves, or four for 64-bit values. */
  SHORT_ROW_BITS_1D = 384,
  SHORT_ROW_BITS_2D = 640 /* for each 32 bits of a value */
};

/* The words a seat that do the same for packed rows: 3D with 32 bits, 3D with 64, and 4D. */
static const unsigned packed_encoder_pitches[] = {28, 57, 86};
static const unsigned packed_decoder_pitches[] = {29, 52, 111};

/* What a kernel asks of its tiles. */
typedef struct demand {
  const zest_coding *coding;
  uint64_t blocks; /* of one field */
  uint64_t work;   /* blocks or entries, in one field */
  uint64_t fields;
  unsigned most_rounds;
  /* Sets the pitch and the capacity for a tile's seats and rounds, and returns all rows' words. */
  unsigned (*lay_out_rows)(const zest_coding *coding, gpu_tile *tile);
  unsigned groups_wanted;
  unsigned team_extra; /* words for each plane in a team's memory, besides the plane's own */
  bool wide;           /* groups may have GPU_WIDE_GROUP threads */
} demand;

static bool is_array(const gpu_box *box) { return box->stacked || box->halves; }

static unsigned words_for(unsigned bits) { return (bits + 31) / 32; }

/* A row's room for a block. Unless all blocks are of one length, it is that for every plane: rows
 * that a lower precision would fill leave no room to hold a tile back. */
static unsigned block_room(zest_coding coding) {
  if (coding.minbits < zest_block_content_bits(&coding)) {
    coding.maxprec = coding.width;
    coding.maxbits = ZEST_DEFAULT_MAXBITS;
  }
  return zest_block_content_bits(&coding);
}

static unsigned set_encoder_rows(const zest_coding *coding, gpu_tile *tile, unsigned blocks) {
  tile->row_capacity = blocks * block_room(*coding);
  tile->row_reciprocal = (uint32_t)zest_divide_up(1U << 31, words_for(tile->row_capacity));
  tile->pitch = (words_for(tile->row_capacity) + gpu_encoder_slack(coding->dims)) | 1;
  if (coding->minbits >= tile->content_bits) {
    tile->even_bits = gpu_make_divisor((uint64_t)blocks * coding->minbits);
  }
  return tile->blocks / blocks * tile->pitch;
}

static unsigned row_for_each_block(const zest_coding *coding, gpu_tile *tile) {
  return set_encoder_rows(coding, tile, 1);
}

/* Threads pick up as many words as they can carry, from the last row too. */
static unsigned carried_words(const zest_coding *coding) {
  return gpu_team_size(coding->dims) * GPU_CARRIED_WORDS(coding->width, coding->dims);
}

static unsigned row_for_each_seat(const zest_coding *coding, gpu_tile *tile) {
  return set_encoder_rows(coding, tile, tile->rounds) + carried_words(coding);
}

/* The seats of a squad must together have room for the `longest` row. */
static unsigned set_packed_rows(const zest_coding *coding, gpu_tile *tile, const unsigned *pitches,
                                unsigned longest) {
  unsigned usual = pitches[coding->dims == 4 ? 2 : coding->width / 64];
  tile->pitch = (uint32_t)zest_max(zest_min(longest, usual),
                                   zest_divide_up(longest, zest_min(tile->seats, GPU_SQUAD)));
  return tile->seats * tile->pitch;
}

static unsigned packed_encoder_rows(const zest_coding *coding, gpu_tile *tile) {
  unsigned longest = words_for(zest_block_max_bits(coding)) +
                     gpu_row_spacing(coding->dims, tile->content_bits == coding->maxbits);
  return set_packed_rows(coding, tile, packed_encoder_pitches, longest) + carried_words(coding);
}

static unsigned staged_words(const zest_coding *coding, unsigned bits) {
  return (unsigned)zest_max(gpu_staged_words(coding->dims, GPU_PACKET_BITS - 1 + bits),
                            GPU_PASSAGE_WORDS(coding->width, coding->dims));
}

static unsigned set_decoder_rows(const zest_coding *coding, gpu_tile *tile, unsigned bits) {
  tile->row_capacity = bits;
  tile->pitch = staged_words(coding, bits) | 1;
  return tile->seats * tile->pitch;
}

static unsigned rows_of_one_block(const zest_coding *coding, gpu_tile *tile) {
  return set_decoder_rows(coding, tile, tile->content_bits);
}

static unsigned bits_for_several_blocks(const zest_coding *coding) {
  if (GPU_SHORT_ROWS) {
    return coding->dims == 1 ? SHORT_ROW_BITS_1D : SHORT_ROW_BITS_2D * coding->width / 32;
  }
  return coding->dims == 1 ? ENTRY_ROW_BITS_1D : ENTRY_ROW_BITS_2D;
}

/* A block that the budget may cut must be followed by zeros, and so has its row to itself. */
static unsigned rows_of_entries(const zest_coding *coding, gpu_tile *tile) {
  unsigned bits = tile->content_bits;
  if (GPU_PACKS_ROWS(coding->dims)) {
    return set_packed_rows(coding, tile, packed_decoder_pitches, staged_words(coding, bits));
  }
  if (coding->dims < 3 && bits < coding->maxbits) {
    bits = bits_for_several_blocks(coding);
  }
  return set_decoder_rows(coding, tile, bits);
}

static unsigned one_row(const zest_coding *coding, gpu_tile *tile) {
  return staged_words(coding, tile->blocks * coding->maxbits);
}

static unsigned shared_bytes(const demand *need, gpu_tile *tile) {
  tile->blocks = tile->seats * tile->rounds;
  return 4 * (tile->seats * tile->team_pitch + need->lay_out_rows(need->coding, tile));
}

static bool too_large(const gpu_device *device, const demand *need, gpu_tile *tile,
                      unsigned most_bytes) {
  return shared_bytes(need, tile) >
             zest_min(most_bytes, device->shared_bytes - DECLARED_SHARED_BYTES) ||
         need->work <= tile->blocks / 2 ||
         need->work * need->fields <
             (uint64_t)tile->blocks * need->groups_wanted * device->processors;
}

/* One value more, or one word, spreads the teams over the banks. */
static unsigned team_pitch(const demand *need) {
  unsigned width = need->coding->width;
  return (8 + need->team_extra) * GPU_TEAM_PLANES(width) + (GPU_SHORT_ROWS ? 1 : width / 32);
}

static gpu_plan plan_tiles(const gpu_device *device, const demand *need, gpu_tile *tile) {
  unsigned dims = need->coding->dims;
  unsigned team = gpu_team_size(dims);
  *tile = (gpu_tile){.seats = (dims == 4    ? GPU_GROUP_4D
                               : need->wide ? GPU_WIDE_GROUP
                                            : GPU_GROUP) /
                              team,
                     .rounds = need->most_rounds,
                     .team_pitch = dims == 4 ? team_pitch(need) : 0,
                     .content_bits = zest_block_content_bits(need->coding)};
  while (tile->rounds > 1 && too_large(device, need, tile, ROUNDS_SHARED_BYTES)) {
    tile->rounds /= 2;
  }
  while (tile->seats * team > GPU_SMALLEST_GROUP &&
         too_large(device, need, tile, dims == 4 ? TEAMS_SHARED_BYTES : SEATS_SHARED_BYTES)) {
    tile->seats = tile->seats == GPU_WIDE_GROUP ? GPU_GROUP : tile->seats / 2;
  }
  unsigned bytes = shared_bytes(need, tile);
  uint64_t tiles = zest_divide_up(need->work, tile->blocks);
  tile->per_field = (uint32_t)tiles;
  tile->count = (uint32_t)(tiles * need->fields);
  return (gpu_plan){NULL, tiles * need->fields, tile->seats * team, bytes,
                    .too_many_blocks = dims > 1 && need->blocks > UINT32_MAX};
}

static unsigned unit_blocks(const zest_coding *coding) {
  return 1U << zest_unit_shift(coding->dims);
}

/* Padding is not stored, so a block that is always padded ends its row. */
static unsigned most_blocks_in_a_row(const zest_coding *coding) {
  unsigned bits = block_room(*coding);
  unsigned blocks = coding->minbits > bits ? 1 : unit_blocks(coding);
  while (blocks > 1 && words_for(blocks * bits) > GPU_CARRIED_WORDS(coding->width, coding->dims)) {
    blocks /= 2;
  }
  return blocks;
}

gpu_plan gpu_plan_encoding(const gpu_device *device, gpu_encode_launch *launch, uint64_t fields) {
  const zest_coding *coding = &launch->coding;
  uint64_t blocks = launch->box.blocks;
  bool plain = !coding->keep_missing && !(coding->checks & ~(uint32_t)ZEST_WARNING_OVERFLOW);
  bool even = zest_is_fixed_rate(coding) && (plain || zest_fits_to_rate(coding));
  gpu_encoder kind = zest_is_reversible(coding) ? GPU_ENCODE_REVERSIBLE
                     : even                     ? GPU_ENCODE_FIXED
                                                : GPU_ENCODE_LOSSY;
  demand need = {coding, blocks, .work = blocks, .fields = fields,
                 .most_rounds = unit_blocks(coding), .lay_out_rows = row_for_each_block,
                 /* Tiles that wait for each other are better few. */
                 .groups_wanted =
                     coding->dims == 3 && !zest_is_fixed_rate(coding) ? 1 : GROUPS_WANTED,
                 .team_extra = 1,
                 .wide = !GPU_SHORT_ROWS && zest_fits_to_rate(coding) && coding->dims == 3 &&
                         coding->width == 32};
  if (kind != GPU_ENCODE_FIXED) {
    need.most_rounds = most_blocks_in_a_row(coding);
    need.lay_out_rows = GPU_PACKS_ROWS(coding->dims) ? packed_encoder_rows : row_for_each_seat;
  }
  gpu_plan plan = plan_tiles(device, &need, &launch->tile);
  plan.shared_bytes += 4; /* the first row's spare word */
  unsigned at_once = coding->dims == 3 ? MOST_THREADS_AT_ONCE_3D : MOST_THREADS_AT_ONCE;
  bool holds_tiles = !zest_is_fixed_rate(coding) && !GPU_PACKS_ROWS(coding->dims);
  plan.most_running = !holds_tiles ? 0 : at_once / plan.threads * device->processors;
  plan.kernel = (coding->width == 32 ? gpu_encoder_32 : gpu_encoder_64)(coding->dims, kind);
  if (is_array(&launch->box)) {
    gpu_array_coder coder = zest_fits_to_bound(coding) ? GPU_ARRAY_FITTED
                            : even                     ? GPU_ARRAY_FIXED
                                                       : GPU_ARRAY_LOSSY;
    plan.kernel = gpu_array_encoder(coding->width, coding->dims, coder);
  } else if (zest_fits_to_rate(coding)) {
    plan.kernel = (coding->width == 32 ? gpu_rate_fitter_32 : gpu_rate_fitter_64)(coding->dims);
    if (GPU_SHORT_ROWS && coding->dims == 3) {
      plan.shared_bytes =
          (unsigned)zest_max(plan.shared_bytes, plan.threads * GPU_RATE_NOTES_BYTES);
    }
  } else if (zest_fits_to_bound(coding)) { /* with the tiles of the lossy encoder */
    plan.kernel = (coding->width == 32 ? gpu_bound_fitter_32
                                       : gpu_bound_fitter_64)(coding->dims, coding->fit.search);
  }
  return plan;
}

static void weave_components(gpu_decode_launch *launch) {
  const gpu_box *box = &launch->box;
  gpu_runs *runs = &launch->runs;
  unsigned last = launch->coding.dims - 1;
  uint64_t stratum_blocks = box->blocks / box->along[last].value;
  if (box->stacked && llabs(box->strata.inner_stride) < llabs(box->stride[0]) &&
      box->strata.inner.value > 1 && runs->blocks == runs->field_blocks &&
      stratum_blocks % (1U << runs->entry_shift) == 0) {
    runs->woven_entries = gpu_make_divisor(stratum_blocks >> runs->entry_shift);
  }
}

/* In 1D a tile's blocks are staged with their padding, which must not outweigh them. */
static bool is_consecutive(const gpu_decode_launch *launch) {
  const zest_coding *coding = &launch->coding;
  return !zest_is_reversible(coding) && launch->addressing == GPU_BY_RATE &&
         launch->runs.count == 1 && !launch->runs.woven_entries.value &&
         (coding->dims > 1 || coding->maxbits <= 8 * coding->width);
}

gpu_plan gpu_plan_decoding(const gpu_device *device, gpu_decode_launch *launch, uint64_t fields) {
  const zest_coding *coding = &launch->coding;
  const gpu_runs *runs = &launch->runs;
  gpu_decoder kind = zest_is_reversible(coding) ? GPU_DECODE_REVERSIBLE : GPU_DECODE_LOSSY;
  uint64_t seats = runs->count * runs->entries.value
                   << gpu_sharing_shift(coding->width, coding->dims, runs->entry_shift);
  demand need = {coding,
                 launch->box.blocks,
                 seats,
                 fields,
                 1,
                 rows_of_entries,
                 .groups_wanted = GROUPS_WANTED};
  weave_components(launch);
  if (launch->addressing == GPU_BY_INDEX && runs->blocks == runs->field_blocks &&
      (!runs->woven_entries.value || launch->box.strata.inner.value <= MOST_PARTS_BY_PAGES)) {
    launch->addressing = GPU_BY_PAGES;
  }
  if (is_consecutive(launch)) {
    kind = GPU_DECODE_CONSECUTIVE;
    launch->start += runs->first_block * coding->maxbits;
    need.most_rounds = unit_blocks(coding);
    need.lay_out_rows = coding->dims == 1 ? one_row : rows_of_one_block;
  }
  gpu_plan plan = plan_tiles(device, &need, &launch->tile);
  plan.kernel = is_array(&launch->box)
                    ? gpu_array_decoder(coding->width, coding->dims, kind)
                    : (coding->width == 32 ? gpu_decoder_32 : gpu_decoder_64)(coding->dims, kind);
  return plan;
}

zest_status gpu_start(zest_context *context, const gpu_plan *plan, void *launch, gpu_queue queue) {
  ZEST_ASSERT(plan->threads % GPU_SMALLEST_GROUP == 0 && plan->threads <= GPU_GROUP_4D);
  ZEST_ASSERT(plan->shared_bytes <= gpu_state_of(context)->device->shared_bytes);
  /* HIP counts a launch's threads in 32 bits. */
  if (plan->too_many_blocks || plan->groups > UINT32_MAX / plan->threads) {
    return gpu_fail(context, ZEST_ERROR_LIMIT,
                    "The work needs 2^32 GPU threads or has 2^32 blocks: code it in pieces.");
  }
  dim3 groups = {
      (unsigned)zest_min(plan->groups, plan->most_running ? plan->most_running : UINT32_MAX), 1, 1};
  dim3 threads = {plan->threads, 1, 1};
  gpu_error (*start)(const void *, dim3, dim3, void **, size_t, gpu_queue) = GPU(LaunchKernel);
#ifdef GPU_STARTS_EARLY
  start =
      plan->starts_early && gpu_state_of(context)->device->starts_early ? gpu_launch_early : start;
#endif
  return gpu_check(context,
                   start(plan->kernel, groups, threads, &launch, plan->shared_bytes, queue),
                   "launch a kernel");
}
