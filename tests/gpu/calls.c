#include "calls.h"

void make_asynchronous(sample *given) {
  settings *chosen = &given->settings;
  chosen->little_device_memory = false;
  use_sample(given);
}

static memory_kind reachable(uint64_t *random) { return random_below(random, 4) ? DEVICE : PINNED; }

calls prepare_calls(zest_stream *stream, sample *given) {
  uint64_t *random = &given->random;
  const zest_field *field = &given->values.field;
  array output = new_array(*field);
  blob results = new_blob(2 * sizeof(zest_result));
  CHECK_OK(zest_stream_reserve(stream, field, 1));
  calls made = {.given = given};
  made.input = place_array(random, &given->values, reachable(random));
  made.buffer = place_empty(random, zest_compress_bound(stream, field), reachable(random));
  made.output = place_array(random, &output, reachable(random));
  made.results = place(random, results, 8, reachable(random));
  free(results.bytes);
  free_array(&output);
  return made;
}

zest_status enqueue_calls(zest_stream *stream, const calls *made, void *gpu_stream) {
  const array *values = &made->given->values;
  zest_result *results = (zest_result *)made->results.bytes;
  zest_status status =
      zest_compress_async(stream, &values->field, made->input.bytes + values->first,
                          made->buffer.bytes, made->buffer.size, results, gpu_stream);
  return status != ZEST_OK
             ? status
             : zest_decompress_async(stream, &values->field, made->output.bytes + values->first,
                                     made->buffer.bytes, made->buffer.size, results, results + 1,
                                     gpu_stream);
}

void check_calls(calls *made) {
  round_trip due = reference_trip(made->given);
  zest_result results[2];
  blob written = new_blob(made->buffer.size);
  blob decoded = new_blob(made->output.size);
  take_back(&made->results, (uint8_t *)results);
  take_back(&made->input, NULL);
  take_back(&made->buffer, written.bytes);
  take_back(&made->output, decoded.bytes);
  for (unsigned i = 0; i < 2; i++) {
    CHECK_STATUS(results[i].status, ZEST_OK);
    CHECK(results[i].size == due.stream.size && results[i].bits == due.result.bits);
  }
  CHECK(results[0].warnings == due.result.warnings);
  CHECK(same_blobs((blob){written.bytes, due.stream.size}, due.stream));
  CHECK(is_untouched(written.bytes + due.stream.size, written.size - due.stream.size));
  CHECK(same_blobs(decoded, due.decoded.memory));
  free(written.bytes);
  free(decoded.bytes);
  free_trip(&due);
}

zest_status decode_asynchronously(sample *given, blob stream) {
  const array *values = &given->values;
  zest_result result = {0};
  placed input = place(&given->random, stream, 1, DEVICE);
  placed output = place_array(&given->random, values, DEVICE);
  placed report = place(&given->random, (blob){(uint8_t *)&result, sizeof result}, 8, DEVICE);
  CHECK_OK(zest_stream_reserve(subject, &values->field, 1));
  zest_status status =
      zest_decompress_async(subject, &values->field, output.bytes + values->first, input.bytes,
                            input.size, NULL, (zest_result *)report.bytes, NULL);
  take_back(&report, (uint8_t *)&result);
  take_back(&input, NULL);
  take_back(&output, NULL);
  return status != ZEST_OK ? status : (zest_status)result.status;
}
