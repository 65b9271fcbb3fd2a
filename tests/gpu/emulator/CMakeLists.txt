# A module that stands where the CUDA one would, beside a copy of libzest that tests load instead.
enable_language(CXX)

set(folder ${PROJECT_BINARY_DIR}/emulated)
zest_add_gpu_runtime(emulator)
zest_add_gpu_driver(emulator)
target_include_directories(zest-emulator-runtime INTERFACE ..)

# Tests also link it, as a program links its own GPU runtime.
add_library(zest-emulated SHARED devices.c queues.c threads.c ${ZEST_GPU_KERNEL_SOURCES})
set_source_files_properties(${ZEST_GPU_KERNEL_SOURCES} PROPERTIES LANGUAGE CXX)
set_target_properties(zest-emulated PROPERTIES OUTPUT_NAME zest-cuda LIBRARY_OUTPUT_DIRECTORY ${folder}/zest
                                               CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(zest-emulated PRIVATE ZEST_GPU_INTRINSICS="emulator/intrinsics.cuh")
target_include_directories(zest-emulated PRIVATE .)
target_compile_options(zest-emulated PRIVATE
                       "$<$<COMPILE_LANGUAGE:CXX>:-O1;-Wall;-Wextra;-Wno-unknown-pragmas;-fno-strict-aliasing;-ffp-contract=off>")
target_link_libraries(zest-emulated PRIVATE zest-emulator-driver)

add_custom_command(OUTPUT ${folder}/libzest.so.${PROJECT_VERSION_MAJOR}
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:zest> ${folder}/libzest.so.${PROJECT_VERSION_MAJOR}
                   DEPENDS zest)
add_custom_target(zest-emulated-library ALL DEPENDS ${folder}/libzest.so.${PROJECT_VERSION_MAJOR} zest-emulated)
