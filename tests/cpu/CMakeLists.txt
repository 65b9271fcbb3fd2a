# These tests reach the back ends directly, so they link their objects.
zest_add_cunit_program(zest-test-cpu test_cpu.c checks.c reference.c samples.c trials.c
                       ${PROJECT_SOURCE_DIR}/src/core/fit_to_bound.c)
target_link_libraries(zest-test-cpu PRIVATE zest_serial zest_single_block)
if(TARGET zest_omp)
  target_link_libraries(zest-test-cpu PRIVATE zest_omp)
  target_compile_definitions(zest-test-cpu PRIVATE ZEST_HAVE_OPENMP)
endif()
zest_add_test(cpu COMMAND zest-test-cpu ENVIRONMENT OMP_WAIT_POLICY=passive)

zest_add_cunit_program(zest-test-cpu-missing test_missing.c)
target_link_libraries(zest-test-cpu-missing PRIVATE zest)
zest_add_test(cpu-missing COMMAND zest-test-cpu-missing)

zest_add_cunit_program(zest-test-cpu-lines test_lines.c)
target_link_libraries(zest-test-cpu-lines PRIVATE zest_single_block)
zest_add_test(cpu-lines COMMAND zest-test-cpu-lines)

# scripts/test-neon links these itself. Here they are only compiled, so that they are linted.
add_library(zest-test-cross OBJECT cross_check.c print_samples.c)
target_link_libraries(zest-test-cross PRIVATE zest_single_block)
