/* Eight planes of a 1D block in each 32-bit lane, with no loop over them.
 *
 * While k coefficients are known, a plane is their bits and a test. So the code is three stretches,
 * of one, two and three bits a plane, and then verbatim planes. Each stretch is lined up as if it
 * had begun with the word's first plane, and its lowest test that is 1 ends it. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_LINES_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_LINES_H

#include "serial/simd/bitwise.h"

typedef struct line_parse {
  vector bits; /* the next ones */
  vector used;
  vector place; /* of the next bit, among planes of the coming stretch's size */
  vector known;
} line_parse;

/* Reads the stretch with `known` coefficients, and returns it lined up. It is empty in lanes that
 * began with more, or whose planes have run out. */
ZEST_INLINE vector read_stretch(line_parse *parse, unsigned known, vector planes, vector left) {
  const word tests[] = {0xff, 0xaaaa, 0x924924};
  vector limit = planes * (known + 1) & is_less(parse->known, constant(known + 1));
  vector lined_up = shift_up(parse->bits, parse->place);
  vector stops = (lined_up & constant(tests[known])) | shift_up(constant(1), limit);
  vector before = (stops - 1) & ~stops, end = lane_bit_length(before);
  vector passed = is_less(end, limit) & constant(1), length = end - parse->place + passed;
  parse->used += length;
  parse->known += passed;
  parse->place = end + (known < 2 ? end >> known : multiply_pairs(end, constant(43)) >> 7);

  /* The format implies the next coefficient's 1 where the budget ends. After a 0 it leaves out the
   * next test, which is put back. */
  vector bits = shift_down(parse->bits, length) | (passed & (vector)(parse->used == left));
  vector restored = passed & ~bits;
  parse->bits = shift_up(bits | restored, restored);
  parse->used -= restored;
  return lined_up & before;
}

ZEST_INLINE vector raise_fields(vector bits, word fields, unsigned shift) {
  vector raised = bits & constant(fields);
  return (bits ^ raised) | raised << shift;
}

/* Returns a word of the string, in which planes after the first `planes` are not to be used. */
ZEST_INLINE vector decode_word_1d(window next, vector left, vector planes, vector *known,
                                  vector *used) {
  line_parse parse = {.bits = keep_low(next.low, left), .known = *known};
  read_stretch(&parse, 0, planes, left);
  vector pairs = read_stretch(&parse, 1, planes, left);
  vector triples = read_stretch(&parse, 2, planes, left);
  pairs = spread_bytes(pairs);
  pairs = (pairs | pairs << 4) & in_every_byte(0xf);
  pairs = (pairs | pairs << 2) & in_every_byte(0x33);
  triples =
      raise_fields(raise_fields(raise_fields(triples, 0xfff000, 4), 0x0fc00fc0, 2), 0x38383838, 1);

  /* With its tests the code can pass 32 bits, so the rest is taken from the window again. Only the
   * lowest two bits can differ from the stream's. */
  vector rest = keep_low(shift_window(next, parse.used).low, at_least_zero(left - parse.used));
  *known = parse.known;
  *used = parse.used + 4 * planes - parse.place;
  return pairs | triples | shift_up(select_bits(constant(3), parse.bits, rest), parse.place);
}

#endif
