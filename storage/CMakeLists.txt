# The coder of chunks, which the HDF5 filter and the Python package's Zarr codecs share.
find_package(Threads REQUIRED)
add_library(zest_storage STATIC decode.c encode.c fill.c frame.c part.c unfinished.c values.c)
target_include_directories(zest_storage INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(zest_storage SYSTEM PRIVATE ${ZEST_XXHASH_INCLUDE_DIR})
target_link_libraries(zest_storage PUBLIC zest PRIVATE Threads::Threads m)
