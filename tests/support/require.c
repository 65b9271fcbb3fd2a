/* Fails unless the policies that ZEST_TEST_REQUIRE names can make a round trip.
 *
 *   zest-test-require                    tries them all
 *   zest-test-require POLICY COMMAND...  tries that one if it is named, then becomes the command
 *
 * The trial and the command each run under ZEST_TEST_LAUNCHER, which the shell reads. */
#include <unistd.h>

#include "required.h"

enum { SKIPPED = 77, VALUES = 64 };

static bool works(zest_exec exec) {
  const float values[VALUES] = {1, 2, 3, 5, 8};
  uint32_t decoded[VALUES] = {0};
  uint8_t buffer[2 * sizeof values];
  zest_field field = zest_field_1d(ZEST_FLOAT, VALUES);
  zest_result result;
  zest_stream *stream = zest_stream_open();
  bool ran = !zest_stream_set_execution(stream, exec) && !zest_stream_set_reversible(stream) &&
             !zest_compress(stream, &field, values, buffer, sizeof buffer, &result) &&
             !zest_decompress(stream, &field, decoded, buffer, result.size, NULL);
  bool same = ran && memcmp(decoded, (const void *)values, sizeof values) == 0;
  if (same) {
    printf("A required policy works on %s.\n", zest_stream_processor(stream));
  } else {
    printf("A policy that ZEST_TEST_REQUIRE names has failed. %s\n",
           ran ? "Its values are wrong." : zest_stream_error(stream));
  }
  fflush(stdout);
  zest_stream_close(stream);
  return same;
}

/* The trial is a process of its own, since a launcher need not follow an exec. */
static int start_again_under_launcher(int argc, char **argv) {
  static char script[] = "launcher=$ZEST_TEST_LAUNCHER; unset ZEST_TEST_LAUNCHER;"
                         "launch() { eval \"$launcher\" '\"$@\"'; };"
                         "if [ $# -lt 2 ]; then launch \"$0\"; else launch \"$0\" \"$1\" true && "
                         "shift && launch \"$@\"; fi";
  char *words[argc + 4];
  memcpy(words, (char *[]){"sh", "-c", script}, 3 * sizeof *words);
  memcpy(words + 3, argv, (argc + 1) * sizeof *words);
  execvp(words[0], words);
  perror(words[0]);
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  if (getenv("ZEST_TEST_LAUNCHER")) {
    return start_again_under_launcher(argc, argv);
  }
  unsigned required = required_policies();
  if (argc > 2) {
    required &= 1U << policy_named(argv[1], strlen(argv[1]));
  }
  bool passed = true;
  for (unsigned exec = 0; exec < POLICIES; exec++) {
    passed &= !(required >> exec & 1) || works(exec);
  }
  if (!passed) {
    return EXIT_FAILURE;
  }
  if (argc <= 2) {
    return required ? EXIT_SUCCESS : SKIPPED;
  }
  execvp(argv[2], argv + 2);
  perror(argv[2]);
  return EXIT_FAILURE;
}
