#include "core/array_header.h"

#include "core/dispatch.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION = 1, FLAG_TRAILER = 1, FLAG_FILL = 2 };

/* As it is stored. A hash of all this follows the last of its `dims` sizes. */
typedef struct stored_header {
  char magic[6];
  uint16_t version;
  uint8_t type;
  uint8_t carrier;
  uint8_t dims;
  uint8_t separate;
  uint8_t layout;
  uint8_t flags;
  uint16_t zero;
  zest_params params;
  uint64_t fill;
  uint64_t size[ZEST_MAX_AXES + 1];
} stored_header;

_Static_assert(sizeof(stored_header) == ZEST_ARRAY_HEADER_MAX_BYTES, "it must have no padding");

static size_t hashed_bytes(unsigned dims) {
  return offsetof(stored_header, size) + sizeof(uint64_t) * dims;
}

zest_packed_header zest_pack_array_header(const zest_array_plan *plan, const zest_params *params,
                                          bool with_trailer) {
  const zest_array *array = &plan->array;
  stored_header stored = {ZEST_ARRAY_MAGIC,
                          VERSION,
                          (uint8_t)array->type,
                          (uint8_t)plan->stack.type,
                          (uint8_t)array->dims,
                          (uint8_t)array->separate,
                          (uint8_t)array->layout,
                          (with_trailer ? FLAG_TRAILER : 0) |
                              (plan->widening.has_fill ? FLAG_FILL : 0),
                          .params = *params,
                          .fill = plan->widening.has_fill ? plan->widening.fill : array->fill};
  memcpy(stored.size, array->size, sizeof *array->size * array->dims);
  stored.size[array->dims] = XXH3_64bits(&stored, hashed_bytes(array->dims));
  zest_packed_header packed = {.bits = 8 * ((uint32_t)hashed_bytes(array->dims) + 8)};
  memcpy(packed.words, &stored, sizeof stored);
  return packed;
}

size_t zest_array_header_bytes(const zest_packed_header *packed) {
  uint8_t dims = ((const uint8_t *)packed->words)[offsetof(stored_header, dims)];
  return hashed_bytes((unsigned)zest_min(dims, ZEST_MAX_AXES)) + sizeof(uint64_t);
}

/* False if no writer makes this header. */
static bool interpret(const stored_header *stored, zest_array_plan *plan, zest_plan *stack) {
  const zest_params *params = &stored->params;
  zest_array array = {stored->type, stored->dims, .separate = stored->separate,
                      .layout = stored->layout,
                      .fill = stored->layout & ZEST_LAYOUT_MASKED ? stored->fill : 0};
  for (unsigned axis = 0; axis < ZEST_MAX_AXES; axis++) {
    array.size[axis] = axis < array.dims ? stored->size[axis] : 1;
  }
  if (zest_plan_array(NULL, &array, false, plan) != ZEST_OK || !plan->is_stacked ||
      plan->array.separate != array.separate || !stored->carrier ||
      !zest_use_carrier(plan, stored->carrier, params->minexp >= ZEST_MIN_EXPONENT)) {
    return false;
  }
  size_t bytes = zest_type_size(array.type);
  plan->widening.has_fill = stored->flags & FLAG_FILL;
  plan->widening.fill = plan->widening.has_fill ? stored->fill : 0;
  return !stored->zero && stored->flags <= (FLAG_TRAILER | FLAG_FILL) &&
         (bytes >= 8 || !(stored->fill >> 8 * bytes)) && params->minbits <= params->maxbits &&
         params->maxprec >= 1 && params->maxprec <= ZEST_MAX_PRECISION &&
         zest_plan_shape(NULL, &plan->stack, stack) == ZEST_OK &&
         zest_plan_mode(NULL, params, stack) == ZEST_OK;
}

zest_status zest_parse_array_header(zest_stream *stream, const zest_packed_header *packed,
                                    uint64_t size, zest_array_plan *plan, zest_header *header) {
  stored_header stored;
  zest_plan stack;
  memcpy(&stored, packed->words, sizeof stored);
  ZEST_TRY(zest_check_length(stream, 8 * hashed_bytes(0), size));
  if (stored.version != VERSION) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "The array's header is of version %u; zest %s reads version %d.",
                     stored.version, zest_version(), VERSION);
  }
  unsigned dims = (unsigned)zest_min(stored.dims, ZEST_MAX_AXES);
  uint32_t bits = 8 * (uint32_t)zest_array_header_bytes(packed);
  ZEST_TRY(zest_check_length(stream, bits, size));
  if (stored.size[dims] != XXH3_64bits(&stored, hashed_bytes(dims))) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "The array's header is damaged: its hash does not match.");
  }
  if (!interpret(&stored, plan, &stack)) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "The array's header has a type, a shape or a mode that zest %s does not know.",
                     zest_version());
  }
  *header = (zest_header){plan->stack, stored.params, bits, stored.flags & FLAG_TRAILER,
                          .min_size = zest_whole_bytes(bits + zest_fewest_bits(&stack))};
  return ZEST_OK;
}

zest_status zest_read_array_header(zest_stream *stream, const void *buffer, size_t size,
                                   zest_array *array, zest_header *header) {
  ZEST_REQUIRE(stream, array);
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  zest_packed_header packed = {0};
  zest_header unwanted;
  header = header ? header : &unwanted;
  ZEST_TRY(zest_move(stream, packed.words, buffer, zest_min(size, ZEST_ARRAY_HEADER_MAX_BYTES)));
  if (zest_starts_array(&packed, size)) {
    zest_array_plan plan;
    ZEST_TRY(zest_parse_array_header(stream, &packed, size, &plan, header));
    *array = plan.array;
  } else {
    ZEST_TRY(zest_parse_header(stream, &packed, size, header));
    *array = zest_array_of_field(&header->field);
  }
  return ZEST_OK;
}
