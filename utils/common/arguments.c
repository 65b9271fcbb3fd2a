#include "common/arguments.h"

#include "common/shapes.h"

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

static zest_type parse_type_up_to(zest_type last, const char *option, const char *text) {
  return ZEST_INT32 + parse_choice(option, text, type_codes + ZEST_INT32, last);
}

zest_type parse_type(const char *option, const char *text) {
  return parse_type_up_to(ZEST_DOUBLE, option, text);
}

zest_exec parse_policy(const char *option, const char *text) {
  return parse_choice(option, text, policy_names, POLICY_COUNT);
}

int scan_list(const char *text, int64_t items[ZEST_MAX_AXES]) {
  const char *at = text + strspn(text, "([ ");
  int count = 0;
  for (; isdigit((unsigned char)at[*at == '-']); count++) {
    char *end = NULL;
    int64_t item = strtoll(at, &end, 10);
    if (*end == '-') { /* a range, which is not two items */
      return -1;
    }
    if (count < ZEST_MAX_AXES) {
      items[count] = item;
    }
    at = end + strspn(end, " ");
    at += *at == ',' || *at == 'x';
    at += strspn(at, " ");
  }
  return at[strspn(at, ")] \t\r\n")] ? -1 : count;
}

void parse_extents(const char *option, const char *text, zest_field *field) {
  int64_t lengths[ZEST_MAX_AXES];
  int count = scan_list(text, lengths);
  if (count < 1 || count > FIELD_AXES) {
    fail("%s: '%s' is not a list of one to four lengths, such as 20,48,100", option, text);
  }
  field->dims = (unsigned)count;
  for (unsigned axis = 0; axis < field->dims; axis++) {
    if (lengths[axis] < 1) {
      fail("%s: '%s' has an axis of length %" PRId64, option, text, lengths[axis]);
    }
    field->size[axis] = (uint64_t)lengths[axis];
  }
}

const char *further_argument(const char *option, int argc, char **argv) {
  if (optind >= argc) {
    fail("%s needs more arguments; see --help", option);
  }
  return argv[optind++];
}

static void choose_type(zest_array *array, zest_type type) {
  if (array->type && array->type != type) {
    fail("two types were given, %s and %s", type_codes[array->type], type_codes[type]);
  }
  array->type = type;
}

static void parse_sizes(int letter, int argc, char **argv, zest_array *array) {
  const char option[] = {'-', (char)letter, '\0'};
  if (array->dims) {
    fail("%s: a shape was already given", option);
  }
  array->dims = (unsigned)(letter - '0');
  for (unsigned axis = 0; axis < array->dims; axis++) {
    const char *text = axis ? further_argument(option, argc, argv) : optarg;
    array->size[axis] = (uint64_t)parse_integer(option, text, 1, INT64_MAX);
  }
}

static bool parse_option_up_to(zest_type last, int letter, int argc, char **argv,
                               zest_array *array) {
  if (letter == 'f' || letter == 'd') {
    choose_type(array, letter == 'f' ? ZEST_FLOAT : ZEST_DOUBLE);
  } else if (letter == 't') {
    choose_type(array, parse_type_up_to(last, "-t", optarg));
  } else if (letter >= '1' && letter <= '4') {
    parse_sizes(letter, argc, argv, array);
  } else {
    return false;
  }
  return true;
}

bool parse_array_option(int letter, int argc, char **argv, zest_array *array) {
  return parse_option_up_to(TYPE_COUNT - 1, letter, argc, argv, array);
}

bool parse_field_option(int letter, int argc, char **argv, zest_field *field) {
  zest_array array = array_of_field(field);
  bool known = parse_option_up_to(ZEST_DOUBLE, letter, argc, argv, &array);
  *field = field_of_array(&array);
  return known;
}
