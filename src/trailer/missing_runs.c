#include "trailer/missing_runs.h"

#include <string.h>

enum { HEAD_VALUES, HEAD_RUNS, HEAD_TEXT_BYTES, HEAD_WORDS };

/* Each chapter of runs has an entry in the directory, and can be read without those before it. */
enum { CHAPTER_RUNS = 128 };
enum { ENTRY_PLACE, ENTRY_OFFSET, ENTRY_WORDS };

enum { MAX_VARINT_BYTES = 9, MAX_RUN_BYTES = 2 * MAX_VARINT_BYTES + 8 };

static uint64_t chapters(uint64_t runs) { return zest_divide_up(runs, CHAPTER_RUNS); }
static uint64_t directory_bytes(uint64_t runs) { return chapters(runs) * ENTRY_WORDS * 8; }

static uint64_t stored_bytes(uint64_t runs, uint64_t text_bytes) {
  return HEAD_WORDS * sizeof(uint64_t) + directory_bytes(runs) + 8 * zest_divide_up(text_bytes, 8);
}

static zest_missing_runs empty_record(const zest_plan *plan) {
  return (zest_missing_runs){.field_values = plan->values, .value_bytes = plan->coding.width / 8};
}

uint64_t zest_runs_bound(const zest_plan *plan) {
  /* At worst each value is a run with a pattern of its own. */
  return stored_bytes(plan->values, plan->values * (2 + plan->coding.width / 8));
}

uint64_t zest_runs_bytes(const zest_missing_runs *record) {
  return record->runs ? stored_bytes(record->runs, record->text_bytes) : 0;
}

void zest_write_runs(const zest_missing_runs *record, zest_staged_output *output) {
  if (record->runs) {
    uint64_t head[HEAD_WORDS] = {record->values, record->runs, record->text_bytes};
    zest_staged_write(output, head, sizeof head);
    zest_staged_write(output, record->directory, directory_bytes(record->runs));
    zest_staged_write(output, record->text, record->text_bytes);
    zest_staged_zeros(output, -record->text_bytes % 8);
  }
}

bool zest_open_runs(const zest_plan *plan, const uint8_t *bytes, uint64_t size,
                    zest_missing_runs *record) {
  *record = empty_record(plan);
  if (size < stored_bytes(0, 0)) {
    return size == 0;
  }
  record->values = zest_load_word(bytes, HEAD_VALUES);
  record->runs = zest_load_word(bytes, HEAD_RUNS);
  record->text_bytes = zest_load_word(bytes, HEAD_TEXT_BYTES);
  if (record->values > plan->values || record->runs > record->values || record->text_bytes > size ||
      zest_runs_bytes(record) != size) {
    return false;
  }
  record->directory = bytes + HEAD_WORDS * sizeof(uint64_t);
  record->text = record->directory + directory_bytes(record->runs);
  return true;
}

static uint64_t run_end(const zest_run *run) { return run->start + run->length; }

static uint64_t entry_word(const zest_missing_runs *record, uint64_t chapter, unsigned word) {
  return zest_load_word(record->directory, chapter * ENTRY_WORDS + word);
}

static bool read_varint(zest_run_cursor *cursor, uint64_t *value) {
  *value = 0;
  for (unsigned count = 0; count < MAX_VARINT_BYTES; count++) {
    if (cursor->text_read >= cursor->record.text_bytes) {
      return false;
    }
    uint8_t byte = cursor->record.text[cursor->text_read++];
    *value |= (uint64_t)(byte & 0x7f) << 7 * count;
    if (byte < 0x80) {
      return true;
    }
  }
  return false;
}

static bool read_value(zest_run_cursor *cursor) {
  const zest_missing_runs *record = &cursor->record;
  if (record->text_bytes - cursor->text_read < record->value_bytes) {
    return false;
  }
  memcpy(&cursor->run.value, record->text + cursor->text_read, record->value_bytes);
  cursor->text_read += record->value_bytes;
  return true;
}

static bool read_run(zest_run_cursor *cursor) {
  const zest_missing_runs *record = &cursor->record;
  uint64_t place = run_end(&cursor->run);
  uint64_t chapter = cursor->runs_read / CHAPTER_RUNS;
  bool opens_chapter = cursor->runs_read++ % CHAPTER_RUNS == 0;
  if (opens_chapter && (entry_word(record, chapter, ENTRY_PLACE) != place ||
                        entry_word(record, chapter, ENTRY_OFFSET) != cursor->text_read)) {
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
  return run_end(&cursor->run) <= record->field_values &&
         (has_value ? read_value(cursor) : !opens_chapter);
}

void zest_next_run(zest_run_cursor *cursor) {
  if (cursor->runs_read == cursor->record.runs) {
    cursor->has_run = false;
    cursor->damaged = cursor->text_read != cursor->record.text_bytes;
  } else {
    cursor->has_run = read_run(cursor);
    cursor->damaged = !cursor->has_run;
  }
}

zest_run_cursor zest_first_run(const zest_missing_runs *record) {
  zest_run_cursor cursor = {.record = *record};
  zest_next_run(&cursor);
  return cursor;
}

/* Goes to the last chapter that starts at or before `place`, if that is still ahead. */
static void skip_chapters(zest_run_cursor *cursor, uint64_t place) {
  const zest_missing_runs *record = &cursor->record;
  uint64_t low = chapters(cursor->runs_read);
  uint64_t high = chapters(record->runs);
  if (low == high || entry_word(record, low, ENTRY_PLACE) > place) {
    return;
  }
  while (high - low > 1) {
    uint64_t middle = low + (high - low) / 2;
    if (entry_word(record, middle, ENTRY_PLACE) <= place) {
      low = middle;
    } else {
      high = middle;
    }
  }
  cursor->runs_read = low * CHAPTER_RUNS;
  cursor->text_read = entry_word(record, low, ENTRY_OFFSET);
  cursor->run = (zest_run){.start = entry_word(record, low, ENTRY_PLACE)};
}

void zest_seek_run(zest_run_cursor *cursor, uint64_t place) {
  if (cursor->has_run && run_end(&cursor->run) <= place) {
    skip_chapters(cursor, place);
  }
  while (cursor->has_run && run_end(&cursor->run) <= place) {
    zest_next_run(cursor);
  }
}

zest_runs_builder zest_runs_start(const zest_plan *field) {
  return (zest_runs_builder){.record = empty_record(field)};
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
  zest_missing_runs *record = &builder->record;
  zest_run run = builder->pending;
  if (!run.length) {
    return ZEST_OK;
  }
  uint64_t entry[ENTRY_WORDS] = {run_end(&builder->written), builder->text.bytes};
  bool opens_chapter = record->runs % CHAPTER_RUNS == 0;
  uint8_t *room = zest_list_room(&builder->text, MAX_RUN_BYTES);
  if (!room || (opens_chapter && !zest_list_append(&builder->directory, entry, sizeof entry))) {
    return ZEST_ERROR_MEMORY;
  }
  bool has_value = opens_chapter || run.value != builder->written.value;
  uint8_t *to = write_varint(room, run.start - entry[ENTRY_PLACE]);
  to = write_varint(to, 2 * (run.length - 1) + has_value);
  memcpy(to, &run.value, sizeof run.value);
  builder->text.bytes += (size_t)(to - room) + (has_value ? record->value_bytes : 0);
  builder->written = run;
  record->runs++;
  record->values += run.length;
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
  builder->record.directory = builder->directory.items;
  builder->record.text = builder->text.items;
  builder->record.text_bytes = builder->text.bytes;
  return ZEST_OK;
}

zest_status zest_runs_merge(zest_runs_builder *builder, const zest_missing_runs *one,
                            const zest_missing_runs *other) {
  zest_run_cursor left = zest_first_run(one);
  zest_run_cursor right = zest_first_run(other);
  while (left.has_run || right.has_run) {
    bool left_first = !right.has_run || (left.has_run && left.run.start < right.run.start);
    zest_run_cursor *first = left_first ? &left : &right;
    ZEST_TRY(zest_runs_add(builder, first->run));
    zest_next_run(first);
  }
  return left.damaged || right.damaged ? ZEST_ERROR_CORRUPT : zest_runs_finish(builder);
}
