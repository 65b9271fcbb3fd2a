#include "trailer/missing_runs.h"

#include <string.h>

enum { HEAD_VALUES, HEAD_RUNS, HEAD_TEXT_BYTES, HEAD_WORDS };
_Static_assert(8 * HEAD_WORDS == ZEST_RUNS_HEAD_BYTES, "the head is whole words");

/* Each chapter of runs has an entry in the directory, and can be read without those before it. */
enum { CHAPTER_RUNS = 128 };
enum { ENTRY_PLACE, ENTRY_OFFSET, ENTRY_WORDS };

enum { MAX_VARINT_BYTES = 9, MAX_RUN_BYTES = 2 * MAX_VARINT_BYTES + 8 };

static uint64_t chapters(uint64_t runs) { return zest_divide_up(runs, CHAPTER_RUNS); }
static uint64_t directory_bytes(uint64_t runs) { return chapters(runs) * ENTRY_WORDS * 8; }

static uint64_t stored_bytes(uint64_t runs, uint64_t text_bytes) {
  return HEAD_WORDS * sizeof(uint64_t) + directory_bytes(runs) + 8 * zest_divide_up(text_bytes, 8);
}

static zest_missing_runs no_runs(const zest_plan *plan) {
  return (zest_missing_runs){.field_values = plan->values, .value_bytes = plan->coding.width / 8};
}

uint64_t zest_runs_bound(const zest_plan *plan) {
  /* At worst each value is a run with a pattern of its own. */
  return stored_bytes(plan->values, plan->values * (2 + plan->coding.width / 8));
}

uint64_t zest_runs_bytes(const zest_missing_runs *missing) {
  return missing->runs ? stored_bytes(missing->runs, missing->text_bytes) : 0;
}

void zest_write_runs_directory(const zest_missing_runs *missing, zest_staged_output *output) {
  uint64_t head[HEAD_WORDS] = {missing->values, missing->runs, missing->text_bytes};
  zest_staged_write(output, head, sizeof head);
  zest_staged_write(output, missing->directory, directory_bytes(missing->runs));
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
  if (size < stored_bytes(0, 0)) {
    return size == 0;
  }
  missing->values = zest_load_word(head, HEAD_VALUES);
  missing->runs = zest_load_word(head, HEAD_RUNS);
  missing->text_bytes = zest_load_word(head, HEAD_TEXT_BYTES);
  return missing->values <= plan->values && missing->runs <= missing->values &&
         missing->text_bytes <= size && zest_runs_bytes(missing) == size;
}

bool zest_open_runs(const zest_plan *plan, const uint8_t *bytes, uint64_t size,
                    zest_missing_runs *missing) {
  if (!zest_count_runs(plan, bytes, size, missing)) {
    return false;
  }
  if (missing->runs) {
    missing->directory = bytes + ZEST_RUNS_HEAD_BYTES;
    missing->text = missing->directory + directory_bytes(missing->runs);
  }
  return true;
}

static uint64_t run_end(const zest_run *run) { return run->start + run->length; }

static uint64_t entry_word(const zest_missing_runs *missing, uint64_t chapter, unsigned word) {
  return zest_load_word(missing->directory, chapter * ENTRY_WORDS + word);
}

static bool read_varint(zest_run_cursor *cursor, uint64_t *value) {
  *value = 0;
  for (unsigned count = 0; count < MAX_VARINT_BYTES; count++) {
    if (cursor->text_read >= cursor->missing.text_bytes) {
      return false;
    }
    uint8_t byte = cursor->missing.text[cursor->text_read++];
    *value |= (uint64_t)(byte & 0x7f) << 7 * count;
    if (byte < 0x80) {
      return true;
    }
  }
  return false;
}

static bool read_value(zest_run_cursor *cursor) {
  const zest_missing_runs *missing = &cursor->missing;
  if (missing->text_bytes - cursor->text_read < missing->value_bytes) {
    return false;
  }
  memcpy(&cursor->run.value, missing->text + cursor->text_read, missing->value_bytes);
  cursor->text_read += missing->value_bytes;
  return true;
}

static bool read_run(zest_run_cursor *cursor) {
  const zest_missing_runs *missing = &cursor->missing;
  uint64_t place = run_end(&cursor->run);
  uint64_t chapter = cursor->runs_read / CHAPTER_RUNS;
  bool opens_chapter = cursor->runs_read++ % CHAPTER_RUNS == 0;
  if (opens_chapter && (entry_word(missing, chapter, ENTRY_PLACE) != place ||
                        entry_word(missing, chapter, ENTRY_OFFSET) != cursor->text_read)) {
    return false;
  }
  uint64_t gap;
  uint64_t length_and_flag;
  if (!read_varint(cursor, &gap) || !read_varint(cursor, &length_and_flag)) {
    return false;
  }
  /* Places are below 2^61 and varints below 2^63, so these sums cannot wrap. */
  cursor->run.start = place + gap;
  cursor->run.length = length_and_flag / 2 + 1;
  bool has_value = length_and_flag % 2;
  return run_end(&cursor->run) <= missing->field_values &&
         (has_value ? read_value(cursor) : !opens_chapter);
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
  uint64_t low = chapters(cursor->runs_read);
  uint64_t high = chapters(missing->runs);
  if (low == high || entry_word(missing, low, ENTRY_PLACE) > place) {
    return;
  }
  while (high - low > 1) {
    uint64_t middle = low + (high - low) / 2;
    if (entry_word(missing, middle, ENTRY_PLACE) <= place) {
      low = middle;
    } else {
      high = middle;
    }
  }
  cursor->runs_read = low * CHAPTER_RUNS;
  cursor->text_read = entry_word(missing, low, ENTRY_OFFSET);
  cursor->run = (zest_run){.start = entry_word(missing, low, ENTRY_PLACE)};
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
  uint64_t entry[ENTRY_WORDS] = {run_end(&builder->written),
                                 builder->text_passed + builder->text.bytes};
  bool opens_chapter = missing->runs % CHAPTER_RUNS == 0;
  uint8_t *room = zest_list_room(&builder->text, MAX_RUN_BYTES);
  if (!room || (opens_chapter && !zest_list_append(&builder->directory, entry, sizeof entry))) {
    return ZEST_ERROR_MEMORY;
  }
  bool has_value = opens_chapter || run.value != builder->written.value;
  uint8_t *to = write_varint(room, run.start - entry[ENTRY_PLACE]);
  to = write_varint(to, 2 * (run.length - 1) + has_value);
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
