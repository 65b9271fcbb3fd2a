# The driver and the kernels are compiled once for each vendor. Kernels go through custom commands
# rather than CMake's CUDA and HIP languages: those find neither Debian's ROCm nor HIP on NVIDIA, and
# would have to be enabled by every project that embeds zest.

option(ZEST_ALL_GPUS "Compile for the GPUs that a package should serve, not only the one present" OFF)

option(ZEST_GPU_REPORT "Have the compilers report each kernel's registers, and HIP's keep its code" OFF)

set(driver checksum extras geometry host_copy memory missing module open pipeline pipeline_decode
           pipeline_encode places plan shapes start_bits state values walk whole_call whole_stream)
set(kernels encode/encode_arrays decode/decode_arrays
            encode/fit_rate_64 encode/fit_bound_64 decode/decode_64 encode/encode_64 encode/fit_rate_32
            encode/fit_bound_32 decode/decode_32 encode/encode_32
            checksum clear convert extras list_missing restore_missing scan trailer decode/walk)
list(TRANSFORM driver REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.c")
list(TRANSFORM kernels REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/kernels/\\0.cu")
set(ZEST_GPU_DRIVER_SOURCES ${driver} CACHE INTERNAL "")
set(ZEST_GPU_KERNEL_SOURCES ${kernels} CACHE INTERNAL "")

# The interface target zest-<vendor>-runtime, for code that includes ZEST_GPU_RUNTIME. The vendor's own
# folder adds its headers and libraries.
function(zest_add_gpu_runtime vendor)
  find_package(Threads REQUIRED)
  add_library(zest-${vendor}-runtime INTERFACE)
  target_include_directories(zest-${vendor}-runtime INTERFACE ${PROJECT_SOURCE_DIR}/src
                                                              ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(zest-${vendor}-runtime INTERFACE ZEST_GPU_VENDOR="${vendor}" ZEST_GPU_IS_${vendor}
                                                              ZEST_GPU_RUNTIME="${vendor}/runtime.h")
  target_link_libraries(zest-${vendor}-runtime INTERFACE Threads::Threads ${ARGN})
endfunction()

# The driver, as an object library.
function(zest_add_gpu_driver target vendor)
  add_library(${target} OBJECT ${ZEST_GPU_DRIVER_SOURCES})
  target_link_libraries(${target} PUBLIC zest-${vendor}-runtime)
  if(ZEST_WITH_OPENMP)
    find_package(OpenMP COMPONENTS C QUIET)
  endif()
  if(ZEST_WITH_OPENMP AND OpenMP_C_FOUND)
    target_link_libraries(${target} PRIVATE OpenMP::OpenMP_C)
  else()
    target_compile_options(${target} PRIVATE -Wno-unknown-pragmas)
  endif()
endfunction()

# Builds a vendor's back end, whose kernels COMMAND compiles and whose runtime is LIBRARIES: as a module
# beside a shared libzest, or as part of a static one.
function(zest_add_gpu_backend vendor)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;LIBRARIES")
  zest_add_gpu_runtime(${vendor} ${arg_LIBRARIES})
  zest_add_gpu_driver(zest-${vendor}-driver ${vendor})
  foreach(source IN LISTS ZEST_GPU_KERNEL_SOURCES)
    cmake_path(GET source STEM name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${arg_COMMAND} -std=c++17 -O3 -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
              "-DZEST_GPU_VENDOR=\"${vendor}\"" "-DZEST_GPU_INTRINSICS=\"${vendor}/intrinsics.cuh\""
              -DZEST_GPU_IS_${vendor} -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source}
      DEPFILE ${object}.d
      COMMENT "Compiling ${vendor} kernels ${name}"
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  add_custom_target(zest-${vendor}-kernels DEPENDS ${objects})

  if(ZEST_SHARED)
    set(target zest-${vendor})
    add_library(${target} MODULE)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/zest
                                               INSTALL_RPATH_USE_LINK_PATH ON)
    target_link_libraries(${target} PRIVATE zest-${vendor}-driver)
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/zest)

  else()
    set(target zest)
    string(TOUPPER ${vendor} name)
    target_sources(zest PRIVATE $<TARGET_OBJECTS:zest-${vendor}-driver>)
    target_compile_definitions(zest PRIVATE ZEST_LINKED_${name})
    set_property(GLOBAL PROPERTY ZEST_LINKED_${name} ON)
  endif()
  add_dependencies(${target} zest-${vendor}-kernels)
  target_sources(${target} PRIVATE ${objects})
  set_source_files_properties(${objects} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} stdc++)
endfunction()

if(ZEST_WITH_CUDA OR ZEST_HIP_PLATFORM STREQUAL "nvidia")
  find_package(CUDAToolkit 11.2 QUIET)
endif()
include(${PROJECT_SOURCE_DIR}/src/cuda/Nvcc.cmake)
add_subdirectory(../cuda cuda)
add_subdirectory(../hip hip)
