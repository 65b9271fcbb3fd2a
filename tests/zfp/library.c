#include "library.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *library;
const char *const type_names[] = {"none", "int32", "int64", "float", "double"};

static void *required(void *found) {
  if (!found) {
    fprintf(stderr, "%s\n", dlerror());
    exit(EXIT_FAILURE);
  }
  return found;
}

void *open_library(const char *path) { return required(dlopen(path, RTLD_NOW | RTLD_LOCAL)); }

void *symbol_of(void *handle, const char *name) { return required(dlsym(handle, name)); }

void *block_function(const char *verb, block_form form, zfp_type type, unsigned dims) {
  static const char *const forms[] = {"block", "block_strided", "partial_block_strided"};
  char name[64];
  snprintf(name, sizeof name, "zfp_%s_%s_%s_%u", verb, forms[form], type_names[type], dims);
  return symbol_of(library, name);
}

/* The functions of one form and rank differ only in what their pointer points at. */
#define AS(model) ((__typeof__(zfp_decode_##model) *)function)

size_t code_block(const char *verb, block_form form, zfp_stream *stream, const zfp_field *block) {
  unsigned dims = ZFP(zfp_field_dimensionality)(block);
  void *function = block_function(verb, form, block->type, dims);
  void *data = block->data;
  size_t n[4];
  ptrdiff_t s[4];
  ZFP(zfp_field_size)(block, n);
  ZFP(zfp_field_stride)(block, s);
  if (form == CONTIGUOUS) {
    return AS(block_float_1)(stream, data);
  }
  bool whole = form == STRIDED;
  switch (dims) {
  case 1:
    return whole ? AS(block_strided_float_1)(stream, data, s[0])
                 : AS(partial_block_strided_float_1)(stream, data, n[0], s[0]);
  case 2:
    return whole ? AS(block_strided_float_2)(stream, data, s[0], s[1])
                 : AS(partial_block_strided_float_2)(stream, data, n[0], n[1], s[0], s[1]);
  case 3:
    return whole ? AS(block_strided_float_3)(stream, data, s[0], s[1], s[2])
                 : AS(partial_block_strided_float_3)(stream, data, n[0], n[1], n[2], s[0], s[1],
                                                     s[2]);
  default:
    return whole ? AS(block_strided_float_4)(stream, data, s[0], s[1], s[2], s[3])
                 : AS(partial_block_strided_float_4)(stream, data, n[0], n[1], n[2], n[3], s[0],
                                                     s[1], s[2], s[3]);
  }
}
