if(ZEST_SHARED)
  add_subdirectory(emulator)
endif()
