/* The plugin's entry points, and HDF5's two callbacks: for a new data set, and for a chunk. */
#include "data_set.h"
#include "storage/values.h"

#include <stdio.h>
#include <stdlib.h>

static const char *refusal_to_follow(int filter) {
  if (filter == H5Z_FILTER_SHUFFLE) {
    return "The filter cannot follow a shuffle, which leaves no numbers to code; turn that off.";
  }
  return filter == H5Z_FILTER_FLETCHER32
             ? "The filter cannot follow Fletcher32; use its own checksum instead."
             : "The filter must be a data set's first, since it codes numbers rather than bytes.";
}

static const char *complete_settings(const hdf5_library *hdf5, hid_t properties, hid_t type,
                                     zest_chunk_coder *coder) {
  unsigned flags;
  unsigned words[MOST_WORDS];
  size_t count = MOST_WORDS;
  int first = hdf5->H5Pget_filter2(properties, 0, &flags, &count, words, 0, NULL, NULL);
  if (first != FILTER_ID) {
    return refusal_to_follow(first);
  }
  filter_settings settings;
  const char *fault = read_request(words, count, &settings);
  fault = fault ? fault : describe_data_set(hdf5, properties, type, coder, &settings);
  fault = fault ? fault : configure_coder(coder, &settings);
  if (fault) {
    return fault;
  }
  zest_array chunk = chunk_of(&settings);
  if (zest_check_chunk_mode(coder, &chunk) != ZEST_OK) {
    return coder->message;
  }
  count = write_settings(&settings, words);
  return hdf5->H5Pmodify_filter(properties, FILTER_ID, flags, count, words) < 0
             ? "HDF5 cannot store the filter's parameters."
             : NULL;
}

/* Refusals are made here, since HDF5 passes over those of `can_apply` for an optional filter, and
 * h5py makes every filter optional. */
static int set_local(hid_t properties, hid_t type, hid_t space) {
  (void)space;
  hdf5_library hdf5;
  if (!hdf5_find_library(__builtin_return_address(0), &hdf5)) {
    /* HDF5's error stack is out of reach too. */
    fputs("zest: Writing with the filter needs HDF5 1.10 or later, as a shared library.\n", stderr);
    return -1;
  }
  zest_chunk_coder coder = {.stream = zest_stream_open()};
  const char *fault = coder.stream ? complete_settings(&hdf5, properties, type, &coder)
                                   : zest_status_message(ZEST_ERROR_MEMORY);
  if (fault) {
    hdf5_report(&hdf5, fault);
  }
  zest_stream_close(coder.stream);
  return fault ? -1 : 0;
}

/* A chunk's bytes, before or after the filter. On Linux, HDF5's buffers are malloc's. */
typedef struct buffer {
  void *bytes;
  size_t size;
} buffer;

static const char *encode(zest_chunk_coder *coder, const filter_settings *settings, buffer from,
                          buffer *to) {
  zest_array chunk = chunk_of(settings);
  if (from.size != zest_count_bytes(&chunk)) {
    return "The chunk has another size than the filter's parameters give.";
  }
  zest_status status = zest_encode_chunk(coder, &chunk, from.bytes, &to->bytes, &to->size);
  return status == ZEST_OK ? NULL : coder->message;
}

static const char *decode(zest_chunk_coder *coder, const filter_settings *settings, buffer from,
                          buffer *to) {
  zest_array chunk = chunk_of(settings);
  to->size = zest_count_bytes(&chunk);
  to->bytes = malloc(to->size);
  if (!to->bytes) {
    return zest_status_message(ZEST_ERROR_MEMORY);
  }
  zest_status status = zest_decode_chunk(coder, &chunk, to->bytes, from.bytes, from.size);
  return status == ZEST_OK ? NULL : coder->message;
}

static size_t filter(unsigned flags, size_t count, const unsigned *words, size_t size,
                     size_t *capacity, void **bytes) {
  zest_chunk_coder coder = {.stream = zest_stream_open()};
  filter_settings settings;
  buffer made = {0};
  const char *fault = coder.stream ? read_settings(words, count, &settings)
                                   : zest_status_message(ZEST_ERROR_MEMORY);
  fault = fault ? fault : configure_coder(&coder, &settings);
  if (!fault) {
    fault = (flags & H5Z_FLAG_REVERSE ? decode : encode)(&coder, &settings, (buffer){*bytes, size},
                                                         &made);
  }
  hdf5_library hdf5;
  if (fault && hdf5_find_library(__builtin_return_address(0), &hdf5)) {
    hdf5_report(&hdf5, fault);
  }
  zest_stream_close(coder.stream);
  if (fault) {
    free(made.bytes);
    return 0;
  }
  free(*bytes);
  *bytes = made.bytes;
  *capacity = made.size;
  return made.size;
}

ZEST_API int H5PLget_plugin_type(void) { return H5PL_TYPE_FILTER; }

ZEST_API const void *H5PLget_plugin_info(void) {
  static const H5Z_class2_t description = {H5Z_CLASS_T_VERS,     FILTER_ID,
                                           .encoder_present = 1, .decoder_present = 1,
                                           .name = "zest",       .set_local = set_local,
                                           .filter = filter};
  return &description;
}
