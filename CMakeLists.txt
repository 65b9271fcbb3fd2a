cmake_minimum_required(VERSION 3.21)

file(STRINGS include/zest.h version_lines REGEX "^#define ZEST_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version "." version)
project(
  zest
  VERSION ${version}
  DESCRIPTION "Fast compression of floating-point arrays in the zfp format"
  LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Options.cmake)

# The build tree is laid out like an installation, so modules are found the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# A project that includes zest gets the Fortran module if it has enabled that language itself.
if(ZEST_WITH_FORTRAN AND PROJECT_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
zest_resolve_feature(FORTRAN "${CMAKE_Fortran_COMPILER_LOADED}" with_fortran)

add_subdirectory(src)
add_subdirectory(src/serial)
add_subdirectory(src/omp)
add_subdirectory(src/gpu)
add_subdirectory(src/zfp)
add_subdirectory(storage)
add_subdirectory(hdf5)
add_subdirectory(utils)
if(with_fortran)
  add_subdirectory(fortran)
endif()
if(ZEST_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Packages.cmake)
endif()

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
