# The build's options, and the compiler settings that all of zest's own targets share.

foreach(feature OPENMP CUDA HIP FORTRAN)
  set(ZEST_WITH_${feature} AUTO CACHE STRING "Build with ${feature}: AUTO, ON or OFF")
  set_property(CACHE ZEST_WITH_${feature} PROPERTY STRINGS AUTO ON OFF)
endforeach()
option(ZEST_SHARED "Build libzest as a shared library" ON)
option(ZEST_PYTHON "Build the Python package, for a Python_EXECUTABLE that has nanobind" OFF)
option(ZEST_WERROR "Treat compiler warnings as errors" OFF)
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and examples" OFF)
endif()

# Sets `enabled` from ZEST_WITH_<feature> and from whether its toolchain was `found`. The global
# property ZEST_HAS_<feature> keeps the answer for other folders.
function(zest_resolve_feature feature found enabled)
  if(ZEST_WITH_${feature} AND NOT found AND NOT ZEST_WITH_${feature} STREQUAL "AUTO")
    message(FATAL_ERROR "ZEST_WITH_${feature} is ON, but its toolchain was not found")
  endif()
  if(ZEST_WITH_${feature} AND found)
    set(answer ON)
    message(STATUS "zest: building with ${feature}")
  else()
    set(answer OFF)
    message(STATUS "zest: building without ${feature}")
  endif()
  set(${enabled} ${answer} PARENT_SCOPE)
  set_property(GLOBAL PROPERTY ZEST_HAS_${feature} ${answer})
endfunction()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# A project that includes zest and chooses neither a build type nor a level of optimisation would get
# a codec that is many times slower. zest's folders then take the Release flags; the project's do not.
set(zest_optimises_itself OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
  set(zest_optimises_itself ON)
  string(APPEND CMAKE_C_FLAGS " ${CMAKE_C_FLAGS_RELEASE}")
  string(PREPEND CMAKE_Fortran_FLAGS "${CMAKE_Fortran_FLAGS_RELEASE} ")
endif()

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
# Fused multiply-add and fast math would change results from one machine to the next.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes;-fno-fast-math;-ffp-contract=off>"
  "$<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${ZEST_WERROR}>>:-Werror>")
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wall;$<$<BOOL:${ZEST_WERROR}>:-Werror>>")
