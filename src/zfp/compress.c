/* Whole fields. Each is one piece of a zest stream, at the bit where the caller left off. */
#include "blocks.h"
#include "field.h"
#include "modes.h"
#include "transfer.h"
#include "words.h"
#include "worker.h"

#include <stdlib.h>

size_t zfp_stream_maximum_size(const zfp_stream *stream, const zfp_field *field) {
  uint width = zfp_field_precision(field);
  uint dims = zfp_field_dimensionality(field);
  if (!width || !dims) {
    return 0;
  }
  zest_field shape = zest_field_from_zfp(field);
  zest_coding coding = zest_zfp_coding(stream, field->type, dims);
  uint64_t bits = zest_block_max_bits(&coding);
  bool overflows = false;
  for (unsigned axis = 0; axis < dims; axis++) {
    overflows |= __builtin_mul_overflow(bits, zest_divide_up(shape.size[axis], 4), &bits);
  }
  overflows |= __builtin_add_overflow(bits, ZFP_HEADER_MAX_BITS, &bits);
  return overflows ? 0 : bytes_of_words(bits);
}

static bool takes_no_bits(const zfp_stream *stream, const zfp_field *field) {
  zest_coding coding = zest_zfp_coding(stream, field->type, zfp_field_dimensionality(field));
  if (!zest_zfp_takes_no_bits(&coding) || !field->data) {
    return false;
  }
  zest_field shape = zest_field_from_zfp(field);
  return zest_field_bytes(&shape) > 0;
}

static zest_status configure(zest_stream *worker, const zfp_stream *stream) {
  zest_params params = zest_zfp_params(stream);
  zest_status status = zest_stream_set_params(worker, &params);
  if (status != ZEST_OK || stream->exec.policy != zfp_exec_omp) {
    return status;
  }
  status = zest_stream_set_option(worker, ZEST_OPTION_THREADS, zfp_stream_omp_threads(stream));
  if (status != ZEST_OK) {
    return status;
  }
  return zest_stream_set_option(worker, ZEST_OPTION_CHUNK, zfp_stream_omp_chunk_size(stream));
}

static zest_stream *worker_for(const zfp_stream *stream) {
  if (!stream->stream || !stream->stream->begin) {
    zest_zfp_report("The stream has no buffer.");
    return NULL;
  }
  zest_stream *worker = zest_zfp_worker(stream->exec.policy);
  return worker && zest_zfp_succeeded(worker, configure(worker, stream)) ? worker : NULL;
}

static void report_warnings(uint32_t warnings) {
  for (; warnings; warnings &= warnings - 1) {
    zest_zfp_report(zest_warning_message((zest_warning)(warnings & -warnings)));
  }
}

static size_t finish(bitstream *bits, uint64_t end) {
  stream_wseek(bits, 8 * bytes_of_words(end));
  return stream_size(bits);
}

/* A piece continues the bits in memory, so those still held go there first. */
static bool store_held_bits(const zfp_stream *stream) {
  const bitstream *bits = stream->stream;
  if (write_position(bits) > 8 * writable_bytes(bits)) {
    zest_zfp_report(zest_status_message(ZEST_ERROR_CAPACITY));
    return false;
  }
  return zest_zfp_store(stream, stream_size(bits), &bits->word, zest_divide_up(bits->held, 8));
}

static bool pad_last_word(const zfp_stream *stream, uint64_t end) {
  const stream_word zeros = 0;
  uint64_t written = zest_divide_up(end, 8);
  return zest_zfp_store(stream, written, &zeros, bytes_of_words(end) - written);
}

/* A worker takes no mode of 0 bits, so it is given blocks of 1 bit. */
static zest_stream *worker_for_no_bits(const zfp_stream *stream) {
  zfp_stream one_bit = *stream;
  one_bit.minbits = one_bit.maxbits = 1;
  return worker_for(&one_bit);
}

static size_t compress_to_nothing(zfp_stream *stream) {
  if (!worker_for_no_bits(stream) || !store_held_bits(stream)) {
    return 0;
  }
  uint64_t end = write_position(stream->stream);
  return pad_last_word(stream, end) ? finish(stream->stream, end) : 0;
}

size_t zfp_compress(zfp_stream *stream, const zfp_field *field) {
  if (takes_no_bits(stream, field)) {
    return compress_to_nothing(stream);
  }
  zest_stream *worker = worker_for(stream);
  if (!worker || !store_held_bits(stream)) {
    return 0;
  }
  bitstream *bits = stream->stream;
  zest_field shape = zest_field_from_zfp(field);
  zest_piece piece = {.bit = write_position(bits)};
  /* The declared size may be overstated, and a GPU's runtime is asked about the whole range. */
  size_t capacity =
      zest_min(writable_bytes(bits), stream_size(bits) + zfp_stream_maximum_size(stream, field));
  zest_result result;
  zest_status status = zest_compress_piece(worker, &shape, field->data, stream_data(bits), capacity,
                                           &piece, &result);
  if (!zest_zfp_succeeded(worker, status) || !pad_last_word(stream, piece.bit + result.bits)) {
    return 0;
  }
  report_warnings(result.warnings);
  return finish(bits, piece.bit + result.bits);
}

/* For the smallest HDF5 chunks, setting up a piece would take as long as decoding it. */
static bool is_one_host_block(const zfp_stream *stream, const zfp_field *field) {
  return field->nx - 1 < 4 && field->ny <= 4 && field->nz <= 4 && field->nw <= 4 && field->data &&
         zfp_type_size(field->type) && stream->exec.policy == zfp_exec_serial && stream->stream &&
         stream->stream->begin;
}

/* Blocks of one 0 bit are zeros too, and decoding them serves any strides and kind of memory. */
static size_t decompress_from_nothing(zfp_stream *stream, const zfp_field *field) {
  zest_stream *worker = worker_for_no_bits(stream);
  if (!worker) {
    return 0;
  }
  size_t size = zest_divide_up(zfp_field_blocks(field), 8);
  void *zeros = calloc(size, 1);
  if (!zeros) {
    zest_zfp_report(zest_status_message(ZEST_ERROR_MEMORY));
    return 0;
  }
  zest_field shape = zest_field_from_zfp(field);
  zest_status status =
      zest_decompress_piece(worker, &shape, field->data, zeros, size, &(zest_piece){0}, NULL);
  free(zeros);
  bitstream *bits = stream->stream;
  return zest_zfp_succeeded(worker, status) ? finish(bits, read_position(bits)) : 0;
}

size_t zfp_decompress(zfp_stream *stream, zfp_field *field) {
  if (takes_no_bits(stream, field)) {
    return decompress_from_nothing(stream, field);
  }
  if (is_one_host_block(stream, field)) {
    bitstream *bits = stream->stream;
    return zest_zfp_decode_as_block(stream, field) ? finish(bits, read_position(bits)) : 0;
  }
  zest_stream *worker = worker_for(stream);
  if (!worker) {
    return 0;
  }
  bitstream *bits = stream->stream;
  zest_field shape = zest_field_from_zfp(field);
  zest_piece piece = {.bit = read_position(bits), .flags = ZEST_PIECE_SIZE_IS_BOUND};
  size_t size = readable_bytes(bits);
  zest_result result;
  zest_status status =
      zest_decompress_piece(worker, &shape, field->data, stream_data(bits), size, &piece, &result);
  return zest_zfp_succeeded(worker, status) ? finish(bits, piece.bit + result.bits) : 0;
}
