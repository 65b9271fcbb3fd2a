/* Values on a command line. A bad one ends the program with a message that names `option`. */
#ifndef UTILS_ARGUMENTS_H
#define UTILS_ARGUMENTS_H

#include "common/program.h"

/* The short options that parse_field_option serves, for getopt. */
#define FIELD_OPTIONS "fdt:1:2:3:4:"

double parse_real(const char *option, const char *text);
int64_t parse_integer(const char *option, const char *text, int64_t least, int64_t most);

/* A count of bytes with an optional binary suffix: 64K, 512MiB, 8G. */
uint64_t parse_bytes(const char *option, const char *text);

/* The place of `text` among `count` names. */
unsigned parse_choice(const char *option, const char *text, const char *const *names, size_t count);

/* One of the four types of a field. */
zest_type parse_type(const char *option, const char *text);
zest_exec parse_policy(const char *option, const char *text);

/* The items of "20,48,100", "(20, 48, 100)" or "20x48x100", of which there may be none. Returns
 * their count, or -1 if the text is no such list. Only ZEST_MAX_AXES of them are stored. */
int scan_list(const char *text, int64_t items[ZEST_MAX_AXES]);

/* Sets the field's sizes from such a list, in the order written. */
void parse_extents(const char *option, const char *text, zest_field *field);

/* The next of an option's several arguments, during getopt's scan. */
const char *further_argument(const char *option, int argc, char **argv);

/* Applies what getopt returned, if it is one of FIELD_OPTIONS. A field takes fewer types. */
bool parse_array_option(int letter, int argc, char **argv, zest_array *array);
bool parse_field_option(int letter, int argc, char **argv, zest_field *field);

#endif
