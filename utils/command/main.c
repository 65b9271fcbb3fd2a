/* zest: compresses and decodes files of any size, a slab at a time. */
#include "command/cleanup.h"
#include "command/report.h"
#include "command/tasks.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  static void (*const tasks[])(session *) = {[TASK_COMPRESS] = compress_file,
                                             [TASK_DECOMPRESS] = decompress_file,
                                             [TASK_ADD_INDEX] = add_index,
                                             [TASK_INFO] = inspect_file};
  occupy_standard_descriptors();
  options chosen = parse_options(argc, argv);
  cleanup_install();
  session run = session_open(&chosen);
  tasks[chosen.work](&run);
  outputs_commit(run.outputs, OUTPUTS);
  print_report(&run);
  session_close(&run);
  return EXIT_SUCCESS;
}
