if(ZEST_SHARED)
  add_library(zest SHARED)
else()
  add_library(zest STATIC)
endif()
add_library(zest::zest ALIAS zest)
set_target_properties(zest PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(
  zest
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_sources(
  zest
  PRIVATE api/async.c
          api/batch.c
          api/compress.c
          api/compress_array.c
          api/decompress.c
          api/host_batch.c
          api/memory.c
          api/piece.c
          api/range.c
          api/region.c
          api/scanning.c
          api/stream.c
          api/whole_stream.c
          core/array.c
          core/array_header.c
          core/array_mode.c
          core/box.c
          core/chunks.c
          core/dispatch.c
          core/field.c
          core/file.c
          core/fit.c
          core/fit_to_bound.c
          core/header.c
          core/in_place.c
          core/mode.c
          core/policy.c
          core/status.c
          core/type.c
          io/array_boxes.c
          io/array_reader.c
          io/array_writer.c
          io/copy.c
          io/decode.c
          io/decompress_array.c
          io/descriptor.c
          io/ending.c
          io/reader.c
          io/reheading.c
          io/slabs.c
          io/writer.c
          target/sample.c
          target/search.c
          target/source.c
          target/target.c
          target/trial.c
          trailer/add_piece.c
          trailer/checksum.c
          trailer/index.c
          trailer/join_runs.c
          trailer/merge.c
          trailer/missing_runs.c
          trailer/missing_values.c
          trailer/parse.c
          trailer/reading.c
          trailer/restore_missing.c
          trailer/splice_runs.c
          trailer/staged_output.c
          trailer/trailer.c
          trailer/walk.c
          trailer/write.c)

# xxHash is compiled in from its header, so it is not needed at run time.
find_path(ZEST_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT ZEST_XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "zest needs xxhash.h, version 0.8 or later (Debian and Ubuntu: libxxhash-dev)")
endif()
target_include_directories(zest SYSTEM PRIVATE ${ZEST_XXHASH_INCLUDE_DIR})
target_link_libraries(zest PRIVATE m ${CMAKE_DL_LIBS})

# Hidden visibility does not cover symbols that the compiler adds, such as OpenMP's named locks.
if(ZEST_SHARED)
  target_link_options(zest PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
