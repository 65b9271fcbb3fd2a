# The package zestpy. pip builds it through pyproject.toml, and installs the component `python`. Any
# other build leaves it ready for use in the folder `python` of the build tree.

if(NOT ZEST_SHARED)
  message(FATAL_ERROR "The Python package needs ZEST_SHARED")
endif()

enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/zestpy)
nanobind_add_module(zestpy-core NB_SUPPRESS_WARNINGS binding/module.cpp)
target_link_libraries(zestpy-core PRIVATE zest zest_storage)
add_dependencies(zestpy-core zest_hdf5)
target_compile_options(zestpy-core PRIVATE -Wall -Wextra $<$<BOOL:${ZEST_WERROR}>:-Werror>)
set_target_properties(zestpy-core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                             INSTALL_RPATH $ORIGIN/lib CXX_STANDARD 17 CXX_EXTENSIONS OFF)

if(NOT SKBUILD)
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS zestpy/*.py*)
  foreach(source IN LISTS sources CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
  return()
endif()

# A wheel has no links, and would hold a copy of the library under each of its names.
set_property(TARGET zest PROPERTY VERSION)
set_property(TARGET zest PROPERTY SOVERSION)
install(TARGETS zestpy-core DESTINATION zestpy COMPONENT python)
install(TARGETS zest DESTINATION zestpy/lib COMPONENT python)
install(TARGETS zest_hdf5 DESTINATION zestpy/lib/zest/hdf5 COMPONENT python)
set(parts zestpy-core)
if(ZEST_UTILS)
  set_target_properties(zest-command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS zest-command DESTINATION zestpy/bin COMPONENT python)
  list(APPEND parts zest-command)
endif()
foreach(module zest-cuda zest-hip)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION zestpy/lib/zest COMPONENT python)
    list(APPEND parts ${module})
  endif()
endforeach()
add_custom_target(zestpy DEPENDS ${parts})
