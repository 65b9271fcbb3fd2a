// The kernels of the fast fit to a bound, which give the bytes of codec/plain_fit.h. They are the
// kernel for any mode, with another choice of each block's bits.
#pragma once

#include "gpu/kernels/encode/encode_any.cuh"
#include "gpu/kernels/encode/fit_decoding.cuh"
#include "gpu/kernels/encode/fit_residuals.cuh"

// The status is all that an asynchronous call reports; the host of any other reads the reason.
DEVICE void report_refusals(zest_result *result, u32 refusals) {
  auto *reasons = (u32 *)&result->reserved[GPU_PRIVATE_BITS];
  if ((*(volatile u32 *)reasons & refusals) != refusals) {
    merge_bits(reasons, refusals, refusals);
    merge_bits(&result->status, ZEST_ERROR_ARGUMENT, ~0U);
  }
}

template <class Word, int Dims, int Values, class Access>
DEVICE bool breaks_bound(const Word (&decoded)[Values],
                         const Originals<Word, Dims, Access> &originals) {
  bool breaks = false;
  UNROLLED for (int i = 0; i < Values; i++) {
    if (originals.has(i)) {
      Word original = originals[i];
      breaks |= originals.is_valid(original) &&
                zest_breaks_bound(&originals.launch.coding, real_of(original), real_of(decoded[i]));
    }
  }
  return breaks;
}

template <class Word, zest_fit_search Search, class Given = FieldAccess>
struct FittingCoder {
  using Access = Given;
  static constexpr bool reversible = false;
  static constexpr bool fits_to_bound = true;

  template <int Dims, int Values>
  DEVICE BlockHeader prepare(Word (&coefficients)[Values], const gpu_encode_launch &launch,
                             const VOLATILE_SHARED u32 &tile, BlockNumber<Dims> number,
                             const Team<Dims> &team) {
    Word values[Values];
    Access::load(values, number, team);
    Survey<Word> survey = survey_block<Search>(values, launch.coding, team);
    if (survey.refusals) {
      report_refusals(launch.buffer.results + EncodedTile<Dims>(launch, tile).field,
                      survey.refusals);
    }
    FittedHeader header;
    if constexpr (Search == ZEST_SEARCH_RESIDUALS) {
      header = fit_residuals(values, survey, launch.coding, team);
    } else {
      header = fit_by_decoding(values, survey, launch, team, [&](const gpu_encode_launch &again) {
        if constexpr (Dims == 3) { // found anew, since there is no register to keep it in
          return Lines<Dims>(EncodedTile<Dims>(again, tile).block(team.seat), team);
        } else {
          return Lines<Dims>(opaque(number), team);
        }
      });
    }
    put_in_coding_order(coefficients, values, team);
    constexpr u32 width = Width<Word>::bits;
    zest_block_header_code code = zest_code_block_header(
        &launch.coding, width, false, header.exponent + zest_exponent_bias(width), header.planes);
    return {code, header.planes};
  }

  // Only the search by decoding can fail to find a block's level.
  template <int Dims, int Values>
  DEVICE u32 judge(const Word (&decoded)[Values], const zest_block_header &header,
                   const Originals<Word, Dims, Access> &originals) {
    u32 checks = originals.launch.coding.checks;
    u32 warnings = 0;
    if (checks & ZEST_WARNING_DECODES_AS_FILL ||
        header.exponent >= zest_exponent_bias(Width<Word>::bits)) {
      warnings = find_changes(decoded, originals);
    }
    if (Search == ZEST_SEARCH_DECODING && checks & ZEST_WARNING_TOLERANCE &&
        breaks_bound(decoded, originals)) {
      warnings |= ZEST_WARNING_TOLERANCE;
    }
    return warnings;
  }
};

template <class Word, int Dims, zest_fit_search Search>
KERNEL(GROUP_THREADS<Dims>,
       (FITTING_GROUPS[sizeof(Word) / 8][Search - ZEST_SEARCH_RESIDUALS][Dims - 1]))
fit_bound_kernel(const gpu_encode_launch launch) {
  encode_tiles<Word, Dims, FittingCoder<Word, Search>>(launch);
}

template <class Word, int Dims>
static const void *fit_bound_kernel_handle(zest_fit_search search) {
  return search == ZEST_SEARCH_RESIDUALS
             ? KERNEL_HANDLE(fit_bound_kernel<Word, Dims, ZEST_SEARCH_RESIDUALS>)
             : KERNEL_HANDLE(fit_bound_kernel<Word, Dims, ZEST_SEARCH_DECODING>);
}

template <class Word>
static const void *fit_bound_kernel_handle(unsigned dims, zest_fit_search search) {
  return dims == 1   ? fit_bound_kernel_handle<Word, 1>(search)
         : dims == 2 ? fit_bound_kernel_handle<Word, 2>(search)
         : dims == 3 ? fit_bound_kernel_handle<Word, 3>(search)
                     : fit_bound_kernel_handle<Word, 4>(search);
}
