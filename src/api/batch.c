/* Batches: many fields in one call. */
#include "api/host_batch.h"

#include <stdlib.h>
#include <string.h>

static zest_status plan_batch(zest_stream *stream, zest_direction direction,
                              const zest_field *field, zest_whole_stream_job *job) {
  zest_plan plan;
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  bool indexed = zest_wants_index(stream, &plan);
  if (stream->checksum || plan.coding.keep_missing ||
      (direction == ZEST_DECOMPRESS && stream->expect_trailer && !indexed)) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "Checksums, kept missing values and expected trailers need a call for each "
                     "field: a batch's trailers hold only an index.");
  }
  if (direction == ZEST_DECOMPRESS) {
    plan.warnings = 0;
  }
  return zest_plan_whole_stream(stream, &plan, indexed, job);
}

/* Leaves the job of the largest field, and each one's shape. */
static zest_status plan_shapes(zest_stream *stream, zest_shapes *kept, zest_item_shape *shapes,
                               zest_whole_stream_job *largest) {
  const zest_field *fields = kept->fields;
  for (size_t number = 0; number < kept->count; number++) {
    if (fields[number].type != fields->type || fields[number].dims != fields->dims) {
      return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                       "Field %zu differs from the first in its type or its number of dimensions, "
                       "which a batch's fields share.",
                       number);
    }
    zest_whole_stream_job job;
    ZEST_TRY(plan_batch(stream, ZEST_COMPRESS, &fields[number], &job));
    shapes[number] = (zest_item_shape){.view = job.view, .tie = job.tie};
    memcpy(shapes[number].header, job.header, sizeof job.header);
    if (!number || zest_block_count(job.view.size) > zest_block_count(largest->view.size)) {
      *largest = job;
      kept->largest = number;
    }
  }
  return ZEST_OK;
}

static zest_status reserve_shapes(zest_stream *stream, zest_shapes *kept, zest_item_shape *shapes) {
  zest_whole_stream_job job;
  ZEST_TRY(plan_shapes(stream, kept, shapes, &job));
  job.count = kept->count;
  job.shapes_differ = true;
  job.shapes = shapes;
  return zest_reserve_whole_stream(stream, &job);
}

zest_status zest_stream_reserve_shapes(zest_stream *stream, const zest_field *fields,
                                       size_t count) {
  ZEST_REQUIRE(stream, stream);
  free(stream->shapes.fields);
  stream->shapes = (zest_shapes){0};
  if (!count) {
    return ZEST_OK;
  }
  ZEST_REQUIRE(stream, fields);
  zest_shapes kept = {calloc(count, sizeof *fields), count, 0};
  zest_item_shape *shapes = calloc(count, sizeof *shapes);
  zest_status status;
  if (kept.fields && shapes) {
    memcpy(kept.fields, fields, count * sizeof *fields);
    status = reserve_shapes(stream, &kept, shapes);
  } else {
    status = ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  free(shapes);
  if (status == ZEST_OK) {
    stream->shapes = kept;
  } else {
    free(kept.fields);
  }
  return status;
}

static zest_status run_batch(zest_stream *stream, zest_direction direction, const zest_field *field,
                             const zest_batch_item *items, size_t count,
                             const zest_result *compressed, zest_result *results,
                             void *gpu_stream) {
  ZEST_REQUIRE(stream, stream);
  const zest_shapes *shapes = &stream->shapes;
  if (!field && count != shapes->count) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The argument `field` is NULL, so the batch's %zu items need as many shapes "
                     "from zest_stream_reserve_shapes, which has %zu.",
                     count, shapes->count);
  }
  zest_whole_stream_job job;
  if (field || count) {
    ZEST_TRY(plan_batch(stream, direction, field ? field : &shapes->fields[shapes->largest], &job));
  }
  if (!count) {
    return ZEST_OK;
  }
  ZEST_REQUIRE(stream, items);
  ZEST_REQUIRE(stream, results);
  job.items = items;
  job.count = count;
  job.shapes_differ = !field;
  job.compressed = compressed;
  job.results = results;
  job.gpu_stream = gpu_stream;
  return stream->backend->gpu ? zest_launch_whole_stream(stream, direction, &job)
                              : zest_run_batch_on_host(stream, direction, field, &job);
}

zest_status zest_compress_batch(zest_stream *stream, const zest_field *field,
                                const zest_batch_item *items, size_t count, zest_result *results,
                                void *gpu_stream) {
  return run_batch(stream, ZEST_COMPRESS, field, items, count, NULL, results, gpu_stream);
}

zest_status zest_decompress_batch(zest_stream *stream, const zest_field *field,
                                  const zest_batch_item *items, size_t count,
                                  const zest_result *compressed, zest_result *results,
                                  void *gpu_stream) {
  return run_batch(stream, ZEST_DECOMPRESS, field, items, count, compressed, results, gpu_stream);
}
