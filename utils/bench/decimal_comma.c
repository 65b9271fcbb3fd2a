#include "bench/decimal_comma.h"

#include "bench/warnings.h"

#include <stdlib.h>
#include <string.h>

static size_t count_digits(const char *text) { return strspn(text, "0123456789"); }

/* `whole` is the number before the comma, and `after` the rest of the list. */
static bool is_suspect(unsigned long whole, const char *after, list_of items) {
  size_t digits = count_digits(after);
  char next = after[digits];
  bool ends = !next || next == ',';
  if (!digits || next == '.') {
    return false;
  }
  if (after[0] == '0') {
    return true;
  }
  if (items == LIST_OF_SIZES) {
    /* Nobody times a few bytes beside a size with a unit. */
    return whole < 100 && !ends;
  }
  if (items == LIST_OF_FRACTIONS && whole > 0) {
    return true;
  }
  /* Powers of ten make real lists, such as 1,1e-1. */
  return ends ? whole == 0 : digits > 1 || after[0] != '1';
}

void warn_of_decimal_commas(const char *option, const char *text, list_of items) {
  for (const char *comma; (comma = strchr(text, ',')); text = comma + 1) {
    int before = (int)(comma - text);
    int after = (int)strcspn(comma + 1, ",");
    if (before && count_digits(text) == (size_t)before &&
        is_suspect(strtoul(text, NULL, 10), comma + 1, items)) {
      add_warning("%s: '%.*s' is a list of two numbers; %s", option, before + 1 + after, text,
                  items == LIST_OF_SIZES ? "a size has no decimals, so write 1536M for 1.5G"
                                         : "write decimals with a point");
    }
  }
}
