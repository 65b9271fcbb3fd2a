#include "command/verify.h"

#include <inttypes.h>

static void verify_target(const session *run) {
  const coding_mode *asked = &run->chosen->mode;
  double reached = asked->kind == MODE_PSNR ? deviation_psnr(&run->error) : session_ratio(run);
  if (!(reached >= asked->value)) {
    fail("--verify failed: %s %g was asked for, but %.6g was reached", mode_options[asked->kind],
         asked->value, reached);
  }
}

void verify(const session *run) {
  const options *chosen = run->chosen;
  const deviation *error = &run->error;
  coding_mode mode =
      run->mode.kind == MODE_EXPERT ? session_mode_of(run, &run->summary.params) : run->mode;
  if (error->missing_changed) {
    fail("--verify failed: %" PRIu64 " missing values did not come back", error->missing_changed);
  }
  if (is_target(chosen->mode.kind)) {
    verify_target(run);
  } else if (mode.kind == MODE_ACCURACY && chosen->fit.pointwise == 0 &&
             error->max_error > mode.value) {
    fail("--verify failed: the largest error is %g, above the tolerance of %g", error->max_error,
         mode.value);
  }
  if (run->breaches) {
    fail("--verify failed: %" PRIu64 " values came back outside their bounds", run->breaches);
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
