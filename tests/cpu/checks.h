/* Each check runs one kind of job on a back end, and says whether it agrees with the plain form. */
#ifndef ZEST_TESTS_CPU_CHECKS_H
#define ZEST_TESTS_CPU_CHECKS_H

#include "samples.h"

typedef struct subject {
  const zest_backend *backend;
  zest_context context;
} subject;

typedef bool check(subject *tested, sample *made);

check encodes_alike;
check reports_a_small_buffer;
check decodes_alike;
check decodes_within_an_overstated_size;
check decodes_out_of_a_longer_source;
check decodes_a_box;
check decodes_with_an_index;
check decodes_damage_alike;
check notices_a_wrong_index;
check judges_damage_by_an_index;
check walks_alike;
check finds_the_range;

#endif
