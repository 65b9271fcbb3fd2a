/* The filter's parameters, which HDF5 calls cd_values: the user's request, and then what the filter
 * learns of the data set. They are stored in the file; docs/format.md has the words. */
#ifndef ZEST_HDF5_SETTINGS_H
#define ZEST_HDF5_SETTINGS_H

#include "storage/chunk.h"

#include <stdbool.h>

enum { FILTER_ID = 41333, SETTINGS_VERSION = 1 };

enum {
  OPTION_NO_FIT = 1,
  OPTION_THOROUGH = 2,
  OPTION_NON_NEGATIVE = 4,
  OPTION_CHECKSUM = 8,
  OPTION_FILL = 16,
  OPTION_NO_INDEX = 32,
  OPTION_SEPARATE_SHIFT = 8, /* then a bit for each of the first axes, and of the last ones */
  NAMED_AXES = 12
};

/* Words that the user leaves out are zeros. */
typedef struct __attribute__((packed)) filter_request {
  uint32_t version;
  uint32_t goal;
  uint32_t digits; /* the goal's number is digits / 10^places, which a command line can spell */
  int32_t places;
  uint32_t options;
  uint32_t pointwise; /* in billionths */
  double fill;
} filter_request;

enum { CHUNK_BIG_ENDIAN = 1, CHUNK_HAS_FILL = 2 };

/* As it is stored, up to the last of the chunk's sizes. */
typedef struct __attribute__((packed)) filter_settings {
  filter_request request;
  uint8_t type;
  uint8_t flags;
  uint8_t dims;
  uint8_t separate;
  uint64_t fill; /* in the type of the values' parts, and little-endian */
  uint32_t size[ZEST_MAX_AXES];
} filter_settings;

enum { MOST_WORDS = sizeof(filter_settings) / sizeof(unsigned) };

/* These return NULL, or else a sentence that names the fault. A request may be followed by what was
 * learnt of another data set, as when h5repack changes the chunks; that is dropped. */
const char *read_request(const unsigned *words, size_t count, filter_settings *settings);
const char *read_settings(const unsigned *words, size_t count, filter_settings *settings);
const char *configure_coder(zest_chunk_coder *coder, const filter_settings *settings);

/* Returns the count of words. */
size_t write_settings(const filter_settings *settings, unsigned words[MOST_WORDS]);

/* As zest_shape_chunk takes them; one that a data set of this rank lacks is left beyond it. */
uint64_t separate_axes(const filter_request *request, unsigned rank);

zest_array chunk_of(const filter_settings *settings);

#endif
