option(ZEST_UTILS "Build the zest command and zest-bench, which need Jansson" ${PROJECT_IS_TOP_LEVEL})
if(NOT ZEST_UTILS)
  return()
endif()

find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
  message(FATAL_ERROR "The zest command needs Jansson (Debian: libjansson-dev). "
                      "Set ZEST_UTILS to OFF to build the library alone.")
endif()

add_library(
  zest-utils-common OBJECT
  common/arguments.c
  common/deviation.c
  common/fit.c
  common/json.c
  common/mode.c
  common/names.c
  common/places.c
  common/program.c
  common/scalar.c
  common/shapes.c
  common/values.c)
target_include_directories(zest-utils-common PUBLIC .)
target_include_directories(zest-utils-common SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR})
target_link_libraries(zest-utils-common PUBLIC zest::zest ${JANSSON_LIBRARY} m)
if(ZEST_WITH_OPENMP)
  find_package(OpenMP COMPONENTS C QUIET)
endif()
if(ZEST_WITH_OPENMP AND OpenMP_C_FOUND)
  target_link_libraries(zest-utils-common PUBLIC OpenMP::OpenMP_C)
else()
  target_compile_options(zest-utils-common PUBLIC -Wno-unknown-pragmas)
endif()

find_package(Threads REQUIRED)
add_executable(
  zest-command
  command/arrays.c
  command/attributes.c
  command/boxes.c
  command/byte_order.c
  command/cleanup.c
  command/compress.c
  command/decompress.c
  command/first_pass.c
  command/foreign.c
  command/given_shape.c
  command/help.c
  command/indexing.c
  command/input.c
  command/length_error.c
  command/main.c
  command/npy_header.c
  command/options.c
  command/output.c
  command/report.c
  command/session.c
  command/spool.c
  command/stream_input.c
  command/stream_output.c
  command/transfer.c
  command/transpose.c
  command/verify.c)
target_link_libraries(zest-command PRIVATE zest-utils-common Threads::Threads)
set_target_properties(zest-command PROPERTIES OUTPUT_NAME zest)

add_executable(
  zest-bench
  bench/arrays.c
  bench/block_calls.c
  bench/boxes.c
  bench/catalog.c
  bench/cliffs.c
  bench/control.c
  bench/decimal_comma.c
  bench/ghosts.c
  bench/machine.c
  bench/main.c
  bench/measure.c
  bench/memory.c
  bench/option_pairs.c
  bench/options.c
  bench/outputs.c
  bench/peer.c
  bench/report.c
  bench/report_file.c
  bench/sample.c
  bench/stopwatch.c
  bench/survey.c
  bench/synthetic.c
  bench/target_table.c
  bench/targets.c
  bench/warnings.c)
target_link_libraries(zest-bench PRIVATE zest-utils-common ${CMAKE_DL_LIBS})
target_compile_definitions(
  zest-bench PRIVATE ZEST_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(zest-command zest-bench PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS zest-command zest-bench)
install(FILES zest.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
