#include "gpu/shapes.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/geometry.h"
#include "gpu/memory.h"
#include "gpu/walk.h"

static uint64_t count_tiles(const gpu_tiling *tiling, const zest_item_shape *shape) {
  return tiling->blocks ? zest_divide_up(zest_block_count(shape->view.size), tiling->blocks) : 0;
}

/* `table` is on the host, and `shapes->table` is where it will be. */
static void fill_tables(gpu_shapes *shapes, const zest_whole_stream_job *job, gpu_shape *table) {
  for (uint64_t field = 0; field < job->count; field++) {
    const zest_item_shape *given = &job->shapes[field];
    table[field] = (gpu_shape){gpu_make_box(&given->view, &job->coding, NULL), given->tie,
                               .first_start_bit = shapes->start_bit_count};
    memcpy(table[field].header, given->header, sizeof table->header);
    shapes->start_bit_count += gpu_start_bit_count(&job->coding, 0, table[field].box.blocks);
  }
  gpu_tile_place *places = (gpu_tile_place *)(table + job->count);
  uint64_t placed = 0;
  for (gpu_tiling *tiling = shapes->tilings; tiling < shapes->tilings + GPU_TILINGS; tiling++) {
    tiling->places = (const gpu_tile_place *)(shapes->table + job->count) + placed;
    for (uint32_t field = 0; field < job->count; field++) {
      uint64_t tiles = count_tiles(tiling, &job->shapes[field]);
      for (uint32_t number = 0; number < tiles; number++) {
        places[placed++] = (gpu_tile_place){field, number};
      }
    }
  }
}

static zest_status upload_tables(zest_context *context, const zest_whole_stream_job *job,
                                 gpu_shapes *shapes, size_t bytes) {
  /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): no job has 0 fields */
  gpu_shape *table = malloc(bytes);
  if (!table) {
    return ZEST_ERROR_MEMORY;
  }
  fill_tables(shapes, job, table);
  zest_status status = gpu_copy(context, shapes->table, table, bytes);
  free(table);
  return status;
}

zest_status gpu_store_shapes(zest_context *context, const zest_whole_stream_job *job,
                             const uint64_t tile_blocks[GPU_TILINGS]) {
  gpu_shapes made = {.tie = job->tie, .indexed = job->indexed};
  memcpy(made.header, job->header, sizeof made.header);
  uint64_t tiles = 0;
  for (gpu_tiled launch = 0; launch < GPU_TILINGS; launch++) {
    gpu_tiling *tiling = &made.tilings[launch];
    tiling->blocks = tile_blocks[launch];
    for (uint64_t field = 0; field < job->count; field++) {
      tiling->count += count_tiles(tiling, &job->shapes[field]);
    }
    tiles += tiling->count;
  }
  size_t bytes = job->count * sizeof(gpu_shape) + tiles * sizeof(gpu_tile_place);
  if (tiles > UINT32_MAX || bytes > context->device_memory) {
    return gpu_fail(context, ZEST_ERROR_MEMORY,
                    "The tables of these shapes take %zu bytes, more than "
                    "ZEST_OPTION_DEVICE_MEMORY allows.",
                    bytes);
  }

  /* Freeing waits for the launches that read the old tables. */
  gpu_shapes *shapes = &gpu_state_of(context)->shapes;
  void *old = shapes->table;
  *shapes = (gpu_shapes){0};
  TRY(old ? gpu_release(context, old) : ZEST_OK);
  TRY(gpu_allocate(context, ZEST_MEMORY_DEVICE, bytes, (void **)&made.table));
  shapes->table = made.table;
  TRY(upload_tables(context, job, &made, bytes));
  *shapes = made;
  return ZEST_OK;
}

zest_status gpu_check_shapes(zest_context *context, const zest_whole_stream_job *job,
                             gpu_tiled launch, uint64_t tile_blocks) {
  const gpu_shapes *shapes = &gpu_state_of(context)->shapes;
  if (shapes->tilings[launch].blocks != tile_blocks || shapes->tie != job->tie ||
      shapes->indexed != job->indexed ||
      memcmp(shapes->header, job->header, sizeof job->header) != 0) {
    return gpu_fail(context, ZEST_ERROR_ARGUMENT,
                    "The stream's mode, options or policy have changed since its shapes were "
                    "reserved: call zest_stream_reserve_shapes again.");
  }
  return ZEST_OK;
}
