/* What the filter learns of a data set as that is created. */
#ifndef ZEST_HDF5_DATA_SET_H
#define ZEST_HDF5_DATA_SET_H

#include "library.h"
#include "settings.h"

/* Adds the type, byte order, fill value and chunk shape to the request in `settings`. Returns NULL,
 * or else a sentence that names the fault. */
const char *describe_data_set(const hdf5_library *hdf5, hid_t properties, hid_t type,
                              zest_chunk_coder *coder, filter_settings *settings);

#endif
