set(ZEST_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING
    "Compute capabilities such as 80;90. Empty: the GPU present, or 80")
set(ZEST_CUDA_FLAGS "" CACHE STRING "More flags for nvcc")

# The static runtime loads the driver only when it is first called, so a module loads anywhere.
set(ZEST_CUDA_RUNTIME ${CUDA_cudart_static_LIBRARY} pthread rt ${CMAKE_DL_LIBS})

# Sets `result` to the compute capabilities to compile for, rising. It is empty if nvcc serves none of the
# GPUs that are present. Those that the user names are not judged.
function(zest_nvcc_architectures result)
  string(REGEX MATCHALL "[0-9]+" architectures "${ZEST_CUDA_ARCHITECTURES}")
  if(NOT architectures)
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    list(SORT known COMPARE NATURAL)
    if(ZEST_ALL_GPUS)
      set(architectures ${known})
      list(FILTER architectures INCLUDE REGEX "^(70|75|80|90|100|110|120)$")
    else()
      zest_nvcc_serve_present("${known}" architectures)
    endif()
  endif()
  list(REMOVE_DUPLICATES architectures)
  list(SORT architectures COMPARE NATURAL)
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# Each GPU gets the newest of the `known` capabilities that is not above its own. So one that is newer than
# nvcc runs from PTX.
function(zest_nvcc_serve_present known result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE present RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
  list(TRANSFORM present REPLACE "\\." "")
  list(REMOVE_DUPLICATES present)
  if(failed OR NOT present)
    set(present 80)
  endif()
  set(served "")
  foreach(gpu IN LISTS present)
    set(best "")
    foreach(capability IN LISTS known)
      if(capability LESS_EQUAL gpu)
        set(best ${capability})
      endif()
    endforeach()
    if(NOT best)
      message(WARNING "This nvcc cannot compile for the sm_${gpu} GPU here. Set CUDAToolkit_ROOT to an older toolkit.")
    endif()
    list(APPEND served ${best})
  endforeach()
  set(${result} "${served}" PARENT_SCOPE)
endfunction()

# Sets `command` to nvcc with its flags, or to nothing if there is no toolkit or nothing to compile for.
# The newest architecture also gets PTX, for later GPUs.
function(zest_nvcc_command command)
  set(${command} "" PARENT_SCOPE)
  set(architectures "")
  if(CUDAToolkit_FOUND)
    zest_nvcc_architectures(architectures)
  endif()
  if(NOT architectures)
    return()
  endif()
  message(STATUS "zest: compiling CUDA for ${architectures}")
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
