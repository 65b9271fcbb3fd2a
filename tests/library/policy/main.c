/* What every execution policy must do, with the serial one as the reference. */
#include "harness.h"

extern const CU_TestInfo whole_tests[], piece_tests[], region_tests[], file_tests[],
    relative_tests[], batch_tests[], damage_tests[], hard_input_tests[], loss_tests[],
    environment_tests[], fit_tests[], fit_rate_tests[], real_field_tests[], target_tests[],
    mask_tests[], golden_tests[], array_tests[], array_format_tests[], huge_tests[];

int main(int argc, char **argv) {
  static const CU_TestInfo *const lists[] = {
      whole_tests,  piece_tests,    region_tests,       file_tests,   relative_tests,
      batch_tests,  damage_tests,   hard_input_tests,   loss_tests,   environment_tests,
      fit_tests,    fit_rate_tests, real_field_tests,   target_tests, mask_tests,
      golden_tests, array_tests,    array_format_tests, huge_tests,   NULL};
  return run_on_policy(argc, argv, lists);
}
