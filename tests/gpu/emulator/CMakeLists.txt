enable_language(CXX)

zest_add_gpu_runtime(emulator)
target_include_directories(zest-emulator-runtime INTERFACE ..)
set_source_files_properties(${ZEST_GPU_KERNEL_SOURCES} PROPERTIES LANGUAGE CXX)

# A module that stands where the CUDA one would, in the folder `name`, beside a copy of libzest that tests
# load instead. They may also link it, as a program links its own GPU runtime. Definitions follow.
function(zest_add_emulated_module name)
  set(target zest-${name})
  set(folder ${PROJECT_BINARY_DIR}/${name})
  zest_add_gpu_driver(${target}-driver emulator)
  target_compile_definitions(${target}-driver PUBLIC ${ARGN})

  add_library(${target} SHARED devices.c queues.c threads.c ${ZEST_GPU_KERNEL_SOURCES})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME zest-cuda LIBRARY_OUTPUT_DIRECTORY ${folder}/zest
                                             CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE ZEST_GPU_INTRINSICS="emulator/intrinsics.cuh")
  target_include_directories(${target} PRIVATE .)
  target_compile_options(${target} PRIVATE
                         "$<$<COMPILE_LANGUAGE:CXX>:-O1;-Wall;-Wextra;-Wno-unknown-pragmas;-fno-strict-aliasing;-ffp-contract=off>")
  target_link_libraries(${target} PRIVATE ${target}-driver)

  set(library ${folder}/libzest.so.${PROJECT_VERSION_MAJOR})
  add_custom_command(OUTPUT ${library} COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:zest> ${library} DEPENDS zest)
  add_custom_target(${target}-library ALL DEPENDS ${library} ${target})
endfunction()

zest_add_emulated_module(emulated)
option(ZEST_EMULATE_LONG_ROWS "Test the kernels with CUDA's rows too, and not only with HIP's" ON)
if(ZEST_EMULATE_LONG_ROWS)
  zest_add_emulated_module(emulated-long ZEST_GPU_LONG_ROWS)
endif()
