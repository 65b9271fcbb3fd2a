# Debian's programs, which are not built with our sanitizers, and Debian's Python, which has zfpy.
enable_language(CXX)
find_program(ZEST_CLIENT_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)
find_library(ZEST_THEIR_LIBZFP zfp REQUIRED)
get_property(has_openmp GLOBAL PROPERTY ZEST_HAS_OPENMP)

add_executable(arrays-client arrays_client.cpp)
set_target_properties(arrays-client PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_options(arrays-client PRIVATE -O0)
target_link_libraries(arrays-client PRIVATE ${ZEST_THEIR_LIBZFP})

function(add_client_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "CLASS" "ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${ZEST_CLIENT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script}
                                ${test_CLASS})
  set_tests_properties(${name} PROPERTIES LABELS no-sanitizer ENVIRONMENT "${test_ENVIRONMENT}")
endfunction()

foreach(client Command Zfpy Hdf5 Arrays)
  string(TOLOWER client-${client} name)
  add_client_test(
    ${name} test_clients.py
    CLASS ${client}
    ENVIRONMENT ZFP_WORD8=$<TARGET_FILE_DIR:zfp-word8> ZFP_WORD64=$<TARGET_FILE_DIR:zfp-word64>
                ARRAYS_CLIENT=$<TARGET_FILE:arrays-client> HAS_OPENMP=${has_openmp})
endforeach()

if(TARGET mpi-compress)
  add_client_test(
    example-mpi test_mpi.py
    ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE} MPI_COMPRESS=$<TARGET_FILE:mpi-compress>
                MPI_DECOMPRESS=$<TARGET_FILE:mpi-decompress>
                ZEST=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/zest)
endif()
