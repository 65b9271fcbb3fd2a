#include "bench/peer.h"

#include "common/names.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Types and policies have zest's numbers. Every struct stays opaque, so any release will do. */
enum { ZFP_HEADER_FULL = 7 };

struct peer {
  void *handle;
  const char *version;
  void *(*open_bits)(void *bytes, size_t size);
  void (*close_bits)(void *bits);
  void *(*open)(void *bits);
  void (*close)(void *stream);
  void (*set_bits)(void *stream, void *bits);
  void (*rewind)(void *stream);
  int (*set_params)(void *stream, unsigned minbits, unsigned maxbits, unsigned maxprec, int minexp);
  int (*set_execution)(void *stream, int policy);
  int (*set_threads)(void *stream, unsigned threads);
  size_t (*maximum_size)(const void *stream, const void *field);
  void *(*field_4d)(void *values, int type, size_t nx, size_t ny, size_t nz, size_t nw);
  void (*free_field)(void *field);
  void (*set_pointer)(void *field, const void *values);
  size_t (*write_header)(void *stream, const void *field, unsigned mask);
  size_t (*read_header)(void *stream, void *field, unsigned mask);
  size_t (*compress)(void *stream, const void *field);
  size_t (*decompress)(void *stream, void *field);

  void *stream;
  void *field;
  void *bits;
  bool header;
};

static void *find(const peer *library, const char *name) {
  void *symbol = dlsym(library->handle, name);
  if (!symbol) {
    fail("--peer: this is not a libzfp: %s", dlerror());
  }
  return symbol;
}

/* ISO C has no cast from an object pointer to a function pointer. */
static void bind(const peer *library, void *function, const char *name) {
  void *symbol = find(library, name);
  memcpy(function, &symbol, sizeof symbol);
}

peer *peer_load(const char *path) {
  peer *library = resize_memory(NULL, sizeof *library);
  *library = (peer){.handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)};
  if (!library->handle) {
    fail("--peer: %s", dlerror());
  }
  library->version = *(const char *const *)find(library, "zfp_version_string");
  bind(library, &library->open_bits, "stream_open");
  bind(library, &library->close_bits, "stream_close");
  bind(library, &library->open, "zfp_stream_open");
  bind(library, &library->close, "zfp_stream_close");
  bind(library, &library->set_bits, "zfp_stream_set_bit_stream");
  bind(library, &library->rewind, "zfp_stream_rewind");
  bind(library, &library->set_params, "zfp_stream_set_params");
  bind(library, &library->set_execution, "zfp_stream_set_execution");
  bind(library, &library->set_threads, "zfp_stream_set_omp_threads");
  bind(library, &library->maximum_size, "zfp_stream_maximum_size");
  bind(library, &library->field_4d, "zfp_field_4d");
  bind(library, &library->free_field, "zfp_field_free");
  bind(library, &library->set_pointer, "zfp_field_set_pointer");
  bind(library, &library->write_header, "zfp_write_header");
  bind(library, &library->read_header, "zfp_read_header");
  bind(library, &library->compress, "zfp_compress");
  bind(library, &library->decompress, "zfp_decompress");
  return library;
}

static void forget_case(peer *library) {
  if (library->stream) {
    library->close(library->stream);
    library->free_field(library->field);
  }
  if (library->bits) {
    library->close_bits(library->bits);
  }
  library->stream = library->field = library->bits = NULL;
}

/* The library stays mapped: its OpenMP or GPU runtime may still have threads. */
void peer_release(peer *library) {
  if (library) {
    forget_case(library);
    free(library);
  }
}

const char *peer_version(const peer *library) { return library->version; }

bool peer_configure(peer *library, zest_exec policy, unsigned threads, const zest_field *field,
                    const zest_params *params, bool header) {
  size_t size[4] = {0}; /* zfp counts the axes that are not 0 */
  for (unsigned axis = 0; axis < field->dims; axis++) {
    size[axis] = field->size[axis];
  }
  forget_case(library);
  library->header = header;
  library->stream = library->open(NULL);
  library->field = library->field_4d(NULL, (int)field->type, size[0], size[1], size[2], size[3]);
  if (!library->stream || !library->field) {
    fail("out of memory");
  }
  return library->set_params(library->stream, params->minbits, params->maxbits, params->maxprec,
                             params->minexp) &&
         library->set_execution(library->stream, (int)policy) &&
         (policy != ZEST_EXEC_OMP || library->set_threads(library->stream, threads));
}

size_t peer_bound(const peer *library) {
  return library->maximum_size(library->stream, library->field);
}

void peer_set_buffer(peer *library, void *bytes, size_t capacity) {
  library->bits = library->open_bits(bytes, capacity);
  if (!library->bits) {
    fail("out of memory");
  }
  library->set_bits(library->stream, library->bits);
}

size_t peer_compress(peer *library, const void *values) {
  library->rewind(library->stream);
  library->set_pointer(library->field, values);
  if (library->header && !library->write_header(library->stream, library->field, ZFP_HEADER_FULL)) {
    return 0;
  }
  return library->compress(library->stream, library->field);
}

size_t peer_decompress(peer *library, void *values) {
  library->rewind(library->stream);
  if (library->header && !library->read_header(library->stream, library->field, ZFP_HEADER_FULL)) {
    return 0;
  }
  library->set_pointer(library->field, values);
  return library->decompress(library->stream, library->field);
}
