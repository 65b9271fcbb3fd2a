# A project written for zfp. Each way of asking for it must find the one in the folder EXPECTED.
cmake_minimum_required(VERSION 3.21)
project(zfp_consumer LANGUAGES C)

foreach(name IN LISTS NAMES)
  foreach(request "1.0.1" "1.0.1;EXACT" "1.0.0;EXACT" "1.0" "")
    unset(${name}_DIR CACHE)
    find_package(${name} ${request} REQUIRED)
    if(NOT ${name}_DIR STREQUAL "${EXPECTED}/cmake" OR NOT ${name}_VERSION STREQUAL "1.0.1")
      message(FATAL_ERROR "find_package(${name} ${request}) gave ${${name}_DIR}")
    endif()
  endforeach()
endforeach()

add_executable(zfp-user zfp_user.c)
target_link_libraries(zfp-user PRIVATE zfp::zfp)
