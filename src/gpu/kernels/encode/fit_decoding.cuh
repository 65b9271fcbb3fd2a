// The search by decoding. A thread has no registers for a block's values, its coefficients and a
// trial together, so each trial starts again from the array, and is compared with the array.
#pragma once

#include "gpu/kernels/encode/fit_block.cuh"

// The steps that zest_plain_fit_decoding tries, one at a time.
template <class Word, int Dims>
struct Trials {
  static constexpr int width = Width<Word>::bits;
  enum Stage { LIKELIEST, COARSER, FINER, FITTED, UNFITTED, EMPTY };
  int plain; // the exponent that zfp would store
  int sure;  // the step that exact arithmetic would allow
  int step;
  Stage stage;

  // The exponent with which a trial's coefficients are made.
  MEMBER int own() const { return greater(plain, zest_least_zfp_exponent(width)); }
  MEMBER bool is_open() const { return stage < FITTED; }

  MEMBER int finest(const zest_coding &coding) const {
    return greater(own() + 2 - zest_fit_planes(&coding, width), zest_finest_step(&coding, Dims));
  }

  MEMBER int exponent_for(const zest_coding &coding, int wanted) const {
    return zest_exponent_for_step(&coding, width, Dims, own(), wanted);
  }

  MEMBER int worthwhile(const zest_coding &coding, int wanted) const {
    int levels = wanted - finest(coding);
    return levels > 0 && zest_overstating_pays(Dims, levels, exponent_for(coding, wanted) - own())
               ? wanted
               : finest(coding);
  }

  MEMBER int likeliest(const zest_coding &coding) const {
    return worthwhile(coding, sure + Dims - 1);
  }

  MEMBER void advance(const zest_coding &coding, bool fits) {
    if (stage == COARSER) {
      step = fits ? step : likeliest(coding);
      stage = FITTED;
    } else if (fits) {
      bool rises = stage == LIKELIEST && worthwhile(coding, sure + Dims) > step;
      step = rises ? sure + Dims : step;
      stage = rises ? COARSER : FITTED;
    } else {
      stage = step > greater(finest(coding), sure - ZEST_LEVELS_BELOW_SURE) ? FINER : UNFITTED;
      step = worthwhile(coding, step - 1);
    }
  }
};

// A valid value's interval, as in zest_plain_middles.
template <class Word>
struct Interval {
  Word middle;
  Word half;

  MEMBER Interval(Word value, const zest_fit &fit) {
    auto magnitude = magnitude_of(real_of(value));
    auto allowed = allowed_for<Word>(fit, magnitude);
    bool is_cut = fit.non_negative && magnitude < allowed;
    half = same_bits<Word>(is_cut ? magnitude / 2 + allowed / 2 : allowed);
    middle = is_cut ? half : value;
  }
};

template <class Word, int Dims, int Values>
DEVICE Trials<Word, Dims> begin_trials(const Word (&values)[Values], const Survey<Word> &survey,
                                       const zest_coding &coding, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  auto least = (Word)(zest_infinity_bits(width) - 1);
  UNROLLED for (int i = 0; i < Values; i++) {
    least = survey.missing >> i & 1 ? least : lesser(least, values[i] << 1 >> 1);
  }
  // Intervals widen with the magnitude.
  Word narrowest = Interval<Word>(~team_max(team, ~least), coding.fit).half;
  Trials<Word, Dims> trials;
  trials.plain = exponent_of(survey.largest);
  trials.sure = zest_step_that_fits(narrowest, width, Dims, trials.own());
  trials.step = trials.likeliest(coding);
  trials.stage = survey.empty ? trials.EMPTY : trials.LIKELIEST;
  return trials;
}

// A thread's lines in the array, completed. One at a time, they need few registers.
template <int Dims>
struct Lines {
  Place<Dims> place;
  u32 member;
  bool in_packets;

  MEMBER Lines(BlockNumber<Dims> number, const Team<Dims> &team)
      : place(number), member(team.member),
        in_packets(takes_packets(place.box) && place.to(0) == 4) {}

  template <class Word>
  MEMBER void load(Word *values, int line) const {
    const char *first = completed_line(place, member, line);
    Word loaded[4];
    if (in_packets) {
      load_whole_block<Word, 1>(loaded, place.box, first);
    } else {
      UNROLLED for (u32 x = 0; x < 4; x++) {
        loaded[x] = *(const Word *)(first + completed_offset(place, 0, x));
      }
    }
    UNROLLED for (int x = 0; x < 4; x++) { values[x] = loaded[x]; }
  }
};

// Whether the thread's values decode within their intervals.
template <class Word, int Dims, int Values>
DEVICE bool decodes_within(const Word (&decoded)[Values], u64 missing, const zest_fit &fit,
                           const Lines<Dims> &lines) {
  bool fits = true;
  UNROLLED for (int line = 0; line < Values / 4; line++) {
    Word originals[4];
    lines.load(originals, line);
    UNROLLED for (int x = 0; x < 4; x++) {
      auto value = real_of(originals[x]), back = real_of(decoded[4 * line + x]);
      bool near = magnitude_of(back - value) <= allowed_for<Word>(fit, magnitude_of(value));
      fits &= (bool)(missing >> (4 * line + x) & 1) | (near & !(fit.non_negative & (back < 0)));
    }
    fits = opaque((u32)fits); // or AMD's compiler loads every line before it compares any
  }
  return fits;
}

// Takes the block from values to coefficients: rounded ones, or zfp's if no step fits.
// `locate` gives the block's Lines.
template <class Word, int Dims, int Values, class Locate>
DEVICE FittedHeader fit_by_decoding(Word (&block)[Values], const Survey<Word> &survey,
                                    const gpu_encode_launch &given, const Team<Dims> &team,
                                    Locate locate) {
  constexpr int width = Width<Word>::bits;
  Trials<Word, Dims> trials = begin_trials(block, survey, given.coding, team);
  FittedHeader header;
  // With a break in the middle, AMD's compiler would keep the coefficients beside the trial.
  ROLLED for (bool searching = true; searching; searching = opaque((u32)searching)) {
    const gpu_encode_launch &launch = reread(given);
    const zest_coding &coding = launch.coding;
    bool fitted = trials.stage < trials.UNFITTED;
    Lines<Dims> lines = locate(launch);
    UNROLLED for (int i = 0; i < Values; i += 4) { lines.load(block + i, i / 4); }
    u64 missing = opaque(survey.missing);
    constexpr int at_once = Dims == 1 ? 4 : 16; // all would take too many registers
    UNROLLED for (int first = 0; first < Values; first += at_once) {
      if (opaque((u32)(fitted && coding.fit.non_negative))) {
        UNROLLED for (int i = first; i < first + at_once; i++) {
          block[i] = Interval<Word>(block[i], coding.fit).middle;
        }
      }
    }
    if (missing) {
      UNROLLED for (int i = 0; i < Values; i++) { block[i] = missing >> i & 1 ? 0 : block[i]; }
    }
    convert_and_lift(block, missing, fitted ? trials.own() : trials.plain, coding, team);
    header = header_storing<Word, Dims>(coding, fitted ? trials.exponent_for(coding, trials.step)
                                                       : trials.plain);
    round_coefficients(block, fitted ? trials.step - trials.own() + width - 2 : 0,
                       fitted ? width - header.planes : 0);
    searching = team.must_follow(trials.is_open());
    if (searching) {
      unlift_block<false>(block, team);
      integers_to_values(block, lesser(header.exponent, zest_exponent_bias(width) + 1));
      bool fits = decodes_within(block, opaque(survey.missing), coding.fit, locate(launch));
      fits = !team_or(team, (u32)!fits) && header.exponent <= zest_exponent_bias(width) + 1;
      if (trials.is_open()) {
        trials.advance(coding, fits);
      }
    }
  }
  if (trials.stage == trials.UNFITTED) {
    bool undecodable = trials.plain < zest_least_zfp_exponent(width);
    noted_warnings<Dims>() |= SUSPECT_BLOCK | (undecodable ? ZEST_WARNING_TOLERANCE : 0);
  }
  header.planes = trials.stage == trials.EMPTY ? 0 : header.planes;
  return header;
}
