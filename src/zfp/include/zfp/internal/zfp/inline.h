/* For programs that compile their own copy of the bit stream's calls. */
#ifndef ZFP_INLINE_H
#define ZFP_INLINE_H

#ifndef inline_
#define inline_ static __inline__
#endif

#endif
