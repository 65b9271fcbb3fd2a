// Launch bounds: the most groups whose blocks fit in 64K registers without spilling.
#pragma once

#include "gpu/launch.h"

template <int Dims>
constexpr int GROUP_THREADS = Dims == 4 ? GPU_GROUP_4D : GPU_GROUP;

// By width, kind of kernel and dimension.
constexpr int ENCODING_GROUPS[2][GPU_ENCODERS][4] = {{{12, 9, 5, 4}, {8, 8, 4, 3}, {8, 8, 4, 3}},
                                                     {{10, 7, 3, 2}, {8, 5, 3, 2}, {8, 7, 3, 2}}};
constexpr int DECODING_GROUPS[2][GPU_DECODERS][4] = {{{12, 8, 5, 4}, {8, 5, 5, 3}, {8, 5, 4, 3}},
                                                     {{10, 6, 3, 2}, {8, 5, 3, 2}, {8, 5, 3, 2}}};
