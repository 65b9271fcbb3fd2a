set(module_dir ${CMAKE_INSTALL_LIBDIR}/zest/fortran)

add_library(zest_fortran STATIC zest_c.f90 zest.F90)
add_library(zest::fortran ALIAS zest_fortran)
set_target_properties(zest_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY modules)
target_include_directories(
  zest_fortran INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>
                         $<INSTALL_INTERFACE:${module_dir}>)
target_link_libraries(zest_fortran PUBLIC zest)

install(TARGETS zest_fortran EXPORT zest-targets)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules/ DESTINATION ${module_dir})
