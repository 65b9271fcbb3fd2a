/* The input is a chunk of HDF5 or Zarr. What it decodes to must be stored again unchanged. */
#include "storage/chunk.h"
#include "fuzz.h"
#include "storage/values.h"

static void store_again(zest_chunk_coder *coder, const zest_array *chunk, const uint8_t *values) {
  size_t size = zest_count_bytes(chunk), stored_size;
  uint8_t *decoded = malloc(size);
  void *stored;
  REQUIRE(decoded);

  REQUIRE(zest_encode_chunk(coder, chunk, values, &stored, &stored_size) == ZEST_OK);
  REQUIRE(zest_decode_chunk(coder, chunk, decoded, stored, stored_size) == ZEST_OK);
  REQUIRE(memcmp(decoded, values, size) == 0);
  free(stored);
  free(decoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  zest_chunk_coder coder = {zest_stream_open(), .mode = {ZEST_CHUNK_RATE, 8}, .earlier = data,
                            .earlier_size = size};
  zest_array chunk;
  if (zest_describe_chunk(&coder, data, size, &chunk) == ZEST_OK &&
      zest_count_values(&chunk) <= MOST_VALUES) {
    uint8_t *values = malloc(zest_count_bytes(&chunk));
    REQUIRE(values);
    if (zest_decode_chunk(&coder, &chunk, values, data, size) == ZEST_OK) {
      store_again(&coder, &chunk, values);
    }
    free(values);
  }
  zest_stream_close(coder.stream);
  return 0;
}
