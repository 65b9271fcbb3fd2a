/* Lists the launches that the driver makes on a GPU with AMD's 64 KiB of shared memory, for
 * scripts/gpu_resources.py. It runs on the emulator, and reaches every kernel. */
#include <stdlib.h>

#include "emulator/runtime.h"
#include "zest.h"

/* Enough for full tiles on the emulator's one processor. */
enum { VALUES = 1 << 16, DATA_BYTES = 8 * VALUES, BUFFER_BYTES = 2 * DATA_BYTES };

typedef enum mode { RATE, TOLERANCE, POINTWISE, REVERSIBLE } mode;

static zest_stream *stream;
static void *data;
static void *buffer;

static void require(zest_status status) {
  if (status != ZEST_OK) {
    fprintf(stderr, "%s\n", zest_stream_error(stream));
    exit(EXIT_FAILURE);
  }
}

static void choose(mode chosen, zest_fit_effort fit) {
  require(chosen == RATE         ? zest_stream_set_rate(stream, 8)
          : chosen == REVERSIBLE ? zest_stream_set_reversible(stream)
                                 : zest_stream_set_accuracy(stream, 1e-3));
  require(zest_stream_set_pointwise(stream, chosen == POINTWISE ? 1e-3 : 0));
  require(zest_stream_set_option(stream, ZEST_OPTION_FIT, fit));
}

static void round_trip(const zest_field *field, mode chosen, zest_fit_effort fit) {
  choose(chosen, fit);
  zest_result result;
  require(zest_compress(stream, field, data, buffer, BUFFER_BYTES, &result));
  require(zest_decompress(stream, field, data, buffer, result.size, NULL));
}

/* Rows are sized by the settings alone, so zeros serve, and are coded fastest. */
static void code_in_every_mode(zest_type type) {
  const zest_field fields[] = {zest_field_1d(type, VALUES), zest_field_2d(type, 256, 256),
                               zest_field_3d(type, 64, 32, 32),
                               zest_field_4d(type, 16, 16, 16, 16)};
  for (const zest_field *field = fields; field < fields + 4; field++) {
    require(zest_stream_set_option(stream, ZEST_OPTION_INDEX, 1));
    round_trip(field, RATE, ZEST_FIT_OFF);
    round_trip(field, RATE, ZEST_FIT_FAST);
    round_trip(field, TOLERANCE, ZEST_FIT_FAST);
    round_trip(field, POINTWISE, ZEST_FIT_FAST);
    round_trip(field, REVERSIBLE, ZEST_FIT_OFF);
    require(zest_stream_set_option(stream, ZEST_OPTION_INDEX, 0));
    round_trip(field, TOLERANCE, ZEST_FIT_OFF);
  }
}

/* So many tiles leave the index to a kernel of its own. The fit scans for the magnitude. */
static void code_many_blocks(void) {
  zest_field needle = zest_field_3d(ZEST_FLOAT, 1, 1, VALUES / 4);
  require(zest_stream_set_option(stream, ZEST_OPTION_INDEX, 1));
  round_trip(&needle, TOLERANCE, ZEST_FIT_OFF);
  round_trip(&needle, TOLERANCE, ZEST_FIT_FAST);
  require(zest_stream_set_option(stream, ZEST_OPTION_INDEX, 0));
}

static void keep_a_missing_value(zest_type type, zest_checksum checksum) {
  zest_field field = zest_field_1d(type, VALUES);
  emuMemsetAsync(data, 0xff, sizeof(double), NULL);
  require(zest_stream_set_option(stream, ZEST_OPTION_KEEP_MISSING, 1));
  require(zest_stream_set_option(stream, ZEST_OPTION_CHECKSUM, checksum));
  choose(RATE, ZEST_FIT_OFF);
  require(zest_stream_reserve(stream, &field, 1));
  zest_result *results;
  require(zest_allocate(stream, ZEST_MEMORY_PINNED, 2 * sizeof *results, (void **)&results));
  require(zest_compress_async(stream, &field, data, buffer, BUFFER_BYTES, results, NULL));
  require(zest_decompress_async(stream, &field, data, buffer, BUFFER_BYTES, results, results + 1,
                                NULL));
  require(results[1].status);
  require(zest_free(stream, results));
}

/* Two parts are coded in place, except in 1D, where they are converted. */
static void code_arrays(zest_type type) {
  const zest_array arrays[] = {{type, 2, {VALUES / 2, 2}, .separate = 2},
                               {type, 3, {256, 127, 2}, .separate = 4},
                               {type, 4, {32, 32, 31, 2}, .separate = 8}};
  for (const zest_array *array = arrays; array < arrays + 3; array++) {
    for (unsigned turn = 0; turn < 3; turn++) {
      zest_result result;
      choose(turn ? TOLERANCE : RATE, turn == 2 ? ZEST_FIT_FAST : ZEST_FIT_OFF);
      require(zest_compress_array(stream, array, data, buffer, BUFFER_BYTES, &result));
      require(zest_decompress_array(stream, array, NULL, data, buffer, result.size, NULL));
    }
  }
}

int main(void) {
  stream = zest_stream_open();
  require(zest_stream_set_execution(stream, ZEST_EXEC_CUDA));
  require(zest_allocate(stream, ZEST_MEMORY_DEVICE, DATA_BYTES, &data));
  require(zest_allocate(stream, ZEST_MEMORY_DEVICE, BUFFER_BYTES, &buffer));
  emuMemsetAsync(data, 0, DATA_BYTES, NULL);
  emu_log_launches(stdout);
  code_many_blocks();
  require(zest_stream_set_magnitude(stream, 1)); /* or the fit would keep few planes */
  code_in_every_mode(ZEST_FLOAT);
  code_in_every_mode(ZEST_DOUBLE);
  code_arrays(ZEST_FLOAT);
  code_arrays(ZEST_DOUBLE);
  keep_a_missing_value(ZEST_FLOAT, ZEST_CHECKSUM_OFF);
  keep_a_missing_value(ZEST_FLOAT, ZEST_CHECKSUM_CHAINED);
  keep_a_missing_value(ZEST_DOUBLE, ZEST_CHECKSUM_PARALLEL);
  require(zest_free(stream, data));
  require(zest_free(stream, buffer));
  zest_stream_close(stream);
  return EXIT_SUCCESS;
}
