// Checks a suspect block for what it loses, by decoding its row: see codec/losses.h.
#pragma once

#include "codec/losses.h"
#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/buffer.cuh"
#include "gpu/kernels/decode/decode_block.cuh"

// The array's values that a thread holds of a block.
template <class Word, int Dims, class Access>
struct Originals {
  const gpu_encode_launch &launch;
  Place<Dims> place;
  u32 member;
  u32 lines;

  MEMBER Originals(const gpu_encode_launch &given, BlockNumber<Dims> number, const Team<Dims> &team)
      : launch(given), place(Access::template place<Dims>(number)), member(team.member),
        lines(lines_inside(place, member)) {}

  MEMBER bool has(int i) const { return lines >> i / 4 & 1 && i % 4 < (int)place.to(0); }

  MEMBER Word operator[](int i) const {
    return Access::template load_value<Word>(
        place.box,
        place.corner + line_offset<Dims>(place.box, member, i / 4) + i % 4 * place.box.stride[0]);
  }

  MEMBER bool is_valid(Word value) const {
    return !zest_is_missing(value, Width<Word>::bits, &launch.coding);
  }
};

// Decoded values whose pattern without its sign is below `harmless` are not compared.
template <class Word, int Dims, int Values, class Access>
DEVICE bool breaks_tolerance(const Word (&decoded)[Values], Word harmless,
                             const Originals<Word, Dims, Access> &originals) {
  using Real = typename Width<Word>::Real;
  bool breaks = false;
  UNROLLED for (int i = 0; i < Values; i++) {
    if (decoded[i] << 1 >> 1 >= harmless && originals.has(i)) {
      Word original = originals[i];
      breaks |= originals.is_valid(original) &&
                zest_breaks_tolerance(same_bits<Real>(original), same_bits<Real>(decoded[i]),
                                      originals.launch.coding.tolerance);
    }
  }
  return breaks;
}

// Whether a valid value has been changed to `pattern`.
template <class Word, int Dims, int Values, class Access>
DEVICE bool any_becomes(const Word (&decoded)[Values], Word pattern,
                        const Originals<Word, Dims, Access> &originals) {
  u64 places = 0;
  UNROLLED for (int i = 0; i < Values; i++) { places |= (u64)(decoded[i] == pattern) << i; }
  bool changed = false;
  ROLLED for (; places; places &= places - 1) {
    auto i = (int)trailing_zeros(places);
    changed |= originals.has(i) && originals[i] != pattern && originals.is_valid(originals[i]);
  }
  return changed;
}

// Only an infinity or the fill, of either sign, calls for a warning.
template <class Word, int Dims, int Values, class Access>
DEVICE u32 find_changes(const Word (&decoded)[Values],
                        const Originals<Word, Dims, Access> &originals) {
  constexpr u32 width = Width<Word>::bits;
  const zest_coding &coding = originals.launch.coding;
  u32 warnings = 0;
  ROLLED for (u32 turn = 0; turn < 4; turn++) {
    Word pattern = (Word)(turn < 2 ? zest_infinity_bits(width) : coding.fill) ^ (Word)turn
                                                                                    << (width - 1);
    u32 due = zest_warnings_of_change(&coding, width, pattern);
    if (due && any_becomes(decoded, pattern, originals)) {
      warnings |= due;
    }
  }
  return warnings;
}

template <class Word, int Dims, int Values, class Access>
DEVICE u32 check_block(const Word (&decoded)[Values], const zest_block_header &header,
                       const Originals<Word, Dims, Access> &originals) {
  constexpr u32 width = Width<Word>::bits;
  const zest_coding &coding = originals.launch.coding;
  int wanted = header.planes ? zest_planes_wanted(header.exponent, coding.minexp, Dims) : 0;
  // With 2d + 1 planes the tolerance is at least twice 2^exponent, which bounds the original
  // values.
  Word harmless = wanted == 2 * Dims + 1 ? (Word)zest_power_of_two(header.exponent, width) : 0;
  u32 warnings = 0;
  if (coding.checks & ZEST_WARNING_DECODES_AS_FILL ||
      header.exponent >= zest_exponent_bias(width)) {
    warnings = find_changes(decoded, originals);
  }
  if (coding.checks & ZEST_WARNING_TOLERANCE &&
      zest_may_break_tolerance(header.exponent, wanted, true, Dims, width) &&
      breaks_tolerance(decoded, harmless, originals)) {
    warnings |= ZEST_WARNING_TOLERANCE;
  }
  return warnings;
}

template <class Given>
struct PlainJudge {
  using Access = Given;

  template <class Word, int Dims, int Values>
  DEVICE u32 judge(const Word (&decoded)[Values], const zest_block_header &header,
                   const Originals<Word, Dims, Access> &originals) {
    return check_block(decoded, header, originals);
  }
};

// The blocks of a seat's row.
template <int Dims>
struct RowBlocks {
  u32 position; // as a Reader has it
  u32 field;
  BlockNumber<Dims> first;
  u32 count; // 0 for a seat that only keeps its group company
};

// The warnings on a row. `locate` gives its RowBlocks. That and a block's header are found again
// at each use, since the decoder has no register to spare.
template <class Word, class Judge, int Dims, class Table, class Locate>
DEVICE u32 check_row(const gpu_encode_launch &launch, const Table &table, const Team<Dims> &team,
                     Locate locate) {
  const zest_coding &coding = launch.coding;
  u32 warnings = 0;
  u32 block = 0;
  u32 passed = 0; // bits
  auto enter = [&](MaskingReader &in) {
    RowBlocks<Dims> own = locate();
    in.position = own.position + passed;
    in.end = in.position + (own.count ? launch.tile.content_bits : 0);
    return read_block_header(in, coding, Width<Word>::bits, Dims, false);
  };
  ROLLED do {
    MaskingReader in, again;
    Word values[Team<Dims>::values];
    int planes = enter(in).planes;
    decode_integers<false>(values, in, planes, table, team);
    zest_block_header header = enter(again);
    if (coding.floating) {
      integers_to_values(values, header.exponent);
    }
    RowBlocks<Dims> own = locate();
    passed = greater(lesser(in.position, in.end) - own.position, passed + coding.minbits);
    if (own.count) {
      warnings |= Judge::judge(
          values, header,
          Originals<Word, Dims, typename Judge::Access>(launch, own.first + block, team));
    }
  }
  while (Dims < 3 && ++block < locate().count)
    ;
  return warnings;
}
