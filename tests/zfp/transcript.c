#include "transcript.h"

#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void *our_library;
void *their_library;

enum { MOST_NOTES = 4096 };
static uint64_t expected[MOST_NOTES];
static size_t notes;
static bool differs;

void note_value(const char *expression, uint64_t value) {
  if (notes == MOST_NOTES) {
    differs = true;
    return;
  }
  if (library == their_library) {
    expected[notes] = value;
  } else if (!differs && value != expected[notes]) {
    printf("\nnote %zu, %s: ours 0x%" PRIx64 ", zfp's 0x%" PRIx64, notes, expression, value,
           expected[notes]);
    differs = true;
  }
  notes++;
}

static size_t play(void (*scenario)(uint64_t *seed), void *on, uint64_t seed) {
  library = on;
  notes = 0;
  scenario(&seed);
  return notes;
}

void compare(void (*scenario)(uint64_t *seed), unsigned cases) {
  differs = false;
  for (unsigned seed = 0; seed < cases && !differs; seed++) {
    size_t count = play(scenario, their_library, seed);
    if (play(scenario, our_library, seed) != count || !count || differs) {
      printf("\nseed %u differs\n", seed);
      differs = true;
    }
  }
  CU_ASSERT_FALSE(differs);
}

uint64_t digest(const void *bytes, size_t size) { return XXH64(bytes, size, 0); }

uint64_t real_bits(double value) { return digest(&value, sizeof value); }

size_t our_word_bits(void) { return *(const size_t *)symbol_of(our_library, "stream_word_bits"); }

bool words_match(void) {
  return our_word_bits() == *(const size_t *)symbol_of(their_library, "stream_word_bits");
}

static size_t bits_to_our_word(uint64_t position) {
  return library == our_library ? 0 : -position % our_word_bits();
}

size_t in_our_words(size_t bytes) { return bytes + bits_to_our_word(8 * bytes) / 8; }

size_t pad_to_our_word(bitstream *bits) {
  size_t count = bits_to_our_word(ZFP(stream_wtell)(bits));
  ZFP(stream_pad)(bits, count);
  return count;
}

size_t skip_to_our_word(bitstream *bits) {
  size_t count = bits_to_our_word(ZFP(stream_rtell)(bits));
  ZFP(stream_skip)(bits, count);
  return count;
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fputs("usage: zfp-test OUR_LIBZFP THEIR_LIBZFP [FILTER]\n", stderr);
    return EXIT_FAILURE;
  }
  library = our_library = open_library(argv[1]);
  their_library = open_library(argv[2]);
  const CU_TestInfo *const lists[] = {description_tests, coding_tests, safety_tests, NULL};
  return run_tests(lists, argv[3]);
}
