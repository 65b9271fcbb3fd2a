#include "trailer/trailer.h"

#include "core/dispatch.h"

#include <inttypes.h>

void zest_start_empty_trailer(const zest_plan *field, zest_trailer *trailer) {
  *trailer = (zest_trailer){.field = *field, .tie = zest_tie(field)};
}

void zest_choose_checksum(zest_trailer *trailer, zest_checksum kind) {
  trailer->info.has_checksum = kind;
  zest_hash_start(&trailer->hash, kind);
}

zest_status zest_start_trailer(zest_stream *stream, const zest_plan *field, bool whole,
                               zest_trailer *trailer) {
  zest_start_empty_trailer(field, trailer);
  zest_choose_checksum(trailer, stream->checksum);
  trailer->keeps_missing = field->coding.keep_missing;
  if (zest_wants_index(stream, field)) {
    /* A process that gets a few pieces of a huge field never touches most of calloc's pages. */
    trailer->unit_bits = whole ? zest_new_unit_bits(stream, field)
                               : calloc(zest_unit_count(field), sizeof *trailer->unit_bits);
    if (!trailer->unit_bits) {
      return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
    }
  }
  return ZEST_OK;
}

void zest_end_trailer(zest_trailer *trailer) {
  zest_runs_builder *lists = trailer->run_lists.items;
  for (size_t number = 0; number < zest_run_list_count(trailer); number++) {
    zest_runs_free(&lists[number]);
  }
  zest_runs_free(&trailer->joined);
  free(lists);
  free(trailer->added.items);
  free(trailer->unit_bits);
  free(trailer->copy);
}

void zest_trailer_close(zest_trailer *trailer) {
  if (trailer) {
    zest_end_trailer(trailer);
    free(trailer);
  }
}

/* Moves a trailer that was made with `status` to the heap, or ends it. */
static zest_status hand_over(zest_stream *stream, zest_status status, zest_trailer *made,
                             zest_trailer **trailer) {
  if (status == ZEST_OK) {
    *trailer = aligned_alloc(_Alignof(zest_trailer), sizeof **trailer);
    if (*trailer) {
      **trailer = *made;
      return ZEST_OK;
    }
    status = ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  zest_end_trailer(made);
  return status;
}

zest_status zest_trailer_open(zest_stream *stream, const zest_field *field,
                              zest_trailer **trailer) {
  ZEST_REQUIRE(stream, trailer);
  *trailer = NULL;
  zest_plan plan;
  zest_trailer made;
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  return hand_over(stream, zest_start_trailer(stream, &plan, false, &made), &made, trailer);
}

zest_status zest_borrow_runs(zest_stream *stream, zest_trailer *trailer,
                             const zest_missing_runs *missing) {
  zest_runs_builder borrowed = {.missing = *missing};
  return !missing->runs || zest_list_append(&trailer->run_lists, &borrowed, sizeof borrowed)
             ? ZEST_OK
             : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
}

static zest_status load(zest_stream *stream, const void *buffer, size_t size,
                        zest_trailer *trailer) {
  zest_parsed_trailer *parsed = &trailer->parsed;
  zest_file file = zest_file_in_buffer(stream, buffer, size);
  zest_missing_runs missing;
  zest_parsed_trailer found;
  ZEST_TRY(zest_parse_trailer(&file, &trailer->field, 0, NULL, NULL, &found));
  *parsed = found;
  trailer->copy = malloc(parsed->size);
  if (!trailer->copy) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  ZEST_TRY(zest_file_copy(&file, 0, trailer->copy, parsed->size));
  parsed->index.bytes = parsed->info.index_bytes ? trailer->copy + zest_index_offset(parsed) : NULL;
  if (!zest_open_runs(&trailer->field, trailer->copy + zest_runs_offset(parsed),
                      parsed->info.missing_bytes, &missing)) {
    return zest_fail_for_runs(stream);
  }
  trailer->info = parsed->info;
  zest_choose_checksum(trailer, parsed->info.has_checksum);
  trailer->info.missing_values = missing.values;
  return zest_borrow_runs(stream, trailer, &missing);
}

zest_status zest_trailer_read(zest_stream *stream, const zest_field *field, const void *buffer,
                              size_t size, zest_trailer **trailer) {
  ZEST_REQUIRE(stream, trailer);
  *trailer = NULL;
  zest_plan plan;
  zest_trailer made;
  ZEST_TRY(zest_plan_field(stream, field, &plan));
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  zest_start_empty_trailer(&plan, &made);
  return hand_over(stream, load(stream, buffer, size, &made), &made, trailer);
}

zest_status zest_check_takes_pieces(zest_stream *stream, const zest_trailer *trailer) {
  ZEST_REQUIRE(stream, trailer);
  if (trailer->copy) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "This call needs a trailer from zest_trailer_open, not one that was read.");
  }
  return ZEST_OK;
}

zest_status zest_check_tie(zest_stream *stream, const zest_trailer *trailer,
                           const zest_plan *plan) {
  if (zest_tie(plan) != trailer->tie) {
    return ZEST_FAIL(stream, ZEST_ERROR_MISMATCH,
                     "The trailer was opened or read for another type, shape or mode.");
  }
  return ZEST_OK;
}

zest_status zest_trailer_hash(zest_stream *stream, zest_trailer *trailer, const void *bytes,
                              size_t size) {
  ZEST_REQUIRE(stream, trailer);
  ZEST_TRY(zest_check_buffer(stream, bytes, size));
  if (trailer->info.has_checksum) {
    ZEST_TRY(zest_hash_buffer(stream, &trailer->hash, bytes, size));
    trailer->hashed_bytes += size;
  }
  return ZEST_OK;
}

zest_status zest_check_all_hashed(zest_stream *stream, const zest_trailer *trailer) {
  uint64_t size = zest_padded_bytes(trailer->info.stream_bits);
  if (trailer->info.has_checksum && trailer->hashed_bytes != size) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The checksum covers %" PRIu64
                     " bytes, but zest_trailer_hash was given %" PRIu64 ".",
                     size, trailer->hashed_bytes);
  }
  return ZEST_OK;
}

zest_status zest_trailer_verify(zest_stream *stream, zest_trailer *trailer) {
  ZEST_REQUIRE(stream, trailer);
  if (!trailer->copy) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "Only a trailer from zest_trailer_read can be verified.");
  }
  ZEST_TRY(zest_check_all_hashed(stream, trailer));
  zest_file file = zest_file_in_buffer(stream, trailer->copy, trailer->parsed.size);
  return trailer->info.has_checksum
             ? zest_check_checksum(&file, &trailer->parsed, &trailer->hash, 0)
             : ZEST_OK;
}

zest_status zest_trailer_describe(const zest_trailer *trailer, zest_trailer_info *info) {
  if (!trailer || !info) {
    return ZEST_ERROR_ARGUMENT;
  }
  *info = trailer->info;
  return ZEST_OK;
}

zest_status zest_restore_from(zest_stream *stream, const zest_trailer *trailer,
                              const zest_plan *part, const zest_box *box) {
  for (size_t number = 0; number < zest_run_list_count(trailer); number++) {
    ZEST_TRY(zest_restore_missing(stream, part, box, zest_run_list(trailer, number)));
  }
  return ZEST_OK;
}
