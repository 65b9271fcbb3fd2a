find_package(Threads REQUIRED)

# zest_engines: the codec's inner parts, with one object library for each build of them.
add_library(zest_engines OBJECT engine.c common/output.c planes/tables.c thorough/basis.c)
set(engine_libraries zest_engines)

# The code unrolls what pays by itself; -O3 only makes it larger and slower to compile.
function(zest_add_build name source definitions options)
  add_library(${name} OBJECT ${source})
  target_compile_definitions(${name} PRIVATE ZEST_EXPORT=${name} ${definitions})
  target_compile_options(${name} PRIVATE ${options} -ftree-vectorize
                         $<$<OR:$<CONFIG:Release>,$<BOOL:${zest_optimises_itself}>>:-O2>)
  # With every access instrumented, specialising each case would take minutes to compile.
  if(CMAKE_C_FLAGS MATCHES "-fsanitize" OR CMAKE_BUILD_TYPE STREQUAL "Debug")
    target_compile_definitions(${name} PRIVATE always_inline=unused ZEST_NO_UNROLLING)
    target_compile_options(${name} PRIVATE -fno-inline)
  endif()
  set(engine_libraries ${engine_libraries} ${name} PARENT_SCOPE)
endfunction()

macro(zest_add_lanes isa definitions options)
  foreach(width 32 64)
    set(fit zest_fit_${isa}_${width})
    set(thorough zest_thorough_${isa}_${width})
    zest_add_build(${thorough} thorough/improve.c "ZEST_WIDTH=${width};${definitions}" "${options}")
    zest_add_build(${fit} transform/fit.c
                   "ZEST_WIDTH=${width};ZEST_THOROUGH_EXPORT=${thorough};${definitions}" "${options}")
    zest_add_build(zest_lanes_${isa}_${width} transform/lanes.c
                   "ZEST_WIDTH=${width};ZEST_FIT_EXPORT=${fit};${definitions}" "${options}")
  endforeach()
endmacro()

zest_add_lanes(portable "" "")
# Only without traps may the compiler compute both sides of a choice between floats.
set(eager_vectors -fno-trapping-math $<$<C_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
zest_add_build(zest_lines_portable transform/lines.c "" "${eager_vectors}")
zest_add_build(zest_coders_portable planes/coder.c "" "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(avx2 -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt)
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl)
  target_compile_definitions(zest_engines PRIVATE ZEST_BUILD_X86)
  zest_add_lanes(avx2 ZEST_USE_AVX2 "${avx2}")
  zest_add_lanes(avx512 ZEST_USE_AVX512 "${avx512}")
  foreach(width 32 64)
    zest_add_build(zest_across_avx2_${width} planes_simd/across.c "ZEST_WIDTH=${width};ZEST_USE_AVX2" "${avx2}")
    zest_add_build(zest_across_avx512_${width} planes_simd/across.c
                   "ZEST_WIDTH=${width};ZEST_USE_AVX512;ZEST_USE_PDEP" "${avx512}")
    zest_add_build(zest_across_vbmi2_${width} planes_simd/across.c
                   "ZEST_WIDTH=${width};ZEST_USE_AVX512;ZEST_USE_PDEP;ZEST_USE_VBMI2"
                   "${avx512};-mavx512vbmi2;-mavx512vpopcntdq")
  endforeach()
  # Every processor with AVX2 has F16C.
  zest_add_build(zest_lines_avx2 transform/lines.c "" "${avx2};-mf16c;${eager_vectors}")
  zest_add_build(zest_coders_bmi planes/coder.c "" "${avx2}")
  zest_add_build(zest_coders_pdep planes/coder.c ZEST_USE_PDEP "${avx2}")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  target_compile_definitions(zest_engines PRIVATE ZEST_BUILD_NEON)
  zest_add_lanes(neon ZEST_USE_NEON "")
endif()

add_library(zest_serial OBJECT backend.c block_cursor.c block_runs.c block_stream.c convert.c
                               decode_by_entry.c scan.c walk_across.c)
add_library(zest_single_block STATIC single_block.c)

set(includes ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
foreach(library ${engine_libraries})
  target_include_directories(${library} PRIVATE ${includes})
  target_sources(zest_single_block PRIVATE $<TARGET_OBJECTS:${library}>)
  target_sources(zest PRIVATE $<TARGET_OBJECTS:${library}>)
endforeach()
target_include_directories(zest_serial PRIVATE ${includes})

# A vector holds at most one line of a single block, so 32-bit values take 16 bytes even with AVX2.
function(zest_add_single isa width definitions options)
  set(name zest_single_${isa}_${width})
  zest_add_build(${name} single/coder.c "ZEST_WIDTH=${width};${definitions}" "${options}")
  # Packing a line's scalars into vectors goes through memory, and stalls on the way back.
  target_compile_options(${name} PRIVATE -fno-tree-slp-vectorize)
  target_include_directories(${name} PRIVATE ${includes})
  target_sources(zest_single_block PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

zest_add_single(portable 32 "" "")
zest_add_single(portable 64 "" "")
if(TARGET zest_lanes_avx2_32)
  zest_add_single(avx2 32 "" "${avx2}")
  zest_add_single(avx2 64 ZEST_USE_AVX2 "${avx2}")
  target_compile_definitions(zest_single_block PRIVATE ZEST_BUILD_X86)
endif()

target_include_directories(zest_single_block PUBLIC ${includes})
target_link_libraries(zest_single_block PRIVATE Threads::Threads)
target_sources(zest PRIVATE $<TARGET_OBJECTS:zest_serial>)
target_link_libraries(zest PRIVATE Threads::Threads)
