get_property(has_fortran GLOBAL PROPERTY ZEST_HAS_FORTRAN)
set(environment BUILD=${PROJECT_BINARY_DIR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
                WITH_FORTRAN=${has_fortran} CC=${CMAKE_C_COMPILER} FC=${CMAKE_Fortran_COMPILER})

# Installing writes a manifest into the build tree, hence the lock.
foreach(route installed packages fetched subproject-flags zfp-headers)
  add_test(NAME install-${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${route})
  set_tests_properties(install-${route} PROPERTIES LABELS no-sanitizer RESOURCE_LOCK installation
                                                   ENVIRONMENT "${environment}")
endforeach()

# `check` compiles this against the installed headers. The target only gives clang-tidy its flags.
add_library(zfp-dialects OBJECT EXCLUDE_FROM_ALL dialects.c)
target_include_directories(zfp-dialects PRIVATE ${PROJECT_SOURCE_DIR}/src/zfp/include)
