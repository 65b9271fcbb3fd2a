/* ZEST_TEST_REQUIRE lists, with commas, the policies whose absence is a failure and not a skip. */
#ifndef ZEST_TESTS_REQUIRED_H
#define ZEST_TESTS_REQUIRED_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zest.h"

enum { POLICIES = ZEST_EXEC_HIP + 1 };

/* POLICIES if the first `length` characters are no policy's name. */
static inline unsigned policy_named(const char *name, size_t length) {
  static const char *const names[POLICIES] = {"serial", "omp", "cuda", "hip"};
  unsigned exec = 0;
  while (exec < POLICIES &&
         (strlen(names[exec]) != length || strncmp(name, names[exec], length) != 0)) {
    exec++;
  }
  return exec;
}

/* A bit for each zest_exec. An unknown name ends the program, or a slip would pass for a success.
 */
static inline unsigned required_policies(void) {
  unsigned required = 0;
  for (const char *rest = getenv("ZEST_TEST_REQUIRE"); rest && *rest; rest += *rest == ',') {
    size_t length = strcspn(rest, ",");
    unsigned exec = policy_named(rest, length);
    if (exec == POLICIES) {
      fprintf(stderr, "ZEST_TEST_REQUIRE names \"%.*s\", which is not serial, omp, cuda or hip.\n",
              (int)length, rest);
      exit(EXIT_FAILURE);
    }
    required |= 1U << exec;
    rest += length;
  }
  return required;
}

#endif
