#include "command/arrays.h"
#include "command/ending.h"
#include "command/indexing.h"
#include "command/region.h"
#include "command/tasks.h"

#include <stdlib.h>

/* `region` is NULL for the whole field. */
static void write_slabs(source *from, const box *region) {
  session *run = from->run;
  tiling slabs = region ? session_plan_slabs(run, &region->field) : run->slabs;
  array_writer array = array_create(run->chosen, &run->outputs[RAW_OUTPUT], &slabs);
  void *buffers[] = {allocate_slab(&slabs), allocate_slab(&slabs)};
  for (uint64_t number = 0; number < slabs.count; number++) {
    box slab = tile_at(&slabs, number);
    void *values = buffers[number % 2];
    if (region) {
      box in_field = slab;
      for (unsigned axis = 0; axis < slab.field.dims; axis++) {
        in_field.origin[axis] += region->origin[axis];
      }
      decode_box(from, &in_field, values);
    } else {
      source_decode(from, &slab, values);
    }
    array_write(&array, &slab, values);
    session_progress(run, "decoding", number + 1, slabs.count);
  }
  output_wait(array.file);
  free(buffers[0]);
  free(buffers[1]);
}

/* Checking the checksum would read the whole file, so that is done only on request. */
static void decompress_region(source *from) {
  session *run = from->run;
  const options *chosen = run->chosen;
  box region = chosen_region(run);
  bool walks = !run->fixed_rate && !run->trailer.index_bytes;
  if (walks || chosen->checksum || chosen->verify) {
    verify_checksum(from, chosen->checksum);
  }
  if (walks) {
    index_in_memory(from);
  } else if (!from->trailer) {
    source_walk(from, NULL);
    finish_stream(from);
  }
  write_slabs(from, &region);
}

void decompress_file(session *run) {
  const options *chosen = run->chosen;
  source from = source_open(run, chosen->region.dims > 0);
  run->outputs[RAW_OUTPUT] = output_open(chosen->raw_output);
  if (chosen->region.dims) {
    decompress_region(&from);
  } else {
    verify_checksum(&from, chosen->checksum);
    write_slabs(&from, NULL);
    finish_stream(&from);
  }
  if (chosen->index && !run->fixed_rate && !run->trailer.index_bytes && !chosen->quiet) {
    notice("hint: %s has no index; --index adds one when given with -z alone", from.file.name);
  }
  source_close(&from);
}

/* Without a trailer, only a walk over the blocks would tell where a variable-rate stream ends. */
void inspect_file(session *run) {
  source from = source_open(run, true);
  if (from.trailer) {
    from.bit = run->trailer.stream_bits;
    finish_stream(&from);
  } else if (run->fixed_rate) {
    source_walk(&from, NULL);
    finish_stream(&from);
  } else {
    run->stream_bytes = from.file.size;
  }
  source_close(&from);
}
