// Takes a block's integers to negabinary coefficients in coding order, and back.
#pragma once

#include "codec/order.h"
#include "codec/transform.h"
#include "gpu/kernels/common/team.cuh"

template <class Word>
DEVICE Word halve(Word word) {
  return (Word)((typename Width<Word>::Signed)word >> 1);
}

// Transforms the lines whose values are `Step` apart.
template <bool Reversible, int Step, class Word, int Values>
DEVICE void lift_lines(Word (&v)[Values]) {
  if constexpr (Step < Values) {
    UNROLLED for (int i = 0; i < Values; i++) {
      if (!(i & 3 * Step)) {
        if constexpr (Reversible) {
          ZEST_LIFT_REVERSIBLE(v[i], v[i + Step], v[i + 2 * Step], v[i + 3 * Step]);
        } else {
          ZEST_LIFT_LOSSY(halve, v[i], v[i + Step], v[i + 2 * Step], v[i + 3 * Step]);
        }
      }
    }
  }
}

template <bool Reversible, int Step, class Word, int Values>
DEVICE void unlift_lines(Word (&v)[Values]) {
  if constexpr (Step < Values) {
    UNROLLED for (int i = 0; i < Values; i++) {
      if (!(i & 3 * Step)) {
        if constexpr (Reversible) {
          ZEST_UNLIFT_REVERSIBLE(v[i], v[i + Step], v[i + 2 * Step], v[i + 3 * Step]);

        } else {
          ZEST_UNLIFT_LOSSY(halve, v[i], v[i + Step], v[i + 2 * Step], v[i + 3 * Step]);
        }
      }
    }
  }
}

// The three ways in which a 4D team holds a block: the place of a member's value i.
struct SlicesOfXY {
  u32 member;
  MEMBER u32 operator()(int i) const { return 32 * member + i; }
};

struct SlicesOfZW {
  u32 member;
  MEMBER u32 operator()(int i) const { return 2 * member + i / 16 + 16 * (i % 16); }
};

struct CodingOrder {
  u32 member;
  MEMBER u32 operator()(int i) const { return zest_order(4, 32 * member + i); }
};

// Leaves a 4D block as SlicesOfZW.
template <bool Reversible, class Word, int Dims, int Values>
DEVICE void lift_block(Word (&integers)[Values], const Team<Dims> &team) {
  lift_lines<Reversible, 1>(integers);
  lift_lines<Reversible, 4>(integers);
  if constexpr (Dims == 4) {
    team.exchange(integers, SlicesOfXY{team.member}, SlicesOfZW{team.member});
    lift_lines<Reversible, 1>(integers);
    lift_lines<Reversible, 4>(integers);
  } else {
    lift_lines<Reversible, 16>(integers);
  }
}

template <bool Reversible, class Word, int Dims, int Values>
DEVICE void unlift_block(Word (&integers)[Values], const Team<Dims> &team) {
  if constexpr (Dims == 4) {
    unlift_lines<Reversible, 4>(integers);
    unlift_lines<Reversible, 1>(integers);
    team.exchange(integers, SlicesOfZW{team.member}, SlicesOfXY{team.member});
  } else {
    unlift_lines<Reversible, 16>(integers);
  }
  unlift_lines<Reversible, 4>(integers);
  unlift_lines<Reversible, 1>(integers);
}

// From what lift_block leaves.
template <class Word, int Dims, int Values>
DEVICE void put_in_coding_order(Word (&coefficients)[Values], Word (&integers)[Values],
                                const Team<Dims> &team) {
  if constexpr (Dims == 4) {
    team.exchange(integers, SlicesOfZW{team.member}, CodingOrder{team.member});
  }
  UNROLLED for (int i = 0; i < Values; i++) {
    Word integer = integers[Dims == 4 ? i : zest_order(Dims, i)];
    coefficients[i] = ZEST_TO_NEGABINARY(integer, (Word)ZEST_NEGABINARY_MASK);
  }
}

template <bool Reversible, class Word, int Dims, int Values>
DEVICE void to_coefficients(Word (&coefficients)[Values], Word (&integers)[Values],
                            const Team<Dims> &team) {
  lift_block<Reversible>(integers, team);
  put_in_coding_order(coefficients, integers, team);
}

template <bool Reversible, class Word, int Dims, int Values>
DEVICE void from_coefficients(Word (&integers)[Values], const Word (&coefficients)[Values],
                              const Team<Dims> &team) {
  UNROLLED for (int i = 0; i < Values; i++) {
    integers[Dims == 4 ? i : zest_order(Dims, i)] =
        ZEST_FROM_NEGABINARY(coefficients[i], (Word)ZEST_NEGABINARY_MASK);
  }
  if constexpr (Dims == 4) {
    team.exchange(integers, CodingOrder{team.member}, SlicesOfZW{team.member});
  }
  unlift_block<Reversible>(integers, team);
}

// From 3D coefficients that all exceed their values by `offset`. The lossy transform only adds the
// even ones along z, so their offsets cancel or join a later addition.
template <bool Reversible, class Word>
DEVICE void from_offset_coefficients(Word (&integers)[64], const Word (&coefficients)[64],
                                     Word offset, const Team<3> & /*team*/) {
  UNROLLED for (int i = 0; i < 64; i++) {
    bool waits = !Reversible && zest_order(3, i) / 16 % 2 == 0;
    integers[zest_order(3, i)] = coefficients[i] - (waits ? 0 : offset);
  }
  unlift_lines<Reversible, 16>(integers);
  UNROLLED for (int i = 16; i < 48; i++) { integers[i] -= Reversible ? 0 : 2 * offset; }
  unlift_lines<Reversible, 4>(integers);
  unlift_lines<Reversible, 1>(integers);
}
