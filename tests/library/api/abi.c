/* Programs that were built against a release rely on these numbers. A change fails the build. */
#include "zest.h"

#define PIN(expression, value)                                                                     \
  _Static_assert((expression) == (value), #expression " is part of the ABI")

PIN(sizeof(zest_result), 64);
PIN(offsetof(zest_result, size), 0);
PIN(offsetof(zest_result, bits), 8);
PIN(offsetof(zest_result, status), 16);
PIN(offsetof(zest_result, warnings), 20);

PIN(sizeof(zest_field), 96);
PIN(offsetof(zest_field, type), 0);
PIN(offsetof(zest_field, dims), 4);
PIN(offsetof(zest_field, size), 8);
PIN(offsetof(zest_field, stride), 40);

PIN(sizeof(zest_params), 16);
PIN(offsetof(zest_params, minbits), 0);
PIN(offsetof(zest_params, maxbits), 4);
PIN(offsetof(zest_params, maxprec), 8);
PIN(offsetof(zest_params, minexp), 12);

PIN(sizeof(zest_timing), 64);
PIN(offsetof(zest_timing, setup), 0);
PIN(offsetof(zest_timing, transfers), 8);
PIN(offsetof(zest_timing, kernels), 16);

PIN(sizeof(zest_range), 64);
PIN(offsetof(zest_range, min), 0);
PIN(offsetof(zest_range, max), 8);
PIN(offsetof(zest_range, missing), 16);

PIN(sizeof(zest_header), 160);
PIN(offsetof(zest_header, field), 0);
PIN(offsetof(zest_header, params), 96);
PIN(offsetof(zest_header, bits), 112);
PIN(offsetof(zest_header, promises_trailer), 116);
PIN(offsetof(zest_header, min_size), 120);

PIN(sizeof(zest_piece), 80);
PIN(offsetof(zest_piece, bit), 0);
PIN(offsetof(zest_piece, trailer), 8);
PIN(offsetof(zest_piece, origin), 16);
PIN(offsetof(zest_piece, flags), 48);

PIN(sizeof(zest_trailer_info), 64);
PIN(offsetof(zest_trailer_info, stream_bits), 0);
PIN(offsetof(zest_trailer_info, index_bytes), 8);
PIN(offsetof(zest_trailer_info, missing_bytes), 16);
PIN(offsetof(zest_trailer_info, missing_values), 24);
PIN(offsetof(zest_trailer_info, has_checksum), 32);

PIN(sizeof(zest_region), 160);
PIN(offsetof(zest_region, origin), 0);
PIN(offsetof(zest_region, box), 32);
PIN(offsetof(zest_region, window), 128);

PIN(sizeof(zest_window), 64);
PIN(offsetof(zest_window, first_block_bit), 0);
PIN(offsetof(zest_window, offset), 8);
PIN(offsetof(zest_window, trailer), 16);

PIN(sizeof(zest_array), 176);
PIN(offsetof(zest_array, type), 0);
PIN(offsetof(zest_array, dims), 4);
PIN(offsetof(zest_array, size), 8);
PIN(offsetof(zest_array, stride), 72);
PIN(offsetof(zest_array, separate), 136);
PIN(offsetof(zest_array, layout), 140);
PIN(offsetof(zest_array, fill), 144);

PIN(sizeof(zest_batch_item), 32);
PIN(offsetof(zest_batch_item, data), 0);
PIN(offsetof(zest_batch_item, buffer), 8);
PIN(offsetof(zest_batch_item, size), 16);

PIN(sizeof(zest_io), 64);
PIN(offsetof(zest_io, user), 0);
PIN(offsetof(zest_io, read), 8);
PIN(offsetof(zest_io, write), 16);
PIN(offsetof(zest_io, start), 24);
PIN(offsetof(zest_io, size), 32);

PIN(sizeof(zest_summary), 160);
PIN(offsetof(zest_summary, params), 0);
PIN(offsetof(zest_summary, trailer), 16);
PIN(offsetof(zest_summary, size), 80);
PIN(offsetof(zest_summary, left_over), 88);
PIN(offsetof(zest_summary, warnings), 96);
PIN(offsetof(zest_summary, fixed_rate), 100);
PIN(offsetof(zest_summary, needs_seeking), 104);

PIN(ZEST_OK, 0);
PIN(ZEST_ERROR_ARGUMENT, 1);
PIN(ZEST_ERROR_LIMIT, 2);
PIN(ZEST_ERROR_CAPACITY, 3);
PIN(ZEST_ERROR_TRUNCATED, 4);
PIN(ZEST_ERROR_CORRUPT, 5);
PIN(ZEST_ERROR_MISMATCH, 6);
PIN(ZEST_ERROR_CHECKSUM, 7);
PIN(ZEST_ERROR_UNAVAILABLE, 8);
PIN(ZEST_ERROR_UNSUPPORTED, 9);
PIN(ZEST_ERROR_MEMORY, 10);
PIN(ZEST_ERROR_DEVICE, 11);
PIN(ZEST_ERROR_IO, 12);

PIN(ZEST_WARNING_NONFINITE, 1);
PIN(ZEST_WARNING_TOLERANCE, 2);
PIN(ZEST_WARNING_INTEGER_RANGE, 4);
PIN(ZEST_WARNING_TOLERANCE_IGNORED, 8);
PIN(ZEST_WARNING_OVERFLOW, 16);
PIN(ZEST_WARNING_DECODES_AS_FILL, 32);
PIN(ZEST_WARNING_SMALL_INTEGERS, 64);
PIN(ZEST_WARNING_PIECE_ORIGIN, 128);
PIN(ZEST_WARNING_TRAILER_ABSENT, 256);
PIN(ZEST_WARNING_LEFT_OVER, 512);
PIN(ZEST_WARNING_UNDECLARED_FILL, 1024);
PIN(ZEST_WARNING_TARGET_EXCEEDED, 2048);

PIN(ZEST_TARGET_PSNR, 1);
PIN(ZEST_TARGET_RATIO, 2);

PIN(ZEST_INT32, 1);
PIN(ZEST_INT64, 2);
PIN(ZEST_FLOAT, 3);
PIN(ZEST_DOUBLE, 4);
PIN(ZEST_INT8, 5);
PIN(ZEST_UINT8, 6);
PIN(ZEST_INT16, 7);
PIN(ZEST_UINT16, 8);
PIN(ZEST_UINT32, 9);
PIN(ZEST_UINT64, 10);
PIN(ZEST_FLOAT16, 11);
PIN(ZEST_BFLOAT16, 12);
PIN(ZEST_COMPLEX_FLOAT, 13);
PIN(ZEST_COMPLEX_DOUBLE, 14);

PIN(ZEST_MAX_AXES, 8);
PIN(ZEST_ARRAY_HEADER_MAX_BYTES, 112);
PIN(ZEST_LAYOUT_X_FIRST, 1);
PIN(ZEST_LAYOUT_BIG_ENDIAN, 2);
PIN(ZEST_LAYOUT_MASKED, 4);

PIN(ZEST_MODE_EXPERT, 1);
PIN(ZEST_MODE_RATE, 2);
PIN(ZEST_MODE_PRECISION, 3);
PIN(ZEST_MODE_ACCURACY, 4);
PIN(ZEST_MODE_REVERSIBLE, 5);

PIN(ZEST_EXEC_SERIAL, 0);
PIN(ZEST_EXEC_OMP, 1);
PIN(ZEST_EXEC_CUDA, 2);
PIN(ZEST_EXEC_HIP, 3);

PIN(ZEST_OPTION_HEADER, 1);
PIN(ZEST_OPTION_THREADS, 2);
PIN(ZEST_OPTION_CHUNK, 3);
PIN(ZEST_OPTION_INDEX, 4);
PIN(ZEST_OPTION_CHECKSUM, 5);
PIN(ZEST_OPTION_KEEP_MISSING, 6);
PIN(ZEST_OPTION_EXPECT_TRAILER, 7);
PIN(ZEST_OPTION_DEVICE_MEMORY, 8);
PIN(ZEST_OPTION_TIMING, 9);
PIN(ZEST_OPTION_FIT, 10);
PIN(ZEST_OPTION_EMPTY_TRAILER, 11);
PIN(ZEST_OPTION_NON_NEGATIVE, 12);

PIN(ZEST_FIT_OFF, 0);
PIN(ZEST_FIT_FAST, 1);
PIN(ZEST_FIT_THOROUGH, 2);
PIN(ZEST_CHECKSUM_OFF, 0);
PIN(ZEST_CHECKSUM_CHAINED, 1);
PIN(ZEST_CHECKSUM_PARALLEL, 2);

PIN(ZEST_PIECE_SIZE_IS_BOUND, 1);

PIN(ZEST_MEMORY_PINNED, 1);
PIN(ZEST_MEMORY_DEVICE, 2);

PIN(ZEST_HEADER_MAX_BYTES, 19);
PIN(ZEST_FOOTER_BYTES, 32);
