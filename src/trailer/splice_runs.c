/* A run's text depends on the run before it, and on whether it opens a chapter. Both follow from
 * the parts' counts and their outermost runs, and then all parts can be written again at once. */
#include "trailer/splice_runs.h"

#include "core/dispatch.h"

static void plan_seams(zest_splice_part *parts, size_t count) {
  zest_splice_part *owner = NULL;
  zest_run latest = {0};
  uint64_t runs = 0;
  for (zest_splice_part *part = parts; part < parts + count; part++) {
    const zest_missing_runs *own = &part->found.missing;
    zest_run first = zest_first_run(own).run;
    part->extension = 0;
    part->continues = owner && own->runs && first.start == latest.start + latest.length &&
                      first.value == latest.value;
    if (part->continues) {
      owner->extension += first.length;
      latest.length += first.length;
    }
    part->runs_before = runs;
    part->run_before = latest;
    if (own->runs > part->continues) {
      runs += own->runs - part->continues;
      latest = part->found.written;
      owner = part;
    }
  }
}

static zest_status add_own_runs(const zest_splice_part *part, zest_runs_builder *placed) {
  zest_run_cursor cursor = zest_first_run(&part->found.missing);
  if (part->continues) {
    zest_next_run(&cursor);
  }
  for (; cursor.has_run; zest_next_run(&cursor)) {
    ZEST_TRY(zest_runs_add(placed, cursor.run));
  }
  placed->pending.length += part->extension;
  return zest_runs_finish(placed);
}

/* The new list counts the runs before it, but its chapters' offsets are still its own. */
static zest_status write_again(void *shared, uint64_t number) {
  zest_splice_part *part = (zest_splice_part *)shared + number;
  zest_runs_builder placed = {
      .missing = {.runs = part->runs_before, .value_bytes = part->found.missing.value_bytes},
      .written = part->run_before};
  part->status = add_own_runs(part, &placed);
  zest_runs_free(&part->found);
  part->found = placed;
  return ZEST_OK;
}

static bool append(zest_list *to, const zest_list *from) {
  return !from->bytes || zest_list_append(to, from->items, from->bytes);
}

static zest_status concatenate(zest_splice_part *parts, size_t count, zest_runs_builder *whole) {
  size_t text_bytes = 0;
  for (size_t number = 0; number < count; number++) {
    text_bytes += parts[number].found.text.bytes;
  }
  if (text_bytes && !zest_list_room(&whole->text, text_bytes)) {
    return ZEST_ERROR_MEMORY;
  }
  for (size_t number = 0; number < count; number++) {
    const zest_runs_builder *placed = &parts[number].found;
    uint64_t *words = placed->directory.items;
    for (size_t word = ZEST_CHAPTER_OFFSET; word < placed->directory.bytes / sizeof *words;
         word += ZEST_CHAPTER_WORDS) {
      words[word] += whole->text.bytes;
    }
    if (!append(&whole->directory, &placed->directory) || !append(&whole->text, &placed->text)) {
      return ZEST_ERROR_MEMORY;
    }
    whole->missing.values += placed->missing.values;
    whole->missing.runs = placed->missing.runs;
  }
  return zest_runs_finish(whole);
}

static zest_status check_parts(const zest_splice_part *parts, size_t count) {
  for (size_t number = 0; number < count; number++) {
    ZEST_TRY(parts[number].status);
  }
  return ZEST_OK;
}

static zest_status splice(const zest_stream *stream, const zest_plan *plan, zest_splice_part *parts,
                          size_t count, zest_runs_builder *whole) {
  ZEST_TRY(check_parts(parts, count));
  plan_seams(parts, count);
  zest_share(stream, plan, count, write_again, parts);
  ZEST_TRY(check_parts(parts, count));
  return concatenate(parts, count, whole);
}

zest_status zest_splice_runs(const zest_stream *stream, const zest_plan *plan,
                             zest_splice_part *parts, size_t count, zest_runs_builder *whole) {
  zest_status status = splice(stream, plan, parts, count, whole);
  for (size_t number = 0; number < count; number++) {
    zest_runs_free(&parts[number].found);
  }
  return status;
}
