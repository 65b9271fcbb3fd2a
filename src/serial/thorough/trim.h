/* Trimming: shortening the coefficients that touch the stairs, those first that add the least
 * distortion for each bit that they save. */
#ifndef ZEST_SERIAL_THOROUGH_TRIM_H
#define ZEST_SERIAL_THOROUGH_TRIM_H

#include "serial/thorough/mend.h"

enum {
  MOST_TRIM_STEPS = 15,
  DISTORTION_OF_A_PRICE = 2,
  MANY_BITS = 4,
  /* More of these gain a few parts in a thousand, and take a share of the time. */
  FIRST_MOVES = 16,
  CORNER_MOVES = 12,
  OTHER_MOVES = 1, /* for a trim that saves one bit */
  MOST_FAILURES = 4
};

typedef struct trims {
  block_shorts prices; /* the distortion for each bit, over DISTORTION_OF_A_PRICE */
  block_shorts steps;
} trims;

/* Returns the least price. */
ZEST_INLINE unsigned price_trims(unsigned dims, const step_aim *aim, const step_draft *draft,
                                 const block_shorts *barred, trims *found) {
  shorts least = all_shorts(NEVER);
  EACH_VECTOR(v, dims) {
    /* With their negative digits added, the shorter numbers run from 0 to their mask. */
    shorts shorter = draft->stairs.paid.vectors[v] >> 1;
    shorts raised = draft->numbers.vectors[v] + (shorter & (uint16_t)ZEST_NEGABINARY_MASK);
    shorts down = ~shift_signed(raised, 15);
    shorts distance = choose_shorts(down, excess(raised, shorter), -raised);
    /* (r + d)^2 - r^2 = 2 d (r + d / 2) */
    shorts midway = negate_shorts(residuals(aim, draft, v), down) + distance * (STEP / 2);
    shorts harm = distance * (midway & ~shift_signed(midway, 15));
    found->prices.vectors[v] = upper_products(harm, draft->stairs.shares.vectors[v]) |
                               (shorts)(distance - 1 >= MOST_TRIM_STEPS) | barred->vectors[v];
    found->steps.vectors[v] = negate_shorts(distance, down);
    least = least_shorts(least, found->prices.vectors[v]);
  }
  return least_lane(least);
}

/* Trims by distortion alone until the stairs have at most `bits`, and leaves the errors as they
 * were. False once that seems beyond the aim. */
ZEST_INLINE bool trim_to(unsigned dims, const step_aim *aim, step_draft *draft, int bits) {
  block_shorts none;
  fill_shorts(dims, &none, 0);
  for (;;) {
    int room = aim->most_distortion - distortion(dims, aim, draft);
    int over = (int)draft->stairs.bits - bits;
    if (room < 0 || over <= 0) {
      return room >= 0;
    }
    trims found;
    unsigned least = price_trims(dims, aim, draft, &none, &found);
    unsigned affordable = (unsigned)zest_min(room / DISTORTION_OF_A_PRICE / over, NEVER - 1);
    /* Prices rise as the cheapest trims are used up. */
    if (least + least / 4 > affordable) {
      return false;
    }
    /* While many bits are needed, all trims that are plainly cheap are taken at once. */
    unsigned limit = over < MANY_BITS ? least : (unsigned)zest_max(least, affordable / 3);
    EACH_VECTOR(v, dims) {
      draft->numbers.vectors[v] +=
          found.steps.vectors[v] & (shorts)(found.prices.vectors[v] <= all_shorts(limit));
    }
    find_stairs(dims, &draft->numbers, &draft->stairs);
  }
}

/* A dearer trim seldom fits. The more coefficients share the distortion, the less a bit is worth.
 */
ZEST_INLINE unsigned dearest_price(unsigned dims, const step_aim *aim) {
  return (unsigned)zest_min(aim->most_distortion / (DISTORTION_OF_A_PRICE * dims * dims),
                            NEVER - 1);
}

/* Mends the draft, and then trims and mends it for as long as that works. False if it never fits;
 * otherwise `kept` is the shortest that did. */
ZEST_INLINE bool refine(unsigned dims, const step_aim *aim, step_draft *trial, step_draft *kept) {
  block_shorts barred;
  fill_shorts(dims, &barred, 0);
  copy_draft(dims, kept, trial);
  unsigned trimmed = NEVER, failures = 0, most_moves = FIRST_MOVES;
  for (;;) {
    bool fits = draft_fits(dims, aim, trial);
    if (!fits && mend(dims, aim, trial, trimmed, most_moves)) {
      fits = true;
      find_stairs(dims, &trial->numbers, &trial->stairs);
    }
    if (fits && (trimmed == NEVER || trial->stairs.bits < kept->stairs.bits)) {
      copy_draft(dims, kept, trial);
    } else if (trimmed == NEVER || ++failures == MOST_FAILURES) {
      return trimmed != NEVER;
    } else {
      copy_draft(dims, trial, kept);
      add_at(&barred, trimmed, NEVER);
    }
    trims found;
    unsigned least = price_trims(dims, aim, trial, &barred, &found);
    if (least > dearest_price(dims, aim)) {
      return true;
    }
    trimmed = index_of_least(&found.prices, block_vectors(dims), least);
    most_moves = trial->stairs.shares.at[trimmed] == WHOLE_SHARE ? OTHER_MOVES : CORNER_MOVES;
    move_coefficient(dims, aim, trial, trimmed, found.steps.at[trimmed]);
    find_stairs(dims, &trial->numbers, &trial->stairs);
  }
}

#endif
