# Installs libzest with its CMake and pkg-config descriptions. The installation can be moved.
# Programs, modules and libzfp have their rules beside their targets.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/zest)
install(TARGETS zest EXPORT zest-targets)
install(FILES include/zest.h TYPE INCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/zest OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/zest)
install(EXPORT zest-targets NAMESPACE zest:: DESTINATION ${package_dir})

# What a program that links the static library must find, and must link.
set(zest_dependencies "")
set(pc_dependencies "")
if(NOT ZEST_SHARED)
  get_target_property(libraries zest LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(library STREQUAL "OpenMP::OpenMP_C")
      list(APPEND zest_dependencies OpenMP)
      list(APPEND pc_dependencies ${OpenMP_C_FLAGS})
    elseif(library STREQUAL "Threads::Threads")
      list(APPEND zest_dependencies Threads)
      list(APPEND pc_dependencies -pthread)
    elseif(library MATCHES "^[-/]")
      list(APPEND pc_dependencies ${library})
    elseif(library MATCHES "^[a-z0-9+]+$")
      list(APPEND pc_dependencies -l${library})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES zest_dependencies)
  list(JOIN pc_dependencies " " pc_dependencies)
endif()

configure_package_config_file(cmake/zest-config.cmake.in package/zest-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(package/zest-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/zest-config.cmake
              ${PROJECT_BINARY_DIR}/package/zest-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
set(pc_prefix "\${prefix}")
cmake_path(APPEND pc_prefix ${CMAKE_INSTALL_LIBDIR} OUTPUT_VARIABLE pc_libdir)
cmake_path(APPEND pc_prefix ${CMAKE_INSTALL_INCLUDEDIR} OUTPUT_VARIABLE pc_includedir)
configure_file(cmake/zest.pc.in package/zest.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/zest.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# For those whose Fortran compiler is not the one that zest was built with.
install(FILES fortran/zest_c.f90 fortran/zest.F90 fortran/zest_arrays.inc fortran/zest_shapes.inc
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zest/fortran)
