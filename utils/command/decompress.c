#include "command/arrays.h"
#include "command/stream_input.h"
#include "command/tasks.h"

#include <inttypes.h>
#include <stdlib.h>

/* The box that --region names in the session's field. */
static box chosen_region(const session *run) {
  const bounds *region = &run->chosen->region;
  const zest_field *field = &run->field;
  if (region->dims != field->dims) {
    fail("--region has %u range%s, but the field is %uD: %s", region->dims,
         region->dims == 1 ? "" : "s", field->dims, shape_text(field).text);
  }
  box part = {.field = *field};
  for (unsigned axis = 0; axis < field->dims; axis++) {
    uint64_t end = region->end[axis] ? region->end[axis] : field->size[axis];
    if (end > field->size[axis] || region->begin[axis] >= end) {
      fail("--region: %" PRIu64 ":%" PRIu64
           " along %c lies outside the field, which is %s, x first",
           region->begin[axis], end, "xyzw"[axis], shape_text(field).text);
    }
    part.origin[axis] = region->begin[axis];
    part.field.size[axis] = end - region->begin[axis];
  }
  return part;
}

static zest_status decode_in_region(zest_reader *reader, const box *region, const box *slab,
                                    void *values) {
  zest_region part = {.box = slab->field};
  for (unsigned axis = 0; axis < slab->field.dims; axis++) {
    part.origin[axis] = region->origin[axis] + slab->origin[axis];
  }
  return zest_reader_region(reader, &part, values);
}

/* `region` is NULL for the whole field. */
static void write_slabs(stream_input *from, const box *region) {
  session *run = from->run;
  tiling slabs = region ? session_plan_slabs(run, &region->field) : run->slabs;
  array_writer array = array_create(run->chosen, &run->outputs[RAW_OUTPUT], &slabs);
  void *buffers[] = {allocate_slab(&slabs), allocate_slab(&slabs)};
  from->activity = "reading";
  for (uint64_t number = 0; number < slabs.count; number++) {
    box slab = tile_at(&slabs, number);
    void *values = buffers[number % 2];
    stream_input_require(from, region ? decode_in_region(from->reader, region, &slab, values)
                                      : zest_reader_next(from->reader, &slab.field, values));
    from->activity = NULL;
    array_write(&array, &slab, values);
    session_progress(run, "decoding", number + 1, slabs.count);
  }
  output_wait(array.file);
  free(buffers[0]);
  free(buffers[1]);
}

void decompress_file(session *run) {
  const options *chosen = run->chosen;
  bool has_region = chosen->region.dims > 0;
  stream_input from;
  stream_input_open(&from, run, has_region || chosen->checksum);
  session_open_output(run, RAW_OUTPUT, chosen->raw_output);
  box region = has_region ? chosen_region(run) : (box){0};
  /* A checksum covers the whole file, so a region is spared it unless it is asked for. */
  if (chosen->checksum || (has_region && chosen->verify)) {
    from.activity = "checking";
    stream_input_require(&from, zest_reader_verify(from.reader));
  }
  if (chosen->checksum && !run->summary.trailer.has_checksum) {
    fail("%s has no checksum", from.file.name);
  }
  write_slabs(&from, has_region ? &region : NULL);
  const zest_summary *found = &run->summary;
  if (chosen->index && !found->fixed_rate && !found->trailer.index_bytes && !chosen->quiet) {
    notice("hint: %s has no index; --index adds one when given with -z alone", from.file.name);
  }
  stream_input_close(&from);
}

void inspect_file(session *run) {
  stream_input from;
  stream_input_open(&from, run, true);
  stream_input_close(&from);
}
