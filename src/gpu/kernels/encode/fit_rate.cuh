// The kernels of the fit at a fixed rate, which give the bytes of codec/plain_rate_fit.h. They are
// the kernel for a fixed rate, with another choice of each block's bits.
#pragma once

#include "gpu/kernels/encode/cut.cuh"
#include "gpu/kernels/encode/encode_fixed.cuh"

// As zest_plain_errors, but the largest is squared, which keeps its order.
template <class Real>
struct Errors {
  Real squares;
  Real largest;
};

// A bit for each of the thread's values that lies outside the field.
template <int Dims>
DEVICE u64 places_outside(const Place<Dims> &place, u32 member) {
  u64 outside = 0;
  if (!place.box.whole_blocks) {
    u32 lines = lines_inside(place, member), beyond_x = 15 & ~low_mask(place.to(0));
    ROLLED for (u32 line = 0; line < Team<Dims>::values / 4; line++) {
      outside |= (u64)(lines >> line & 1 ? beyond_x : 15) << 4 * line;
    }
  }
  return outside;
}

// Compares with the array, since there are no registers for its values. `ignored` has a bit for
// each that does not count.
template <class Word, int Dims, int Values, class Real>
DEVICE Errors<Real> errors_of(const Word (&integers)[Values], const char *line, u64 ignored,
                              Real factor, Real start, const Team<Dims> &team) {
  Real sums[2] = {start, start};
  Word largest = 0;
  auto add = [&](int i, Word original, bool counts) {
    // The product is exact, or so small that fusing it makes no difference.
    Real error = multiply_add(same_bits<Real>(original), -factor,
                              (Real)(typename Width<Word>::Signed)integers[i]);
    error = counts ? error : 0;
    sums[i / ZEST_SUMMED_RUN] += error * error;
    largest = greater(largest, same_bits<Word>(error * error));
  };
  const gpu_box &box = uniform(own_box());
  if (takes_packets(box) && !ignored) {
    UNROLLED for (int i = 0; i < Values; i += 4) {
      Word values[4];
      load_whole_block<Word, 1>(values, box, line);
      UNROLLED for (int x = 0; x < 4; x++) { add(i + x, values[x], true); }
      line += line_step<Dims>(box, i / 4);
    }
  } else {
    UNROLLED for (int i = 0; i < Values; i += 4) {
      if (~ignored >> i & 15) {
        UNROLLED for (int x = 0; x < 4; x++) {
          bool counts = ~ignored >> (i + x) & 1;
          add(i + x, *(const Word *)(line + (counts ? x * box.stride[0] : 0)), counts);
        }
      }
      line += line_step<Dims>(box, i / 4);
    }
  }
  auto sum = [](Word a, Word b) {
    return same_bits<Word>(same_bits<Real>(a) + same_bits<Real>(b));
  };
  Real own = Values > ZEST_SUMMED_RUN ? sums[0] + sums[1] : sums[0];
  return {same_bits<Real>(team.reduce(same_bits<Word>(own), sum)),
          same_bits<Real>(team_max(team, largest))};
}

// What the search keeps about a block.
template <class Word, int Dims>
struct Notes {
  const char *first_line; // of the thread's
  u64 ignored;
  typename Width<Word>::Real squares, largest; // the plain code's errors
  BlockNumber<Dims> number;
  u32 turn;
  u32 leading; // bits of the largest magnitude
  u16 served;  // these three turn the plain code into the rival
  u8 plane;
  u8 lowered;
};

// In 3D there are no registers for them. Short rows lend their memory, which is idle until the
// search ends.
template <int Dims, class Word>
DEVICE auto &kept(Notes<Word, Dims> &own) {
  static_assert(sizeof own <= GPU_RATE_NOTES_BYTES || Dims != 3);
  if constexpr (Dims == 3 && GPU_SHORT_ROWS) {
    return ((VOLATILE_SHARED Notes<Word, Dims> *)group_memory())[opaque(thread_index())];
  } else if constexpr (Dims == 3) {
    SHARED Notes<Word, Dims> of_thread[RATE_FITTING_THREADS<Word, Dims>];
    return *(VOLATILE_SHARED Notes<Word, Dims> *)&of_thread[opaque(thread_index())];
  } else {
    return own;
  }
}

template <class Word, int Dims>
struct RateSearch {
  static constexpr int Values = Team<Dims>::values;
  static constexpr u32 width = Width<Word>::bits;
  using Real = typename Width<Word>::Real;
  const Team<Dims> &team;
  Notes<Word, Dims> own = {};

  MEMBER RateSearch(BlockNumber<Dims> number, const Team<Dims> &given) : team(given) {
    notes().number = number;
    notes().turn = 0;
  }

  MEMBER auto &notes() { return kept<Dims>(own); }

  MEMBER int biased() {
    return (int)zest_biased_exponent(placed_as_part<Word>(notes().leading, 0), width);
  }

  // Gives the plain code's coefficients, plus OFFSET.
  MEMBER void load(Word (&offset)[Values], const gpu_encode_launch &launch) {
    const zest_coding &coding = launch.coding;
    BlockNumber<Dims> number = notes().number;
    Place<Dims> place(number);
    notes().first_line = place.corner + line_offset<Dims>(place.box, team.member, 0);
    notes().ignored = places_outside(place, team.member);
    Word values[Values];
    load_block<Dims >= 3>(values, number, team);
    u32 warnings = 0;
    Quantized<Word> found = quantize_lossy(values, coding, team, warnings);
    if (warnings) {
      noted_warnings<Dims, RATE_FITTING_THREADS<Word, Dims>>() |= warnings;
    }
    notes().ignored = notes().ignored | found.missing;
    // The least doubles have nothing in their leading bits.
    notes().leading = team_max(team, word_part(found.top, 0) | (sizeof(Word) == 8 && found.top));
    to_coefficients<false>(offset, values, team);
    UNROLLED for (int i = 0; i < Values; i++) { offset[i] ^= OFFSET<Word>; }
  }

  MEMBER void choose_rival(const Word (&offset)[Values], const zest_cut &plain, int budget) {
    zest_cut lower = find_cut<2>(offset, budget, team);
    bool lowers = zest_cuts_no_sooner(lower, plain) &&
                  zest_has_headroom(notes().leading, plain.plane, width, Dims);
    notes().lowered = lowers;
    notes().plane = (u8)(lowers ? lower.plane : plain.plane);
    notes().served = (u16)(lowers ? lower.served : plain.served);
  }

  // Calls `change` with each coefficient and its rounding bias plus `more`.
  template <class Change>
  MEMBER void with_biases(Word (&offset)[Values], Word more, Change change) {
    Word dropped = ((Word)1 << notes().plane) - 1;
    Word fine = opaque((Word)(ZEST_ROUNDING_BIAS(dropped, OFFSET<Word>) + more));
    Word coarse = opaque((Word)(ZEST_ROUNDING_BIAS(2 * dropped + 1, OFFSET<Word>) + more));
    u64 served = ranks_below(notes().served, team);
    UNROLLED for (int i = 0; i < Values; i++) {
      offset[i] = change(offset[i], served >> i & 1 ? fine : coarse);
    }
  }

  MEMBER void make_rival(Word (&offset)[Values]) {
    u32 shift = notes().lowered, factor = opaque(1 + shift); // one instruction multiplies and adds
    with_biases(offset, shift ? -OFFSET<Word> : 0, [&](Word plain, Word bias) {
      return (sizeof(Word) == 4 ? plain * factor : plain << shift) + bias;
    });
  }

  // Then make_rival changes nothing.
  MEMBER void withdraw_rival() {
    notes().lowered = 0;
    notes().plane = 0;
    notes().served = ZEST_ALL_SERVED;
  }

  // No coefficient needs its top bit, so doubling has lost nothing.
  MEMBER void restore_plain(Word (&offset)[Values]) {
    u32 shift = notes().lowered;
    with_biases(offset, OFFSET<Word>, [&](Word rival, Word bias) {
      return (Word)((typename Width<Word>::Signed)(rival - bias) >> shift) + OFFSET<Word>;
    });
  }

  // Decodes the plain code, or after it the rival, into `work`. Returns whether the rival wins.
  MEMBER bool judge(Word (&work)[Values], const Word (&offset)[Values],
                    const gpu_encode_launch &launch) {
    int budget = (int)(launch.tile.content_bits - 1 - zest_exponent_bits(width));
    zest_cut cut = find_cut<1>(offset, budget, team);
    if (!notes().turn) {
      choose_rival(offset, cut, budget);
    }
    decode_cut(work, offset, cut, team);
    int doubled = notes().turn ? notes().lowered : 0;
    Real factor =
        power_of_two<Word>((int)width - 2 + zest_exponent_bias(width) - biased() + doubled);
    Errors<Real> found = errors_of(work, in_global_memory(notes().first_line), notes().ignored,
                                   factor, power_of_two<Word>(2 * doubled), team);
    found = {found.squares * power_of_two<Word>(-2 * doubled),
             found.largest * power_of_two<Word>(-2 * doubled)};
    bool is_rival = notes().turn;
    notes().turn = is_rival + 1;
    if (!is_rival) {
      notes().squares = found.squares;
      notes().largest = found.largest;
    }
    return is_rival && zest_has_rival(biased(), width) &&
           found.squares * (Real)ZEST_RIVAL_MARGIN < notes().squares &&
           found.largest <= notes().largest;
  }
};

// Leaves the chosen code's coefficients, plus OFFSET, and returns its exponent.
template <class Word, int Dims, int Values>
DEVICE u32 fit_to_rate(Word (&offset)[Values], const gpu_encode_launch &launch,
                       BlockNumber<Dims> number, const Team<Dims> &team) {
  RateSearch<Word, Dims> search(number, team);
  search.load(offset, launch);
  bool wins = false;
  if (team.must_follow(zest_has_rival(search.biased(), Width<Word>::bits))) {
    ROLLED for (;;) {
      Word work[Values];
      wins = search.judge(work, offset, reread(launch));
      if (search.notes().turn == 2) {
        break;
      }
      search.make_rival(offset);
    }
    if (!wins) {
      search.restore_plain(offset);
    }
  }
  return search.biased() - (wins && search.notes().lowered);
}

// A 3D block of doubles fills half of the registers, so it is decoded in place, and made again. On
// AMD an exit from the middle of the loop would keep the block in a second set.
DEVICE u32 fit_to_rate(u64 (&offset)[64], const gpu_encode_launch &launch, BlockNumber<3> number,
                       const Team<3> &team) {
  RateSearch<u64, 3> search(number, team);
  search.withdraw_rival();
  UNROLLED for (int i = 0; i < 64; i++) { offset[i] = 0; }
  ROLLED for (u32 turn = 0; turn < 3; turn++) {
    if (turn && !search.judge(offset, offset, reread(launch)) && turn == 2) {
      search.withdraw_rival();
    }
    search.load(offset, reread(launch));
    search.make_rival(offset);
  }
  return search.biased() - search.notes().lowered;
}

template <class Word>
struct RateFittingCoder {
  using Access = FieldAccess;

  DEVICE gpu_encode_launch narrowed(gpu_encode_launch launch) {
    launch.coding.floating = true;
    launch.coding.checks &=
        ZEST_WARNING_NONFINITE | ZEST_WARNING_OVERFLOW | ZEST_WARNING_DECODES_AS_FILL;
    return launch;
  }

  template <int Dims, int Values>
  DEVICE BlockHeader prepare(Word (&coefficients)[Values], const gpu_encode_launch &launch,
                             BlockNumber<Dims> number, const Team<Dims> &team) {
    constexpr u32 width = Width<Word>::bits;
    const zest_coding &coding = launch.coding;
    u32 biased = fit_to_rate(coefficients, launch, number, team);
    if constexpr (Dims == 3 && GPU_SHORT_ROWS) {
      group_sync(); // the rows are free of notes
    }
    UNROLLED for (int i = 0; i < Values; i++) { coefficients[i] ^= OFFSET<Word>; }
    int wanted = zest_planes_wanted((int)biased - zest_exponent_bias(width), coding.minexp, Dims);
    u32 planes = biased ? zest_planes_coded(wanted, coding.maxprec, width) : 0;
    return {zest_code_block_header(&coding, width, false, biased, planes), (int)planes};
  }
};

template <class Word, int Dims>
KERNEL((RATE_FITTING_THREADS<Word, Dims>), (RATE_FITTING_GROUPS[sizeof(Word) / 8][Dims - 1]))
fit_rate_kernel(const gpu_encode_launch given) {
  encode_even_tile<Word, Dims, RateFittingCoder<Word>, RATE_FITTING_THREADS<Word, Dims>>(given);
}

template <class Word>
static const void *fit_rate_kernel_handle(unsigned dims) {
  return dims == 1   ? KERNEL_HANDLE(fit_rate_kernel<Word, 1>)
         : dims == 2 ? KERNEL_HANDLE(fit_rate_kernel<Word, 2>)
         : dims == 3 ? KERNEL_HANDLE(fit_rate_kernel<Word, 3>)
                     : KERNEL_HANDLE(fit_rate_kernel<Word, 4>);
}
