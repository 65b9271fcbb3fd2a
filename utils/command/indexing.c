/* Indexes for streams that were written without one. */
#include "command/indexing.h"

#include "command/ending.h"
#include "command/sink.h"
#include "command/tasks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void carry_missing_values(const source *from, zest_trailer *to) {
  zest_stream *stream = from->run->stream;
  zest_result result;
  zest_status status = zest_trailer_export(stream, from->trailer, NULL, 0, &result);
  source_require(from, status == ZEST_ERROR_CAPACITY ? ZEST_OK : status);
  void *bytes = resize_memory(NULL, result.size);
  source_require(from, zest_trailer_export(stream, from->trailer, bytes, result.size, NULL));
  source_require(from, zest_trailer_merge(stream, to, bytes, result.size));
  free(bytes);
}

/* Leaves the source after its last block. */
static zest_trailer *gather_index(source *from, bool checksum) {
  session *run = from->run;
  zest_trailer *trailer = NULL;
  set_option(run->stream, ZEST_OPTION_INDEX, true);
  set_option(run->stream, ZEST_OPTION_CHECKSUM, checksum);
  source_require(from, zest_trailer_open(run->stream, &run->field, &trailer));
  source_walk(from, trailer);
  if (run->trailer.missing_values) {
    carry_missing_values(from, trailer);
  }
  return trailer;
}

void index_in_memory(source *from) {
  session *run = from->run;
  zest_trailer *gathered = gather_index(from, false);
  finish_stream(from);
  size_t size = 0;
  uint8_t *bytes = trailer_bytes(run, gathered, from->bit, &size);
  zest_trailer_close(gathered);
  zest_trailer_close(from->trailer);
  source_require(from, zest_trailer_read(run->stream, &run->field, bytes, size, &from->trailer));
  free(bytes);
}

void add_index(session *run) {
  const options *chosen = run->chosen;
  struct stat status;
  if (strcmp(chosen->stream, "-") != 0 && stat(chosen->stream, &status) == 0 &&
      !S_ISREG(status.st_mode)) {
    fail("--index rewrites %s, which is not a plain file; use -z - with pipes", chosen->stream);
  }
  source from = source_open(run, true);
  verify_checksum(&from, false);
  bool checksum = chosen->checksum || run->trailer.has_checksum;
  zest_trailer *trailer = gather_index(&from, checksum);
  uint64_t left = check_ending(&from);
  if (left) {
    fail("%" PRIu64 " bytes are left over after the stream in %s, and would be lost", left,
         from.file.name);
  }
  if (run->fixed_rate && !chosen->quiet) {
    notice("%s has a fixed rate, which needs no index", from.file.name);
  }
  run->outputs[STREAM_OUTPUT] = output_open(chosen->stream);
  bool with_trailer = !run->fixed_rate || checksum || from.trailer;
  sink out = sink_open(run, &run->outputs[STREAM_OUTPUT], trailer, with_trailer);
  sink_copy(&out, &from.file, from.first_bit, from.bit);
  sink_close(&out, with_trailer);
  zest_trailer_close(trailer);
  source_close(&from);
}
