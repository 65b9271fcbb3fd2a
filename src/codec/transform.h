/* The decorrelating transforms and negabinary. They are macros so that one text serves 32- and
 * 64-bit scalars and SIMD vectors. Operands are unsigned, so sums wrap; `half` names a function
 * that shifts one right, keeping the sign. */
#ifndef ZEST_CODEC_TRANSFORM_H
#define ZEST_CODEC_TRANSFORM_H

#define ZEST_LIFT_LOSSY(half, a, b, c, d)                                                          \
  do {                                                                                             \
    (a) = half((a) + (d));                                                                         \
    (d) -= (a);                                                                                    \
    (c) = half((c) + (b));                                                                         \
    (b) -= (c);                                                                                    \
    (a) = half((a) + (c));                                                                         \
    (c) -= (a);                                                                                    \
    (d) = half((d) + (b));                                                                         \
    (b) -= (d);                                                                                    \
    (d) += half(b);                                                                                \
    (b) -= half(d);                                                                                \
  } while (0)

/* (sum, difference) = (difference + sum, difference - sum) */
#define ZEST_BUTTERFLY(sum, difference)                                                            \
  do {                                                                                             \
    __typeof__((sum) + (sum)) zest_total = (difference) + (sum);                                   \
    (difference) -= (sum);                                                                         \
    (sum) = zest_total;                                                                            \
  } while (0)

#define ZEST_UNLIFT_LOSSY(half, a, b, c, d)                                                        \
  do {                                                                                             \
    (b) += half(d);                                                                                \
    (d) -= half(b);                                                                                \
    ZEST_BUTTERFLY(b, d);                                                                          \
    ZEST_BUTTERFLY(c, a);                                                                          \
    ZEST_BUTTERFLY(b, c);                                                                          \
    ZEST_BUTTERFLY(d, a);                                                                          \
  } while (0)

#define ZEST_LIFT_REVERSIBLE(a, b, c, d)                                                           \
  do {                                                                                             \
    (d) -= (c);                                                                                    \
    (c) -= (b);                                                                                    \
    (b) -= (a);                                                                                    \
    (d) -= (c);                                                                                    \
    (c) -= (b);                                                                                    \
    (d) -= (c);                                                                                    \
  } while (0)

#define ZEST_UNLIFT_REVERSIBLE(a, b, c, d)                                                         \
  do {                                                                                             \
    (d) += (c);                                                                                    \
    (c) += (b);                                                                                    \
    (d) += (c);                                                                                    \
    (b) += (a);                                                                                    \
    (c) += (b);                                                                                    \
    (d) += (c);                                                                                    \
  } while (0)

/* `mask` is ZEST_NEGABINARY_MASK cut to the operand's width. */
#define ZEST_NEGABINARY_MASK 0xaaaaaaaaaaaaaaaaULL
#define ZEST_TO_NEGABINARY(integer, mask) (((integer) + (mask)) ^ (mask))
#define ZEST_FROM_NEGABINARY(digits, mask) (((digits) ^ (mask)) - (mask))

#endif
