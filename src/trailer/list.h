/* Memory that grows at its end. */
#ifndef ZEST_TRAILER_LIST_H
#define ZEST_TRAILER_LIST_H

#include "codec/inline.h"

#include <stdlib.h>

typedef struct zest_list {
  void *items;
  size_t bytes;
  size_t capacity;
} zest_list;

/* Makes room for `bytes` more and returns where they go, or NULL. The caller counts those used. */
static inline void *zest_list_room(zest_list *list, size_t bytes) {
  if (bytes > list->capacity - list->bytes) {
    size_t capacity = zest_max(list->bytes + bytes, list->capacity + list->capacity / 2 + 64);
    void *items = realloc(list->items, capacity);
    if (!items) {
      return NULL;
    }
    list->items = items;
    list->capacity = capacity;
  }
  return (char *)list->items + list->bytes;
}

static inline bool zest_list_append(zest_list *list, const void *item, size_t bytes) {
  void *room = zest_list_room(list, bytes);
  if (room) {
    __builtin_memcpy(room, item, bytes);
    list->bytes += bytes;
  }
  return room != NULL;
}

#endif
