#include "library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define SYMBOL(name)                                                                               \
  { #name, offsetof(hdf5_library, name) }

static const struct {
  const char *name;
  size_t offset;
} symbols[] = {SYMBOL(H5Epush2),         SYMBOL(H5Pfill_value_defined),
               SYMBOL(H5Pget_chunk),     SYMBOL(H5Pget_fill_value),
               SYMBOL(H5Pget_filter2),   SYMBOL(H5Pmodify_filter),
               SYMBOL(H5Tclose),         SYMBOL(H5Tconvert),
               SYMBOL(H5Tcopy),          SYMBOL(H5Tequal),
               SYMBOL(H5Tget_class),     SYMBOL(H5Tget_ebias),
               SYMBOL(H5Tget_fields),    SYMBOL(H5Tget_member_type),
               SYMBOL(H5Tget_nmembers),  SYMBOL(H5Tget_order),
               SYMBOL(H5Tget_precision), SYMBOL(H5Tget_sign),
               SYMBOL(H5Tget_size),      SYMBOL(H5Tget_super),
               SYMBOL(H5E_ERR_CLS_g),    SYMBOL(H5E_PLINE_g),
               SYMBOL(H5E_CANTFILTER_g), SYMBOL(H5T_NATIVE_DOUBLE_g)};

enum { SYMBOLS = sizeof symbols / sizeof *symbols };
_Static_assert(SYMBOLS * sizeof(void *) == sizeof(hdf5_library), "every member must be listed");

bool hdf5_find_library(const void *caller, hdf5_library *library) {
  Dl_info place;
  struct link_map *object;
  if (!dladdr1(caller, &place, (void **)&object, RTLD_DL_LINKMAP)) {
    return false;
  }
  void *handle = dlopen(object->l_name[0] ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) {
    return false;
  }
  /* A program that names one of HDF5's variables holds the copy that the library then uses. */
  bool is_programs = dlsym(RTLD_DEFAULT, "H5Epush2") == dlsym(handle, "H5Epush2");
  /* This function came with 1.10, as did identifiers of 64 bits. */
  bool found = dlsym(handle, "H5Dflush");
  for (size_t number = 0; number < SYMBOLS && found; number++) {
    void *address = dlsym(is_programs ? RTLD_DEFAULT : handle, symbols[number].name);
    memcpy((char *)library + symbols[number].offset, &address, sizeof address);
    found = address;
  }
  dlclose(handle);
  return found;
}

void hdf5_report(const hdf5_library *library, const char *sentence) {
  library->H5Epush2(H5E_DEFAULT, "zest", "the zest filter", 0, *library->H5E_ERR_CLS_g,
                    *library->H5E_PLINE_g, *library->H5E_CANTFILTER_g, "zest: %s", sentence);
}
