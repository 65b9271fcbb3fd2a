set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(round-trip round_trip.c)
target_link_libraries(round-trip PRIVATE zest::zest m)
add_test(NAME example-round-trip COMMAND round-trip)

add_executable(slabs slabs.c)
target_link_libraries(slabs PRIVATE zest::zest m)
add_test(NAME example-slabs COMMAND slabs slabs.zfp)

if(TARGET zest::fortran)
  add_executable(checkpoint checkpoint.f90)
  target_link_libraries(checkpoint PRIVATE zest::fortran)
  add_test(NAME example-checkpoint COMMAND checkpoint)
  set_tests_properties(example-checkpoint PROPERTIES LABELS no-sanitizer)
endif()

# tests/clients runs these two.
find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
  foreach(direction compress decompress)
    add_executable(mpi-${direction} mpi/${direction}.c)
    target_link_libraries(mpi-${direction} PRIVATE zest::zest MPI::MPI_C)
  endforeach()
endif()
