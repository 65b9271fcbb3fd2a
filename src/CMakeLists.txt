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
