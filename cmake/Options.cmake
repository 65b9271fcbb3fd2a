# The build's options, and the compiler settings that all of zest's own targets share.

foreach(feature OPENMP CUDA HIP)
  set(ZEST_WITH_${feature} AUTO CACHE STRING "Build the ${feature} back end: AUTO, ON or OFF")
  set_property(CACHE ZEST_WITH_${feature} PROPERTY STRINGS AUTO ON OFF)
endforeach()
option(ZEST_SHARED "Build libzest as a shared library" ON)
option(ZEST_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests and examples" OFF)

# Sets `enabled` from ZEST_WITH_<feature> and from whether its toolchain was `found`.
function(zest_resolve_feature feature found enabled)
  if(ZEST_WITH_${feature} AND NOT found AND NOT ZEST_WITH_${feature} STREQUAL "AUTO")
    message(FATAL_ERROR "ZEST_WITH_${feature} is ON, but its toolchain was not found")
  endif()
  if(ZEST_WITH_${feature} AND found)
    set(${enabled} ON PARENT_SCOPE)
    message(STATUS "zest: building with ${feature}")
  else()
    set(${enabled} OFF PARENT_SCOPE)
    message(STATUS "zest: building without ${feature}")
  endif()
endfunction()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
# Fused multiply-add and fast math would change results from one machine to the next.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes;-fno-fast-math;-ffp-contract=off>"
  "$<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${ZEST_WERROR}>>:-Werror>")
