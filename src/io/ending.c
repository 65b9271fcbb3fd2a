#include "io/ending.h"

zest_status zest_write_ending(zest_stream *stream, const zest_io *io, uint64_t bits,
                              zest_trailer *trailer, bool with_trailer, zest_summary *summary) {
  static const uint8_t zeros[8];
  uint64_t used = zest_whole_bytes(bits);
  uint64_t padding = zest_padded_bytes(bits) - used;
  uint64_t trailer_bytes = 0;
  if (with_trailer) {
    ZEST_TRY(zest_lay_out_trailer(stream, trailer, bits, &trailer_bytes));
    ZEST_TRY(
        zest_store_trailer(stream, trailer, padding, (zest_destination){.io = io, .offset = used}));
    summary->trailer = trailer->info;
  } else {
    ZEST_TRY(zest_write_file(stream, io, used, zeros, padding));
  }
  summary->params = trailer->field.params;
  summary->size = used + padding + trailer_bytes;
  summary->fixed_rate = zest_is_fixed_rate(&trailer->field.coding);
  return ZEST_OK;
}
