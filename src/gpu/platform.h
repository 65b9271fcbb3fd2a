/* What each vendor's runtime.h reports about devices and memory. */
#ifndef ZEST_GPU_PLATFORM_H
#define ZEST_GPU_PLATFORM_H

#include <stdbool.h>

typedef struct gpu_device {
  char name[256];
  unsigned processors;
  unsigned shared_bytes; /* the most for one group */
  bool starts_early;     /* the kernels can, as gpu_plan describes */
} gpu_device;

/* The device on which a thread's runtime calls work. */
typedef struct gpu_selection {
  int device;
  bool made;     /* false if the thread has not chosen yet, and the device is only the default */
  void *context; /* CUDA's driver's */
} gpu_selection;

typedef enum gpu_memory_kind { GPU_PAGEABLE, GPU_PINNED, GPU_MANAGED, GPU_DEVICE } gpu_memory_kind;

typedef struct gpu_pointer {
  gpu_memory_kind kind;
  int device;
  void *on_device; /* the address that kernels use */
} gpu_pointer;

#endif
