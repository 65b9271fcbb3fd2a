/* Adds an index to a stream that was written without one. */
#include "command/stream_input.h"
#include "command/stream_output.h"
#include "command/tasks.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static void refuse_left_over(const stream_input *from) {
  if (from->run->summary.left_over) {
    fail("%" PRIu64 " bytes are left over after the stream in %s, and would be lost",
         from->run->summary.left_over, from->file.name);
  }
}

void add_index(session *run) {
  const options *chosen = run->chosen;
  struct stat status;
  if (strcmp(chosen->stream, "-") != 0 && stat(chosen->stream, &status) == 0 &&
      !S_ISREG(status.st_mode)) {
    fail("--index rewrites %s, which is not a plain file; use -z - with pipes", chosen->stream);
  }
  stream_input from;
  stream_output to;
  zest_summary written;
  stream_input_open(&from, run, true);
  refuse_left_over(&from);
  output *file = session_open_output(run, STREAM_OUTPUT, chosen->stream);
  file->replaces_only_copy = true;
  zest_io io = stream_output_open(&to, file);
  set_option(run->stream, ZEST_OPTION_INDEX, true);
  set_option(run->stream, ZEST_OPTION_CHECKSUM, chosen->checksum);
  from.activity = "indexing";
  stream_input_require(&from, zest_reader_copy(from.reader, &io, &written));
  refuse_left_over(&from);
  if (written.fixed_rate && !chosen->quiet) {
    notice("%s has a fixed rate, which needs no index", from.file.name);
  }
  stream_output_close(&to);
  stream_input_close(&from);
  run->summary = written;
}
