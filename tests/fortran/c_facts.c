/* The sizes of zest.h's structs and the last of each set of constants, for the module to match. */
#include "zest.h"

#include <string.h>

void c_facts(int *to) {
  const int sizes[] = {sizeof(zest_result),  sizeof(zest_field),        sizeof(zest_params),
                       sizeof(zest_timing),  sizeof(zest_range),        sizeof(zest_header),
                       sizeof(zest_piece),   sizeof(zest_trailer_info), sizeof(zest_region),
                       sizeof(zest_window),  sizeof(zest_batch_item),   sizeof(zest_io),
                       sizeof(zest_summary), sizeof(zest_array)};
  const int constants[] = {ZEST_ERROR_IO,
                           ZEST_WARNING_TARGET_EXCEEDED,
                           ZEST_TARGET_RATIO,
                           ZEST_COMPLEX_DOUBLE,
                           ZEST_MODE_REVERSIBLE,
                           ZEST_EXEC_HIP,
                           ZEST_OPTION_NON_NEGATIVE,
                           ZEST_FIT_THOROUGH,
                           ZEST_CHECKSUM_PARALLEL,
                           ZEST_PIECE_SIZE_IS_BOUND,
                           ZEST_MEMORY_DEVICE,
                           ZEST_MAX_MINBITS,
                           ZEST_HEADER_MAX_BYTES,
                           ZEST_FOOTER_BYTES,
                           ZEST_MAX_AXES,
                           ZEST_ARRAY_HEADER_MAX_BYTES,
                           ZEST_LAYOUT_BIG_ENDIAN};
  memcpy(to, sizes, sizeof sizes);
  memcpy(to + sizeof sizes / sizeof *sizes, constants, sizeof constants);
}
