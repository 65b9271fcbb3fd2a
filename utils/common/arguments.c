#include "common/arguments.h"

#include "common/names.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double parse_real(const char *option, const char *text) {
  char *end = NULL;
  errno = 0;
  double value = strtod(text, &end);
  if (end == text || *end) {
    fail("%s: '%s' is not a number%s", option, text,
         *end == ',' ? "; write decimals with a point" : "");
  }
  if (errno == ERANGE && (value == 0 || isinf(value))) {
    fail("%s: '%s' is outside the range of a double", option, text);
  }
  return value;
}

int64_t parse_integer(const char *option, const char *text, int64_t least, int64_t most) {
  char *end = NULL;
  errno = 0;
  int64_t value = strtoll(text, &end, 10);
  if (end == text || *end) {
    fail("%s: '%s' is not a whole number", option, text);
  }
  if (errno == ERANGE || value < least || value > most) {
    fail("%s: '%s' is not between %" PRId64 " and %" PRId64, option, text, least, most);
  }
  return value;
}

uint64_t parse_bytes(const char *option, const char *text) {
  static const char units[] = "KMGT";
  char *end = NULL;
  uint64_t count = strtoull(text, &end, 10);
  const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
  unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
  bool ends_well = !*end || (unit && (!end[1] || strcmp(end + 1, "iB") == 0));
  if (!isdigit((unsigned char)*text) || !ends_well || !count ||
      count > (uint64_t)INT64_MAX >> shift) {
    fail("%s: '%s' is not a size such as 4096, 64K, 512M or 8G", option, text);
  }
  return count << shift;
}

unsigned parse_choice(const char *option, const char *text, const char *const *names,
                      size_t count) {
  char choices[TEXT_BYTES] = "";
  for (unsigned choice = 0; choice < count; choice++) {
    if (strcmp(text, names[choice]) == 0) {
      return choice;
    }
    size_t used = strlen(choices);
    snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "", names[choice]);
  }
  fail("%s: '%s' is not one of %s", option, text, choices);
}

zest_type parse_type(const char *option, const char *text) {
  return ZEST_INT32 + parse_choice(option, text, type_codes + ZEST_INT32, ZEST_DOUBLE);
}

zest_exec parse_policy(const char *option, const char *text) {
  return parse_choice(option, text, policy_names, POLICY_COUNT);
}

void parse_extents(const char *option, const char *text, zest_field *field) {
  const char *at = text + strspn(text, "([ ");
  field->dims = 0;
  while (field->dims < 4 && isdigit((unsigned char)*at)) {
    char *end = NULL;
    field->size[field->dims] = strtoull(at, &end, 10);
    if (!field->size[field->dims++]) {
      fail("%s: '%s' has an axis of length 0", option, text);
    }
    at = end + strspn(end, " ");
    at += *at == ',' || *at == 'x';
    at += strspn(at, " ");
  }
  if (!field->dims || at[strspn(at, ")] ")]) {
    fail("%s: '%s' is not a list of one to four lengths, such as 20,48,100", option, text);
  }
}

const char *further_argument(const char *option, int argc, char **argv) {
  if (optind >= argc) {
    fail("%s needs more arguments; see --help", option);
  }
  return argv[optind++];
}

static void choose_type(zest_field *field, zest_type type) {
  if (field->type && field->type != type) {
    fail("two types were given, %s and %s", type_codes[field->type], type_codes[type]);
  }
  field->type = type;
}

static void parse_sizes(int letter, int argc, char **argv, zest_field *field) {
  const char option[] = {'-', (char)letter, '\0'};
  if (field->dims) {
    fail("%s: a shape was already given", option);
  }
  field->dims = (unsigned)(letter - '0');
  for (unsigned axis = 0; axis < field->dims; axis++) {
    const char *text = axis ? further_argument(option, argc, argv) : optarg;
    field->size[axis] = (uint64_t)parse_integer(option, text, 1, INT64_MAX);
  }
}

bool parse_field_option(int letter, int argc, char **argv, zest_field *field) {
  if (letter == 'f' || letter == 'd') {
    choose_type(field, letter == 'f' ? ZEST_FLOAT : ZEST_DOUBLE);
  } else if (letter == 't') {
    choose_type(field, parse_type("-t", optarg));
  } else if (letter >= '1' && letter <= '4') {
    parse_sizes(letter, argc, argv, field);
  } else {
    return false;
  }
  return true;
}
