if(NOT ZEST_UTILS)
  return()
endif()

# Debian's Python, which has the packages of packages.txt.
find_program(ZEST_TEST_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)

foreach(name compress_whole judge_streams)
  string(REPLACE _ - program ${name})
  add_executable(${program} ${name}.c)
  target_link_libraries(${program} PRIVATE zest-utils-common)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()

add_library(failing-sync MODULE failing_sync.c)
set_target_properties(failing-sync PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

set(utils ${PROJECT_SOURCE_DIR}/utils)
zest_add_fuzzer(npy fuzz_npy.c ${utils}/command/npy_header.c ${utils}/common/names.c
                ${utils}/common/shapes.c)
target_include_directories(zest-fuzz-npy PRIVATE ${utils} ../fuzz)

function(add_utils_test name file)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "OPTIONS;LABELS")
  zest_add_test(
    utils-${name}
    COMMAND ${ZEST_TEST_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${file}.py
            --build=${PROJECT_BINARY_DIR} ${test_OPTIONS}
    LABELS ${test_LABELS}
    # Idle threads that spin would slow thousands of short runs on a busy machine.
    ENVIRONMENT OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1)
endfunction()

foreach(file arrays bench damage fit mistakes npy outputs slabs verdicts warnings zfp_flags)
  add_utils_test(${file} ${file})
endforeach()
add_utils_test(memory memory LABELS no-sanitizer)
add_utils_test(real-fields-omp real_fields OPTIONS --policy=omp)
foreach(policy cuda hip)
  add_utils_test(real-fields-${policy} real_fields OPTIONS --policy=${policy} LABELS gpu no-sanitizer)
endforeach()
