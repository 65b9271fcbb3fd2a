if(NOT ZEST_PYTHON)
  return()
endif()

# Each file is a test of its own, of the package in the build tree.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "python-\\1" name ${file})
  string(REPLACE _ - name ${name})
  zest_add_test(
    ${name}
    COMMAND ${Python_EXECUTABLE} -m pytest -q ${file}
    LABELS no-sanitizer
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python ZEST_TEST_BUILD=${PROJECT_BINARY_DIR}
                OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1)
endforeach()

# Zarr finds codecs by the entry points that an installation would record.
set(project_file ${PROJECT_SOURCE_DIR}/pyproject.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${project_file})
execute_process(
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/record_entry_points.py ${project_file}
          ${PROJECT_BINARY_DIR}/python/zestpy.dist-info ${PROJECT_VERSION} COMMAND_ERROR_IS_FATAL ANY)
