/* Bits, blocks and fields are written and read as zfp does it. */
#include "transcript.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 20, NOTED_SLACK = 64 };
static uint64_t buffer[BUFFER_BYTES / 8];

static zfp_stream *open_patterned(size_t bytes) {
  return open_on(memset(buffer, 0xa7, bytes + NOTED_SLACK), bytes);
}

/* With equal words, even the moment at which bits reach memory must agree. */
static void note_writer(const bitstream *bits) {
  uint64_t position = ZFP(stream_wtell)(bits);
  NOTE(position);
  if (words_match()) {
    NOTE(ZFP(stream_size)(bits));
    NOTE(digest(buffer, position / 8 + NOTED_SLACK));
  }
}

static void note_reader(const bitstream *bits) {
  NOTE(ZFP(stream_rtell)(bits));
  NOTE(in_our_words(ZFP(stream_size)(bits)));
}

static void note_flush(zfp_stream *stream) {
  size_t padding = ZFP(zfp_stream_flush)(stream);
  NOTE(padding + pad_to_our_word(stream->stream));
  size_t size = ZFP(zfp_stream_compressed_size)(stream);
  NOTE(size);
  NOTE(digest(buffer, size + NOTED_SLACK));
}

static void note_alignment(zfp_stream *stream) {
  size_t skipped = ZFP(zfp_stream_align)(stream);
  NOTE(skipped + skip_to_our_word(stream->stream));
}

static void write_something(uint64_t *seed, zfp_stream *stream, bitstream *source) {
  bitstream *bits = stream->stream;
  size_t count = random_below(seed, 65);
  switch (random_below(seed, 8)) {
  case 0:
    NOTE(ZFP(stream_write_bit)(bits, count & 1));
    break;
  case 1:
    ZFP(stream_pad)(bits, 3 * count);
    break;
  case 2:
    ZFP(stream_copy)(bits, source, 3 * count);
    NOTE(ZFP(stream_rtell)(source));
    break;
  case 3:
    note_flush(stream);
    ZFP(stream_wseek)(bits, random_below(seed, 2000));
    break;
  default:
    NOTE(ZFP(stream_write_bits)(bits, random_bits(seed), count));
  }
  note_writer(bits);
}

static void read_something(uint64_t *seed, zfp_stream *stream) {
  bitstream *bits = stream->stream;
  size_t count = random_below(seed, 65);
  switch (random_below(seed, 8)) {
  case 0:
    NOTE(ZFP(stream_read_bit)(bits));
    break;
  case 1:
    ZFP(stream_skip)(bits, 3 * count);
    break;
  case 2:
    note_alignment(stream);
    break;
  case 3:
    ZFP(stream_rseek)(bits, random_below(seed, 2000));
    break;
  default:
    NOTE(ZFP(stream_read_bits)(bits, count));
  }
  note_reader(bits);
}

static void move_bits(uint64_t *seed) {
  uint64_t noise[256];
  for (unsigned i = 0; i < 256; i++) {
    noise[i] = random_bits(seed);
  }
  bitstream *source = ZFP(stream_open)(noise, sizeof noise);
  zfp_stream *stream = open_patterned(2048 + (words_match() ? random_below(seed, 8) : 0));
  bitstream *original = stream->stream;
  NOTE(ZFP(stream_data)(original));
  NOTE(ZFP(stream_capacity)(original));
  NOTE(ZFP(stream_stride_block)(original));
  NOTE(ZFP(stream_stride_delta)(original));
  for (unsigned step = 0; step < 40; step++) {
    write_something(seed, stream, source);
  }
  ZFP(zfp_stream_set_bit_stream)(stream, ZFP(stream_clone)(original));
  note_flush(stream);
  NOTE(ZFP(stream_wtell)(original));
  ZFP(stream_rewind)(stream->stream);
  for (unsigned step = 0; step < 40; step++) {
    read_something(seed, stream);
  }
  ZFP(stream_close)(original);
  ZFP(stream_close)(source);
  close_both(stream);
}

static void test_bit_streams(void) { compare(move_bits, 500); }

static void code_blocks(uint64_t *seed) {
  block_form form = (block_form)random_below(seed, 3);
  size_t size[4];
  for (unsigned axis = 0; axis < 4; axis++) {
    size[axis] = form == PARTIAL ? 1 + random_below(seed, 4) : 4;
  }
  sample input = sample_of_size(seed, 1 + random_below(seed, 4), size, form != CONTIGUOUS);
  zfp_stream *stream = open_patterned(8192);
  set_random_mode(seed, stream, &input);
  size_t start = random_below(seed, 130);
  ZFP(stream_wseek)(stream->stream, start);
  for (unsigned repeat = 0; repeat < 2; repeat++) {
    NOTE(code_block("encode", form, stream, &input.field));
    note_writer(stream->stream);
  }
  note_flush(stream);

  ZFP(stream_rseek)(stream->stream, start);
  for (unsigned repeat = 0; repeat < 2; repeat++) {
    sample output = blank_like(&input);
    NOTE(code_block("decode", form, stream, &output.field));
    NOTE(digest(output.memory, output.bytes));
    note_reader(stream->stream);
    free(output.memory);
  }
  note_alignment(stream);
  close_both(stream);
  free(input.memory);
}

static void test_single_blocks(void) { compare(code_blocks, 6000); }

/* Blocks of zeros have routes of their own, and low rates a reader of their own. */
static void code_sparse_blocks(uint64_t *seed) {
  enum { BLOCKS = 24 };
  sample input = sample_of_size(seed, 1 + random_below(seed, 4), (size_t[]){4, 4, 4, 4}, false);
  sample zeros = blank_like(&input);
  memset(zeros.memory, 0, zeros.bytes);
  zfp_stream *stream = open_patterned(BLOCKS * 4096);
  set_random_mode(seed, stream, &input);
  if (one_in(seed, 2)) {
    ZFP(zfp_stream_set_rate)
    (stream, 0.25 * (double)random_between(seed, 1, 64), input.field.type, input.dims, zfp_false);
  }
  for (unsigned block = 0; block < BLOCKS; block++) {
    NOTE(code_block("encode", CONTIGUOUS, stream, one_in(seed, 4) ? &input.field : &zeros.field));
    note_writer(stream->stream);
  }
  note_flush(stream);
  ZFP(zfp_stream_rewind)(stream);
  for (unsigned block = 0; block < BLOCKS; block++) {
    memset(input.memory, 0x5a, input.bytes);
    NOTE(code_block("decode", CONTIGUOUS, stream, &input.field));
    NOTE(digest(input.memory, input.bytes));
    note_reader(stream->stream);
  }
  close_both(stream);
  free(input.memory);
  free(zeros.memory);
}

static void test_sparse_blocks(void) { compare(code_sparse_blocks, 400); }

/* Any bits are a block. A reversible one may then claim more planes than the mode would write. */
static void decode_noise(uint64_t *seed) {
  sample output = sample_of_size(seed, 1 + random_below(seed, 4), (size_t[]){4, 4, 4, 4}, false);
  output.field.type = zfp_type_int32;
  zfp_stream *stream = open_on(buffer, 4096);
  for (unsigned i = 0; i < 4096 / 8; i++) {
    buffer[i] = random_bits(seed);
  }
  uint maxbits = (uint)random_between(seed, 20, 3000);
  uint minbits = one_in(seed, 2) ? maxbits : 1;
  uint maxprec = (uint)random_between(seed, 1, 64);
  ZFP(zfp_stream_set_params)(stream, minbits, maxbits, maxprec, one_in(seed, 2) ? -1075 : 0);
  NOTE(code_block("decode", CONTIGUOUS, stream, &output.field));
  NOTE(digest(output.memory, output.bytes));
  close_both(stream);
  free(output.memory);
}

static void test_damaged_blocks(void) { compare(decode_noise, 2000); }

/* Integers have no block header, so a rate can round to no bits at all. Everything is then zero. */
static void code_without_bits(uint64_t *seed) {
  block_form form = (block_form)random_below(seed, 3);
  bool whole_field = one_in(seed, 2);
  size_t size[4];
  for (unsigned axis = 0; axis < 4; axis++) {
    size[axis] = form == PARTIAL ? 1 + random_below(seed, whole_field ? 9 : 4) : 4;
  }
  sample input = sample_of_size(seed, 1 + random_below(seed, 4), size, form != CONTIGUOUS);
  input.field.type = ZFP(zfp_type_size)(input.field.type) == 4 ? zfp_type_int32 : zfp_type_int64;
  sample output = blank_like(&input);
  zfp_stream *stream = open_patterned(64);
  ZFP(zfp_stream_set_rate)(stream, 0.001, input.field.type, input.dims, zfp_false);
  size_t start = random_below(seed, 65);
  ZFP(stream_write_bits)(stream->stream, random_bits(seed), start);
  NOTE(whole_field ? in_our_words(ZFP(zfp_compress)(stream, &input.field))
                   : code_block("encode", form, stream, &input.field));
  if (whole_field) {
    pad_to_our_word(stream->stream);
  }
  note_flush(stream);

  ZFP(stream_rseek)(stream->stream, start);
  NOTE(whole_field ? in_our_words(ZFP(zfp_decompress)(stream, &output.field))
                   : code_block("decode", form, stream, &output.field));
  NOTE(digest(output.memory, output.bytes));
  if (whole_field) {
    skip_to_our_word(stream->stream);
  }
  note_reader(stream->stream);
  close_both(stream);
  free(input.memory);
  free(output.memory);
}

static void test_blocks_of_no_bits(void) { compare(code_without_bits, 600); }

typedef struct message {
  sample input;
  zfp_stream settings;
  size_t own_bits;
  uint header_parts;
} message;

static message append_field(uint64_t *seed, zfp_stream *stream) {
  message sent = {.input = random_sample(seed, 1)};
  sent.own_bits = random_below(seed, 65);
  sent.header_parts = (uint)random_below(seed, 8);
  set_random_mode(seed, stream, &sent.input);
  sent.settings = *stream;
  ZFP(stream_write_bits)(stream->stream, random_bits(seed), sent.own_bits);
  NOTE(ZFP(zfp_write_header)(stream, &sent.input.field, sent.header_parts));
  note_writer(stream->stream);
  NOTE(in_our_words(ZFP(zfp_compress)(stream, &sent.input.field)));
  pad_to_our_word(stream->stream);
  note_flush(stream);
  return sent;
}

static void take_field(const message *sent) {
  zfp_stream stream = sent->settings;
  zfp_field described = {0};
  sample output = blank_like(&sent->input);
  NOTE(ZFP(stream_read_bits)(stream.stream, sent->own_bits));
  NOTE(ZFP(zfp_read_header)(&stream, &described, sent->header_parts));
  NOTE(digest(&stream, offsetof(zfp_stream, stream)));
  NOTE(digest(&described.nx, sizeof described - offsetof(zfp_field, nx)));
  NOTE(described.type);
  note_reader(stream.stream);
  NOTE(in_our_words(ZFP(zfp_decompress)(&stream, &output.field)));
  NOTE(digest(output.memory, output.bytes));
  skip_to_our_word(stream.stream);
  note_alignment(&stream);
  free(output.memory);
}

static void code_fields(uint64_t *seed) {
  zfp_stream *stream = open_patterned(BUFFER_BYTES - NOTED_SLACK);
  message sent[3];
  for (unsigned i = 0; i < 3; i++) {
    sent[i] = append_field(seed, stream);
  }
  ZFP(zfp_stream_rewind)(stream);
  for (unsigned i = 0; i < 3; i++) {
    take_field(&sent[i]);
    free(sent[i].input.memory);
  }
  close_both(stream);
}

static void test_several_fields_among_own_bits(void) { compare(code_fields, 600); }

static void refuse_headers(uint64_t *seed) {
  zfp_stream *stream = open_patterned(64);
  zfp_field field = {zfp_type_float, .nx = 65537, .ny = 4, .nz = 4};
  NOTE(ZFP(zfp_write_header)(stream, &field, ZFP_HEADER_FULL));
  note_writer(stream->stream);
  NOTE(ZFP(zfp_read_header)(stream, &field, ZFP_HEADER_MAGIC));
  buffer[0] = random_bits(seed);
  ZFP(zfp_stream_rewind)(stream);
  NOTE(ZFP(zfp_read_header)(stream, NULL, ZFP_HEADER_MODE));
  NOTE(ZFP(zfp_stream_mode)(stream));
  close_both(stream);
}

static void test_bad_headers(void) { compare(refuse_headers, 500); }

#define CONVERT(type)                                                                              \
  ZFP(zfp_demote_int32_to_##type)((void *)narrow, wide, dims);                                     \
  NOTE(digest(narrow, sizeof narrow));                                                             \
  ZFP(zfp_promote_##type##_to_int32)(back, (void *)narrow, dims);                                  \
  NOTE(digest(back, sizeof back))

static void convert_integers(uint64_t *seed) {
  uint dims = (uint)random_between(seed, 1, 4);
  int32 wide[256];
  int32 back[256] = {0};
  int16 narrow[256] = {0};
  for (unsigned i = 0; i < 256; i++) {
    wide[i] = (int32)random_bits(seed);
  }
  CONVERT(int8);
  CONVERT(uint8);
  CONVERT(int16);
  CONVERT(uint16);
}

static void test_promotion(void) { compare(convert_integers, 100); }

const CU_TestInfo coding_tests[] = {TEST(test_bit_streams),
                                    TEST(test_single_blocks),
                                    TEST(test_damaged_blocks),
                                    TEST(test_several_fields_among_own_bits),
                                    TEST(test_bad_headers),
                                    TEST(test_promotion),
                                    TEST(test_blocks_of_no_bits),
                                    TEST(test_sparse_blocks),
                                    CU_TEST_INFO_NULL};
