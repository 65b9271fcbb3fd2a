/* A scenario is a client that notes all that it sees. It runs on zfp's library and on ours, and the
 * two transcripts must be equal.
 *
 * zfp's library may have shorter words than ours. Scenarios then pad and round to our word through
 * the functions here, which do nothing on a library that has that word already. */
#ifndef ZEST_TESTS_ZFP_TRANSCRIPT_H
#define ZEST_TESTS_ZFP_TRANSCRIPT_H

#include "cases.h"
#include "cunit_main.h"

extern void *our_library;
extern void *their_library;

void compare(void (*scenario)(uint64_t *seed), unsigned cases);

void note_value(const char *expression, uint64_t value);
uint64_t digest(const void *bytes, size_t size);
uint64_t real_bits(double value);
#define NOTE(expression) note_value(#expression, (uint64_t)(expression))

size_t our_word_bits(void);
bool words_match(void);

/* A size in bytes, and a position after flushing or aligning, taken on to our word. The last two
 * return the bits that they added. */
size_t in_our_words(size_t bytes);
size_t pad_to_our_word(bitstream *bits);
size_t skip_to_our_word(bitstream *bits);

extern const CU_TestInfo description_tests[];
extern const CU_TestInfo coding_tests[];
extern const CU_TestInfo safety_tests[];

#endif
