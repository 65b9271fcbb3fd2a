set(ZEST_HIP_ARCHITECTURES "${CMAKE_HIP_ARCHITECTURES}" CACHE STRING
    "Targets such as gfx908;gfx90a. Empty: the GPU present, or gfx90a")
set(ZEST_HIP_FLAGS "" CACHE STRING "More flags for the HIP compiler")

# Clusters keep several versions side by side, often with no /opt/rocm. So the compiler is found first, and
# the other parts beside it.
function(zest_find_rocm)
  set(named ${ROCM_PATH} $ENV{ROCM_PATH})
  file(GLOB versions ${CMAKE_FIND_ROOT_PATH}/opt/rocm-*)
  list(SORT versions COMPARE NATURAL ORDER DESCENDING)
  find_program(ZEST_HIP_COMPILER NAMES hipcc amdclang++ NAMES_PER_DIR HINTS ${named} /opt/rocm PATHS ${versions}
               PATH_SUFFIXES bin)
  set(own "")
  if(EXISTS "${ZEST_HIP_COMPILER}")
    file(REAL_PATH ${ZEST_HIP_COMPILER} own)
    string(REGEX REPLACE "(/lib)?(/llvm)?/bin/[^/]+$" "" own ${own})
  endif()
  set(where HINTS ${named} ${own} /opt/rocm)
  find_path(ZEST_HIP_INCLUDE_DIR hip/hip_runtime_api.h ${where} PATH_SUFFIXES include)
  find_library(ZEST_HIP_LIBRARY amdhip64 ${where} PATH_SUFFIXES lib lib64)
  find_program(ZEST_ROCMINFO rocminfo ${where} PATH_SUFFIXES bin)
endfunction()

# Sets `result` to the targets to compile for. It is empty if the compiler serves none of the GPUs that are
# present. Those that the user names are not judged.
function(zest_hipcc_architectures compiler result)
  if(ZEST_HIP_ARCHITECTURES)
    set(${result} "${ZEST_HIP_ARCHITECTURES}" PARENT_SCOPE)
    return()
  endif()
  if(ZEST_ALL_GPUS)
    set(wanted gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201)
  else()
    execute_process(COMMAND ${ZEST_ROCMINFO} OUTPUT_VARIABLE present ERROR_QUIET)
    string(REGEX MATCHALL "Name: +gfx[0-9a-f]+" wanted "${present}")
    list(TRANSFORM wanted REPLACE "Name: +" "")
    list(REMOVE_DUPLICATES wanted)
  endif()
  if(NOT wanted)
    message(STATUS "zest: found no AMD GPU, so takes gfx90a. Set ZEST_HIP_ARCHITECTURES for another")
    set(wanted gfx90a)
  endif()
  set(served "")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe/empty.hip "")
  foreach(target IN LISTS wanted)
    execute_process(COMMAND ${compiler} --offload-arch=${target} -c empty.hip
                    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/probe RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_VARIABLE complaint)
    if(NOT failed)
      list(APPEND served ${target})
    elseif(NOT ZEST_ALL_GPUS)
      message(WARNING "This HIP compiler cannot compile for ${target}. Set ROCM_PATH to a ROCm that can.\n${complaint}")
    endif()
  endforeach()
  set(${result} "${served}" PARENT_SCOPE)
endfunction()

# Before version 20, clang can reload spilled scalars into a vector register in which lanes that are switched
# off keep values of their own: see scripts/check_whole_wave.py. This sets `result` to the flags that give the
# scalars their own registers. Clang 15 has neither the flags nor the fault; 16 to 18 are untried.
function(zest_hipcc_spill_flags compiler target result)
  set(flags -mllvm -amdgpu-prealloc-sgpr-spill-vgprs)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe/before_20.hip "static_assert(__clang_major__ < 20, \"\");\n")
  execute_process(COMMAND ${compiler} ${flags} --offload-arch=${target} -c before_20.hip
                  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/probe RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(flags "")
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Sets `command` to the compiler with its flags, or to nothing if there is nothing to compile for.
function(zest_hipcc_command command)
  separate_arguments(flags UNIX_COMMAND "${ZEST_HIP_FLAGS}")
  if(ZEST_GPU_REPORT)
    list(APPEND flags -Rpass-analysis=kernel-resource-usage -fno-caret-diagnostics)
  endif()
  # hipcc would take the NVIDIA platform on a machine that has nvcc and no AMD GPU.
  set(compiler ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${ZEST_HIP_COMPILER} -x hip -ffp-contract=off -fPIC
               -fvisibility=hidden ${flags})
  zest_hipcc_architectures("${compiler}" architectures)
  set(${command} "" PARENT_SCOPE)
  if(architectures)
    message(STATUS "zest: compiling HIP for ${architectures}")
    list(GET architectures 0 first)
    zest_hipcc_spill_flags("${compiler}" ${first} spill_flags)
    list(APPEND compiler ${spill_flags})
    if(ZEST_GPU_REPORT)
      list(PREPEND compiler ${CMAKE_CURRENT_SOURCE_DIR}/keep-dump)
    endif()
    list(TRANSFORM architectures PREPEND --offload-arch=)
    set(${command} ${compiler} ${architectures} PARENT_SCOPE)
  endif()
endfunction()
