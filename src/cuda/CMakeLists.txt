zest_resolve_feature(CUDA "${CUDAToolkit_FOUND}" enabled)
if(NOT enabled)
  return()
endif()

zest_add_gpu_driver(zest-cuda-driver cuda cuda)
target_include_directories(zest-cuda-driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

# The static runtime loads the driver only when it is first called, so the module loads anywhere.
zest_nvcc_command(nvcc)
set(runtime ${CUDA_cudart_static_LIBRARY} pthread rt ${CMAKE_DL_LIBS})
zest_add_gpu_backend(cuda COMMAND ${nvcc} LIBRARIES ${runtime})
