#include "command/foreign.h"

#include <ctype.h>

#define DECODE "is already compressed; give it with -z to decode it"
#define UNPACK "; unpack it first"
#define EXTRACT "; save one variable as raw or .npy"

static bool starts_with_text(const input *file) {
  enum { SAMPLE_BYTES = 32 };
  size_t end = smaller(file->head_size, SAMPLE_BYTES);
  size_t at = input_starts_with(file, "\xef\xbb\xbf") ? 3 : 0;
  bool has_gap = false;
  for (; at < end && (isprint(file->head[at]) || isspace(file->head[at])); at++) {
    has_gap |= isspace(file->head[at]) || file->head[at] == ',';
  }
  return at == end && has_gap && at >= SAMPLE_BYTES / 2;
}

const char *foreign_format(const input *file) {
  static const struct {
    const char *magic;
    const char *advice;
  } formats[] = {
      {"zfp\x05", DECODE},
      {ARRAY_MAGIC, DECODE},
      {"zfpc", "is a zfpc container; unpack it with the zfpc package"},
      {"\x89HDF", "is an HDF5 or NetCDF-4 file" EXTRACT},
      {"\x0e\x03\x13\x01", "is an HDF4 file" EXTRACT},
      {"CDF\x01", "is a NetCDF file" EXTRACT},
      {"CDF\x02", "is a NetCDF file" EXTRACT},
      {"CDF\x05", "is a NetCDF file (CDF-5)" EXTRACT},
      {"GRIB", "is a GRIB file" EXTRACT},
      {"SIMPLE  =", "is a FITS file" EXTRACT},
      {"MATLAB ", "is a MATLAB file" EXTRACT},
      {"# vtk", "is a VTK file" EXTRACT},
      {"PK\x03\x04", "is a zip or .npz archive" UNPACK},
      {"7z\xbc\xaf\x27\x1c", "is a 7-Zip archive" UNPACK},
      {"\x1f\x8b\x08", "is compressed with gzip" UNPACK},
      {"\xfd"
       "7zXZ",
       "is compressed with xz" UNPACK},
      {"BZh", "is compressed with bzip2" UNPACK},
      {"\x28\xb5\x2f\xfd", "is compressed with zstd" UNPACK},
      {"\x04\x22\x4d\x18", "is compressed with lz4" UNPACK},
  };
  for (size_t at = 0; at < COUNT_OF(formats); at++) {
    if (input_starts_with(file, formats[at].magic)) {
      return formats[at].advice;
    }
  }
  return starts_with_text(file) ? "looks like text; save its numbers as raw or .npy" : NULL;
}
