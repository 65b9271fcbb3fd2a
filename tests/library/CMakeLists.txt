find_package(Threads REQUIRED)
find_path(ZEST_SYSTEM_ZFP_INCLUDE_DIR zfp.h REQUIRED)
find_library(ZEST_SYSTEM_ZFP_LIBRARY zfp REQUIRED)

add_library(zest-test-harness STATIC harness/any_array.c harness/array.c harness/array_sample.c
                                     harness/hard_bounds.c harness/harness.c harness/placement.c
                                     harness/round_trip.c harness/sample.c harness/slabs.c)
target_include_directories(zest-test-harness PUBLIC harness)
target_link_libraries(zest-test-harness PUBLIC zest zest-test-support)

zest_add_cunit_program(
  zest-test-policy
  policy/array_format.c
  policy/arrays.c
  policy/batches.c
  policy/damage.c
  policy/environment.c
  policy/files.c
  policy/fit.c
  policy/fit_rate.c
  policy/golden.c
  policy/hard_inputs.c
  policy/huge.c
  policy/losses.c
  policy/main.c
  policy/masks.c
  policy/pieces.c
  policy/real_fields.c
  policy/regions.c
  policy/relative.c
  policy/targets.c
  policy/whole.c)
target_link_libraries(zest-test-policy PRIVATE zest-test-harness Threads::Threads)

zest_add_cunit_program(zest-test-oracle oracle.c)
target_include_directories(zest-test-oracle SYSTEM PRIVATE ${ZEST_SYSTEM_ZFP_INCLUDE_DIR})
target_link_libraries(zest-test-oracle PRIVATE zest-test-harness ${ZEST_SYSTEM_ZFP_LIBRARY})

# The cases use more threads than a small machine has cores, so waiting threads must not spin.
set(environment OMP_WAIT_POLICY=passive ZEST_TEST_GOLDEN=${PROJECT_SOURCE_DIR}/tests/golden)

foreach(policy serial omp cuda hip)
  zest_add_test(library-${policy} COMMAND zest-test-policy ${policy} ENVIRONMENT ${environment})
endforeach()
zest_add_test(library-zfp-serial COMMAND zest-test-oracle serial)
zest_add_test(library-zfp-omp COMMAND zest-test-oracle omp ENVIRONMENT ${environment})

# The tests above use the best instruction set that the processor has. These cap it.
set(lesser_instruction_sets scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  list(APPEND lesser_instruction_sets avx2)
endif()
foreach(isa ${lesser_instruction_sets})
  zest_add_test(library-zfp-${isa} COMMAND zest-test-oracle serial seeded ENVIRONMENT ZEST_ISA=${isa})
  zest_add_test(library-${isa} COMMAND zest-test-policy serial
                ENVIRONMENT ${environment} ZEST_ISA=${isa} ZEST_TEST_SCALE=0.25 ZEST_TEST_DATA=)
endforeach()

zest_add_cunit_program(zest-test-api api/abi.c api/arguments.c api/array_arguments.c api/files.c
                       api/headers.c api/main.c api/other_writers.c api/trailers.c)
target_include_directories(zest-test-api SYSTEM PRIVATE ${ZEST_XXHASH_INCLUDE_DIR})
target_link_libraries(zest-test-api PRIVATE zest-test-harness)
zest_add_test(library-api COMMAND zest-test-api serial)

# These tell the library from the program by the file that it is loaded from.
if(ZEST_SHARED)
  zest_add_cunit_program(zest-test-allocation allocation.c)
  target_link_libraries(zest-test-allocation PRIVATE zest-test-harness Threads::Threads
                                                     ${CMAKE_DL_LIBS})
  foreach(policy serial omp)
    zest_add_test(library-allocation-${policy} COMMAND zest-test-allocation ${policy}
                  LABELS no-sanitizer ENVIRONMENT ${environment})
  endforeach()
  zest_add_test(
    library-symbols
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exported-symbols $<TARGET_FILE:zest>
            ${PROJECT_SOURCE_DIR}/include/zest.h
    LABELS no-sanitizer)
endif()
