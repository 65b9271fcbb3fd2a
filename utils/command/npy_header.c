#include "command/npy_header.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, PREFIX_BYTES = 12, ALIGNMENT = 64 };

/* NumPy has no bfloat16. The package ml_dtypes saves it as two bytes that have an order. */
static const char *const descriptions[TYPE_COUNT] = {
    [ZEST_INT8] = "i1",          [ZEST_INT16] = "i2",          [ZEST_INT32] = "i4",
    [ZEST_INT64] = "i8",         [ZEST_UINT8] = "u1",          [ZEST_UINT16] = "u2",
    [ZEST_UINT32] = "u4",        [ZEST_UINT64] = "u8",         [ZEST_FLOAT16] = "f2",
    [ZEST_BFLOAT16] = "V2",      [ZEST_FLOAT] = "f4",          [ZEST_DOUBLE] = "f8",
    [ZEST_COMPLEX_FLOAT] = "c8", [ZEST_COMPLEX_DOUBLE] = "c16"};

static size_t dictionary_start(const uint8_t *bytes) {
  return LENGTH_AT + (bytes[VERSION_AT] == 1 ? 2 : 4);
}

size_t npy_header_length(const uint8_t *bytes, size_t size, short_text *problem) {
  if (size < PREFIX_BYTES) {
    *problem = short_format("its .npy header is cut short");
    return 0;
  }
  if (bytes[VERSION_AT] < 1 || bytes[VERSION_AT] > 3) {
    *problem = short_format("it is .npy version %u; zest reads 1 to 3", bytes[VERSION_AT]);
    return 0;
  }
  size_t length = 0;
  for (size_t at = dictionary_start(bytes); at-- > LENGTH_AT;) {
    length = length << 8 | bytes[at];
  }
  if (length > NPY_HEADER_LIMIT) {
    *problem =
        short_format("its .npy header claims %zu bytes; the limit is %d", length, NPY_HEADER_LIMIT);
    return 0;
  }
  return dictionary_start(bytes) + length;
}

/* The header is a Python literal: a dictionary of a string, a boolean and a tuple. */
typedef struct scanner {
  const uint8_t *at;
  const uint8_t *end;
  short_text *problem;
} scanner;

static void skip_spaces(scanner *text) {
  while (text->at < text->end && isspace(*text->at)) {
    text->at++;
  }
}

static bool accept(scanner *text, const char *token) {
  skip_spaces(text);
  size_t length = strlen(token);
  if ((size_t)(text->end - text->at) < length || memcmp(text->at, token, length) != 0) {
    return false;
  }
  text->at += length;
  return true;
}

/* Only printable text, since it may be quoted in a message. */
static bool scan_string(scanner *text, short_text *string) {
  if (!accept(text, "'") && !accept(text, "\"")) {
    return false;
  }
  uint8_t quote = text->at[-1];
  const uint8_t *start = text->at;
  while (text->at < text->end && *text->at != quote && isprint(*text->at)) {
    text->at++;
  }
  *string = short_format("%.*s", (int)(text->at - start), (const char *)start);
  return text->at < text->end && *text->at++ == quote;
}

static bool scan_type(scanner *text, zest_array *array) {
  short_text description;
  if (accept(text, "[")) {
    *text->problem = short_format("it holds records; save one of their fields as a plain array");
    return false;
  }
  if (!scan_string(text, &description)) {
    return false;
  }
  const char *code = description.text;
  bool has_order = *code == '<' || *code == '>';
  array->layout |= *code == '>' ? ZEST_LAYOUT_BIG_ENDIAN : 0;
  code += *code && strchr("<>=|", *code);
  for (zest_type type = ZEST_INT32; type < TYPE_COUNT; type++) {
    if (strcmp(code, descriptions[type]) == 0 && (has_order || type != ZEST_BFLOAT16)) {
      array->type = type;
      return true;
    }
  }
  *text->problem =
      short_format("its dtype is '%.12s'; zest takes integers of 8 to 64 bits, floats of "
                   "16 to 64, complex64 and complex128",
                   description.text);
  return false;
}

static bool scan_length(scanner *text, uint64_t *length) {
  skip_spaces(text);
  const uint8_t *start = text->at;
  for (*length = 0; text->at < text->end && isdigit(*text->at); text->at++) {
    if (__builtin_mul_overflow(*length, 10, length) ||
        __builtin_add_overflow(*length, *text->at - '0', length)) {
      return false;
    }
  }
  bool found = text->at > start;
  accept(text, "L"); /* Python 2 */
  return found;
}

static bool scan_shape(scanner *text, zest_array *array) {
  if (!accept(text, "(")) {
    return false;
  }
  array->dims = 0;
  for (bool separated = true; !accept(text, ")"); separated = accept(text, ",")) {
    uint64_t length = 0;
    if (!separated || !scan_length(text, &length)) {
      return false;
    }
    if (array->dims == ZEST_MAX_AXES) {
      *text->problem = short_format("it has more than %d axes; reshape it", ZEST_MAX_AXES);
      return false;
    }
    array->size[array->dims++] = length;
  }
  return true;
}

static bool scan_order(scanner *text, zest_array *array) {
  bool fortran_order = accept(text, "True");
  array->layout |= fortran_order ? ZEST_LAYOUT_X_FIRST : 0;
  return fortran_order || accept(text, "False");
}

static const struct {
  const char *key;
  bool (*scan)(scanner *text, zest_array *array);
} entries[] = {{"descr", scan_type}, {"fortran_order", scan_order}, {"shape", scan_shape}};

static bool scan_entry(scanner *text, zest_array *array, unsigned *seen) {
  short_text key;
  if (!scan_string(text, &key) || !accept(text, ":")) {
    return false;
  }
  for (unsigned at = 0; at < COUNT_OF(entries); at++) {
    if (strcmp(key.text, entries[at].key) == 0) {
      *seen |= 1U << at;
      return entries[at].scan(text, array);
    }
  }
  return false;
}

static bool scan_dictionary(scanner *text, zest_array *array) {
  unsigned seen = 0;
  if (!accept(text, "{")) {
    return false;
  }
  for (bool separated = true; !accept(text, "}"); separated = accept(text, ",")) {
    if (!separated || !scan_entry(text, array, &seen)) {
      return false;
    }
  }
  skip_spaces(text);
  return seen == (1U << COUNT_OF(entries)) - 1 && text->at == text->end;
}

bool npy_parse_header(const uint8_t *bytes, size_t size, zest_array *array, short_text *problem) {
  size_t length = npy_header_length(bytes, size, problem);
  if (!length) {
    return false;
  }
  if (length > size) {
    *problem = short_format("its .npy header is cut short");
    return false;
  }
  *array = (zest_array){0};
  *problem = short_format("its .npy header is damaged");
  scanner text = {bytes + dictionary_start(bytes), bytes + length, problem};
  if (!scan_dictionary(&text, array)) {
    return false;
  }
  if (!has_fortran_order(array)) {
    *array = reversed(array);
  }
  *problem = short_format("its .npy header claims more values than a file can hold");
  return has_countable_bytes(array);
}

static size_t write_dictionary(const zest_array *array, char *text, size_t room) {
  zest_array listed = has_fortran_order(array) ? *array : reversed(array);
  const char *order = zest_type_size(array->type) == 1         ? "|"
                      : array->layout & ZEST_LAYOUT_BIG_ENDIAN ? ">"
                                                               : "<";
  size_t used =
      (size_t)snprintf(text, room, "{'descr': '%s%s', 'fortran_order': %s, 'shape': (", order,
                       descriptions[array->type], has_fortran_order(array) ? "True" : "False");
  for (unsigned at = 0; at < listed.dims; at++) {
    used +=
        (size_t)snprintf(text + used, room - used, "%s%" PRIu64, at ? ", " : "", listed.size[at]);
  }
  return used + (size_t)snprintf(text + used, room - used, "%s), }", listed.dims == 1 ? "," : "");
}

/* NumPy leaves room for the slowest axis to grow. */
static size_t spare_digits(const zest_array *array) {
  enum { GROWTH_DIGITS = 21 };
  return array->dims
             ? GROWTH_DIGITS - strlen(lengths_text(array->size + array->dims - 1, 1, ',').text)
             : 0;
}

size_t npy_write_header(const zest_array *array, char bytes[NPY_WRITTEN_BYTES]) {
  enum { START = LENGTH_AT + 2 };
  char *text = bytes + START;
  size_t used = write_dictionary(array, text, NPY_WRITTEN_BYTES - START);
  size_t least = START + used + spare_digits(array) + strlen(" \n");
  size_t length = divide_up(least, ALIGNMENT) * ALIGNMENT - START;
  memset(text + used, ' ', length - used);
  text[length - 1] = '\n';
  const uint8_t prefix[START] = {
      0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, (uint8_t)length, (uint8_t)(length >> 8)};
  memcpy(bytes, prefix, sizeof prefix);
  return START + length;
}
