#include "command/verify.h"

#include <inttypes.h>

static void print_warnings(uint32_t warnings) {
  for (uint32_t bit = 1; bit && bit <= warnings; bit <<= 1) {
    if (warnings & bit) {
      notice("warning: %s%s", zest_warning_message((zest_warning)bit),
             bit == ZEST_WARNING_TOLERANCE           ? " (--fill, -a, -R)"
             : bit == ZEST_WARNING_TOLERANCE_IGNORED ? " (-R, -p)"
                                                     : " (-R)");
    }
  }
}

static void verify(const session *run) {
  const deviation *error = &run->error;
  coding_mode mode =
      run->mode.kind == MODE_EXPERT ? mode_of_params(&run->params, run->field.dims) : run->mode;
  if (error->missing_changed) {
    fail("--verify failed: %" PRIu64 " missing values did not come back", error->missing_changed);
  }
  if (mode.kind == MODE_ACCURACY && error->max_error > mode.value) {
    fail("--verify failed: the largest error is %g, above the tolerance of %g", error->max_error,
         mode.value);
  }
  if (mode.kind == MODE_REVERSIBLE && error->valid_changed) {
    fail("--verify failed: %" PRIu64 " values did not come back exactly", error->valid_changed);
  }
  if ((run->warnings & ZEST_WARNING_INTEGER_RANGE) && error->valid_changed) {
    fail("--verify failed: integers are outside the lossy range; the largest error is %g",
         error->max_error);
  }
}

void judge_promises(const session *run) {
  print_warnings(run->warnings);
  if (run->chosen->verify) {
    verify(run);
  }
}
