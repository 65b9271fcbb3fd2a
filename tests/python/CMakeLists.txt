if(NOT ZEST_PYTHON)
  return()
endif()

function(add_python_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "ENVIRONMENT")
  zest_add_test(
    python-${name}
    COMMAND ${Python_EXECUTABLE} -m pytest -q ${test_UNPARSED_ARGUMENTS}
    LABELS no-sanitizer
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python ZEST_TEST_BUILD=${PROJECT_BINARY_DIR}
                OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 ${test_ENVIRONMENT})
endfunction()

# Each file is a test of its own, of the package in the build tree.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${file})
  string(REPLACE _ - name ${name})
  add_python_test(${name} ${file})
endforeach()

set(emulated ${PROJECT_BINARY_DIR}/emulated)
add_python_test(
  gpu-emulated ${CMAKE_CURRENT_SOURCE_DIR}/test_gpu.py -k emulated
  ENVIRONMENT LD_LIBRARY_PATH=${emulated} ZEST_TEST_EMULATOR=${emulated}/zest/libzest-cuda.so)

# Zarr finds codecs by the entry points that an installation would record.
set(project_file ${PROJECT_SOURCE_DIR}/pyproject.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${project_file})
execute_process(
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/record_entry_points.py ${project_file}
          ${PROJECT_BINARY_DIR}/python/zestpy.dist-info ${PROJECT_VERSION} COMMAND_ERROR_IS_FATAL ANY)
