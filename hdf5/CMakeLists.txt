# The HDF5 filter plugin. It needs neither HDF5's headers nor its library: see library.h.
add_library(zest_hdf5 MODULE data_set.c filter.c library.c settings.c)
target_link_libraries(zest_hdf5 PRIVATE zest_storage ${CMAKE_DL_LIBS})
# HDF5 unloads its plugins when it closes, while another HDF5 in the process may still use them.
target_link_options(zest_hdf5 PRIVATE LINKER:--exclude-libs,ALL,-z,nodelete)
set_target_properties(
  zest_hdf5
  PROPERTIES OUTPUT_NAME h5zest
             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/zest/hdf5
             INSTALL_RPATH $ORIGIN/../..)
install(TARGETS zest_hdf5 LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/zest/hdf5)
