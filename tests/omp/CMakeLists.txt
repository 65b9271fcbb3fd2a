if(NOT TARGET zest_omp)
  return()
endif()

zest_add_cunit_program(zest-test-crowding crowding_test.c)
target_link_libraries(zest-test-crowding PRIVATE zest-test-harness)
zest_add_test(omp-crowding COMMAND zest-test-crowding omp)

zest_add_cunit_program(zest-test-teams team_test.c)
target_link_libraries(zest-test-teams PRIVATE zest-test-harness)
# LLVM's runtime leaks a little memory of its own with this team.
zest_add_test(omp-teams COMMAND zest-test-teams omp
              ENVIRONMENT OMP_WAIT_POLICY=passive LSAN_OPTIONS=detect_leaks=0)

# It loads the libraries itself, before a fork or after it.
if(ZEST_SHARED)
  find_package(OpenMP REQUIRED COMPONENTS C)
  add_executable(zest-test-fork fork_test.c)
  target_include_directories(zest-test-fork PRIVATE ${PROJECT_SOURCE_DIR}/include ../zfp)
  target_link_libraries(zest-test-fork PRIVATE zfp-cases OpenMP::OpenMP_C)
  target_compile_definitions(
    zest-test-fork
    PRIVATE LIBZEST="$<TARGET_FILE:zest>" LIBZFP="$<TARGET_FILE:zfp-word64>"
            EMULATED_LIBZEST="${PROJECT_BINARY_DIR}/emulated/libzest.so.${PROJECT_VERSION_MAJOR}")
  set_target_properties(zest-test-fork PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(zest-test-fork zest-emulated-library)
  zest_add_test(omp-fork COMMAND zest-test-fork ENVIRONMENT OMP_WAIT_POLICY=passive OMP_NUM_THREADS=3)
endif()
