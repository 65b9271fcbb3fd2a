#include "bench/peer.h"

#include "common/names.h"
#include "common/places.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
  size_t (*flush)(void *stream);
  size_t (*compressed_size)(const void *stream);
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
  bind(library, &library->flush, "zfp_stream_flush");
  bind(library, &library->compressed_size, "zfp_stream_compressed_size");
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

peer *peer_load_replacement(const peer *model) {
  Dl_info zest;
  if (!dladdr(zest_version(), &zest)) {
    fail("cannot tell where libzest is");
  }
  char *path = format_text("%.*szest/zfp-word%zu/libzfp.so.1", folder_length(zest.dli_fname),
                           zest.dli_fname, *(const size_t *)find(model, "stream_word_bits"));
  if (access(path, R_OK) != 0) {
    fail("zest's libzfp is not installed as %s", path);
  }
  peer *library = peer_load(path);
  free(path);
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

/* The calls of one form and number of dimensions differ only in what their pointer points at. Each
 * has a loop of its own, since choosing among them takes as long as some do. */
#define DEFINE_LOOP(name, parameters, ...)                                                         \
  static void name(void (*call)(void), void *stream, char *values, const char *end, size_t step) { \
    for (; values < end; values += step) {                                                         \
      ((size_t(*)(void *, void *UNPACK parameters))call)(stream, __VA_ARGS__);                     \
    }                                                                                              \
  }
#define UNPACK(...) __VA_ARGS__

typedef void block_loop(void (*call)(void), void *stream, char *values, const char *end,
                        size_t step);

DEFINE_LOOP(contiguous, (), values)
DEFINE_LOOP(strided_1d, (, ptrdiff_t), values, 1)
DEFINE_LOOP(strided_2d, (, ptrdiff_t, ptrdiff_t), values, 1, 4)
DEFINE_LOOP(strided_3d, (, ptrdiff_t, ptrdiff_t, ptrdiff_t), values, 1, 4, 16)
DEFINE_LOOP(strided_4d, (, ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t), values, 1, 4, 16, 64)
DEFINE_LOOP(partial_1d, (, size_t, ptrdiff_t), values, 3, 1)
DEFINE_LOOP(partial_2d, (, size_t, size_t, ptrdiff_t, ptrdiff_t), values, 3, 3, 1, 4)
DEFINE_LOOP(partial_3d, (, size_t, size_t, size_t, ptrdiff_t, ptrdiff_t, ptrdiff_t), values, 3, 3,
            3, 1, 4, 16)
DEFINE_LOOP(partial_4d,
            (, size_t, size_t, size_t, size_t, ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t), values,
            3, 3, 3, 3, 1, 4, 16, 64)

double peer_time_blocks(peer *library, bool encodes, block_form form, const zest_field *block,
                        char *values, size_t count) {
  static const char *const forms[] = {"block", "block_strided", "partial_block_strided"};
  static const char *const types[] = {NULL, "int32", "int64", "float", "double"};
  static block_loop *const loops[BLOCK_FORMS][4] = {
      {contiguous, contiguous, contiguous, contiguous},
      {strided_1d, strided_2d, strided_3d, strided_4d},
      {partial_1d, partial_2d, partial_3d, partial_4d}};
  void (*call)(void) = NULL;
  bind(library, &call,
       short_format("zfp_%s_%s_%s_%u", encodes ? "encode" : "decode", forms[form],
                    types[block->type], block->dims)
           .text);
  size_t step = zest_field_bytes(block);
  library->rewind(library->stream);
  double start = seconds_now();
  loops[form][block->dims - 1](call, library->stream, values, values + count * step, step);
  return seconds_now() - start;
}

size_t peer_flush(peer *library) {
  library->flush(library->stream);
  return library->compressed_size(library->stream);
}
