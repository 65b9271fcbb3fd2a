#include "command/first_pass.h"

#include <math.h>

typedef struct slab_reader {
  session *run;
  array_reader *array;
  void *values;
  const char *activity;
  bool has_read;
} slab_reader;

static zest_array read_slab(slab_reader *from, uint64_t number) {
  const tiling *slabs = &from->run->slabs;
  box slab = tile_at(slabs, number);
  if (slabs->count > 1 || !from->has_read) {
    array_read(from->array, &slab, from->values);
  }
  from->has_read = true;
  session_progress(from->run, from->activity, number, slabs->count);
  return slab.shape;
}

/* For a scan, to which it makes no difference where the values lie. */
static zest_field read_values(slab_reader *from, uint64_t number) {
  zest_array slab = read_slab(from, number);
  return is_plain(&slab) ? field_of_array(&slab) : zest_field_1d(slab.type, array_values(&slab));
}

static void set_relative_tolerance(slab_reader *from) {
  session *run = from->run;
  double *tolerance = &run->mode.value;
  for (uint64_t number = 0; number < run->slabs.count; number++) {
    zest_field slab = read_values(from, number);
    require(run->stream,
            number
                ? zest_stream_extend_relative_accuracy(run->stream, &slab, from->values, tolerance)
                : zest_stream_set_relative_accuracy(run->stream, run->chosen->mode.value, &slab,
                                                    from->values, tolerance));
  }
}

static void set_magnitude(slab_reader *from) {
  session *run = from->run;
  double largest = 0;
  for (uint64_t number = 0; number < run->slabs.count; number++) {
    zest_field slab = read_values(from, number);
    largest = fmax(largest, find_magnitude(run->stream, &slab, from->values));
  }
  require(run->stream, zest_stream_set_magnitude(run->stream, largest));
}

static zest_status give_slab(void *user, uint64_t number, zest_array *slab, const void **data) {
  slab_reader *from = user;
  *slab = read_slab(from, number);
  *data = from->values;
  return ZEST_OK;
}

static void set_target(slab_reader *from) {
  session *run = from->run;
  const coding_mode *mode = &run->chosen->mode;
  from->activity = "searching for the tolerance";
  if (zest_stream_set_array_target(run->stream, target_of(mode->kind), mode->value, &run->array,
                                   NULL, give_slab, from, &run->mode.value) != ZEST_OK) {
    fail("%s: %s", mode_options[mode->kind], zest_stream_error(run->stream));
  }
}

bool needs_first_pass(const session *run) {
  return derives_tolerance(run->chosen->mode.kind) ||
         fits_to_bound(&run->chosen->fit, run->chosen->mode.kind, run->array.type);
}

void run_first_pass(session *run, array_reader *array, void *values) {
  slab_reader from = {run, array, values, "finding the range", false};
  mode_kind kind = run->chosen->mode.kind;
  if (is_target(kind)) {
    set_target(&from);
  } else if (kind == MODE_RELATIVE && run->slabs.count) {
    set_relative_tolerance(&from);
  } else {
    set_magnitude(&from);
  }
}
