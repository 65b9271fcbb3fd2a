zest_resolve_feature(CUDA "${CUDAToolkit_FOUND}" enabled)
if(NOT enabled)
  return()
endif()

zest_nvcc_command(nvcc)
zest_add_gpu_backend(cuda COMMAND ${nvcc} LIBRARIES ${ZEST_CUDA_RUNTIME})
target_sources(zest-cuda-driver PRIVATE selection.c)
target_include_directories(zest-cuda-runtime SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
