# scripts/fuzz builds these with Clang's libFuzzer. In other builds they are only compiled, so that
# they keep up with the API and the linters see them.
option(ZEST_FUZZ "Link the fuzz targets with libFuzzer; scripts/fuzz sets this" OFF)
mark_as_advanced(ZEST_FUZZ)

# zest_add_fuzzer(<name> <source>...) makes the target zest-fuzz-<name>.
function(zest_add_fuzzer name)
  set(target zest-fuzz-${name})
  if(ZEST_FUZZ)
    add_executable(${target} ${ARGN})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                               ${PROJECT_BINARY_DIR}/tests/bin)
  else()
    add_library(${target} OBJECT ${ARGN})
  endif()
  target_link_libraries(${target} PRIVATE zest)
endfunction()

foreach(name header trailer decoder reader array chunk)
  zest_add_fuzzer(${name} ${name}.c)
endforeach()
target_link_libraries(zest-fuzz-chunk PRIVATE zest_storage)
target_include_directories(zest-fuzz-reader PRIVATE ../support)
target_include_directories(zest-fuzz-array SYSTEM PRIVATE ${ZEST_XXHASH_INCLUDE_DIR})

# Tracing comparisons helps to find magics and sizes. In the codec's loops it only costs time.
# Forced inlining would make the instrumented codec take ten times as long to compile.
if(ZEST_FUZZ)
  get_directory_property(codec_targets DIRECTORY ${PROJECT_SOURCE_DIR}/src/serial BUILDSYSTEM_TARGETS)
  foreach(target ${codec_targets})
    target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp)
    target_compile_definitions(${target} PRIVATE always_inline=unused)
  endforeach()
endif()
