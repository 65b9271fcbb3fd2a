#include "bench/catalog.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A type of 0 is left to the size. */
static const struct extension {
  const char *text;
  zest_type type;
  bool big_endian;
} extensions[] = {
    {".f32", ZEST_FLOAT, false}, {".f64", ZEST_DOUBLE, false}, {".d64", ZEST_DOUBLE, false},
    {".F32", ZEST_FLOAT, true},  {".F64", ZEST_DOUBLE, true},  {".D64", ZEST_DOUBLE, true},
    {".i32", ZEST_INT32, false}, {".i64", ZEST_INT64, false},  {".dat", 0, false},
    {".bin", 0, false},          {".raw", 0, false},
};

/* SDRBench's sets, x first, in the shapes that its site gives zfp. Few of their file names say
 * which set they belong to, but the sizes do. Where `name` is set, the file's name must contain it.
 */
static const struct known_set {
  zest_type type;
  unsigned dims;
  uint64_t size[4];
  const char *name;
} known_sets[] = {
    {ZEST_FLOAT, 2, {3600, 1800}, NULL},                  /* CESM-ATM */
    {ZEST_FLOAT, 3, {3600, 1800, 26}, NULL},              /* CESM-ATM */
    {ZEST_FLOAT, 3, {500, 500, 100}, NULL},               /* Hurricane ISABEL */
    {ZEST_FLOAT, 3, {512, 512, 512}, NULL},               /* NYX */
    {ZEST_FLOAT, 1, {1073726487}, NULL},                  /* HACC */
    {ZEST_FLOAT, 1, {2869440}, NULL},                     /* EXAALT */
    {ZEST_DOUBLE, 3, {384, 384, 256}, NULL},              /* Miranda */
    {ZEST_FLOAT, 3, {3072, 3072, 3072}, NULL},            /* Miranda */
    {ZEST_FLOAT, 4, {288, 69, 69, 115}, "115_69_69_288"}, /* QMCPACK, orbital fastest */
    {ZEST_FLOAT, 3, {69, 69, 33120}, NULL},               /* QMCPACK */
    {ZEST_FLOAT, 3, {1200, 1200, 98}, NULL},              /* SCALE-LETKF */
    {ZEST_DOUBLE, 3, {500, 500, 500}, NULL},              /* S3D */
    {ZEST_DOUBLE, 3, {500, 500, 5500}, "stat_planar"},    /* S3D, 11 fields in one file */
    {ZEST_FLOAT, 2, {388, 59200}, NULL},                  /* EXAFEL */
    {ZEST_FLOAT, 2, {388, 5837120}, NULL},                /* EXAFEL */
    {ZEST_FLOAT, 3, {1552, 1480, 130}, NULL},             /* EXAFEL */
    {ZEST_DOUBLE, 1, {102953248}, NULL},                  /* NWChem */
    {ZEST_DOUBLE, 2, {512, 20694}, NULL},                 /* XGC */
    {ZEST_DOUBLE, 3, {64, 80, 369357}, NULL},             /* NSTX GPI */
    {ZEST_DOUBLE, 1, {33554433}, NULL},                   /* Brown */
};

/* Particle sets are 1D at any length. */
static const char *const particle_names[] = {"xx.", "yy.", "zz.", "vx.", "vy.", "vz."};

static const struct extension *find_extension(const char *path) {
  const char *dot = strrchr(path, '.');
  for (size_t at = 0; dot && at < COUNT_OF(extensions); at++) {
    if (strcmp(dot, extensions[at].text) == 0) {
      return &extensions[at];
    }
  }
  return NULL;
}

bool looks_like_field(const char *path) { return find_extension(path) != NULL; }

bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

/* Archives unpack into folders of their own. The limit also ends loops of links. */
enum { FOLDER_DEPTH = 4 };

static void visit_folder(const char *folder, unsigned depth, bool all,
                         void (*visit)(const char *path, void *context), void *context) {
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_visible, alphasort);
  if (count < 0 && all) {
    fail("cannot read %s: %s", folder, strerror(errno));
  }
  for (int at = 0; at < count; at++) {
    char *path = format_text("%s/%s", folder, entries[at]->d_name);
    if (is_folder(path) && depth < FOLDER_DEPTH) {
      visit_folder(path, depth + 1, all, visit, context);
    } else if (looks_like_field(path)) {
      visit(path, context);
    }
    free(path);
    free(entries[at]);
  }
  free(entries);
}

void visit_fields(const char *folder, bool all, void (*visit)(const char *path, void *context),
                  void *context) {
  visit_folder(folder, 0, all, visit, context);
}

static bool find_known_set(const char *name, uint64_t bytes, zest_field *field) {
  for (size_t at = 0; at < COUNT_OF(known_sets); at++) {
    const struct known_set *set = &known_sets[at];
    zest_field candidate = {.type = set->type, .dims = set->dims};
    memcpy(candidate.size, set->size, sizeof set->size);
    if (zest_field_bytes(&candidate) == bytes && (!field->type || field->type == set->type) &&
        (!set->name || strstr(name, set->name))) {
      *field = candidate;
      return true;
    }
  }
  return false;
}

/* Reads the numbers that end the name's stem. "_128x128x40" is x first, as zfp takes it; SDRBench's
 * "-98x1200x1200" and "_1_1800_3600" are in C order. */
static bool read_shape_in_name(const char *name, zest_field *field) {
  const char *end = strrchr(name, '.');
  end = end ? end : name + strlen(name);
  char joint = '\0';
  char before = '\0';
  field->dims = 0;
  while (field->dims < 4) {
    const char *start = end;
    while (start > name && isdigit((unsigned char)start[-1])) {
      start--;
    }
    if (start == end || start == name || !strchr("x_-", start[-1])) {
      break;
    }
    before = start[-1];
    field->size[field->dims++] = strtoull(start, NULL, 10);
    if (before == '-' || (joint && before != joint)) {
      break;
    }
    joint = before;
    end = start - 1;
  }
  if (joint == 'x' && before != '-') {
    reverse_axes(field);
  }
  while (joint == '_' && field->dims > 1 && field->size[field->dims - 1] == 1) {
    field->dims--;
  }
  return field->dims > 0;
}

static bool is_particle_file(const char *name) {
  for (size_t at = 0; at < COUNT_OF(particle_names); at++) {
    if (strncmp(name, particle_names[at], strlen(particle_names[at])) == 0) {
      return true;
    }
  }
  return strstr(name, "-tst.bin.") != NULL; /* NWChem */
}

static bool find_shape(const char *name, uint64_t bytes, zest_field *field) {
  zest_field named = *field;
  bool has_shape = read_shape_in_name(name, &named);
  /* A name that spells out another field of the same size wins over the table. */
  bool fits = has_shape && zest_field_bytes(&named) == bytes;
  zest_field known = *field;
  if (find_known_set(name, bytes, &known) &&
      (!fits || named.size[0] == known.size[0] || named.dims == 1)) {
    *field = known;
  } else if (field->type && !fits && is_particle_file(name)) {
    *field = zest_field_1d(field->type, bytes / zest_type_size(field->type));
  } else if (fits || named.dims > 1) {
    *field = named;
  }
  return field->dims > 0;
}

bool identify_file(const char *path, const zest_field *given, raw_file *file, short_text *problem) {
  struct stat status;
  if (stat(path, &status) != 0) {
    *problem = short_format("%s", strerror(errno));
    return false;
  }
  uint64_t bytes = (uint64_t)status.st_size;
  const struct extension *extension = find_extension(path);
  *file =
      (raw_file){.path = path, .field = *given, .big_endian = extension && extension->big_endian};
  zest_field *field = &file->field;
  if (!field->type && extension) {
    field->type = extension->type;
  }
  if (!field->dims && !find_shape(basename(path), bytes, field)) {
    *problem = short_format("cannot tell its shape; give -1, -2, -3 or -4");
  } else if (!field->type) {
    *problem = short_format("cannot tell its type; give -f, -d or -t");
  } else if (!bytes || zest_field_bytes(field) != bytes) {
    *problem = short_format(
        "it has %" PRIu64 " bytes, but %s %s takes %zu; give its type and shape", bytes,
        shape_text(field).text, type_codes[field->type], zest_field_bytes(field));
  } else {
    return true;
  }
  return false;
}
