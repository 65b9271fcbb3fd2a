/* Not part of zfp.h, but some programs include it. */
#ifndef ZFP_MACROS_H
#define ZFP_MACROS_H

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
