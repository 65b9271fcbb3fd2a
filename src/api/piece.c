/* Pieces: runs of blocks at any bit of a buffer. */
#include "codec/losses.h"
#include "core/dispatch.h"
#include "trailer/add_piece.h"

#include <string.h>

static const zest_unit_lengths no_lengths;

static zest_status check_piece(zest_stream *stream, const zest_piece *piece, const void *buffer,
                               size_t size) {
  ZEST_REQUIRE(stream, piece);
  if (piece->flags & ~(uint32_t)ZEST_PIECE_SIZE_IS_BOUND) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The piece has unknown flags: 0x%x.",
                     piece->flags);
  }
  if (piece->bit >= ZEST_BIT_LIMIT) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT, "A piece must start below bit 2^62.");
  }
  ZEST_TRY(zest_check_reserved(stream, piece->reserved, sizeof piece->reserved, "zest_piece"));
  return zest_check_buffer(stream, buffer, size);
}

/* Places a piece in the field of its trailer. */
static zest_status place_piece(zest_stream *stream, const zest_plan *plan, const zest_piece *piece,
                               zest_box *box) {
  ZEST_TRY(zest_place_box(stream, &piece->trailer->field, plan, piece->origin, box));
  zest_plan whole = *plan;
  memcpy(whole.view.size, box->field_size, sizeof whole.view.size);
  ZEST_TRY(zest_check_tie(stream, piece->trailer, &whole));
  return zest_check_consecutive(stream, box);
}

static void measure(const zest_plan *plan, const zest_piece *piece, uint64_t end_bit,
                    zest_result *result) {
  /* With a trailer such an origin is refused. Without one the piece may be meant to stand alone. */
  for (unsigned axis = 0; axis < plan->coding.dims; axis++) {
    result->warnings |= piece->origin[axis] % 4 ? ZEST_WARNING_PIECE_ORIGIN : 0;
  }
  result->bits = end_bit - piece->bit;
  result->size = zest_whole_bytes(end_bit);
}

static zest_status encode(zest_stream *stream, const zest_plan *plan, void *buffer, size_t capacity,
                          const zest_piece *piece, zest_unit_lengths lengths, zest_result *result) {
  zest_outcome outcome;
  ZEST_TRY(zest_encode_blocks(stream, plan, buffer, capacity, piece->bit, lengths, &outcome));
  result->warnings = plan->warnings | zest_public_warnings(outcome.warnings);
  measure(plan, piece, outcome.end_bit, result);
  return zest_check_capacity(stream, result->size, capacity);
}

static zest_status compress_piece(zest_stream *stream, const zest_field *field, const void *data,
                                  void *buffer, size_t capacity, const zest_piece *piece,
                                  zest_result *result) {
  zest_plan plan;
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  ZEST_TRY(zest_plan_data(stream, data, &plan));
  ZEST_TRY(check_piece(stream, piece, buffer, capacity));
  ZEST_TRY(zest_look_for_missing(stream, &plan));
  bool listed = piece->trailer && piece->trailer->keeps_missing;
  if (plan.coding.keep_missing && !listed) {
    plan.warnings |= ZEST_WARNING_NONFINITE;
  }
  if (!piece->trailer) {
    return encode(stream, &plan, buffer, capacity, piece, no_lengths, result);
  }
  zest_box box;
  zest_addition addition;
  ZEST_TRY(place_piece(stream, &plan, piece, &box));
  ZEST_TRY(zest_begin_addition(stream, piece->trailer, zest_box_blocks(&box), &addition));
  zest_status status = encode(stream, &plan, buffer, capacity, piece, addition.lengths, result);
  if (status == ZEST_OK && plan.coding.keep_missing && listed) {
    status = zest_find_missing(stream, &plan, &box, &addition.runs);
  }
  return zest_end_addition(&addition, status);
}

zest_status zest_compress_piece(zest_stream *stream, const zest_field *field, const void *data,
                                void *buffer, size_t capacity, const zest_piece *piece,
                                zest_result *result) {
  zest_result found = {0};
  return zest_report(compress_piece(stream, field, data, buffer, capacity, piece, &found), &found,
                     result);
}

static zest_source source_of(const zest_stream *stream, const zest_plan *plan, const void *buffer,
                             size_t size, const zest_piece *piece) {
  zest_source source = zest_source_at(buffer, size, piece->bit);
  if (piece->flags & ZEST_PIECE_SIZE_IS_BOUND) {
    source.size = zest_min(source.size, zest_whole_bytes(piece->bit + zest_most_bits(plan)));
    source.size_is_bound = !zest_is_fixed_rate(&plan->coding) && !zest_on_device(stream, buffer);
  }
  return source;
}

static zest_status decode_alone(zest_stream *stream, const zest_plan *plan, zest_source source,
                                uint64_t *end_bit) {
  if (source.size_is_bound && stream->backend->gpu) {
    /* A GPU back end copies all the bytes that it is given, so it needs the true size. */
    ZEST_TRY(zest_walk_blocks(stream, plan, &source, no_lengths, end_bit));
    source = zest_source_at(source.bytes, zest_whole_bytes(*end_bit), source.first_block_bit);
  }
  return zest_decode_blocks(stream, plan, &source, NULL, end_bit);
}

/* The bits of the stream that a piece takes, if the index has entries that start at both ends. */
static bool locate(const zest_trailer *trailer, const zest_box *box, uint64_t *start,
                   uint64_t *end) {
  const zest_index *index = zest_trailer_index(trailer);
  if (!index) {
    return false;
  }
  zest_block_run blocks = zest_box_blocks(box);
  uint64_t within = ((uint64_t)1 << index->entry_shift) - 1;
  return !(blocks.first & within) &&
         (!(blocks.end & within) || blocks.end == trailer->field.blocks) &&
         zest_index_entry_start(index, blocks.first >> index->entry_shift, start) &&
         zest_index_entry_start(index, zest_shift_up(blocks.end, index->entry_shift), end) &&
         *start < *end;
}

static zest_status decode_in_field(zest_stream *stream, const zest_plan *plan,
                                   const zest_trailer *trailer, const zest_box *box,
                                   zest_source source, uint64_t *end_bit) {
  uint64_t start;
  uint64_t end;
  uint64_t bit = source.first_block_bit;
  if (source.size_is_bound || !locate(trailer, box, &start, &end) || start % 8 != bit % 8) {
    return decode_alone(stream, plan, source, end_bit);
  }
  *end_bit = bit + (end - start);
  ZEST_TRY(zest_check_length(stream, *end_bit, source.size));
  zest_source in_stream = {.bytes = source.bytes + bit / 8,
                           .offset = start / 8,
                           .size = source.size - bit / 8,
                           .first_block_bit = trailer->parsed.first_block_bit};
  return zest_decode_box(stream, plan, box->origin, box->field_size, &in_stream,
                         &trailer->parsed.index);
}

static zest_status decompress_piece(zest_stream *stream, const zest_field *field, void *data,
                                    const void *buffer, size_t size, const zest_piece *piece,
                                    zest_result *result) {
  zest_plan plan;
  uint64_t end_bit;
  ZEST_TRY(zest_plan_field(stream, field, &plan));
  ZEST_TRY(zest_plan_data(stream, data, &plan));
  ZEST_TRY(check_piece(stream, piece, buffer, size));
  zest_source source = source_of(stream, &plan, buffer, size, piece);
  if (piece->trailer) {
    zest_box box;
    ZEST_TRY(place_piece(stream, &plan, piece, &box));
    ZEST_TRY(decode_in_field(stream, &plan, piece->trailer, &box, source, &end_bit));
    ZEST_TRY(zest_restore_from(stream, piece->trailer, &plan, &box));
  } else {
    ZEST_TRY(decode_alone(stream, &plan, source, &end_bit));
  }
  measure(&plan, piece, end_bit, result);
  return ZEST_OK;
}

zest_status zest_decompress_piece(zest_stream *stream, const zest_field *field, void *data,
                                  const void *buffer, size_t size, const zest_piece *piece,
                                  zest_result *result) {
  zest_result found = {0};
  return zest_report(decompress_piece(stream, field, data, buffer, size, piece, &found), &found,
                     result);
}

static zest_status index_piece(zest_stream *stream, const zest_field *field, const void *buffer,
                               size_t size, const zest_piece *piece, zest_result *result) {
  zest_plan plan;
  uint64_t end_bit = 0;
  ZEST_TRY(zest_plan_field(stream, field, &plan));
  ZEST_TRY(check_piece(stream, piece, buffer, size));
  zest_source source = source_of(stream, &plan, buffer, size, piece);
  if (piece->trailer) {
    zest_box box;
    zest_addition addition;
    ZEST_TRY(place_piece(stream, &plan, piece, &box));
    ZEST_TRY(zest_begin_addition(stream, piece->trailer, zest_box_blocks(&box), &addition));
    ZEST_TRY(zest_end_addition(
        &addition, zest_walk_blocks(stream, &plan, &source, addition.lengths, &end_bit)));
  } else {
    ZEST_TRY(zest_walk_blocks(stream, &plan, &source, no_lengths, &end_bit));
  }
  measure(&plan, piece, end_bit, result);
  return ZEST_OK;
}

zest_status zest_index_piece(zest_stream *stream, const zest_field *field, const void *buffer,
                             size_t size, const zest_piece *piece, zest_result *result) {
  zest_result found = {0};
  return zest_report(index_piece(stream, field, buffer, size, piece, &found), &found, result);
}
