# libzfp.so.1, once for each word size. Each has a folder of its own, and so have the headers, so
# that nothing hides or replaces the system's zfp unless a user asks for it.

include(CMakePackageConfigHelpers)
find_package(Threads REQUIRED)

# The release of zfp that is offered, and the first with this binary interface, which names the file.
set(zfp_version 1.0.1)
set(zfp_file_version 1.0.0)
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/zest-zfp)
install(DIRECTORY include/ DESTINATION ${header_dir})
foreach(feature OPENMP CUDA HIP)
  get_property(with_${feature} GLOBAL PROPERTY ZEST_HAS_${feature})
endforeach()

# Moving a mode's parameters through vector registers delays every block.
set_source_files_properties(blocks.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

foreach(word_bits 8 64)
  set(target zfp-word${word_bits})
  set(library_dir ${CMAKE_INSTALL_LIBDIR}/zest/${target})

  add_library(${target} SHARED bitstream.c blocks.c compress.c field.c header.c modes.c promote.c
                               stream.c transfer.c worker.c)
  target_compile_definitions(${target} PRIVATE ZEST_ZFP_WORD_BITS=${word_bits}
                                               ZEST_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target} PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE zest zest_single_block Threads::Threads m)
  # It exports zfp's symbols alone, and calls its own even if another libzfp is in the process.
  # HDF5 unloads its plugins while threads may yet run our clean-up, so it stays loaded.
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL,-Bsymbolic-functions,-z,nodelete)
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME zfp
               VERSION ${zfp_file_version}
               SOVERSION 1
               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zest/${target}
               INSTALL_RPATH $ORIGIN/../..)
  install(TARGETS ${target} LIBRARY DESTINATION ${library_dir})

  configure_package_config_file(zfp-config.cmake.in ${target}/zfp-config.cmake
                                INSTALL_DESTINATION ${library_dir}/cmake
                                PATH_VARS header_dir library_dir)
  write_basic_package_version_file(${target}/same-major-version.cmake
                                   VERSION ${zfp_version} COMPATIBILITY SameMajorVersion)
  configure_file(zfp-config-version.cmake ${target}/zfp-config-version.cmake COPYONLY)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target}/ DESTINATION ${library_dir}/cmake)
endforeach()
