#include "bench/boxes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Whole blocks, so that the boxes decode to the values that the field does. */
static const unsigned sides[] = {36, 16, 64, 28, 48, 20, 60, 32, 52, 44};

enum { STREAM_ALIGNMENT = 256 };

/* Each box has its values and its stream to itself, at these offsets of two arrays. */
typedef struct box {
  uint64_t origin[3];
  size_t values_offset;
  size_t stream_offset;
  size_t capacity;
  size_t size; /* of the reference */
} box;

typedef struct mesh {
  box *boxes;
  zest_field *fields;
  size_t count;
  size_t values_bytes;
  size_t stream_bytes;
} mesh;

static size_t count_cuts(uint64_t size) {
  size_t count = 0;
  for (uint64_t done = 0; done < size; count++) {
    done += sides[count % COUNT_OF(sides)];
  }
  return count;
}

static void shape_box(const zest_field *whole, size_t number, box *place, zest_field *field) {
  *field = *whole;
  for (unsigned axis = 0; axis < 3; axis++) {
    size_t cuts = count_cuts(whole->size[axis]);
    size_t cut = number % cuts;
    for (size_t before = 0; before < cut; before++) {
      place->origin[axis] += sides[before % COUNT_OF(sides)];
    }
    field->size[axis] =
        smaller(sides[cut % COUNT_OF(sides)], whole->size[axis] - place->origin[axis]);
    number /= cuts;
  }
}

static mesh cut_field(zest_stream *stream, const zest_field *whole) {
  mesh cut = {.count = count_cuts(whole->size[0]) * count_cuts(whole->size[1]) *
                       count_cuts(whole->size[2])};
  cut.boxes = resize_memory(NULL, cut.count * sizeof *cut.boxes);
  cut.fields = resize_memory(NULL, cut.count * sizeof *cut.fields);
  for (size_t number = 0; number < cut.count; number++) {
    box *place = &cut.boxes[number];
    *place = (box){.values_offset = cut.values_bytes, .stream_offset = cut.stream_bytes};
    shape_box(whole, number, place, &cut.fields[number]);
    place->capacity = zest_compress_bound(stream, &cut.fields[number]);
    cut.values_bytes += zest_field_bytes(&cut.fields[number]);
    cut.stream_bytes += divide_up(place->capacity, STREAM_ALIGNMENT) * STREAM_ALIGNMENT;
  }
  return cut;
}

static void pack_boxes(const mesh *cut, const zest_field *whole, const char *values, char *packed) {
  size_t width = zest_type_size(whole->type);
#pragma omp parallel for schedule(dynamic)
  for (size_t number = 0; number < cut->count; number++) {
    const uint64_t *origin = cut->boxes[number].origin;
    const uint64_t *size = cut->fields[number].size;
    for (uint64_t line = 0; line < size[1] * size[2]; line++) {
      uint64_t y = origin[1] + line % size[1];
      uint64_t z = origin[2] + line / size[1];
      memcpy(packed + cut->boxes[number].values_offset + line * size[0] * width,
             values + (origin[0] + whole->size[0] * (y + whole->size[1] * z)) * width,
             size[0] * width);
    }
  }
}

static void code_references(const bench *state, const mesh *cut, const char *packed,
                            char *streams) {
#pragma omp parallel
  {
    zest_stream *stream = bench_open_stream(state, 0);
#pragma omp for schedule(dynamic)
    for (size_t number = 0; number < cut->count; number++) {
      box *place = &cut->boxes[number];
      zest_result result;
      require(stream, zest_compress(stream, &cut->fields[number], packed + place->values_offset,
                                    streams + place->stream_offset, place->capacity, &result));
      place->size = result.size;
    }
    zest_stream_close(stream);
  }
}

typedef struct batch {
  zest_stream *stream;
  const mesh *cut;
  direction way;
  buffer items;
  buffer results;
} batch;

/* The calls return while their kernels still run. A copy of one byte waits for them. */
static void code_batch(void *argument) {
  const batch *run = argument;
  const zest_batch_item *items = run->items.bytes;
  size_t count = run->cut->count;
  require(
      run->stream,
      run->way == COMPRESS
          ? zest_compress_batch(run->stream, NULL, items, count, run->results.bytes, NULL)
          : zest_decompress_batch(run->stream, NULL, items, count, NULL, run->results.bytes, NULL));
  char byte;
  require(run->stream, zest_copy(run->stream, &byte, run->results.bytes, 1));
}

static void load_items(batch *run, char *values, char *streams) {
  const mesh *cut = run->cut;
  zest_batch_item *items = resize_memory(NULL, cut->count * sizeof *items);
  for (size_t number = 0; number < cut->count; number++) {
    const box *place = &cut->boxes[number];
    items[number] = (zest_batch_item){.data = values + place->values_offset,
                                      .buffer = streams + place->stream_offset,
                                      .size = run->way == COMPRESS ? place->capacity : place->size};
  }
  buffer_load(&run->items, items, cut->count * sizeof *items);
  free(items);
}

static bool has_right_results(const batch *run) {
  size_t count = run->cut->count;
  zest_result *results = resize_memory(NULL, count * sizeof *results);
  require(run->stream,
          zest_copy(run->stream, results, run->results.bytes, count * sizeof *results));
  bool right = true;
  for (size_t number = 0; number < count; number++) {
    right &=
        results[number].status == ZEST_OK && results[number].size == run->cut->boxes[number].size;
  }
  free(results);
  return right;
}

/* NaN if a status or a size is wrong. */
static double time_batch(batch *run, direction way, const workspace *space, const effort *limits) {
  run->way = way;
  load_items(run, way == COMPRESS ? space->input.bytes : space->output.bytes, space->stream.bytes);
  size_t result_bytes = run->cut->count * sizeof(zest_result);
  buffer_reserve(&run->results, result_bytes);
  buffer_spoil(&run->results, result_bytes);
  code_batch(run);
  double seconds = median_seconds(code_batch, run, limits);
  return has_right_results(run) ? seconds : NAN;
}

static bool has_right_streams(const mesh *cut, const buffer *coded, const char *references) {
  bool right = true;
  for (const box *place = cut->boxes; place < cut->boxes + cut->count && right; place++) {
    buffer own = *coded;
    own.bytes = (char *)coded->bytes + place->stream_offset;
    right = buffer_equals(&own, references + place->stream_offset, place->size);
  }
  return right;
}

static void prepare_workspace(const mesh *cut, const void *packed, workspace *space) {
  buffer_load(&space->input, packed, cut->values_bytes);
  space->input_version = 0; /* no sample's */
  buffer_reserve(&space->stream, cut->stream_bytes);
  buffer_reserve(&space->output, cut->values_bytes);
  buffer_spoil(&space->stream, cut->stream_bytes);
  buffer_spoil(&space->output, cut->values_bytes);
}

bool measure_boxes(bench *state, zest_exec policy, double seconds[DIRECTIONS]) {
  const zest_field *whole = &state->input.field;
  zest_stream *stream = bench_open_stream(state, 0);
  mesh cut = cut_field(stream, whole);
  buffer references = {0};
  char *packed = buffer_reserve(&state->rearranged, cut.values_bytes);
  pack_boxes(&cut, whole, state->input.values.bytes, packed);
  code_references(state, &cut, packed, buffer_reserve(&references, cut.stream_bytes));
  workspace *space = machine_workspace(&state->host, policy, MEMORY_DEVICE);
  prepare_workspace(&cut, packed, space);

  require(stream, zest_stream_set_execution(stream, policy));
  require(stream, zest_stream_reserve_shapes(stream, cut.fields, cut.count));
  buffer empty = {.kind = MEMORY_DEVICE, .owner = stream, .staging = space->input.staging};
  batch run = {stream, &cut, .items = empty, .results = empty};
  seconds[COMPRESS] = time_batch(&run, COMPRESS, space, &state->limits);
  seconds[DECOMPRESS] = time_batch(&run, DECOMPRESS, space, &state->limits);

  pack_boxes(&cut, whole, state->expected.values.bytes, packed);
  bool right = !isnan(seconds[COMPRESS]) && !isnan(seconds[DECOMPRESS]) &&
               has_right_streams(&cut, &space->stream, references.bytes) &&
               buffer_equals(&space->output, packed, cut.values_bytes);
  buffer_release(&run.items);
  buffer_release(&run.results);
  buffer_release(&references);
  zest_stream_close(stream);
  free(cut.boxes);
  free(cut.fields);
  return right;
}
