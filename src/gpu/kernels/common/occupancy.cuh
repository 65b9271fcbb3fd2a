// Launch bounds: the most groups whose blocks fit in 64K registers without spilling.
#pragma once

#include "gpu/launch/codec.h"

template <int Dims>
constexpr int GROUP_THREADS = Dims == 4 ? GPU_GROUP_4D : GPU_GROUP;

// By width, kind of kernel and dimension.
constexpr int ENCODING_GROUPS[2][GPU_ENCODERS][4] = {{{12, 9, 5, 4}, {8, 8, 4, 3}, {8, 8, 4, 3}},
                                                     {{10, 7, 3, 2}, {8, 5, 3, 2}, {8, 7, 3, 2}}};
// The same for the fit to a bound: on residuals, and by decoding.
constexpr int FITTING_GROUPS[2][2][4] = {{{8, 8, 4, 3}, {8, 5, 3, 2}},
                                         {{8, 5, 3, 2}, {6, 4, 2, 1}}};
constexpr int DECODING_GROUPS[2][GPU_DECODERS][4] = {{{12, 8, 5, 4}, {8, 5, 5, 3}, {8, 5, 4, 3}},
                                                     {{10, 6, 3, 2}, {8, 5, 3, 2}, {8, 5, 3, 2}}};
// The same for the fit at a fixed rate.
constexpr int RATE_FITTING_GROUPS[2][4] = {{10, 6, 2, 2}, {8, 4, 2, 1}};
template <class Word, int Dims>
constexpr int RATE_FITTING_THREADS =
    !GPU_SHORT_ROWS && Dims == 3 && sizeof(Word) == 4 ? GPU_WIDE_GROUP : GROUP_THREADS<Dims>;
// The same for an array's kernels, by width and for 2D and 3D.
constexpr int ARRAY_RATE_GROUPS[2][2] = {{8, 4}, {6, 3}};
constexpr int ARRAY_ENCODING_GROUPS[2][2] = {{8, 4}, {5, 3}};
constexpr int ARRAY_DECODING_GROUPS[2][2] = {{5, 4}, {5, 3}};
