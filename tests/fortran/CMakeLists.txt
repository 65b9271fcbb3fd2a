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

add_executable(fortran-gpu-test device_test.f90)
target_link_libraries(fortran-gpu-test PRIVATE zest::fortran)
zest_add_test(fortran-device COMMAND fortran-gpu-test LABELS gpu no-sanitizer)
