find_path(ZEST_CUNIT_INCLUDE_DIR CUnit/Basic.h REQUIRED)
# The static library lets test programs be carried to a GPU machine that has no CUnit.
find_library(ZEST_CUNIT_LIBRARY NAMES libcunit.a cunit REQUIRED)

add_library(zest-test-support STATIC cunit_main.c)
target_include_directories(zest-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(zest-test-support SYSTEM PUBLIC ${ZEST_CUNIT_INCLUDE_DIR})
target_link_libraries(zest-test-support PUBLIC ${ZEST_CUNIT_LIBRARY} m)

# zest_add_cunit_program(<target> <source>...)
# A program in <build>/tests/bin that links libzest and can include cunit_main.h and random.h.
function(zest_add_cunit_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE zest zest-test-support)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# zest_add_test(<name> COMMAND <command>... [LABELS <label>...] [ENVIRONMENT <NAME=value>...])
# A CTest test that counts exit status 77 as skipped.
function(zest_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;LABELS;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS "${test_LABELS}" ENVIRONMENT
                                          "${test_ENVIRONMENT}")
endfunction()
