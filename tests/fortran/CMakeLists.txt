zest_add_test(fortran-covers-api COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/covers-api LABELS no-sanitizer)
if(NOT TARGET zest::fortran)
  return()
endif()

add_executable(fortran-test module_test.F90 c_facts.c)
target_link_libraries(fortran-test PRIVATE zest::fortran)
# Its macros expand to long lines.
target_compile_options(fortran-test
                       PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-ffree-line-length-none>)
set_target_properties(fortran-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                              ${PROJECT_BINARY_DIR}/tests/bin)
zest_add_test(fortran-module COMMAND fortran-test LABELS no-sanitizer)
