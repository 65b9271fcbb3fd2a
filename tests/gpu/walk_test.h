#ifndef ZEST_TESTS_GPU_WALK_TEST_H
#define ZEST_TESTS_GPU_WALK_TEST_H

#include "harness.h"

extern const CU_TestInfo walk_tests[];

#endif
