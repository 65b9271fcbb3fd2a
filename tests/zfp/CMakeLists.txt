find_library(ZEST_THEIR_LIBZFP zfp REQUIRED)
find_package(Threads REQUIRED)
get_property(has_openmp GLOBAL PROPERTY ZEST_HAS_OPENMP)

add_library(zfp-cases STATIC cases.c library.c)
target_include_directories(zfp-cases PUBLIC ${PROJECT_SOURCE_DIR}/src/zfp/include)
target_link_libraries(zfp-cases PUBLIC zest-test-support ${CMAKE_DL_LIBS})

# With no include folder of ours, this one sees the system's zfp.h.
add_library(their-layout OBJECT layout.c)

zest_add_cunit_program(zfp-test coding_test.c description_test.c layout.c safety_test.c
                       transcript.c)
target_compile_definitions(zfp-test PRIVATE HAS_OPENMP=$<BOOL:${has_openmp}>)
target_link_libraries(zfp-test PRIVATE zfp-cases their-layout Threads::Threads)

zest_add_cunit_program(zfp-gpu-test gpu_test.c)
target_link_libraries(zfp-gpu-test PRIVATE zfp-cases)

foreach(library zfp-word8 zfp-word64)
  set(ours $<TARGET_FILE:${library}>)
  add_dependencies(zfp-cases ${library})
  zest_add_test(${library} COMMAND zfp-test ${ours} ${ZEST_THEIR_LIBZFP})
  zest_add_test(${library}-symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same-symbols ${ours}
                                           ${ZEST_THEIR_LIBZFP} LABELS no-sanitizer)
  foreach(policy cuda hip)
    zest_add_test(${library}-${policy} COMMAND zfp-gpu-test ${ours} ${policy} LABELS gpu)
  endforeach()
endforeach()

# Not a test: scripts/compare-libzfp runs it.
zest_add_cunit_program(zfp-speed speed.c)
target_link_libraries(zfp-speed PRIVATE zfp-cases)
