/* The list of missing values, as it is stored in a trailer; docs/format.md specifies it.
 *
 *   head:      missing values, runs, bytes of the text
 *   directory: for each chapter, where the run before it ends and where its text starts
 *   text:      for each run, its gap, its length and perhaps its value */
#ifndef ZEST_CODEC_MISSING_LIST_H
#define ZEST_CODEC_MISSING_LIST_H

#include "codec/index.h"

enum {
  ZEST_RUNS_HEAD_VALUES,
  ZEST_RUNS_HEAD_RUNS,
  ZEST_RUNS_HEAD_TEXT_BYTES,
  ZEST_RUNS_HEAD_WORDS
};
enum { ZEST_RUNS_HEAD_BYTES = 8 * ZEST_RUNS_HEAD_WORDS };

/* Each chapter of runs has an entry in the directory, and can be read without those before it. */
enum { ZEST_CHAPTER_RUNS = 128 };
enum { ZEST_CHAPTER_PLACE, ZEST_CHAPTER_OFFSET, ZEST_CHAPTER_WORDS };

enum { ZEST_MAX_VARINT_BYTES = 9 };

/* Equal missing values at consecutive places of a view, counted x fastest. */
typedef struct zest_run {
  uint64_t start;
  uint64_t length;
  uint64_t value;
} zest_run;

/* A list's parts have the sizes that it states; their contents are not trusted. */
typedef struct zest_missing_runs {
  uint64_t values;
  uint64_t runs;
  uint64_t text_bytes;
  const uint8_t *directory;
  const uint8_t *text;
  uint64_t field_values;
  unsigned value_bytes;
} zest_missing_runs;

ZEST_INLINE uint64_t zest_chapters(uint64_t runs) {
  return zest_divide_up(runs, ZEST_CHAPTER_RUNS);
}

/* The byte of the stored form at which the text starts. */
ZEST_INLINE uint64_t zest_text_offset(uint64_t runs) {
  return ZEST_RUNS_HEAD_BYTES + zest_chapters(runs) * ZEST_CHAPTER_WORDS * 8;
}

/* The size of the stored form; 0 for a list without runs, which is not stored. */
ZEST_INLINE uint64_t zest_stored_runs_bytes(uint64_t runs, uint64_t text_bytes) {
  return runs ? zest_text_offset(runs) + 8 * zest_divide_up(text_bytes, 8) : 0;
}

/* At worst each value is a run with a pattern of its own. */
ZEST_INLINE uint64_t zest_most_runs_bytes(uint64_t values, unsigned value_bytes) {
  return zest_stored_runs_bytes(values, values * (2 + value_bytes));
}

/* Takes the counts from the head of a stored list, for a list that has only its field's numbers.
 * False unless they are those of `size` bytes and of that field. */
ZEST_INLINE bool zest_take_run_counts(zest_missing_runs *missing, const uint8_t *head,
                                      uint64_t size) {
  if (size < ZEST_RUNS_HEAD_BYTES) {
    return size == 0;
  }
  missing->values = zest_load_word(head, ZEST_RUNS_HEAD_VALUES);
  missing->runs = zest_load_word(head, ZEST_RUNS_HEAD_RUNS);
  missing->text_bytes = zest_load_word(head, ZEST_RUNS_HEAD_TEXT_BYTES);
  return missing->values <= missing->field_values && missing->runs <= missing->values &&
         missing->text_bytes <= size &&
         zest_stored_runs_bytes(missing->runs, missing->text_bytes) == size;
}

/* Points a list that has its counts at its stored form. */
ZEST_INLINE void zest_place_runs(zest_missing_runs *missing, const uint8_t *stored) {
  if (missing->runs) {
    missing->directory = stored + ZEST_RUNS_HEAD_BYTES;
    missing->text = stored + zest_text_offset(missing->runs);
  }
}

/* These two go on past the last chapter, to where the field and the text end. */
ZEST_INLINE uint64_t zest_chapter_place(const zest_missing_runs *missing, uint64_t chapter) {
  return chapter * ZEST_CHAPTER_RUNS < missing->runs
             ? zest_load_word(missing->directory, chapter * ZEST_CHAPTER_WORDS + ZEST_CHAPTER_PLACE)
             : missing->field_values;
}

ZEST_INLINE uint64_t zest_chapter_offset(const zest_missing_runs *missing, uint64_t chapter) {
  return chapter * ZEST_CHAPTER_RUNS < missing->runs
             ? zest_load_word(missing->directory,
                              chapter * ZEST_CHAPTER_WORDS + ZEST_CHAPTER_OFFSET)
             : missing->text_bytes;
}

/* The last of the chapters [low, high) that starts at or before `place`, or else `low`. */
ZEST_INLINE uint64_t zest_find_chapter(const zest_missing_runs *missing, uint64_t low,
                                       uint64_t high, uint64_t place) {
  while (high - low > 1) {
    uint64_t middle = low + (high - low) / 2;
    if (zest_chapter_place(missing, middle) <= place) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

/* The second varint of a run. */
ZEST_INLINE uint64_t zest_length_code(uint64_t length, bool has_value) {
  return 2 * (length - 1) + has_value;
}

/* These two read at `*offset` of the text, which is at most its size, and move that on. */
ZEST_INLINE bool zest_read_varint(const zest_missing_runs *missing, uint64_t *offset,
                                  uint64_t *value) {
  *value = 0;
  for (unsigned count = 0; count < ZEST_MAX_VARINT_BYTES && *offset < missing->text_bytes;
       count++) {
    uint8_t byte = missing->text[(*offset)++];
    *value |= (uint64_t)(byte & 0x7f) << 7 * count;
    if (byte < 0x80) {
      return true;
    }
  }
  return false;
}

/* Replaces `*run` with the one after it. False if that is damaged. */
ZEST_INLINE bool zest_read_run(const zest_missing_runs *missing, uint64_t *offset,
                               bool opens_chapter, zest_run *run) {
  uint64_t gap;
  uint64_t code;
  if (!zest_read_varint(missing, offset, &gap) || !zest_read_varint(missing, offset, &code)) {
    return false;
  }
  /* Places are below 2^61 and varints below 2^63, so these sums cannot wrap. */
  run->start += run->length + gap;
  run->length = code / 2 + 1;
  if (run->start + run->length > missing->field_values ||
      (code % 2 ? missing->text_bytes - *offset < missing->value_bytes : opens_chapter)) {
    return false;
  }
  if (code % 2) {
    run->value = 0;
    for (unsigned byte = 0; byte < missing->value_bytes; byte++) {
      run->value |= (uint64_t)missing->text[(*offset)++] << 8 * byte;
    }
  }
  return true;
}

#endif
