# These tests reach the back ends directly, so they link their objects.
zest_add_cunit_program(test-cpu test_cpu.c checks.c reference.c samples.c)
target_link_libraries(test-cpu PRIVATE zest_serial zest_single_block)
if(TARGET zest_omp)
  target_link_libraries(test-cpu PRIVATE zest_omp)
  target_compile_definitions(test-cpu PRIVATE ZEST_HAVE_OPENMP)
endif()
zest_add_test(cpu COMMAND test-cpu ENVIRONMENT OMP_WAIT_POLICY=passive)
