#include "serial/single_block.h"

#include <string.h>

#include "serial/engine.h"

/* CMakeLists.txt gives these names to the builds of single/coder.c. */
extern const zest_single_coders zest_single_portable_32, zest_single_portable_64;
extern const zest_single_coders zest_single_avx2_32, zest_single_avx2_64;

const zest_single_coders *const *_Atomic zest_chosen_single_coders;

/* A block's line fills no more than an AVX2 vector, so AVX-512 has no build of its own. */
static const zest_single_coders *const *coders_for(const zest_engine *engine) {
  static const zest_single_coders *const portable[] = {&zest_single_portable_32,
                                                       &zest_single_portable_64};
#if defined(ZEST_BUILD_X86)
  static const zest_single_coders *const avx2[] = {&zest_single_avx2_32, &zest_single_avx2_64};
  return strcmp(engine->name, "scalar") == 0 ? portable : avx2;
#else
  (void)engine;
  return portable;
#endif
}

const zest_single_coders *const *zest_use_single_coders_of(const zest_engine *engine) {
  const zest_single_coders *const *chosen = coders_for(engine ? engine : zest_choose_engine());
  atomic_store_explicit(&zest_chosen_single_coders, chosen, memory_order_release);
  return chosen;
}
