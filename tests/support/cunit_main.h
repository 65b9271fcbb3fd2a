/* Runs a program's CUnit tests. */
#ifndef ZEST_TESTS_CUNIT_MAIN_H
#define ZEST_TESTS_CUNIT_MAIN_H

#include <CUnit/CUnit.h>

/* The exit status that CTest shows as "skipped". */
enum { TEST_SKIPPED = 77 };

#define TEST(function)                                                                             \
  { #function, function }

/* `lists` ends with NULL, and each list with CU_TEST_INFO_NULL. Runs the tests whose names contain
 * `filter`, or all if that is NULL, and returns the program's exit status. */
int run_tests(const CU_TestInfo *const lists[], const char *filter);

/* Notes that the running test lacks something. A program in which every test does is skipped. */
void skip_test(const char *reason);

#endif
