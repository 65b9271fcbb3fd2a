/* Streams and their execution policies. */
#include "worker.h"

#include <pthread.h>
#include <stdlib.h>

const uint zfp_codec_version = ZFP_CODEC;
const uint zfp_library_version = ZFP_VERSION;
const char *const zfp_version_string = "zfp version " ZFP_VERSION_STRING " (zest " ZEST_VERSION ")";

zfp_stream *zfp_stream_open(bitstream *bits) {
  zfp_stream *stream = malloc(sizeof *stream);
  if (stream) {
    *stream = (zfp_stream){.stream = bits, .exec.policy = zest_zfp_default_policy()};
    zfp_stream_set_precision(stream, ZFP_MAX_PREC);
    if (stream->exec.policy == zfp_exec_omp) {
      /* Callers expect parameters with this policy. */
      zfp_stream_set_omp_threads(stream, 0);
    }
  }
  return stream;
}

void zfp_stream_close(zfp_stream *stream) { free(stream); }

bitstream *zfp_stream_bit_stream(const zfp_stream *stream) { return stream->stream; }

void zfp_stream_set_bit_stream(zfp_stream *stream, bitstream *bits) { stream->stream = bits; }

void zfp_stream_rewind(zfp_stream *stream) { stream_rewind(stream->stream); }

size_t zfp_stream_compressed_size(const zfp_stream *stream) { return stream_size(stream->stream); }

size_t zfp_stream_align(zfp_stream *stream) { return stream_align(stream->stream); }

typedef struct omp_setting {
  zfp_exec_params_omp params;
  struct omp_setting *next;
} omp_setting;

/* Each distinct setting is stored once and kept. So copies of a stream can be changed and closed in
 * any order, with nothing to free twice and nothing left dangling. */
static zfp_exec_params_omp *shared_omp_params(uint threads, uint chunk_size) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static omp_setting *settings;
  pthread_mutex_lock(&lock);
  omp_setting *found = settings;
  while (found && (found->params.threads != threads || found->params.chunk_size != chunk_size)) {
    found = found->next;
  }
  if (!found) {
    found = malloc(sizeof *found);
    if (found) {
      *found = (omp_setting){{threads, chunk_size}, settings};
      settings = found;
    }
  }
  pthread_mutex_unlock(&lock);
  return found ? &found->params : NULL;
}

static zfp_exec_params_omp omp_params(const zfp_stream *stream) {
  const zfp_exec_params_omp *params = stream->exec.params;
  return stream->exec.policy == zfp_exec_omp && params ? *params : (zfp_exec_params_omp){0, 0};
}

static zfp_bool set_omp(zfp_stream *stream, uint threads, uint chunk_size) {
  void *params = zest_zfp_worker(zfp_exec_omp) ? shared_omp_params(threads, chunk_size) : NULL;
  if (params) {
    stream->exec = (zfp_execution){zfp_exec_omp, params};
  }
  return params != NULL;
}

uint zfp_stream_omp_threads(const zfp_stream *stream) { return omp_params(stream).threads; }

uint zfp_stream_omp_chunk_size(const zfp_stream *stream) { return omp_params(stream).chunk_size; }

zfp_bool zfp_stream_set_omp_threads(zfp_stream *stream, uint threads) {
  return set_omp(stream, threads, omp_params(stream).chunk_size);
}

zfp_bool zfp_stream_set_omp_chunk_size(zfp_stream *stream, uint chunk_size) {
  return set_omp(stream, omp_params(stream).threads, chunk_size);
}

zfp_exec_policy zfp_stream_execution(const zfp_stream *stream) { return stream->exec.policy; }

zfp_bool zfp_stream_set_execution(zfp_stream *stream, zfp_exec_policy policy) {
  if (policy == zfp_exec_omp) {
    return zfp_stream_set_omp_threads(stream, omp_params(stream).threads);
  }
  if (!zest_zfp_worker(policy)) {
    return zfp_false;
  }
  stream->exec = (zfp_execution){policy, NULL};
  return zfp_true;
}
