/* A chunk's fill value, which is guessed if nobody has declared one.
 *
 * nccopy, xarray and Zarr's format 2 keep it where no codec can see it. A wrong guess only keeps
 * one more value exactly, whereas with none a mask of -999 would come back as other numbers. */
#ifndef ZEST_STORAGE_FILL_H
#define ZEST_STORAGE_FILL_H

#include <zest.h>

/* Declares `*fill` if it is finite. Otherwise the field's least or greatest value stands in, if it
 * is a customary marker. */
zest_status zest_declare_fill(zest_stream *stream, const uint64_t *fill, const zest_field *field,
                              const void *data);

#endif
