#include "round_trip.h"

enum { MOST_PIECES = 24 };

static bool bit_at(const uint8_t *bytes, uint64_t bit) { return bytes[bit / 8] >> bit % 8 & 1; }

/* What a buffer of `capacity` must hold once the stream's blocks are written at `start`. */
static blob shifted(const round_trip *trip, uint64_t start, size_t capacity) {
  blob due = new_blob(capacity);
  for (uint64_t bit = start; bit < 8 * whole_bytes(start + trip->result.bits); bit++) {
    bool set = bit - start < trip->result.bits && bit_at(trip->stream.bytes, bit - start);
    due.bytes[bit / 8] = (uint8_t)((due.bytes[bit / 8] & ~(1U << bit % 8)) | set << bit % 8);
  }
  return due;
}

static void check_reading_at_bit(sample *given, const round_trip *trip, blob stream,
                                 zest_piece piece) {
  array decoded = new_array(given->values.field);
  bool overstated = one_in(&given->random, 3);
  note("; decompress, size overstated %d", overstated);
  placed data = place_array(&given->random, &decoded, ANY_MEMORY);
  placed buffer = place(&given->random, stream, 1, overstated ? BEFORE_GUARD_PAGE : ANY_MEMORY);
  size_t size = overstated ? SIZE_MAX : stream.size;
  piece.flags = overstated ? ZEST_PIECE_SIZE_IS_BOUND : 0;
  zest_result result;
  CHECK_OK(zest_decompress_piece(subject, &decoded.field, data.bytes + decoded.first, buffer.bytes,
                                 size, &piece, &result));
  CHECK(result.bits == trip->result.bits && result.size == stream.size);
  CHECK_OK(zest_index_piece(subject, &decoded.field, buffer.bytes, size, &piece, &result));
  CHECK(result.bits == trip->result.bits && result.size == stream.size);
  CHECK_STATUS(
      zest_index_piece(subject, &decoded.field, buffer.bytes, stream.size - 1, &piece, NULL),
      ZEST_ERROR_TRUNCATED);
  take_back(&buffer, NULL);
  take_back(&data, decoded.memory.bytes);
  CHECK(same_blobs(decoded.memory, trip->decoded.memory));
  free_array(&decoded);
}

static void check_piece_at_bit(sample *given) {
  const array *values = &given->values;
  CHECK_OK(zest_stream_set_option(reference, ZEST_OPTION_HEADER, 0));
  round_trip trip = reference_trip(given);
  zest_piece piece = {.bit = random_below(&given->random, 300)};
  size_t size = whole_bytes(piece.bit + trip.result.bits);
  blob due = shifted(&trip, piece.bit, size + (one_in(&given->random, 2) ? 0 : 100));
  note("; compress at bit %u", (unsigned)piece.bit);
  placed data = place_array(&given->random, values, ANY_MEMORY);
  placed buffer = place_empty(&given->random, due.size, ANY_MEMORY);
  zest_result result;
  CHECK_OK(zest_compress_piece(subject, &values->field, data.bytes + values->first, buffer.bytes,
                               buffer.size, &piece, &result));
  CHECK(result.bits == trip.result.bits && result.size == size);
  CHECK(result.warnings == trip.result.warnings);
  blob written = new_blob(due.size);
  take_back(&buffer, written.bytes);
  take_back(&data, NULL);
  CHECK(same_blobs(written, due));
  check_reading_at_bit(given, &trip, (blob){due.bytes, size}, piece);
  free(written.bytes);
  free(due.bytes);
  free_trip(&trip);
}

static void pieces_start_at_any_bit(void) {
  for_each_sample(600, WITH_EXTREMES, check_piece_at_bit);
  for_each_sample(2, LARGE, check_piece_at_bit);
}

/* A field cut into consecutive pieces, and the stream that they make together. */
typedef struct cutting {
  sample *given;
  round_trip trip;
  uint64_t header_bits;
  unsigned count;
  zest_piece pieces[MOST_PIECES];
  zest_field boxes[MOST_PIECES];
  size_t offsets[MOST_PIECES]; /* of each box's first value in the array's memory */
} cutting;

/* Cuts a box into slabs along `axis`, and some slabs of one block further along the next axis. */
static void cut_box(cutting *cut, zest_piece piece, zest_field box, unsigned axis, unsigned most) {
  uint64_t *random = &cut->given->random;
  uint64_t end = box.size[axis];
  for (uint64_t start = 0; start < end; start += box.size[axis]) {
    uint64_t length = one_in(random, 3) ? 4 : 4 + 4 * random_below(random, end / 6 + 1);
    bool last = cut->count + 1 >= most || length >= end - start;
    piece.origin[axis] = start;
    box.size[axis] = last ? end - start : length;
    if (axis && box.size[axis] <= 4 && one_in(random, 2)) {
      cut_box(cut, piece, box, axis - 1, last ? most : most - 1);
    } else {
      const array *values = &cut->given->values;
      cut->offsets[cut->count] =
          (size_t)(value_address(values, piece.origin) - values->memory.bytes);
      cut->pieces[cut->count] = piece;
      cut->boxes[cut->count++] = box;
    }
  }
}

static cutting cut_field(sample *given) {
  cutting cut = {.given = given, .trip = reference_trip(given)};
  zest_field box = given->values.field;
  memcpy(box.stride, given->values.stride, sizeof box.stride);
  cut_box(&cut, (zest_piece){0}, box, box.dims - 1, MOST_PIECES);
  if (!given->settings.no_header) {
    zest_header header = {0};
    CHECK_OK(zest_read_header(subject, cut.trip.stream.bytes, cut.trip.stream.size, &header));
    cut.header_bits = header.bits;
  }
  note("; %u pieces", cut.count);
  return cut;
}

static void merge_into(zest_trailer *trailer, const zest_trailer *other) {
  zest_result needed = {0};
  CHECK_STATUS(zest_trailer_export(subject, other, NULL, 0, &needed), ZEST_ERROR_CAPACITY);
  blob exported = new_blob(needed.size);
  CHECK_OK(zest_trailer_export(subject, other, exported.bytes, exported.size, NULL));
  CHECK_STATUS(zest_trailer_merge(subject, trailer, exported.bytes, exported.size - 1),
               ZEST_ERROR_CORRUPT);
  CHECK_OK(zest_trailer_merge(subject, trailer, exported.bytes, exported.size));
  free(exported.bytes);
}

/* Each piece goes to one of three trailers, as if to a process of its own; some first fail. */
static uint64_t write_blocks(cutting *cut, uint8_t *buffer, size_t capacity,
                             zest_trailer *trailers[3]) {
  uint64_t *random = &cut->given->random;
  placed data = place_array(random, &cut->given->values, ANY_MEMORY);
  uint64_t bit = cut->header_bits;
  uint32_t warnings = 0;
  for (unsigned number = 0; number < cut->count; number++) {
    zest_piece piece = cut->pieces[number];
    const zest_field *box = &cut->boxes[number];
    const uint8_t *values = data.bytes + cut->offsets[number];
    zest_result result;
    piece.bit = bit;
    piece.trailer = trailers[random_below(random, 3)];
    if (one_in(random, 4)) {
      CHECK_STATUS(zest_compress_piece(subject, box, values, NULL, 0, &piece, &result),
                   ZEST_ERROR_CAPACITY);
    }
    CHECK_OK(zest_compress_piece(subject, box, values, buffer, capacity, &piece, &result));
    bit += result.bits;
    warnings |= result.warnings;
  }
  take_back(&data, NULL);
  /* Each piece is judged alone, and one may be wiped where the field is not. */
  uint32_t due = cut->trip.result.warnings;
  CHECK(warnings == due || warnings == (due | ZEST_WARNING_SMALL_INTEGERS));
  return bit;
}

/* Pads a stream of `bits` and puts the trailer after it. */
static void finish_stream(blob *stream, uint64_t bits, zest_trailer *trailer) {
  size_t padded = padded_bytes(bits);
  zest_result result = {0};
  memset(stream->bytes + whole_bytes(bits), 0, padded - whole_bytes(bits));
  if (trailer) {
    CHECK_OK(zest_trailer_hash(subject, trailer, stream->bytes, padded / 3));
    CHECK_OK(zest_trailer_hash(subject, trailer, stream->bytes + padded / 3, padded - padded / 3));
    CHECK_STATUS(zest_trailer_write(subject, trailer, bits, NULL, 0, &result), ZEST_ERROR_CAPACITY);
    CHECK_OK(zest_trailer_write(subject, trailer, bits, stream->bytes + padded,
                                stream->size - padded, NULL));
  }
  stream->size = padded + result.size;
}

static void check_writing(cutting *cut) {
  const zest_field *field = &cut->given->values.field;
  zest_trailer *trailers[3] = {0};
  for (unsigned number = 0; number < 3; number++) {
    CHECK_OK(zest_trailer_open(subject, field, &trailers[number]));
  }
  placed buffer = place_empty(&cut->given->random, cut->trip.stream.size, ANY_MEMORY);
  if (cut->header_bits) {
    CHECK_OK(zest_write_header(subject, field, has_trailer(&cut->trip), buffer.bytes, buffer.size,
                               NULL));
  }
  uint64_t bits = write_blocks(cut, buffer.bytes, buffer.size, trailers);
  blob stream = new_blob(buffer.size);
  take_back(&buffer, stream.bytes);
  merge_into(trailers[1], trailers[2]);
  merge_into(trailers[0], trailers[1]);
  if (CHECK(bits == cut->trip.result.bits)) {
    finish_stream(&stream, bits, has_trailer(&cut->trip) ? trailers[0] : NULL);
    CHECK(same_blobs(stream, cut->trip.stream));
  }
  for (unsigned number = 0; number < 3; number++) {
    zest_trailer_close(trailers[number]);
  }
  free(stream.bytes);
}

static zest_trailer *read_trailer(const cutting *cut) {
  blob stream = cut->trip.stream;
  size_t padded = padded_bytes(cut->trip.result.bits);
  zest_trailer *trailer = NULL;
  if (has_trailer(&cut->trip)) {
    CHECK(zest_trailer_size(stream.bytes + stream.size - ZEST_FOOTER_BYTES) ==
          stream.size - padded);
    CHECK_OK(zest_trailer_read(subject, &cut->given->values.field, stream.bytes + padded,
                               stream.size - padded, &trailer));
    CHECK_OK(zest_trailer_hash(subject, trailer, stream.bytes, padded));
    CHECK_OK(zest_trailer_verify(subject, trailer));
  }
  return trailer;
}

static void check_reading(cutting *cut) {
  uint64_t *random = &cut->given->random;
  zest_trailer *trailer = read_trailer(cut);
  array decoded = new_array(cut->given->values.field);
  note("; decompress");
  placed data = place_array(random, &decoded, ANY_MEMORY);
  placed buffer = place(random, cut->trip.stream, 1, ANY_MEMORY);
  uint64_t bit = cut->header_bits;
  for (unsigned number = 0; number < cut->count; number++) {
    size_t dropped = random_below(random, bit / 8 + 1);
    zest_piece piece = cut->pieces[number];
    zest_result result;
    piece.bit = bit - 8 * dropped;
    piece.trailer = trailer;
    CHECK_OK(zest_decompress_piece(subject, &cut->boxes[number], data.bytes + cut->offsets[number],
                                   buffer.bytes + dropped, buffer.size - dropped, &piece, &result));
    bit += result.bits;
  }
  take_back(&buffer, NULL);
  take_back(&data, decoded.memory.bytes);
  CHECK(bit == cut->trip.result.bits);
  CHECK(same_blobs(decoded.memory, cut->trip.decoded.memory));
  zest_trailer_close(trailer);
  free_array(&decoded);
}

static void check_pieces(sample *given) {
  cutting cut = cut_field(given);
  check_writing(&cut);
  check_reading(&cut);
  free_trip(&cut.trip);
}

static void pieces_make_the_whole_stream(void) {
  for_each_sample(600, ANY, check_pieces);
  for_each_sample(3, ANY | LARGE, check_pieces);
}

static void check_added_index(sample *given) {
  cutting cut = cut_field(given);
  zest_trailer *trailer = NULL;
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_INDEX, 1));
  CHECK_OK(zest_trailer_open(subject, &given->values.field, &trailer));
  zest_trailer *old = read_trailer(&cut);
  if (old) {
    merge_into(trailer, old);
    zest_trailer_close(old);
  }
  placed buffer = place(&given->random, cut.trip.stream, 1, ANY_MEMORY);
  uint64_t bit = cut.header_bits;
  for (unsigned number = 0; number < cut.count; number++) {
    zest_piece piece = cut.pieces[number];
    zest_result result;
    piece.bit = bit;
    piece.trailer = trailer;
    CHECK_OK(
        zest_index_piece(subject, &cut.boxes[number], buffer.bytes, buffer.size, &piece, &result));
    bit += result.bits;
  }
  blob stream = new_blob(zest_compress_bound(subject, &given->values.field) + 64);
  take_back(&buffer, stream.bytes);
  if (CHECK(bit == cut.trip.result.bits)) {
    finish_stream(&stream, bit, trailer);
    CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_EXPECT_TRAILER, 1));
    check_decoding(given, &cut.trip, stream, stream.size);
  }
  zest_trailer_close(trailer);
  free(stream.bytes);
  free_trip(&cut.trip);
}

static void an_existing_stream_gets_an_index(void) {
  for_each_sample(400, ANY, check_added_index);
  for_each_sample(3, LARGE, check_added_index);
}

const CU_TestInfo piece_tests[] = {TEST(pieces_start_at_any_bit),
                                   TEST(pieces_make_the_whole_stream),
                                   TEST(an_existing_stream_gets_an_index), CU_TEST_INFO_NULL};
