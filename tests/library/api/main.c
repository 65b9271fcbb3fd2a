/* What the API does before and around a back end. */
#include "harness.h"

extern const CU_TestInfo argument_tests[], header_tests[], trailer_tests[], file_tests[],
    other_writer_tests[], array_argument_tests[];

int main(int argc, char **argv) {
  static const CU_TestInfo *const lists[] = {
      argument_tests,     header_tests,         trailer_tests, file_tests,
      other_writer_tests, array_argument_tests, NULL};
  return run_on_policy(argc, argv, lists);
}
