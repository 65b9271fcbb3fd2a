#include "gpu/whole_stream.h"

#include "codec/fit.h"
#include "gpu/extras.h"
#include "gpu/launch/trailer.h"
#include "gpu/memory.h"
#include "gpu/plan.h"
#include "gpu/shapes.h"
#include "gpu/walk.h"
#include "gpu/whole_call.h"

/* Up to this many groups a multiprocessor, reading the trailer in each costs less than a launch. */
enum { MOST_GROUPS_FINDING_INDEX = 24 };

static gpu_trailer_launch describe_trailer(const gpu_whole_call *call) {
  return (gpu_trailer_launch){call->buffer, call->job->tie, call->box.blocks,
                              zest_unit_shift(call->job->coding.dims),
                              .fields = (uint32_t)call->fields};
}

static gpu_extras describe_extras(const gpu_whole_call *call, void *ledger) {
  ZEST_ASSERT((uintptr_t)ledger % 8 == 0 && !call->buffer.items);
  return (gpu_extras){call->job, call->buffer, call->box.data, call->queue, .ledger = ledger};
}

/* Gives a launch that was planned for the largest field the tiles of the reserved shapes. */
static void follow_shapes(const zest_context *context, const gpu_whole_call *call, gpu_tiled launch,
                          gpu_plan *plan, gpu_tile *tile) {
  if (call->buffer.shapes) {
    const gpu_tiling *tiling = &gpu_state_of(context)->shapes.tilings[launch];
    plan->groups = tiling->count;
    tile->count = (uint32_t)tiling->count;
    tile->places = tiling->places;
  }
}

static zest_status check_shapes(zest_context *context, const gpu_whole_call *call, gpu_tiled launch,
                                uint64_t tile_blocks) {
  return call->job->shapes_differ ? gpu_check_shapes(context, call->job, launch, tile_blocks)
                                  : ZEST_OK;
}

typedef struct compression {
  gpu_encode_launch launch;
  gpu_plan blocks;
  gpu_plan index;
  gpu_tile index_tile;
  /* The workspace has room for the zeroed bytes, then the start bits, and then the extras'. */
  size_t progress_bytes; /* of both launches */
  size_t zeroed_bytes;   /* those, and then the extras' */
  size_t extras_offset;
  size_t workspace_bytes;
} compression;

static void plan_index(const zest_context *context, const gpu_whole_call *call, compression *work) {
  const zest_coding *coding = &call->job->coding;
  gpu_tile *tile = &work->index_tile;
  tile->blocks = GPU_INDEX_TILE_UNITS << zest_unit_shift(coding->dims);
  uint64_t tiles = zest_divide_up(call->box.blocks, tile->blocks);
  tile->per_field = (uint32_t)tiles;
  work->index = (gpu_plan){gpu_index_kernel(GPU_INDEX_WRITE), tiles * call->fields,
                           .threads = GPU_LARGE_GROUP, .starts_early = call->job->synchronous};
  follow_shapes(context, call, GPU_INDEXING, &work->index, tile);
  work->progress_bytes += gpu_progress_bytes(&work->index);
  work->extras_offset =
      8 * (call->buffer.shapes ? gpu_state_of(context)->shapes.start_bit_count
                               : call->fields * gpu_start_bit_count(coding, 0, call->box.blocks));
}

static void plan_compression(const zest_context *context, const gpu_whole_call *call,
                             compression *work) {
  const zest_whole_stream_job *job = call->job;
  *work = (compression){.launch = {.coding = job->coding,
                                   .box = call->box,
                                   .start = job->lead_bits + job->header_bits,
                                   .padding_mask = 63,
                                   .warnings = job->warnings}};
  work->blocks = gpu_plan_encoding(gpu_state_of(context)->device, &work->launch, call->fields);
  follow_shapes(context, call, GPU_ENCODING, &work->blocks, &work->launch.tile);
  if (!zest_is_fixed_rate(&job->coding)) {
    work->progress_bytes = gpu_progress_bytes(&work->blocks);
  }
  if (job->indexed) {
    plan_index(context, call, work);
  }
  gpu_extras_room extras = gpu_extras_writing_room(context, job);
  work->zeroed_bytes = work->progress_bytes + extras.zeroed_bytes;
  work->extras_offset += work->zeroed_bytes;
  work->workspace_bytes = work->extras_offset + extras.workspace_bytes;
}

/* Only the encoders of a variable rate clear the blanks for the next call. */
static bool takes_blanks(const gpu_whole_call *call, const compression *work) {
  return call->job->synchronous && work->progress_bytes &&
         work->zeroed_bytes / 8 <= GPU_BLANK_WORDS;
}

static gpu_words words_to_zero(const zest_context *context, const gpu_whole_call *call,
                               const compression *work) {
  const gpu_blanks *blanks = &gpu_state_of(context)->blanks;
  uint64_t *blank = blanks->words + (blanks->stale.first == blanks->words ? GPU_BLANK_WORDS : 0);
  return (gpu_words){takes_blanks(call, work) ? blank : (uint64_t *)call->workspace,
                     work->zeroed_bytes / 8};
}

static zest_status start_encoder(zest_context *context, const gpu_whole_call *call,
                                 compression *work) {
  gpu_encode_launch *launch = &work->launch;
  gpu_words zeroed = words_to_zero(context, call, work);
  launch->news = gpu_take_stamps(context, call->fields);
  launch->progress = work->progress_bytes ? zeroed.first : NULL;
  if (!takes_blanks(call, work)) {
    TRY(gpu_clear_for_call(context, call, zeroed));
    return gpu_start(context, &work->blocks, launch, call->queue);
  }
  gpu_blanks *blanks = &gpu_state_of(context)->blanks;
  launch->stale = blanks->stale;
  TRY(gpu_start(context, &work->blocks, launch, call->queue));
  blanks->stale = zeroed;
  return ZEST_OK;
}

static zest_status start_compression(zest_context *context, const gpu_whole_call *call,
                                     compression *work) {
  work->launch.box = call->box;
  work->launch.buffer = call->buffer;
  if (call->job->indexed) {
    work->launch.start_bits = (uint64_t *)(call->workspace + work->zeroed_bytes);
  }
  TRY(start_encoder(context, call, work));
  if (!call->job->indexed) {
    return ZEST_OK;
  }
  gpu_trailer_launch trailer = describe_trailer(call);
  trailer.places = work->index_tile.places;
  trailer.tiles_per_field = work->index_tile.per_field;
  trailer.start_bits = work->launch.start_bits;
  trailer.progress = work->launch.progress + gpu_progress_bytes(&work->blocks) / 8;
  return gpu_start(context, &work->index, &trailer, call->queue);
}

static zest_status start_writing(zest_context *context, gpu_whole_call call, compression *work) {
  if (!gpu_has_extras(call.job)) {
    return start_compression(context, &call, work);
  }
  gpu_extras extras =
      describe_extras(&call, words_to_zero(context, &call, work).first + work->progress_bytes / 8);
  extras.workspace = call.workspace + work->extras_offset;
  gpu_begin_writing_extras(&extras, &call.buffer, &work->launch.coding);
  TRY(start_compression(context, &call, work));
  return gpu_end_writing_extras(context, &extras);
}

zest_status gpu_compress_whole(zest_context *context, const zest_whole_stream_job *job) {
  gpu_whole_call call = gpu_describe_call(context, job);
  compression work;
  plan_compression(context, &call, &work);
  TRY(check_shapes(context, &call, GPU_ENCODING, work.launch.tile.blocks));
  TRY(gpu_begin_call(context, &call, work.workspace_bytes));
  return gpu_end_call(context, &call, start_writing(context, call, &work));
}

typedef struct decompression {
  gpu_decode_launch launch;
  gpu_plan blocks;
  gpu_walk_launch walk;
  size_t workspace_bytes;
} decompression;

static uint64_t blocks_in_a_tile(const gpu_decode_launch *launch) {
  return (uint64_t)launch->tile.blocks << launch->runs.entry_shift;
}

/* For blocks from bit `start` of buffers that have up to `size` bytes. */
static void plan_decompression(const zest_context *context, const gpu_whole_call *call,
                               uint64_t start, uint64_t size, decompression *work) {
  const zest_whole_stream_job *job = call->job;
  const uint64_t corner[4] = {0};
  bool fixed = zest_is_fixed_rate(&job->coding);
  *work = (decompression){
      .launch = {.coding = job->coding,
                 .box = call->box,
                 .start = fixed ? start : 0,
                 .addressing = fixed          ? GPU_BY_RATE
                               : job->indexed ? GPU_BY_INDEX
                                              : GPU_BY_LIST,
                 .runs = gpu_make_runs(&call->box, corner, job->view.size,
                                       fixed ? 0 : zest_unit_shift(job->coding.dims))}};
  if (job->indexed) {
    work->workspace_bytes = call->fields * sizeof(zest_index);
  } else if (!fixed) {
    work->walk =
        (gpu_walk_launch){.coding = job->coding, .start = start, .blocks = call->box.blocks};
    work->workspace_bytes = zest_padded_bytes(8 * gpu_plan_walk(&work->walk, size, call->fields));
  }
  work->blocks = gpu_plan_decoding(gpu_state_of(context)->device, &work->launch, call->fields);
  follow_shapes(context, call, GPU_DECODING, &work->blocks, &work->launch.tile);
}

static zest_status start_finding_index(zest_context *context, const gpu_whole_call *call,
                                       decompression *work) {
  uint64_t few = (uint64_t)MOST_GROUPS_FINDING_INDEX * gpu_state_of(context)->device->processors;
  if (!call->buffer.items && work->blocks.groups <= few) {
    work->launch.finds_index = true;
    work->launch.tie = call->job->tie;
    work->blocks.groups++;
    return ZEST_OK;
  }
  gpu_trailer_launch trailer = describe_trailer(call);
  gpu_plan find = {gpu_index_kernel(GPU_INDEX_FIND),
                   zest_divide_up(call->fields, GPU_SMALLEST_GROUP), .threads = GPU_SMALLEST_GROUP};
  work->launch.found_index = trailer.found = (zest_index *)call->workspace;
  work->blocks.starts_early = call->job->synchronous && work->launch.addressing == GPU_BY_PAGES;
  return gpu_start(context, &find, &trailer, call->queue);
}

static zest_status start_decompression(zest_context *context, const gpu_whole_call *call,
                                       decompression *work) {
  gpu_decode_launch *launch = &work->launch;
  launch->box = call->box;
  launch->buffer = call->buffer;
  if (launch->addressing == GPU_BY_LIST) {
    work->walk.buffer = call->buffer;
    TRY(gpu_start_walk(context, &work->walk, call->fields, call->workspace, call->queue));
    launch->buffer.found_start = NULL; /* the start bits include it */
    launch->start_bits = work->walk.start_bits;
  } else if (call->job->indexed && !launch->found_index) {
    TRY(start_finding_index(context, call, work));
  }
  return gpu_start(context, &work->blocks, launch, call->queue);
}

static zest_status start_reading(zest_context *context, gpu_whole_call call, decompression *work) {
  if (!gpu_has_extras(call.job)) {
    TRY(gpu_clear_for_call(context, &call, (gpu_words){0}));
    return start_decompression(context, &call, work);
  }
  gpu_extras extras = describe_extras(&call, call.workspace + work->workspace_bytes);
  work->launch.found_index = call.job->indexed ? &extras.ledger->index : NULL;
  TRY(gpu_begin_reading_extras(context, &extras, &call.buffer));
  TRY(start_decompression(context, &call, work));
  return gpu_end_reading_extras(context, &extras);
}

zest_status gpu_decompress_whole(zest_context *context, const zest_whole_stream_job *job) {
  gpu_whole_call call = gpu_describe_call(context, job);
  decompression work;
  plan_decompression(context, &call, job->lead_bits + job->header_bits,
                     job->items ? UINT64_MAX : job->size, &work);
  TRY(check_shapes(context, &call, GPU_DECODING, blocks_in_a_tile(&work.launch)));
  TRY(gpu_begin_call(context, &call, work.workspace_bytes + gpu_extras_reading_bytes(job)));
  return gpu_end_call(context, &call, start_reading(context, call, &work));
}

static void plan_both_ways(const zest_context *context, const zest_whole_stream_job *job,
                           compression *writing, decompression *reading) {
  gpu_whole_call call = gpu_describe_call(context, job);
  plan_compression(context, &call, writing);
  zest_whole_stream_job reversed = *job;
  reversed.coding = zest_coding_for_reading(job->coding);
  call.job = &reversed;
  plan_decompression(context, &call, 0, UINT64_MAX, reading);
}

zest_status gpu_reserve(zest_context *context, const zest_whole_stream_job *job) {
  compression writing;
  decompression reading;
  plan_both_ways(context, job, &writing, &reading);
  size_t bytes = writing.workspace_bytes;
  if (job->shapes) {
    const uint64_t tile_blocks[] = {writing.launch.tile.blocks, writing.index_tile.blocks,
                                    blocks_in_a_tile(&reading.launch)};
    TRY(gpu_store_shapes(context, job, tile_blocks));
    plan_both_ways(context, job, &writing, &reading);
    bytes = writing.workspace_bytes;
  } else if (writing.progress_bytes) {
    /* Fewer fields are cut into smaller tiles, so allow for the smallest. */
    size_t tiles = job->count * gpu_most_tiles(&job->coding, writing.launch.box.blocks);
    bytes += 8 * (tiles - writing.blocks.groups);
  }
  bytes = zest_max(bytes, reading.workspace_bytes + gpu_extras_reading_bytes(job));
  if (bytes > context->device_memory) {
    return gpu_fail(context, ZEST_ERROR_MEMORY,
                    "The workspace takes %zu bytes, more than ZEST_OPTION_DEVICE_MEMORY allows.",
                    bytes);
  }
  return gpu_ensure_reserved(context, bytes);
}
