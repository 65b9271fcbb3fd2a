zest_add_test(fortran-covers-api COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/covers-api LABELS no-sanitizer)
if(NOT TARGET zest::fortran)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(fortran-test module_test.F90 c_facts.c)
target_link_libraries(fortran-test PRIVATE zest::fortran)
# Its macros expand to long lines.
target_compile_options(fortran-test
                       PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-ffree-line-length-none>)
zest_add_test(fortran-module COMMAND fortran-test LABELS no-sanitizer)

add_executable(fortran-arrays-test arrays_test.F90)
target_link_libraries(fortran-arrays-test PRIVATE zest::fortran)
target_compile_options(fortran-arrays-test
                       PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-ffree-line-length-none>)
zest_add_test(fortran-arrays COMMAND fortran-arrays-test LABELS no-sanitizer)

# How gfortran passes an array depends on its options, so these compile the module's sources too.
function(add_arguments_test name)
  set(sources ${PROJECT_SOURCE_DIR}/fortran)
  add_executable(${name} ${sources}/zest_c.f90 ${sources}/zest.F90 arguments_test.F90)
  set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY ${name}-modules)
  target_compile_options(${name} PRIVATE -ffree-line-length-none ${ARGN})
  target_link_libraries(${name} PRIVATE zest::zest)
  zest_add_test(${name} COMMAND ${name} LABELS no-sanitizer)
endfunction()

if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  add_arguments_test(fortran-arguments-plain -O0 -fpack-derived -fcheck=bounds,pointer)
  add_arguments_test(fortran-arguments-optimised -O2)
endif()

add_executable(fortran-gpu-test device_test.f90)
target_link_libraries(fortran-gpu-test PRIVATE zest::fortran)
zest_add_test(fortran-device COMMAND fortran-gpu-test LABELS gpu no-sanitizer)
