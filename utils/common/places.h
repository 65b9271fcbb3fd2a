/* Tells whether two paths are one file, however they are spelt. */
#ifndef UTILS_PLACES_H
#define UTILS_PLACES_H

#include "common/program.h"

#include <limits.h>
#include <sys/stat.h>

/* A file that is yet to be made is its folder and its name. */
typedef struct place {
  struct stat status;
  char name[NAME_MAX + 1];
  bool known; /* if not, errno says why */
} place;

place place_of_path(const char *path);
place place_of_descriptor(int descriptor);

/* Known only if the folder can be written. A link to nothing is followed. */
place place_of_new_file(const char *path);

bool same_place(const place *one, const place *other);

/* The same, unless it is a terminal or /dev/null, which take any number of writers, or stands for a
 * closed descriptor. */
bool collide(const place *one, const place *other);

/* The path that a link finally names, whether there is such a file or not; release it with free. */
char *follow_links(const char *path);

/* The length of the folder that starts a path, with its last slash. */
int folder_length(const char *path);

#endif
