#include "serial/convert.h"

typedef struct converter {
  zest_line_converter *convert_line;
  const zest_conversion *job;
  const zest_axis *slowest;
  int64_t slice_bytes; /* in the stack */
  /* A slice is this line, from the first part's first slice, repeated along two more axes. */
  zest_line line;
  int64_t repeats[2];
  int64_t own_steps[2];
  int64_t carried_steps[2];
} converter;

static converter describe(const zest_engine *engine, const zest_conversion *job) {
  const zest_stacking *array = &job->array;
  const zest_view *carried = &job->carried;
  unsigned last = array->dims - 1;
  int64_t bytes = zest_carrier_bytes(job->widening.kind);
  converter made = {engine->convert_line,
                    job,
                    &array->coded[last],
                    carried->stride[last] * bytes,
                    {array->data, carried->data, array->coded->stride, bytes, 1},
                    .repeats = {1, 1}};
  for (unsigned axis = 0; axis < last; axis++) {
    const zest_axis *along = &array->coded[axis];
    zest_line *line = &made.line;
    int64_t count = (int64_t)carried->size[axis];
    line->own += (int64_t)(job->origin[axis] - along->first) * along->stride;
    if (along->stride == line->count * line->own_step && carried->stride[axis] == line->count) {
      line->count *= count;
    } else {
      made.repeats[axis - 1] = count;
      made.own_steps[axis - 1] = along->stride;
      made.carried_steps[axis - 1] = carried->stride[axis] * bytes;
    }
  }
  return made;
}

/* The line's start, for a part's slice and the stack's. */
static zest_line first_line(const converter *work, int64_t part_offset, uint64_t slice,
                            uint64_t in_stack) {
  const zest_conversion *job = work->job;
  zest_line line = work->line;
  line.own += part_offset + (int64_t)(slice - work->slowest->first) * work->slowest->stride;
  line.carried += (int64_t)(in_stack - job->origin[job->array.dims - 1]) * work->slice_bytes;
  return line;
}

static void convert_slice(const converter *work, zest_line first) {
  for (int64_t slow = 0; slow < work->repeats[1]; slow++) {
    for (int64_t fast = 0; fast < work->repeats[0]; fast++) {
      zest_line line = first;
      line.own += fast * work->own_steps[0] + slow * work->own_steps[1];
      line.carried += fast * work->carried_steps[0] + slow * work->carried_steps[1];
      work->convert_line(&work->job->widening, work->job->narrows, &line);
    }
  }
}

/* A part's strata from the stack's `stratum`, which is the part's `number`, up to `count` of them.
 */
static void convert_part(const converter *work, int64_t offset, uint64_t stratum, uint64_t number,
                         uint64_t count) {
  const zest_conversion *job = work->job;
  const zest_axis *slowest = work->slowest;
  uint64_t inner = job->array.inner;
  uint64_t begin = zest_max(4 * number, slowest->first);
  uint64_t end = zest_min(4 * (number + count), slowest->first + slowest->count);
  bool completes = !job->narrows && job->array.parts > 1;
  /* In 1D a slice is one value, so lines run along the slowest axis instead. */
  uint64_t lines = job->array.dims > 1 ? UINT64_MAX : inner > 1 ? 4 : 1;
  for (uint64_t slice = begin; slice < (completes ? 4 * (number + count) : end); slice++) {
    uint64_t in_stack = 4 * (stratum + (slice / 4 - number) * inner) + slice % 4;
    zest_line line =
        first_line(work, offset, zest_completing_slice(slice, slowest->size), in_stack);
    if (lines <= 4 && slice < end) {
      line.count = (int64_t)zest_divide_up(end - slice, lines);
      line.own_step *= (int64_t)lines;
      line.carried_step *= (int64_t)(lines * inner);
      slice = slice + 1 - begin == lines ? end - 1 : slice;
    }
    convert_slice(work, line);
  }
}

void zest_convert_values(const zest_engine *engine, const zest_conversion *job) {
  const zest_stacking *array = &job->array;
  converter work = describe(engine, job);
  unsigned last = array->dims - 1;
  uint64_t end = zest_blocks_along(job->origin[last] + job->carried.size[last]);
  uint64_t interleaved = array->inner * array->strata;
  for (uint64_t first = job->origin[last] / 4, stop; first < end; first = stop) {
    stop = zest_min(first - first % interleaved + interleaved, end);
    for (uint64_t stratum = first; stratum < zest_min(first + array->inner, stop); stratum++) {
      zest_stratum own = zest_identify_stratum(array, stratum);
      int64_t offset = 0;
      if (zest_locate_part(array, own.part, &offset)) {
        convert_part(&work, offset, stratum, own.number,
                     zest_divide_up(stop - stratum, array->inner));
      }
    }
  }
}
