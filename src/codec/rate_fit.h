/* The rules of the fit at a fixed rate that its fast forms share with the plain one in
 * plain_rate_fit.h, which states the whole search.
 *
 * Cutting negabinary short is biased by a sixth of the step, so a block's rival code adds that
 * first. The rival may also store an exponent one below the block's own, which saves an empty plane
 * and swaps the signs of all others. Both codes are decoded, and the rival must have the smaller
 * sum of squared errors and no larger an error. So what clears the plain code of a loss clears it.
 */
#ifndef ZEST_CODEC_RATE_FIT_H
#define ZEST_CODEC_RATE_FIT_H

#include "codec/losses.h"
#include "codec/transform.h"

ZEST_INLINE bool zest_fits_to_rate(const zest_coding *coding) {
  return coding->fit.search == ZEST_SEARCH_RATE;
}

/* Other blocks keep the plain code: scaling is not exact for them, or they may overflow. */
ZEST_INLINE int zest_least_rivalled(unsigned width) { return (int)width; }
ZEST_INLINE int zest_most_rivalled(unsigned width) { return 2 * zest_exponent_bias(width) - 1; }

ZEST_INLINE bool zest_has_rival(int biased, unsigned width) {
  return biased >= zest_least_rivalled(width) && biased <= zest_most_rivalled(width);
}

ZEST_INLINE int zest_bits_for_planes(const zest_coding *coding) {
  return (int)(zest_block_content_bits(coding) - zest_block_header_bits(coding));
}

/* Where a budget ends: the first `served` coefficients get their bit of `plane`, and the others
 * only the planes above. If it ends in a search, the decoder may put a one at the last of them. */
typedef struct zest_cut {
  int plane;
  int served;
  bool guesses;
} zest_cut;

enum { ZEST_ALL_SERVED = 256 }; /* with plane 0, where the budget outlasts the planes */

/* A search reaches each coefficient in the top plane of all from it on, whose digits have `length`
 * bits. `rank` is the first that it does not reach within the budget, or else the last, and it
 * comes `excess` bits after the budget's end. Nearby planes take a bit for each up to that one. */
ZEST_INLINE zest_cut zest_cut_before(int rank, int length, int excess) {
  int below = (length - 1) * (rank + 1) + excess;
  unsigned bits = below > 0 ? (unsigned)below : 0, each = (unsigned)rank + 1;
  zest_cut cut = {(int)(bits / each), below < 0 ? ZEST_ALL_SERVED : (int)(each - bits % each),
                  !excess && length};
  return cut;
}

/* Whether `lowered`, the cut of the doubled coefficients, comes no sooner than the plain one. */
ZEST_INLINE bool zest_cuts_no_sooner(zest_cut lowered, zest_cut plain) {
  return lowered.plane - 1 < plain.plane ||
         (lowered.plane - 1 == plain.plane && lowered.served >= plain.served);
}

/* Under a lower exponent the decoder wraps at the block's own power of two. `leading` is the top 32
 * bits of the largest magnitude, which must stay clear of that by a few times the usual error. */
ZEST_INLINE bool zest_has_headroom(uint32_t leading, int plane, unsigned width, unsigned dims) {
  uint32_t room = ~leading << (1 + zest_exponent_bits(width)) >> 3;
  int error_bits = plane + (int)dims - 1 + 32 - (int)width;
  return error_bits < 0 || (error_bits < 32 && room >> error_bits);
}

/* Added to a coefficient, this makes the loss of its `dropped` digits round it to the nearest.
 * `mask` is as for ZEST_TO_NEGABINARY. */
#define ZEST_ROUNDING_BIAS(dropped, mask) (((dropped) >> 1) - ((dropped) & (mask)))

/* Squared errors are summed in the field's type and in units of the block's integers: each run of
 * this many in order, starting from the square of the plain code's unit, and then the runs. */
enum { ZEST_SUMMED_RUN = 32 };

/* The rival's sum times this must be below the plain one, which covers the roundoff of both. */
#define ZEST_RIVAL_MARGIN (1 + 0x1p-16)

#endif
