#include "command/verify.h"

#include <inttypes.h>

void verify(const session *run) {
  const deviation *error = &run->error;
  coding_mode mode = run->mode.kind == MODE_EXPERT
                         ? mode_of_params(&run->summary.params, run->field.dims)
                         : run->mode;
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
  if ((run->summary.warnings & ZEST_WARNING_INTEGER_RANGE) && error->valid_changed) {
    fail("--verify failed: integers are outside the lossy range; the largest error is %g",
         error->max_error);
  }
  static const struct {
    zest_warning warning;
    const char *loss;
  } losses[] = {{ZEST_WARNING_OVERFLOW, "finite values came back infinite"},
                {ZEST_WARNING_DECODES_AS_FILL, "valid values came back as the fill value"},
                {ZEST_WARNING_SMALL_INTEGERS, "the integers all came back as zero"},
                {ZEST_WARNING_UNDECLARED_FILL, "the tolerance wipes out all but a repeated value"}};
  for (size_t at = 0; at < COUNT_OF(losses); at++) {
    if (run->summary.warnings & losses[at].warning) {
      fail("--verify failed: %s", losses[at].loss);
    }
  }
}
