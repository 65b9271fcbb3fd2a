include("${CMAKE_CURRENT_LIST_DIR}/same-major-version.cmake")

# zfp 1.0.0 has the same interface, so a project that insists on it is served too.
if(PACKAGE_VERSION_COMPATIBLE AND PACKAGE_FIND_VERSION VERSION_EQUAL 1.0.0)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
