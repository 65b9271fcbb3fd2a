/* Spellings that suit every dialect of C and C++. Programs written for zfp get them from zfp.h. */
#ifndef ZFP_SYSTEM_H
#define ZFP_SYSTEM_H

#ifdef __cplusplus
#define extern_ extern "C"
#else
#define extern_ extern
#endif

#if !defined(__STDC_VERSION__) || __STDC_VERSION__ < 199901L
#define restrict_
#else
#define restrict_ restrict
#endif

/* cache_align_(float block[64]) aligns to this many bytes. A program may define it as 0 for none.
 */
#ifndef ZFP_CACHE_LINE_SIZE
#define ZFP_CACHE_LINE_SIZE 256
#endif

#if ZFP_CACHE_LINE_SIZE
#define cache_align_(declaration) declaration __attribute__((aligned(ZFP_CACHE_LINE_SIZE)))
#else
#define cache_align_(declaration) declaration
#endif

#endif
