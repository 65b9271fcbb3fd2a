// Launch bounds: the most groups whose blocks fit in 64K registers without spilling.
#pragma once

#include "gpu/launch.h"

template <int Dims>
constexpr int GROUP_THREADS = Dims == 4 ? GPU_GROUP_4D : GPU_GROUP;

template <class Word, int Dims>
constexpr int RESIDENT_GROUPS = sizeof(Word) == 4 ? (Dims == 1   ? 10
                                                     : Dims == 2 ? 8
                                                     : Dims == 3 ? 5
                                                                 : 3)
                                                  : (Dims == 1   ? 8
                                                     : Dims == 2 ? 6
                                                     : Dims == 3 ? 3
                                                                 : 2);
