/* zest-bench: times the library on raw fields, and against the project's speed targets. */
#include "bench/outputs.h"
#include "bench/survey.h"
#include "bench/targets.h"

#include <stdlib.h>

enum { EXIT_TARGET_MISSED = 2 };

/* A policy that was asked for must be there; by default, those that are there run. */
static void open_policies(list *policies, machine *host) {
  bool asked = policies->count > 0;
  for (zest_exec policy = 0; policy < POLICY_COUNT; policy++) {
    if (!asked && machine_backend(host, policy)->available) {
      list_add(policies, policy);
    } else if (list_has(policies, policy) && !machine_backend(host, policy)->available) {
      fail("-x %s: %s", policy_names[policy], zest_stream_error(host->backends[policy].stream));
    }
  }
}

int main(int argc, char **argv) {
  occupy_standard_descriptors();
  options chosen = parse_options(argc, argv);
  static bench state;
  state.limits = chosen.limits;
  state.first_call = chosen.first_call;
  state.speed_only = (chosen.targets || chosen.cliffs) && !chosen.csv && !chosen.json;
  state.keeps_streams = chosen.cliffs;
  state.rival = chosen.peer ? peer_load(chosen.peer) : NULL;
  check_outputs(&chosen);
  open_policies(&chosen.policies, &state.host);

  static report out;
  report_open(&out, &state, chosen.csv, chosen.json);
  int status = EXIT_SUCCESS;
  if (chosen.targets && !run_targets(&chosen, &out)) {
    status = EXIT_TARGET_MISSED;
  } else if (!chosen.targets && !run_survey(&chosen, &out)) {
    status = EXIT_FAILURE;
  }
  report_close(&out);
  bench_release(&state);
  if (out.any_wrong) {
    fail("a result differs from the reference");
  }
  return status;
}
