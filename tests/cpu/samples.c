#include "samples.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "codec/losses.h"
#include "codec/plain_block.h"
#include "codec/rate_fit.h"
#include "core/fit.h"
#include "random.h"
#include "reference.h"

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static size_t whole_pages(size_t size) { return zest_divide_up(size, page_bytes()) * page_bytes(); }

guarded guarded_allocate(size_t size) {
  size_t open = whole_pages(size);
  uint8_t *pages =
      mmap(NULL, open + page_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + open, page_bytes(), PROT_NONE)) {
    abort();
  }
  memset(pages, UNTOUCHED, open);
  return (guarded){pages + open - size, size};
}

guarded guarded_copy(const void *bytes, size_t size) {
  guarded copy = guarded_allocate(size);
  memcpy(copy.bytes, bytes, size);
  return copy;
}

void guarded_free(guarded memory) {
  size_t open = whole_pages(memory.size);
  munmap(memory.bytes + memory.size - open, open + page_bytes());
}

static array lay_out(uint64_t *random, const zest_coding *coding, const uint64_t size[4],
                     bool contiguous) {
  array made = {.view.size = {size[0], size[1], size[2], size[3]}};
  unsigned turn = contiguous || one_in(random, 2) ? 0 : random_below(random, coding->dims);
  int64_t span = contiguous || !one_in(random, 3) ? 1 : 2, first = 0, last = 0;
  for (unsigned i = 0; i < 4; i++) {
    unsigned axis = i < coding->dims ? (i + turn) % coding->dims : i;
    bool reversed = !contiguous && one_in(random, 4);
    made.view.stride[axis] = reversed ? -span : span;
    first += reversed ? span * (int64_t)(size[axis] - 1) : 0;
    last += span * (int64_t)(size[axis] - 1);
    span = span * (int64_t)size[axis] + (contiguous ? 0 : random_between(random, 0, 2));
  }
  made.memory = guarded_allocate((last + 1) * coding->width / 8);
  made.view.data = made.memory.bytes + first * coding->width / 8;
  return made;
}

array random_array(uint64_t *random, const zest_coding *coding, const uint64_t size[4]) {
  return lay_out(random, coding, size, one_in(random, 2));
}

array array_like(const array *model) {
  array made = {model->view, guarded_allocate(model->memory.size)};
  made.view.data = made.memory.bytes + ((uint8_t *)model->view.data - model->memory.bytes);
  return made;
}

static void choose_mode(uint64_t *random, zest_coding *coding, int magnitude, bool fitted) {
  unsigned values = zest_block_values(coding->dims), most = values * (coding->width + 2) + 20;
  unsigned mode = fitted ? (unsigned)zest_min(random_below(random, 5), 2) : random_below(random, 6);
  bool expert = mode == 5;
  if (mode == 2 || (expert && one_in(random, 2))) {
    coding->minexp = magnitude - (int)random_below(random, one_in(random, 2) ? 16 : 70) + 3;
    coding->minexp = coding->minexp < ZEST_MIN_EXPONENT ? ZEST_MIN_EXPONENT : coding->minexp;
    coding->checks = coding->floating && !expert ? ZEST_WARNING_TOLERANCE : 0;
    coding->tolerance = ldexp(1.5 + random_real(random) / 2, coding->minexp);
  }
  if (mode == 3 || (expert && one_in(random, 3))) {
    coding->minexp = ZEST_MIN_EXPONENT - 1;
  }
  if (mode == 4 || (expert && one_in(random, 2))) {
    coding->maxprec = (uint32_t)random_between(random, 1, 64);
  }
  if (mode < 2 || expert) {
    unsigned budget = 1 + random_below(random, one_in(random, 2) ? most : most / 6);
    budget = one_in(random, 3) ? (budget + 63) / 64 * 64 : budget;
    coding->maxbits = (uint32_t)zest_max(budget, zest_block_header_bits(coding));
    coding->minbits =
        mode < 2 || one_in(random, 3) ? coding->maxbits : 1 + random_below(random, coding->maxbits);
  }
  if (mode == 0 && coding->dims == 4 && one_in(random, 4)) {
    coding->minbits = coding->maxbits = (uint32_t)random_between(random, 17000, 60000);
  }
}

static zest_coding random_coding(uint64_t *random, bool fitted, int *magnitude) {
  zest_coding coding = {.width = one_in(random, 2) ? 32 : 64,
                        .dims = (uint32_t)random_between(random, 1, 4),
                        .minbits = 1,
                        .maxbits = ZEST_DEFAULT_MAXBITS,
                        .maxprec = 64,
                        .minexp = ZEST_MIN_EXPONENT,
                        .floating = fitted || !one_in(random, 4)};
  int top = zest_exponent_bias(coding.width), tiny = (int)coding.width - 2 - top;
  int choices[] = {0, 7, -20, top, tiny, tiny - 20, -top - 5};
  *magnitude = coding.floating ? choices[random_below(random, one_in(random, 2) ? 3 : 7)] -
                                     (int)random_below(random, 3)
                               : (int)random_between(random, 1, coding.width - 2);
  choose_mode(random, &coding, *magnitude, fitted);
  if (!zest_is_reversible(&coding) && one_in(random, 5)) {
    coding.keep_missing = true;
    coding.has_fill = !coding.floating || one_in(random, 2);
    coding.fill = one_in(random, 4) ? 0 : random_bits(random) >> (64 - coding.width);
  }
  coding.checks |= zest_checks_due(&coding);
  return coding;
}

static uint64_t extreme_bits(uint64_t *random, unsigned width) {
  uint64_t infinity = zest_infinity_bits(width), sign = zest_sign_bit(width);
  uint64_t choices[] = {0, 1, infinity - 1, infinity, infinity + 1, sign - 1, sign / 2};
  return choices[random_below(random, 7)] | (one_in(random, 2) ? sign : 0);
}

/* Like half a sine, but the same on every processor. */
static double wave(double half_turns) {
  double phase = fmod(half_turns, 2) - 1;
  return 2 * phase * (1 - fabs(phase));
}

static double uneven(uint64_t line, unsigned place) {
  static const double basis[4][4] = {
      {1, 1, 1, 1}, {1.5, 0.5, -0.5, -1.5}, {-1, 1, 1, -1}, {-0.25, 1.25, -1.25, 0.25}};
  double sum = 0;
  for (unsigned order = 0; order < 4; order++) {
    int depth = (int)random_below(&line, 1 + 8 * (uint64_t)order);
    sum += ldexp(random_real(&line), -2 - depth) * basis[order][place];
  }
  return sum;
}

static double shade(uint64_t *random, texture kind, const zest_view *view, uint64_t value,
                    double noise) {
  uint64_t x = value % view->size[0], across = value / view->size[0];
  switch (kind) {
  case TEXTURE_NOISE:
    return random_real(random);
  case TEXTURE_SPARSE:
    return across % 16 < 4 && one_in(random, 20) ? ldexp(random_real(random), -(int)(x % 9)) : 0;
  case TEXTURE_CONSTANT:
    return 0.7;
  case TEXTURE_PERIODIC:
    return (double)(x % 8) / 9 - 0.3;
  case TEXTURE_UNEVEN:
    return uneven(value - x % 4, x % 4);
  default:
    return wave((double)x / 35 + (double)(across % view->size[1]) / 53) +
           ldexp(noise, -(int)(across / 4 % 3 * 9)) *
               random_real(random); /* depths vary by strip */
  }
}

static void paint(sample *made, texture kind, int magnitude) {
  const zest_coding *coding = &made->coding;
  const zest_view *view = &made->field.view;
  uint64_t *random = &made->random, count = view->size[0] * view->size[1];
  double noise = ldexp(1, -(int)random_between(random, 1, 40));
  bool coarse = one_in(random, 4), holes = coding->keep_missing || one_in(random, 10);
  for (uint64_t value = 0; value < count * view->size[2] * view->size[3]; value++) {
    double real = shade(random, kind, view, value, noise);
    real = ldexp(coarse ? round(real * 1024) / 1024 : real, magnitude);
    uint64_t bits =
        coding->floating ? zest_plain_pattern(real, coding->width) : (uint64_t)(int64_t)real;
    if (kind == TEXTURE_PATTERNS) {
      bits = random_bits(random);
    } else if (kind == TEXTURE_EXTREME && one_in(random, 30)) {
      bits = extreme_bits(random, coding->width);
    } else if (holes && kind == TEXTURE_SMOOTH && value % 53 < 11) {
      bits = coding->has_fill ? coding->fill : zest_infinity_bits(coding->width) + value % 2;
    }
    memcpy(value_address(coding, view, value), &bits, coding->width / 8);
  }
}

static void choose_size(uint64_t *random, unsigned dims, uint64_t values, uint64_t size[4]) {
  bool aligned = one_in(random, 3), long_strips = one_in(random, 2);
  double left = (double)values;
  for (unsigned axis = 0; axis < dims; axis++) {
    uint64_t even = (uint64_t)(pow(left, 1.0 / (dims - axis)) + 1e-6);
    even =
        axis == 0 && long_strips ? zest_max(even, values >> 4 * (dims - 1) >> (dims == 2)) : even;
    size[axis] = 1 + random_below(random, axis + 1 < dims && one_in(random, 6) ? 5 : 2 * even);
    size[axis] = values == 1 ? 4 : aligned ? (size[axis] + 3) / 4 * 4 : size[axis];
    left /= (double)zest_max(size[axis], 4);
  }
}

static void drop_signs(const sample *made) {
  const zest_coding *coding = &made->coding;
  const uint64_t *size = made->field.view.size;
  for (uint64_t value = 0; value < size[0] * size[1] * size[2] * size[3]; value++) {
    void *address = value_address(coding, &made->field.view, value);
    uint64_t bits = 0;
    memcpy(&bits, address, coding->width / 8);
    if (!zest_is_missing(bits, coding->width, coding) && !zest_is_real_zero(bits, coding->width)) {
      bits &= ~zest_sign_bit(coding->width);
    }
    memcpy(address, &bits, coding->width / 8);
  }
}

/* Now and then the magnitude is overstated, or some values are refused. */
static void plan_fit(sample *made) {
  uint64_t *random = &made->random;
  zest_coding *coding = &made->coding;
  double mantissas[] = {1, 2 - 0x1p-40, 1.5 + random_real(random) / 2};
  zest_stream settings = {.fit = ZEST_FIT_FAST, .non_negative = one_in(random, 5)};
  double mantissa = mantissas[zest_min(random_below(random, 8), 2)];
  settings.tolerance = coding->tolerance = fmin(ldexp(mantissa, coding->minexp), DBL_MAX);
  settings.has_pointwise = one_in(random, 4);
  settings.pointwise = ldexp(0.9, -(int)random_below(random, 26));
  if (settings.non_negative && !one_in(random, 8)) {
    drop_signs(made);
  }
  zest_range range = reference_range(coding, &made->field.view);
  int misstated = one_in(random, 4) ? (int)random_between(random, -2, 12) : 0;
  range = (zest_range){.max = fmin(ldexp(fmax(range.max, -range.min), misstated), DBL_MAX)};
  zest_params params = {1, ZEST_DEFAULT_MAXBITS, 64, ilogb(settings.tolerance)};
  zest_fit_to_bound(&settings, &range, &params, coding);
  coding->maxprec = params.maxprec;
  coding->minexp = params.minexp;
}

static void encode_plainly(sample *made) {
  uint64_t start = one_in(&made->random, 3) ? 0 : random_below(&made->random, 200);
  guarded room =
      guarded_allocate((start + made->blocks * zest_block_max_bits(&made->coding)) / 8 + 1);
  zest_encode_job job = {made->coding, made->field.view, room.bytes, room.size, start, {0}};
  made->starts = calloc(made->blocks + 1, sizeof *made->starts);
  zest_outcome outcome = reference_encode(&job, made->starts);
  made->warnings = outcome.warnings;
  made->stream = guarded_copy(room.bytes, zest_divide_up(outcome.end_bit, 8));
  guarded_free(room);
}

static sample make_sample(uint64_t seed, uint64_t values, texture kind, bool fitted) {
  sample made = {.random = seed};
  uint64_t size[4] = {1, 1, 1, 1};
  int magnitude;
  made.coding = random_coding(&made.random, fitted, &magnitude);
  choose_size(&made.random, made.coding.dims, values, size);
  made.field = lay_out(&made.random, &made.coding, size, values == 1 || one_in(&made.random, 2));
  made.blocks = zest_block_count(size);
  paint(&made, kind, magnitude);
  if (fitted && !zest_is_fixed_rate(&made.coding)) {
    plan_fit(&made);
  } else if (fitted && zest_bits_for_planes(&made.coding)) {
    made.coding.fit.search = ZEST_SEARCH_RATE;
  }
  encode_plainly(&made);
  return made;
}

sample textured_sample(uint64_t seed, uint64_t values, texture kind) {
  return make_sample(seed, values, kind, seed % 11 == 0);
}

sample fitted_sample(uint64_t seed, uint64_t values) {
  return make_sample(seed, values, (texture)(seed % TEXTURES), true);
}

sample random_sample(uint64_t seed, uint64_t values) {
  return textured_sample(seed, values, seed % 3 ? (texture)(seed / 3 % TEXTURES) : TEXTURE_SMOOTH);
}

void free_sample(sample *made) {
  guarded_free(made->field.memory);
  guarded_free(made->stream);
  free(made->starts);
}

zest_source sample_source(const sample *made) {
  return (zest_source){made->stream.bytes, 0, made->stream.size, made->starts[0], false};
}

zest_decode_job sample_decode_job(const sample *made) {
  zest_decode_job job = {made->coding, made->field.view, .source = sample_source(made)};
  memcpy(job.field_size, job.view.size, sizeof job.field_size);
  return job;
}

static uint64_t entry_start(const sample *made, const zest_index *index, uint64_t entry) {
  return made->starts[zest_min(entry << index->entry_shift, made->blocks)];
}

zest_index sample_index(sample *made) {
  unsigned span_shift =
      one_in(&made->random, 2) ? 0 : random_below(&made->random, ZEST_INDEX_MAX_SPAN_SHIFT + 1);
  zest_index index = {.end = made->starts[made->blocks],
                      .entry_shift = zest_unit_shift(made->coding.dims) + span_shift};
  index.entries = zest_shift_up(made->blocks, index.entry_shift);
  uint64_t pages = zest_index_pages(index.entries), payload = zest_index_record_word(pages);
  index.words = payload + pages * ZEST_INDEX_MAX_WIDTH;
  uint64_t *words = calloc(index.words, sizeof *words);
  zest_plain_bits out = {(uint8_t *)words, 64 * payload, 64 * index.words};
  words[0] = span_shift;
  for (uint64_t entry = 0; entry < index.entries; entry++) {
    uint64_t start = entry_start(made, &index, entry);
    if (entry % ZEST_INDEX_PAGE == 0) {
      zest_index_page page = {start, out.bit / 64, 0, ZEST_INDEX_MAX_WIDTH};
      zest_index_pack_record(&page, words + zest_index_record_word(entry / ZEST_INDEX_PAGE));
    }
    zest_plain_put(&out, entry_start(made, &index, entry + 1) - start, ZEST_INDEX_MAX_WIDTH);
  }
  index.bytes = out.bytes;
  return index;
}

uint32_t *sample_unit_lengths(const sample *made, unsigned phase, size_t *count) {
  unsigned shift = zest_unit_shift(made->coding.dims);
  *count = zest_shift_up(phase + made->blocks, shift);
  uint32_t *lengths = calloc(*count, sizeof *lengths);
  for (uint64_t block = 0; block < made->blocks; block++) {
    lengths[(phase + block) >> shift] += (uint32_t)(made->starts[block + 1] - made->starts[block]);
  }
  return lengths;
}
