target_sources(zest PRIVATE plain.c)

add_library(zest_single_block STATIC single_block.c)
target_include_directories(zest_single_block PUBLIC ${PROJECT_SOURCE_DIR}/src
                                                    ${PROJECT_SOURCE_DIR}/include)
