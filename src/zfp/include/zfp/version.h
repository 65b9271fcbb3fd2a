/* The release of zfp whose interface zest's libzfp offers. */
#ifndef ZFP_VERSION_H
#define ZFP_VERSION_H

/* Defined only by zest's headers, which also have zfp_exec_hip. */
#define ZFP_IS_ZEST 1

#define ZFP_VERSION_MAJOR 1
#define ZFP_VERSION_MINOR 0
#define ZFP_VERSION_PATCH 0
#define ZFP_VERSION_TWEAK 0
#define ZFP_VERSION_STRING "1.0.0"
#define ZFP_CODEC 5

#define ZFP_MAKE_FULLVERSION(major, minor, patch, tweak)                                           \
  ((major)*0x1000 + (minor)*0x100 + (patch)*0x10 + (tweak))
#define ZFP_VERSION                                                                                \
  ZFP_MAKE_FULLVERSION(ZFP_VERSION_MAJOR, ZFP_VERSION_MINOR, ZFP_VERSION_PATCH, ZFP_VERSION_TWEAK)

/* zfp 1.0.0 takes a fourth number here, and 1.0.1 does not. Both are accepted. */
#define ZFP_MAKE_VERSION(...) ZFP_FIRST_FOUR_(__VA_ARGS__, 0, 0)
#define ZFP_FIRST_FOUR_(major, minor, patch, tweak, ...)                                           \
  ZFP_MAKE_FULLVERSION(major, minor, patch, tweak)

#define ZFP_QUOTE_(text) #text
#define ZFP_MAKE_VERSION_STRING(major, minor, patch)                                               \
  ZFP_QUOTE_(major) "." ZFP_QUOTE_(minor) "." ZFP_QUOTE_(patch)
#define ZFP_MAKE_FULLVERSION_STRING(major, minor, patch, tweak)                                    \
  ZFP_MAKE_VERSION_STRING(major, minor, patch) "." ZFP_QUOTE_(tweak)

#endif
