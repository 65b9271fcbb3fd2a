/* The release of zfp whose interface zest's libzfp offers. */
#ifndef ZFP_VERSION_H
#define ZFP_VERSION_H

/* ZFP_MAKE_VERSION is variadic, which C89 and C++98 allow only in a system's header. */
#pragma GCC system_header

/* Defined only by zest's headers, which also have zfp_exec_hip. */
#define ZFP_IS_ZEST 1

#define ZFP_VERSION_MAJOR 1
#define ZFP_VERSION_MINOR 0
#define ZFP_VERSION_PATCH 1
#define ZFP_VERSION_TWEAK 0
#define ZFP_VERSION_STRING "1.0.1"
#define ZFP_CODEC 5

#define ZFP_MAKE_FULLVERSION(major, minor, patch, tweak)                                           \
  ((major)*0x1000 + (minor)*0x100 + (patch)*0x10 + (tweak))
#define ZFP_VERSION                                                                                \
  ZFP_MAKE_FULLVERSION(ZFP_VERSION_MAJOR, ZFP_VERSION_MINOR, ZFP_VERSION_PATCH, ZFP_VERSION_TWEAK)

/* zfp 1.0.0 takes a fourth number here, and 1.0.1 does not. Both are accepted. */
#define ZFP_MAKE_VERSION(...) ZFP_FIRST_FOUR_(__VA_ARGS__, 0, 0)
#define ZFP_FIRST_FOUR_(major, minor, patch, tweak, ...)                                           \
  ZFP_MAKE_FULLVERSION(major, minor, patch, tweak)

#define _zfp_str_(text) #text
#define _zfp_str(macro) _zfp_str_(macro)
#define ZFP_MAKE_VERSION_STRING(major, minor, patch)                                               \
  _zfp_str(major) "." _zfp_str(minor) "." _zfp_str(patch)
#define ZFP_MAKE_FULLVERSION_STRING(major, minor, patch, tweak)                                    \
  ZFP_MAKE_VERSION_STRING(major, minor, patch) "." _zfp_str(tweak)

#endif
