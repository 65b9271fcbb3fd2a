#include "gpu/missing.h"

#include <stdlib.h>

#include "gpu/memory.h"
#include "gpu/places.h"
#include "gpu/plan.h"

enum {
  /* Marks, and a list on its way to or from the host, each take at most this part of the memory. */
  PARTS_OF_MEMORY = 4,
  MOST_WINDOW_BYTES = 16 << 20,
  LEAST_SPAN = 1024,
  LONGEST_SPAN = 1 << 30,
  CHAPTER_BYTES = 8 * ZEST_CHAPTER_WORDS
};

static size_t tally_bytes(const gpu_listing_launch *launch) {
  return (launch->tiles + (size_t)1) * sizeof(gpu_tally);
}

gpu_listing gpu_plan_listing(const zest_context *context, const zest_coding *coding,
                             const zest_view *view) {
  gpu_listing_launch launch = {.coding = *coding, .places = gpu_whole_places(view, coding->width)};
  uint64_t rounds = zest_divide_up(launch.places.values + 1, GPU_ROUND_PLACES);
  uint64_t running = GPU_LISTING_GROUPS * gpu_state_of(context)->device->processors;
  /* Groups get equal numbers of tiles, as nearly as their size allows. */
  uint64_t turns = zest_divide_up(rounds, running * GPU_MOST_LISTING_ROUNDS);
  launch.rounds = (uint32_t)zest_divide_up(rounds, running * turns);
  launch.tiles = (uint32_t)zest_divide_up(rounds, launch.rounds);
  size_t mark_bytes = sizeof(gpu_marks) * launch.rounds * GPU_LISTING_GROUP;
  launch.kept_tiles =
      (uint32_t)zest_min(launch.tiles, gpu_job_memory(context) / PARTS_OF_MEMORY / mark_bytes);
  return (gpu_listing){launch, 8 * (launch.tiles + (size_t)1),
                       .workspace_bytes = tally_bytes(&launch) + launch.kept_tiles * mark_bytes};
}

static zest_status start_lister(zest_context *context, gpu_lister kind, gpu_listing *listing,
                                gpu_queue queue) {
  gpu_listing_launch *launch = &listing->launch;
  gpu_plan plan = {
      gpu_listing_kernel(kind, launch->coding.width),
      zest_min(launch->tiles, GPU_LISTING_GROUPS * gpu_state_of(context)->device->processors),
      .threads = GPU_LISTING_GROUP, .starts_early = listing->starts_early};
  return gpu_start(context, &plan, launch, queue);
}

zest_status gpu_start_listing(zest_context *context, gpu_listing *listing, char *workspace,
                              gpu_queue queue) {
  gpu_listing_launch *launch = &listing->launch;
  launch->tallies = (gpu_tally *)workspace;
  launch->marks = (gpu_marks *)(workspace + tally_bytes(launch));
  TRY(start_lister(context, GPU_MARK_RUNS, listing, queue));
  return start_lister(context, GPU_LIST_RUNS, listing, queue);
}

static size_t window_bytes(const zest_context *context) {
  return zest_min(MOST_WINDOW_BYTES, gpu_job_memory(context) / PARTS_OF_MEMORY);
}

/* The window holds the start of the list. For the rest, the list is written again. */
static zest_status fetch_list(zest_context *context, gpu_listing *listing, uint8_t *stored,
                              uint64_t size) {
  gpu_listing_launch *launch = &listing->launch;
  gpu_queue queue = gpu_state_of(context)->slots->queue;
  for (; launch->skipped < size; launch->skipped += launch->size) {
    if (launch->skipped) {
      TRY(gpu_start_clear(context, launch->progress, listing->progress_bytes, queue));
      TRY(start_lister(context, GPU_LIST_RUNS, listing, queue));
    }
    TRY(gpu_copy(context, stored + launch->skipped, launch->bytes,
                 zest_min(size - launch->skipped, launch->size)));
  }
  return ZEST_OK;
}

zest_status gpu_list_missing(zest_context *context, const zest_coding *coding,
                             const zest_view *view, uint8_t **stored, uint64_t *size) {
  gpu_state *state = gpu_state_of(context);
  gpu_slot *slot = state->slots;
  gpu_pointer found;
  TRY(gpu_locate(context, view->data, &found));
  gpu_listing listing = gpu_plan_listing(context, coding, view);
  gpu_listing_launch *launch = &listing.launch;
  launch->size = zest_min(window_bytes(context),
                          zest_most_runs_bytes(launch->places.values, coding->width / 8));
  size_t cleared = sizeof *launch->state + listing.progress_bytes;
  TRY(gpu_ensure_scratch(context, cleared + listing.workspace_bytes + launch->size));
  launch->state = (gpu_listing_state *)state->scratch.bytes;
  launch->progress = (uint64_t *)(launch->state + 1);
  char *workspace = state->scratch.bytes + cleared;
  launch->bytes = (uint8_t *)workspace + listing.workspace_bytes;
  gpu_begin_stage(context, slot, GPU_KERNELS);
  TRY(gpu_start_clear(context, launch->state, cleared, slot->queue));
  TRY(gpu_start_listing(context, &listing, workspace, slot->queue));
  gpu_end_stage(context, slot, GPU_KERNELS);
  TRY(gpu_copy(context, size, &launch->state->stored_bytes, sizeof *size));
  *stored = *size ? malloc(*size) : NULL;
  zest_status status =
      *size && !*stored ? ZEST_ERROR_MEMORY : fetch_list(context, &listing, *stored, *size);
  if (status != ZEST_OK) {
    free(*stored);
  }
  return status;
}

zest_status gpu_start_restoring(zest_context *context, unsigned width, gpu_restoring_launch *launch,
                                gpu_queue queue, bool starts_early) {
  uint64_t places = launch->end - launch->begin;
  uint64_t squads = GPU_RESTORING_GROUP / GPU_SQUAD;
  uint64_t running = squads * GPU_RESTORING_GROUPS * gpu_state_of(context)->device->processors;
  launch->span = zest_min(zest_divide_up(places, running * LEAST_SPAN) * LEAST_SPAN, LONGEST_SPAN);
  gpu_plan plan = {gpu_restoring_kernel(width), zest_divide_up(places, squads * launch->span),
                   .threads = GPU_RESTORING_GROUP, .starts_early = starts_early};
  return gpu_start(context, &plan, launch, queue);
}

static zest_status restore(zest_context *context, unsigned width, gpu_restoring_launch *launch) {
  gpu_state *state = gpu_state_of(context);
  launch->verdict = &state->mailbox->results->status;
  *launch->verdict = ZEST_OK;
  gpu_begin_stage(context, state->slots, GPU_KERNELS);
  TRY(gpu_start_restoring(context, width, launch, state->slots->queue, false));
  gpu_end_stage(context, state->slots, GPU_KERNELS);
  TRY(gpu_finish(context, state->slots));
  return (zest_status)*launch->verdict;
}

/* Takes chapters from the launch's first, as far as it needs them and `room` bytes hold them. One
 * that is not taken for itself is damaged, and no kernel may follow its offsets. */
static void take_chapters(const zest_missing_runs *missing, size_t room,
                          gpu_restoring_launch *launch) {
  uint64_t first = launch->first_chapter;
  uint64_t end = first;
  while (zest_chapter_place(missing, end) < launch->end &&
         zest_chapter_place(missing, end) < zest_chapter_place(missing, end + 1) &&
         zest_chapter_offset(missing, end) <= zest_chapter_offset(missing, end + 1) &&
         zest_chapter_offset(missing, end + 1) <= missing->text_bytes &&
         zest_chapter_offset(missing, end + 1) - zest_chapter_offset(missing, first) +
                 (end + 2 - first) * CHAPTER_BYTES <=
             room) {
    end++;
  }
  launch->end_chapter = end;
}

/* Copies the launch's chapters to the device, and points its list to where the whole would be. */
static zest_status upload_chapters(zest_context *context, const zest_missing_runs *missing,
                                   gpu_restoring_launch *launch) {
  uint64_t first = launch->first_chapter;
  uint64_t entries = zest_min(launch->end_chapter + 1, zest_chapters(missing->runs)) - first;
  uint64_t offset = zest_chapter_offset(missing, first);
  launch->missing.text_bytes = zest_chapter_offset(missing, launch->end_chapter);
  uint64_t text_bytes = launch->missing.text_bytes - offset;
  TRY(gpu_ensure_scratch(context, entries * CHAPTER_BYTES + text_bytes));
  char *directory = gpu_state_of(context)->scratch.bytes;
  char *text = directory + entries * CHAPTER_BYTES;
  launch->missing.directory = (const uint8_t *)((uintptr_t)directory - first * CHAPTER_BYTES);
  launch->missing.text = (const uint8_t *)((uintptr_t)text - offset);
  TRY(gpu_copy(context, directory, missing->directory + first * CHAPTER_BYTES,
               entries * CHAPTER_BYTES));
  return gpu_copy(context, text, missing->text + offset, text_bytes);
}

static zest_status restore_from_host(zest_context *context, const zest_restoring_job *job,
                                     const gpu_restoring_launch *all) {
  const zest_missing_runs *missing = &job->missing;
  uint64_t chapter = all->begin ? zest_find_chapter(missing, 0, all->end_chapter, all->begin) : 0;
  for (uint64_t place = all->begin; place < all->end;) {
    gpu_restoring_launch launch = *all;
    launch.begin = place;
    launch.first_chapter = chapter;
    take_chapters(missing, window_bytes(context), &launch);
    chapter = launch.end_chapter;
    place = launch.end = zest_min(all->end, zest_chapter_place(missing, chapter));
    if (chapter == launch.first_chapter || launch.end <= launch.begin) {
      return ZEST_ERROR_CORRUPT;
    }
    TRY(upload_chapters(context, missing, &launch));
    TRY(restore(context, job->width, &launch));
  }
  return ZEST_OK;
}

zest_status gpu_restore_missing(zest_context *context, const zest_restoring_job *job) {
  gpu_pointer found;
  TRY(gpu_locate(context, job->view.data, &found));
  TRY(gpu_locate(context, job->missing.directory, &found));
  gpu_restoring_launch launch = {
      gpu_make_places(&job->view, job->width, job->origin, job->field_size),
      .missing = job->missing, .end_chapter = zest_chapters(job->missing.runs)};
  for (unsigned axis = 4; axis--;) {
    launch.begin = launch.begin * job->field_size[axis] + job->origin[axis];
    launch.end = launch.end * job->field_size[axis] + job->origin[axis] + job->view.size[axis] - 1;
  }
  launch.end++;
  return gpu_is_resident(found.kind) ? restore(context, job->width, &launch)
                                     : restore_from_host(context, job, &launch);
}
