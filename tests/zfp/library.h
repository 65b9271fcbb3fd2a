/* A libzfp loaded by its path, so that ours and zfp's own can be in one process. */
#ifndef ZEST_TESTS_ZFP_LIBRARY_H
#define ZEST_TESTS_ZFP_LIBRARY_H

#include "zfp.h"

/* Both end the program if what they look for is missing. */
void *open_library(const char *path);
void *symbol_of(void *handle, const char *name);

/* The library that ZFP(name) looks in. */
extern void *library;
#define ZFP(name) (*(__typeof__(name) *)symbol_of(library, #name))

extern const char *const type_names[];

/* Calls zfp_<verb>_[partial_]block_[strided_]<type>_<dims> with the field's sizes and strides. */
typedef enum block_form { CONTIGUOUS, STRIDED, PARTIAL } block_form;
void *block_function(const char *verb, block_form form, zfp_type type, unsigned dims);
size_t code_block(const char *verb, block_form form, zfp_stream *stream, const zfp_field *block);

#endif
