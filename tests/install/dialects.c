/* What zfp's headers offer beside the calls, in text that is both C89 and C++98. */
#include <zfp.h>
#include <zfp/internal/zfp/inline.h>
#include <zfp/internal/zfp/macros.h>
#include <zfp/internal/zfp/system.h>
#include <zfp/internal/zfp/types.h>

#if ZFP_VERSION != ZFP_MAKE_VERSION(1, 0, 1) || ZFP_VERSION != ZFP_MAKE_VERSION(1, 0, 1, 0)
#error "The version is not 1.0.1"
#endif

extern_ size_t encode_line(zfp_stream *restrict_ stream);

inline_ uint64 at_most(uint64 value) { return MIN(value, UINT64C(0x100000000)); }

size_t encode_line(zfp_stream *restrict_ stream) {
  static cache_align_(float line[4]);
  typedef char is_aligned[__alignof__(line) == ZFP_CACHE_LINE_SIZE ? 1 : -1];
  return sizeof(is_aligned) * at_most(zfp_encode_block_float_1(stream, line));
}
