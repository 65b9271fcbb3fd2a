#include "command/stream_input.h"
#include "command/tasks.h"

#include <inttypes.h>
#include <stdlib.h>

static short_text axis_name(unsigned axis) {
  return axis < FIELD_AXES ? short_format("along %c", "xyzw"[axis])
                           : short_format("in range number %u", axis + 1);
}

/* The box that --region names in the session's array. */
static box chosen_region(const session *run) {
  const bounds *region = &run->chosen->region;
  const zest_array *array = &run->array;
  if (region->dims != array->dims) {
    fail("--region has %u range%s, but the field is %uD: %s", region->dims,
         region->dims == 1 ? "" : "s", array->dims, array_text(array).text);
  }
  box part = {.shape = *array};
  for (unsigned shown = 0; shown < array->dims; shown++) {
    unsigned axis = has_fortran_order(array) ? array->dims - 1 - shown : shown;
    uint64_t begin = region->begin[shown];
    uint64_t end = region->end[shown] ? region->end[shown] : array->size[axis];
    if (end > array->size[axis] || begin >= end) {
      fail("--region: %" PRIu64 ":%" PRIu64 " %s lies outside the field, which is %s, x first",
           begin, end, axis_name(shown).text, array_text(array).text);
    }
    part.origin[axis] = begin;
    part.shape.size[axis] = end - begin;
  }
  return part;
}

/* `region` is NULL for the whole array. */
static zest_status decode_slab(zest_reader *reader, const box *region, box slab, void *values) {
  for (unsigned axis = 0; region && axis < slab.shape.dims; axis++) {
    slab.origin[axis] += region->origin[axis];
  }
  return zest_reader_next_array(reader, &slab.shape, region ? slab.origin : NULL, values);
}

static void write_slabs(stream_input *from, const box *region) {
  session *run = from->run;
  tiling slabs = region ? session_plan_slabs(run, &region->shape) : run->slabs;
  array_writer array = session_create_array(run, &slabs);
  void *buffers[] = {allocate_slab(&slabs), allocate_slab(&slabs)};
  from->activity = "reading";
  for (uint64_t number = 0; number < slabs.count; number++) {
    box slab = tile_at(&slabs, number);
    void *values = buffers[number % 2];
    stream_input_require(from, decode_slab(from->reader, region, slab, values));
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
