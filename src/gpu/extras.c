#include "gpu/extras.h"

#include <string.h>

#include "gpu/checksum.h"
#include "gpu/missing.h"
#include "gpu/places.h"
#include "gpu/plan.h"

static uint32_t header_growth(const zest_whole_stream_job *job) {
  return job->coding.keep_missing ? job->listing_header_bits - job->header_bits : 0;
}

static gpu_extras_launch describe(const gpu_extras *extras) {
  const zest_whole_stream_job *job = extras->job;
  const zest_coding *coding = &job->coding;
  const uint64_t *size = job->view.size;
  gpu_ledger *ledger = extras->ledger;
  gpu_extras_launch launch = {
      .buffer = extras->buffer,
      .listing = extras->buffer,
      .headers_differ =
          coding->keep_missing && memcmp(job->header, job->listing_header, sizeof job->header) != 0,
      .always_has_trailer = job->has_trailer,
      .fixed_rate = zest_is_fixed_rate(coding),
      .checksum = job->checksum,
      .draft = {&ledger->blocks, coding->keep_missing, job->indexed, header_growth(job)},
      .tie = job->tie,
      .blocks = zest_block_count(size),
      .fewest_bits = zest_block_count(size) * zest_block_min_bits(coding),
      .unit_shift = zest_unit_shift(coding->dims),
      .no_runs = {.field_values = size[0] * size[1] * size[2] * size[3],
                  .value_bytes = coding->width / 8},
      .ledger = ledger,
      .moving_posts = (uint64_t *)(ledger + 1)};
  memcpy(launch.listing.header, job->listing_header, sizeof launch.listing.header);
  launch.listing.header_bits = job->listing_header_bits;
  return launch;
}

static zest_status start_framer(zest_context *context, gpu_framer kind, const gpu_extras *extras) {
  gpu_extras_launch launch = describe(extras);
  gpu_plan plan = {gpu_framing_kernel(kind), 1, .threads = GPU_SMALLEST_GROUP,
                   .starts_early = extras->job->synchronous && kind != GPU_BEGIN_READING};
  return gpu_start(context, &plan, &launch, extras->queue);
}

static zest_status start_checksum(zest_context *context, const gpu_extras *extras,
                                  uint32_t *verdict) {
  gpu_ledger *ledger = extras->ledger;
  gpu_checksum_launch launch = {extras->buffer.bytes, extras->buffer.size, &ledger->hashed_size,
                                verdict, .state = &ledger->checksum};
  return extras->job->checksum ? gpu_start_checksum(context, extras->job->checksum, &launch,
                                                    extras->queue, extras->job->synchronous)
                               : ZEST_OK;
}

static zest_view view_of(const gpu_extras *extras) {
  zest_view view = extras->job->view;
  view.data = extras->data;
  return view;
}

static size_t moving_groups(const zest_context *context) {
  return GPU_MOVING_GROUPS * gpu_state_of(context)->device->processors;
}

/* The ledger is followed by the posts for moving blocks, and then by the listing's progress. */
gpu_extras_room gpu_extras_writing_room(const zest_context *context,
                                        const zest_whole_stream_job *job) {
  if (!job->coding.keep_missing) {
    return (gpu_extras_room){gpu_extras_reading_bytes(job), 0};
  }
  gpu_listing listing = gpu_plan_listing(context, &job->coding, &job->view);
  return (gpu_extras_room){sizeof(gpu_ledger) + 8 * moving_groups(context) + listing.progress_bytes,
                           listing.workspace_bytes};
}

void gpu_begin_writing_extras(const gpu_extras *extras, gpu_buffer *buffer, zest_coding *coding) {
  buffer->results = &extras->ledger->blocks;
  coding->checks |= coding->keep_missing ? ZEST_WARNING_NONFINITE : 0;
}

/* These kernels end at once unless the encoder has met a missing value. */
static zest_status start_listing(zest_context *context, const gpu_extras *extras) {
  gpu_extras_launch frame = describe(extras);
  zest_view view = view_of(extras);
  gpu_listing listing = gpu_plan_listing(context, &extras->job->coding, &view);
  listing.starts_early = extras->job->synchronous;
  listing.launch.state = &frame.ledger->listing;
  listing.launch.progress = frame.moving_posts + moving_groups(context);
  listing.launch.draft = frame.draft;
  listing.launch.bytes = extras->buffer.bytes;
  listing.launch.size = extras->buffer.size;
  TRY(gpu_start_listing(context, &listing, extras->workspace, extras->queue));
  gpu_plan move = {
      gpu_framing_kernel(GPU_MOVE_BLOCKS),
      zest_min(moving_groups(context), extras->buffer.size / 8 / GPU_MOVED_AT_ONCE + 1),
      .threads = GPU_LARGE_GROUP, .starts_early = extras->job->synchronous};
  return frame.draft.header_growth ? gpu_start(context, &move, &frame, extras->queue) : ZEST_OK;
}

zest_status gpu_end_writing_extras(zest_context *context, const gpu_extras *extras) {
  TRY(extras->job->coding.keep_missing ? start_listing(context, extras) : ZEST_OK);
  TRY(start_framer(context, GPU_END_WRITING, extras));
  return start_checksum(context, extras, NULL);
}

zest_status gpu_begin_reading_extras(zest_context *context, const gpu_extras *extras,
                                     gpu_buffer *buffer) {
  gpu_ledger *ledger = extras->ledger;
  buffer->compressed = &ledger->opening;
  buffer->results = &ledger->blocks;
  buffer->header_bits = 0;
  buffer->found_start = header_growth(extras->job) ? &ledger->start : NULL;
  TRY(start_framer(context, GPU_BEGIN_READING, extras));
  return start_checksum(context, extras, &ledger->checksum_verdict);
}

zest_status gpu_end_reading_extras(zest_context *context, const gpu_extras *extras) {
  const zest_coding *coding = &extras->job->coding;
  if (coding->keep_missing) {
    gpu_ledger *ledger = extras->ledger;
    zest_view view = view_of(extras);
    gpu_restoring_launch launch = {gpu_whole_places(&view, coding->width),
                                   .found = &ledger->missing, .verdict = &ledger->list_verdict};
    launch.end = launch.places.values;
    TRY(gpu_start_restoring(context, coding->width, &launch, extras->queue,
                            extras->job->synchronous));
  }
  return start_framer(context, GPU_END_READING, extras);
}
