// zest_is_missing in three instructions, with no branch.
#pragma once

#include "codec/values.h"
#include "gpu/kernels/common/bits.cuh"

// For a coding that is floating or has a fill value, or had one that the field does not hold.
template <class Word>
struct MissingTest {
  Word exponent;
  Word fill;

  MEMBER explicit MissingTest(const zest_coding &coding)
      : exponent(opaque(coding.floating ? infinity() : 0)),
        fill(opaque(coding.has_fill || !coding.floating ? (Word)coding.fill : infinity())) {}

  MEMBER static Word infinity() { return (Word)zest_infinity_bits(Width<Word>::bits); }

  MEMBER bool operator()(Word value) const {
    return ((value & exponent) == infinity()) | (value == fill);
  }
};
