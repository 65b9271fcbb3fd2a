#include "common/places.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

place place_of_path(const char *path) {
  place at = {0};
  at.known = stat(path, &at.status) == 0;
  return at;
}

place place_of_descriptor(int descriptor) {
  place at = {0};
  at.known = fstat(descriptor, &at.status) == 0;
  return at;
}

int folder_length(const char *path) { return (int)(basename(path) - path); }

char *follow_links(const char *path) {
  char *followed = format_text("%s", path);
  char target[PATH_MAX];
  ssize_t length = 0;
  for (int hops = 0; hops < MOST_LINKS && (length = readlink(followed, target, sizeof target)) > 0;
       hops++) {
    char *next = format_text("%.*s%.*s", *target == '/' ? 0 : folder_length(followed), followed,
                             (int)length, target);
    free(followed);
    followed = next;
  }
  return followed;
}

place place_of_new_file(const char *path) {
  char *followed = follow_links(path);
  char *folder = format_text("%.*s.", folder_length(followed), followed);
  place at = place_of_path(folder);
  snprintf(at.name, sizeof at.name, "%s", basename(followed));
  at.known = at.known && *at.name && access(folder, W_OK) == 0;
  free(folder);
  free(followed);
  return at;
}

bool same_place(const place *one, const place *other) {
  return one->known && other->known && one->status.st_dev == other->status.st_dev &&
         one->status.st_ino == other->status.st_ino && strcmp(one->name, other->name) == 0;
}

bool collide(const place *one, const place *other) {
  mode_t kind = one->status.st_mode;
  return same_place(one, other) && !S_ISCHR(kind) && (!S_ISDIR(kind) || *one->name);
}
