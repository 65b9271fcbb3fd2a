/* The part of HDF5's binary interface that the filter uses, which is the same from 1.10 to 2.x.
 *
 * A process may hold several copies of HDF5, as the wheels of h5py and netCDF4 each bring one, and
 * an identifier means something only to the copy that made it. So the plugin links none. Each
 * callback looks these functions up in the library that called it. */
#ifndef ZEST_HDF5_LIBRARY_H
#define ZEST_HDF5_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t hid_t;

enum { H5T_INTEGER = 0, H5T_FLOAT = 1, H5T_COMPOUND = 6, H5T_COMPLEX = 11 };
enum { H5T_ORDER_LE = 0, H5T_ORDER_BE = 1 };
enum { H5T_SGN_2 = 1 };
enum { H5D_FILL_VALUE_USER_DEFINED = 2 };
enum { H5Z_FILTER_SHUFFLE = 2, H5Z_FILTER_FLETCHER32 = 3 };
enum { H5Z_FLAG_REVERSE = 0x100, H5Z_CLASS_T_VERS = 1, H5PL_TYPE_FILTER = 0 };
enum { H5P_DEFAULT = 0, H5E_DEFAULT = 0, H5S_MAX_RANK = 32 };

typedef struct H5Z_class2_t {
  int version;
  int id;
  unsigned encoder_present;
  unsigned decoder_present;
  const char *name;
  int (*can_apply)(hid_t properties, hid_t type, hid_t space);
  int (*set_local)(hid_t properties, hid_t type, hid_t space);
  size_t (*filter)(unsigned flags, size_t count, const unsigned *words, size_t size,
                   size_t *capacity, void **buffer);
} H5Z_class2_t;

typedef struct hdf5_library {
  int (*H5Epush2)(hid_t stack, const char *file, const char *function, unsigned line,
                  hid_t error_class, hid_t major, hid_t minor, const char *format, ...);
  int (*H5Pfill_value_defined)(hid_t properties, int *status);
  int (*H5Pget_chunk)(hid_t properties, int most_axes, uint64_t *size);
  int (*H5Pget_fill_value)(hid_t properties, hid_t type, void *value);
  int (*H5Pget_filter2)(hid_t properties, unsigned position, unsigned *flags, size_t *count,
                        unsigned *words, size_t name_size, char *name, unsigned *configuration);
  int (*H5Pmodify_filter)(hid_t properties, int filter, unsigned flags, size_t count,
                          const unsigned *words);
  int (*H5Tclose)(hid_t type);
  int (*H5Tconvert)(hid_t from, hid_t to, size_t count, void *values, void *background,
                    hid_t properties);
  hid_t (*H5Tcopy)(hid_t type);
  int (*H5Tequal)(hid_t one, hid_t other);
  int (*H5Tget_class)(hid_t type);
  int (*H5Tget_fields)(hid_t type, size_t *sign_place, size_t *exponent_place,
                       size_t *exponent_bits, size_t *fraction_place, size_t *fraction_bits);
  hid_t (*H5Tget_member_type)(hid_t type, unsigned member);
  int (*H5Tget_nmembers)(hid_t type);
  int (*H5Tget_order)(hid_t type);
  size_t (*H5Tget_ebias)(hid_t type);
  size_t (*H5Tget_precision)(hid_t type);
  int (*H5Tget_sign)(hid_t type);
  size_t (*H5Tget_size)(hid_t type);
  hid_t (*H5Tget_super)(hid_t type);
  const hid_t *H5E_ERR_CLS_g;
  const hid_t *H5E_PLINE_g;
  const hid_t *H5E_CANTFILTER_g;
  const hid_t *H5T_NATIVE_DOUBLE_g;
} hdf5_library;

/* `caller` is a callback's return address. False if the code there is HDF5 1.8 or older, or is
 * linked statically. */
bool hdf5_find_library(const void *caller, hdf5_library *library);

/* Puts a sentence on HDF5's error stack, which its next call clears. */
void hdf5_report(const hdf5_library *library, const char *sentence);

#endif
