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

add_executable(zest-test-require require.c)
target_link_libraries(zest-test-require PRIVATE zest)
set_target_properties(zest-test-require PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                   ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(zest-test-support zest-test-require)

# zest_add_test(<name> COMMAND <command>... [LABELS <label>...] [ENVIRONMENT <NAME=value>...])
# A CTest test that counts exit status 77 as skipped. If a word of its name is omp, cuda or hip, it
# fails where ZEST_TEST_REQUIRE names that policy and it is missing.
function(zest_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;LABELS;ENVIRONMENT")
  if("-${name}-" MATCHES "-(omp|cuda|hip)-")
    list(POP_FRONT test_COMMAND program)
    if(TARGET ${program})
      set(program $<TARGET_FILE:${program}>)
    endif()
    list(PREPEND test_COMMAND zest-test-require ${CMAKE_MATCH_1} ${program})
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS "${test_LABELS}" ENVIRONMENT
                                          "${test_ENVIRONMENT}")
endfunction()

# Debian's Python, which has the packages of packages.txt.
find_program(ZEST_TEST_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)

# zest_add_tooling_test(<name> <file>)
# A pytest file that tests the build or the checks, and that sanitizers therefore have no part in.
function(zest_add_tooling_test name file)
  zest_add_test(${name} COMMAND ${ZEST_TEST_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${file}
                LABELS no-sanitizer ENVIRONMENT ZEST_TEST_BUILD=${PROJECT_BINARY_DIR})
endfunction()

zest_add_test(required-policies COMMAND zest-test-require)
zest_add_tooling_test(tooling-require test_require.py)
zest_add_tooling_test(tooling-layers test_layers.py)
