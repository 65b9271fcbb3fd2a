# The stores themselves are tested from Python. This runs under the sanitizers too.
zest_add_cunit_program(zest-test-storage chunk_test.c)
target_link_libraries(zest-test-storage PRIVATE zest_storage)
zest_add_test(storage-chunks COMMAND zest-test-storage)
