// AMD's own primitives, on the emulated hardware of hip/hip_runtime.h. Macros take out of them what
// a host compiler cannot read, and a few get checks that a GPU lacks.
#pragma once

#include <hip/hip_runtime.h>
#include <typeinfo>

// Memory that is sized at launch comes from the heap, where the sanitizer knows its end.
#define __shared__
#define sized_at_launch (*emu_group_memory)
#include "gpu/kernels/common/builtins.cuh"
#undef __shared__
#define __shared__ static

// The asm statements are empty, and name AMD's registers.
#define asm
#define volatile(...)
#define shared_words unchecked_shared_words
#define prefetch ignored_prefetch
#include "hip/intrinsics.cuh"
#undef asm
#undef volatile
#undef shared_words
#undef prefetch

// A host compiler drops loads whose values go unused, and so would hide a wrong address.
DEVICE u32 *shared_words(u32 address) {
  if (address > emu_here.shared_bytes) {
    abort();
  }
  return unchecked_shared_words(address);
}

// NVIDIA's does fetch. This reads, so that the sanitizers and the guard pages check the address.
DEVICE void prefetch(const void *global) { (void)*(const volatile u8 *)global; }

template <auto Kernel>
struct Emulated {
  template <class Launch>
  static void call(void (*kernel)(Launch)) {
    kernel(*(const Launch *)emu_here.launch);
  }

  static inline const emu_kernel handle = {[] { call(Kernel); }, typeid(Emulated).name()};
};

#undef KERNEL_HANDLE
#define KERNEL_HANDLE(...) ((const void *)&Emulated<__VA_ARGS__>::handle)
