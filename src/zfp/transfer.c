#include "transfer.h"

#include "words.h"
#include "worker.h"

#include <string.h>

static bool may_be_on_device(const zfp_stream *stream) {
  return stream->exec.policy == zfp_exec_cuda || stream->exec.policy == zfp_exec_hip;
}

static bool copy(const zfp_stream *stream, void *to, const void *from, size_t size) {
  if (size == 0) {
    return true;
  }
  if (!may_be_on_device(stream)) {
    memcpy(to, from, size);
    return true;
  }
  zest_stream *worker = zest_zfp_worker(stream->exec.policy);
  return worker && zest_zfp_succeeded(worker, zest_copy(worker, to, from, size));
}

bool zest_zfp_store(const zfp_stream *stream, uint64 offset, const void *bytes, size_t size) {
  return copy(stream, (void *)(stream->stream->begin + offset), bytes, size);
}

/* The same state, with `word` in place of the buffer's next 64 bits. */
static bitstream redirected(const bitstream *bits, uint64 *word) {
  uintptr_t at = (uintptr_t)word;
  return (bitstream){bits->held, bits->word, at, at, at + sizeof *word};
}

static void catch_up(bitstream *bits, const bitstream *staged) {
  bits->held = staged->held;
  bits->word = staged->word;
  bits->next += stream_size(staged);
}

bool zest_zfp_put_bits(zfp_stream *stream, uint64 value, size_t count) {
  bitstream *bits = stream->stream;
  if (write_position(bits) + count > 8 * writable_bytes(bits)) {
    zest_zfp_report(zest_status_message(ZEST_ERROR_CAPACITY));
    return false;
  }
  uint64 word = 0;
  bitstream staged = redirected(bits, &word);
  stream_write_bits(&staged, value, count);
  if (!zest_zfp_store(stream, stream_size(bits), &word, stream_size(&staged))) {
    return false;
  }
  catch_up(bits, &staged);
  return true;
}

bool zest_zfp_get_bits(zfp_stream *stream, uint64 *value, size_t count) {
  bitstream *bits = stream->stream;
  uint64 end = read_position(bits) + count;
  if (end > 8 * readable_bytes(bits)) {
    zest_zfp_report(zest_status_message(ZEST_ERROR_TRUNCATED));
    return false;
  }
  uint64 word = 0;
  uint64 needed = zest_min(bytes_of_words(end), readable_bytes(bits));
  uint64 missing = needed - zest_min(stream_size(bits), needed);
  if (!copy(stream, &word, (const void *)bits->next, missing)) {
    return false;
  }
  bitstream staged = redirected(bits, &word);
  *value = stream_read_bits(&staged, count);
  catch_up(bits, &staged);
  return true;
}

size_t zfp_stream_flush(zfp_stream *stream) {
  if (!may_be_on_device(stream)) {
    return stream_flush(stream->stream);
  }
  size_t padding = (WORD_BITS - stream->stream->held) % WORD_BITS;
  return zest_zfp_put_bits(stream, 0, padding) ? padding : 0;
}
