#include "trailer/missing_runs.h"

#include <string.h>

enum { MAX_RUN_BYTES = 2 * ZEST_MAX_VARINT_BYTES + 8 };

static zest_missing_runs no_runs(const zest_plan *plan) {
  return (zest_missing_runs){.field_values = plan->values, .value_bytes = plan->coding.width / 8};
}

uint64_t zest_runs_bound(const zest_plan *plan) {
  return zest_most_runs_bytes(plan->values, plan->coding.width / 8);
}

uint64_t zest_runs_bytes(const zest_missing_runs *missing) {
  return zest_stored_runs_bytes(missing->runs, missing->text_bytes);
}

void zest_write_runs_directory(const zest_missing_runs *missing, zest_staged_output *output) {
  uint64_t head[ZEST_RUNS_HEAD_WORDS] = {missing->values, missing->runs, missing->text_bytes};
  zest_staged_write(output, head, sizeof head);
  zest_staged_write(output, missing->directory, zest_text_offset(missing->runs) - sizeof head);
}

void zest_write_runs(const zest_missing_runs *missing, zest_staged_output *output) {
  if (missing->runs) {
    zest_write_runs_directory(missing, output);
    zest_staged_write(output, missing->text, missing->text_bytes);
    zest_staged_zeros(output, -missing->text_bytes % 8);
  }
}

bool zest_count_runs(const zest_plan *plan, const uint8_t *head, uint64_t size,
                     zest_missing_runs *missing) {
  *missing = no_runs(plan);
  return zest_take_run_counts(missing, head, size);
}

bool zest_open_runs(const zest_plan *plan, const uint8_t *bytes, uint64_t size,
                    zest_missing_runs *missing) {
  if (!zest_count_runs(plan, bytes, size, missing)) {
    return false;
  }
  zest_place_runs(missing, bytes);
  return true;
}

static uint64_t run_end(const zest_run *run) { return run->start + run->length; }

static bool read_run(zest_run_cursor *cursor) {
  const zest_missing_runs *missing = &cursor->missing;
  uint64_t place = run_end(&cursor->run);
  uint64_t chapter = cursor->runs_read / ZEST_CHAPTER_RUNS;
  bool opens_chapter = cursor->runs_read++ % ZEST_CHAPTER_RUNS == 0;
  if (opens_chapter && (zest_chapter_place(missing, chapter) != place ||
                        zest_chapter_offset(missing, chapter) != cursor->text_read)) {
    return false;
  }
  return zest_read_run(missing, &cursor->text_read, opens_chapter, &cursor->run);
}

void zest_next_run(zest_run_cursor *cursor) {
  if (cursor->runs_read == cursor->missing.runs) {
    cursor->has_run = false;
    cursor->damaged = cursor->text_read != cursor->missing.text_bytes;
  } else {
    cursor->has_run = read_run(cursor);
    cursor->damaged = !cursor->has_run;
  }
}

zest_run_cursor zest_first_run(const zest_missing_runs *missing) {
  zest_run_cursor cursor = {.missing = *missing};
  zest_next_run(&cursor);
  return cursor;
}

/* Goes to the last chapter that starts at or before `place`, if that is still ahead. */
static void skip_chapters(zest_run_cursor *cursor, uint64_t place) {
  const zest_missing_runs *missing = &cursor->missing;
  uint64_t low = zest_chapters(cursor->runs_read);
  uint64_t high = zest_chapters(missing->runs);
  if (low == high || zest_chapter_place(missing, low) > place) {
    return;
  }
  low = zest_find_chapter(missing, low, high, place);
  cursor->runs_read = low * ZEST_CHAPTER_RUNS;
  cursor->text_read = zest_chapter_offset(missing, low);
  cursor->run = (zest_run){.start = zest_chapter_place(missing, low)};
}

void zest_seek_run(zest_run_cursor *cursor, uint64_t place) {
  if (cursor->has_run && run_end(&cursor->run) <= place) {
    skip_chapters(cursor, place);
  }
  while (cursor->has_run && run_end(&cursor->run) <= place) {
    zest_next_run(cursor);
  }
}

bool zest_runs_are_sound(const zest_missing_runs *missing) {
  zest_run_cursor cursor = zest_first_run(missing);
  while (cursor.has_run) {
    zest_next_run(&cursor);
  }
  return !cursor.damaged;
}

zest_runs_builder zest_runs_start(const zest_plan *field) {
  return (zest_runs_builder){.missing = no_runs(field)};
}

void zest_runs_free(zest_runs_builder *builder) {
  free(builder->directory.items);
  free(builder->text.items);
}

static uint8_t *write_varint(uint8_t *to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    *to++ = (uint8_t)(value | 0x80);
  }
  *to++ = (uint8_t)value;
  return to;
}

static zest_status write_pending(zest_runs_builder *builder) {
  zest_missing_runs *missing = &builder->missing;
  zest_run run = builder->pending;
  if (!run.length) {
    return ZEST_OK;
  }
  uint64_t entry[ZEST_CHAPTER_WORDS] = {run_end(&builder->written),
                                        builder->text_passed + builder->text.bytes};
  bool opens_chapter = missing->runs % ZEST_CHAPTER_RUNS == 0;
  uint8_t *room = zest_list_room(&builder->text, MAX_RUN_BYTES);
  if (!room || (opens_chapter && !zest_list_append(&builder->directory, entry, sizeof entry))) {
    return ZEST_ERROR_MEMORY;
  }
  bool has_value = opens_chapter || run.value != builder->written.value;
  uint8_t *to = write_varint(room, run.start - entry[ZEST_CHAPTER_PLACE]);
  to = write_varint(to, zest_length_code(run.length, has_value));
  memcpy(to, &run.value, sizeof run.value);
  builder->text.bytes += (size_t)(to - room) + (has_value ? missing->value_bytes : 0);
  builder->written = run;
  missing->runs++;
  missing->values += run.length;
  return ZEST_OK;
}

zest_status zest_runs_add(zest_runs_builder *builder, zest_run run) {
  zest_run *pending = &builder->pending;
  if (run.start < run_end(pending)) {
    return ZEST_ERROR_CORRUPT;
  }
  if (run.start == run_end(pending) && run.value == pending->value) {
    pending->length += run.length;
    return ZEST_OK;
  }
  ZEST_TRY(write_pending(builder));
  *pending = run;
  return ZEST_OK;
}

zest_status zest_runs_finish(zest_runs_builder *builder) {
  ZEST_TRY(write_pending(builder));
  builder->missing.directory = builder->directory.items;
  builder->missing.text = builder->text.items;
  builder->missing.text_bytes = builder->text_passed + builder->text.bytes;
  return ZEST_OK;
}

zest_status zest_runs_copy(zest_runs_builder *builder, const zest_missing_runs *missing) {
  zest_run_cursor cursor = zest_first_run(missing);
  for (; cursor.has_run; zest_next_run(&cursor)) {
    ZEST_TRY(zest_runs_add(builder, cursor.run));
  }
  return cursor.damaged ? ZEST_ERROR_CORRUPT : zest_runs_finish(builder);
}
