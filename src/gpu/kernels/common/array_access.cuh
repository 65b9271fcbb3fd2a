// Reaches the values of an array's stack where the array has them: in parts, and perhaps as 16-bit
// floats. A field's kernels have no registers to spare for this.
#pragma once

#include "gpu/kernels/common/array.cuh"

// A lossy encoder takes alike all that is not finite, and a lossy decoder gives no NaN. So these
// conversions give the bytes and the values that those of codec/widening.h do, in fewer steps.
template <bool Brain>
DEVICE u32 widen_half(u32 low_half) {
  return Brain ? low_half << 16 : same_bits<u32>(widen_float16(low_half));
}

template <bool Brain>
DEVICE u32 narrow_half(u32 wide) {
  auto largest = same_bits<float>(zest_largest_half(Brain));
  float within = smaller_of(larger_of(same_bits<float>(wide), -largest), largest);
  u32 bits = same_bits<u32>(within);
  return Brain ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : round_to_float16(within);
}

// Two to a word, as they lie in memory.
DEVICE u32 pair_of(u32 low, u32 high) {
  return permute_bytes(low, high, byte_selector(0, 1, 4, 5));
}

struct alignas(8) LineOfHalves {
  u32 pairs[2];

  MEMBER u32 operator[](int x) const { return pairs[x / 2] >> 16 * (x % 2); }
};

template <bool Brain, int Values>
DEVICE void widen_lines(u32 (&values)[Values], const LineOfHalves (&lines)[Values / 4]) {
  UNROLLED for (int i = 0; i < Values; i++) { values[i] = widen_half<Brain>(lines[i / 4][i % 4]); }
}

template <bool Brain, int Values>
DEVICE void narrow_lines(LineOfHalves (&lines)[Values / 4], const u32 (&values)[Values]) {
  UNROLLED for (int i = 0; i < Values; i += 2) {
    lines[i / 4].pairs[i % 4 / 2] =
        pair_of(narrow_half<Brain>(values[i]), narrow_half<Brain>(values[i + 1]));
  }
}

DEVICE bool takes_lines_of_halves(const gpu_box &box) {
  return box.packed_halves && (uintptr_t)box.data % sizeof(LineOfHalves) == 0;
}

// As load_any_block, with a branch for each slice.
template <int Dims, int Lines>
DEVICE void load_any_lines(LineOfHalves (&lines)[Lines], const Place<Dims> &place) {
  u32 slices = place.to(Dims - 1);
  UNROLLED for (int first = 0; first < Lines; first += 4) {
    if (!first || first < 4 * (int)slices) {
      UNROLLED for (int i = first; i < first + 4; i++) {
        const char *line = completed_line(place, 0, i);
        auto at = [&](u32 x) { return *(const u16 *)(line + completed_offset(place, 0, x)); };
        lines[i] = {{pair_of(at(0), at(1)), pair_of(at(2), at(3))}};
      }
    } else {
      UNROLLED for (int i = 0; i < 8; i++) {
        u32 lowest = lines[i / 2].pairs[i % 2];
        u32 second = lines[i / 2 + (first == 8 ? 4 : 0)].pairs[i % 2];
        lines[first + i / 2].pairs[i % 2] =
            zest_completion_source(first / 4, slices) ? second : lowest;
      }
    }
  }
}

template <int Dims, int Values>
DEVICE void load_halves(u32 (&values)[Values], const Place<Dims> &place) {
  const gpu_box &box = place.box;
  LineOfHalves lines[Values / 4];
  if (is_whole(place, takes_lines_of_halves(box))) {
    UNROLLED for (int i = 0; i < Values / 4; i++) {
      lines[i] = *(const LineOfHalves *)(place.corner + line_offset<Dims>(box, 0, i));
    }
    prefetch_later_block<u32, false>(place, place.corner);
  } else {
    load_any_lines(lines, place);
  }
  if (box.halves == GPU_BFLOAT16) {
    widen_lines<true>(values, lines);
  } else {
    widen_lines<false>(values, lines);
  }
}

template <int Dims, int Values>
DEVICE void store_halves(const u32 (&values)[Values], const gpu_tile &tile,
                         const Place<Dims> &place, bool wanted) {
  const gpu_box &box = place.box;
  LineOfHalves lines[Values / 4];
  if (box.halves == GPU_BFLOAT16) {
    narrow_lines<true>(lines, values);
  } else {
    narrow_lines<false>(lines, values);
  }
  u32 stored = lines_to_store(place, wanted, 0);
  char *line = place.corner;
  if (takes_lines_of_halves(box) && box.whole_lines) {
    UNROLLED for (int i = 0; i < Values / 4; i++) {
      store_if(stored >> i & 1, in_global_memory((LineOfHalves *)line), lines[i]);
      line += line_step<Dims>(box, i);
    }
  } else {
    u32 halves[Values];
    UNROLLED for (int i = 0; i < Values; i++) { halves[i] = lines[i / 4][i % 4]; }
    store_through_squad<u32, Dims, u16>(halves, box, tile, line, stored, places_to_store(place));
  }
}

// As FieldAccess, in 2D and 3D.
struct ArrayAccess {
  static constexpr bool takes_arrays = true;

  // A block is placed as if its part ended where the box does.
  template <int Dims>
  DEVICE Place<Dims> place(u32 number) {
    Place<Dims> place(number);
    if (place.box.stacked) {
      const gpu_strata &strata = own_box().strata;
      u32 &layer = place.along[Dims - 1];
      u32 outer = strata.first + layer;
      u32 inner = gpu_take_remainder(&outer, &strata.inner);
      u32 stratum = gpu_take_remainder(&outer, &strata.of_part);
      place.corner += inner * strata.inner_stride + outer * strata.outer_stride +
                      (stratum - (int64_t)layer) * (4 * place.box.stride[Dims - 1]);
      layer = (u32)(place.box.along[Dims - 1].value - strata.of_part.value) + stratum;
    }
    return place;
  }

  template <class Word, int Dims, int Values>
  DEVICE void load(Word (&values)[Values], u32 number, const Team<Dims> & /*team*/) {
    Place<Dims> found = place<Dims>(number);
    if constexpr (sizeof(Word) == 4) {
      if (found.box.halves) {
        load_halves(values, found);
        return;
      }
    }
    load_from<false>(values, found, 0);
  }

  template <class Word>
  DEVICE Word load_value(const gpu_box &box, const char *value) {
    if (sizeof(Word) == 8 || !box.halves) {
      return *(const Word *)value;
    }
    u32 half = *(const u16 *)value;
    return box.halves == GPU_BFLOAT16 ? widen_half<true>(half) : widen_half<false>(half);
  }

  template <class Word, int Dims, int Values>
  DEVICE void store(const Word (&values)[Values], const gpu_tile &tile, u32 number, bool wanted,
                    const Team<Dims> & /*team*/) {
    Place<Dims> found = place<Dims>(number);
    if constexpr (sizeof(Word) == 4) {
      if (found.box.halves) {
        store_halves(values, tile, found, wanted);
        return;
      }
    }
    store_at(values, tile, found, wanted, 0);
  }
};
