#include "settings.h"

#include "storage/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_words(unsigned dims) {
  return offsetof(filter_settings, size) / sizeof(unsigned) + dims;
}

const char *read_request(const unsigned *words, size_t count, filter_settings *settings) {
  filter_request *request = &settings->request;
  *settings = (filter_settings){.request.version = SETTINGS_VERSION};
  if (count) {
    size_t size = count * sizeof *words;
    memcpy(request, words, size < sizeof *request ? size : sizeof *request);
  }
  if (request->version != SETTINGS_VERSION) {
    return "The filter's first parameter is the version of the rest, and this zest knows only 1.";
  }
  if (request->goal != ZEST_CHUNK_LOSSLESS && count < 3) {
    return "A lossy mode needs its number: the parameters are 1, mode, digits, decimal places.";
  }
  uint32_t flags = request->options % (1 << OPTION_SEPARATE_SHIFT);
  if (flags >= 2 * OPTION_NO_INDEX || (flags & OPTION_NO_FIT && flags & OPTION_THOROUGH)) {
    return "The filter's fifth parameter has options that are unknown, or exclude each other.";
  }
  return NULL;
}

const char *read_settings(const unsigned *words, size_t count, filter_settings *settings) {
  const char *fault = read_request(words, count, settings);
  if (fault) {
    return fault;
  }
  if (count >= count_words(0) && count <= MOST_WORDS) {
    memcpy(settings, words, count * sizeof *words);
  }
  bool is_whole = count == count_words(settings->dims) && count <= MOST_WORDS && settings->dims &&
                  zest_type_size(settings->type);
  int64_t bytes = ZEST_LARGEST_VALUE_BYTES;
  for (unsigned axis = 0; axis < settings->dims && is_whole; axis++) {
    is_whole = settings->size[axis] && !__builtin_mul_overflow(bytes, settings->size[axis], &bytes);
  }
  return is_whole ? NULL : "The filter's parameters do not describe the data set's chunks.";
}

size_t write_settings(const filter_settings *settings, unsigned words[MOST_WORDS]) {
  memcpy(words, settings, sizeof *settings);
  return count_words(settings->dims);
}

uint64_t separate_axes(const filter_request *request, unsigned rank) {
  uint64_t named = request->options >> OPTION_SEPARATE_SHIFT;
  uint64_t last = named >> NAMED_AXES << rank;
  uint64_t beyond = last % (1 << NAMED_AXES) ? (uint64_t)1 << rank : 0;
  return named % (1 << NAMED_AXES) | last >> NAMED_AXES | beyond;
}

zest_array chunk_of(const filter_settings *settings) {
  zest_array chunk = {settings->type, settings->dims, .separate = settings->separate,
                      .layout = settings->flags & CHUNK_BIG_ENDIAN ? ZEST_LAYOUT_BIG_ENDIAN : 0};
  for (unsigned axis = 0; axis < chunk.dims; axis++) {
    chunk.size[axis] = settings->size[axis];
  }
  return chunk;
}

/* strtod rounds correctly, and with no decimal point it needs no locale. */
static zest_chunk_mode mode_of(const filter_request *request) {
  char text[32];
  snprintf(text, sizeof text, "%ue%lld", request->digits, -(long long)request->places);
  return (zest_chunk_mode){request->goal, strtod(text, NULL)};
}

const char *configure_coder(zest_chunk_coder *coder, const filter_settings *settings) {
  coder->mode = mode_of(&settings->request);
  coder->has_fill = settings->flags & CHUNK_HAS_FILL;
  coder->fill = settings->fill;
  coder->remembers = true;
  zest_stream *stream = coder->stream;
  uint32_t options = settings->request.options;
  zest_fit_effort fit = options & OPTION_NO_FIT     ? ZEST_FIT_OFF
                        : options & OPTION_THOROUGH ? ZEST_FIT_THOROUGH
                                                    : ZEST_FIT_FAST;
  zest_stream_set_option(stream, ZEST_OPTION_FIT, fit);
  zest_stream_set_option(stream, ZEST_OPTION_KEEP_MISSING, 1);
  zest_stream_set_option(stream, ZEST_OPTION_INDEX, !(options & OPTION_NO_INDEX));
  zest_stream_set_option(stream, ZEST_OPTION_NON_NEGATIVE, (options & OPTION_NON_NEGATIVE) != 0);
  zest_stream_set_option(stream, ZEST_OPTION_CHECKSUM,
                         options & OPTION_CHECKSUM ? ZEST_CHECKSUM_CHAINED : ZEST_CHECKSUM_OFF);
  return zest_stream_set_pointwise(stream, settings->request.pointwise / 1e9) == ZEST_OK
             ? NULL
             : zest_stream_error(stream);
}
