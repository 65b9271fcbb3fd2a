set(ZEST_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING
    "Compute capabilities such as 80;90. Empty: the GPU present, or 80")
set(ZEST_CUDA_FLAGS "" CACHE STRING "More flags for nvcc")

# The static runtime loads the driver only when it is first called, so a module loads anywhere.
set(ZEST_CUDA_RUNTIME ${CUDA_cudart_static_LIBRARY} pthread rt ${CMAKE_DL_LIBS})

# Sets `command` to nvcc with its flags. The newest architecture also gets PTX, for later GPUs.
function(zest_nvcc_command command)
  string(REGEX MATCHALL "[0-9]+" architectures "${ZEST_CUDA_ARCHITECTURES}")
  if(NOT architectures AND ZEST_ALL_GPUS)
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "sm_[789]0" architectures "${known}")
    list(TRANSFORM architectures REPLACE "sm_" "")
  elseif(NOT architectures)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE present ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" architectures "${present}")
    list(TRANSFORM architectures REPLACE "\\." "")
  endif()
  if(NOT architectures)
    set(architectures 80)
  endif()
  list(REMOVE_DUPLICATES architectures)
  list(SORT architectures COMPARE NATURAL)
  list(GET architectures -1 newest)
  list(TRANSFORM architectures REPLACE ".+" "-gencode=arch=compute_\\0,code=sm_\\0")
  separate_arguments(flags UNIX_COMMAND "${ZEST_CUDA_FLAGS}")
  if(ZEST_GPU_REPORT)
    list(APPEND flags -Xptxas -v)
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(${command}
      ${CUDAToolkit_NVCC_EXECUTABLE} ${architectures} -gencode=arch=compute_${newest},code=compute_${newest}
      --fmad=false -Xcompiler=-fPIC,-fvisibility=hidden ${flags}
      PARENT_SCOPE)
endfunction()
