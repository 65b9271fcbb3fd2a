/* The short type names in which zfp's interface is written. */
#ifndef ZFP_TYPES_H
#define ZFP_TYPES_H

#include <inttypes.h>
#include <stddef.h>
#if defined(__cplusplus) && __cplusplus >= 201103L
#include <cinttypes>
#endif

/* long has 64 bits wherever zest runs. */
#define ZFP_LP64 1

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

typedef int8_t int8;
typedef int16_t int16;
typedef int32_t int32;
typedef int64_t int64;
typedef uint8_t uint8;
typedef uint16_t uint16;
typedef uint32_t uint32;
typedef uint64_t uint64;

#define INT64C(number) INT64_C(number)
#define UINT64C(number) UINT64_C(number)
#define INT64PRId PRId64
#define INT64PRIi PRIi64
#define INT64SCNd SCNd64
#define INT64SCNi SCNi64
#define UINT64PRIo PRIo64
#define UINT64PRIu PRIu64
#define UINT64PRIx PRIx64
#define UINT64SCNo SCNo64
#define UINT64SCNu SCNu64
#define UINT64SCNx SCNx64

#define _zfp_cat_(left, right) left##right
#define _zfp_cat(left, right) _zfp_cat_(left, right)

#endif
