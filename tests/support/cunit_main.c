#include "cunit_main.h"

#include <CUnit/Basic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned skipped;

void skip_test(const char *reason) {
  printf("(skipped: %s) ", reason);
  skipped++;
}

int run_tests(const CU_TestInfo *const lists[], const char *filter) {
  if (CU_initialize_registry() != CUE_SUCCESS) {
    return EXIT_FAILURE;
  }
  CU_pSuite suite = CU_add_suite("zest", NULL, NULL);
  unsigned count = 0;
  for (; *lists; lists++) {
    for (const CU_TestInfo *test = *lists; test->pName; test++) {
      if (!filter || strstr(test->pName, filter)) {
        CU_add_test(suite, test->pName, test->pTestFunc);
        count++;
      }
    }
  }
  CU_basic_set_mode(CU_BRM_VERBOSE);
  bool passed = CU_basic_run_tests() == CUE_SUCCESS && !CU_get_number_of_failures();
  CU_cleanup_registry();
  if (!count) {
    fprintf(stderr, "No test's name contains \"%s\".\n", filter ? filter : "");
    return EXIT_FAILURE;
  }
  if (!passed) {
    return EXIT_FAILURE;
  }
  return skipped == count ? TEST_SKIPPED : EXIT_SUCCESS;
}
