#include "round_trip.h"

#include <math.h>

round_trip reference_trip(const sample *given) {
  const zest_field *field = &given->values.field;
  round_trip trip = {.stream = new_blob(zest_compress_bound(reference, field)),
                     .decoded = new_array(*field)};
  CHECK_OK(zest_compress(reference, field, array_data(&given->values), trip.stream.bytes,
                         trip.stream.size, &trip.result));
  trip.stream.size = trip.result.status ? 0 : trip.result.size;
  CHECK_OK(zest_decompress(reference, field, array_data(&trip.decoded), trip.stream.bytes,
                           trip.stream.size, NULL));
  return trip;
}

void free_trip(round_trip *trip) {
  free(trip->stream.bytes);
  free_array(&trip->decoded);
}

blob subject_compress(sample *given, size_t capacity, zest_result *result) {
  const array *values = &given->values;
  note("; compress");
  placed data = place_array(&given->random, values, ANY_MEMORY);
  placed buffer = place_empty(&given->random, capacity, ANY_MEMORY);
  zest_status status = zest_compress(subject, &values->field, data.bytes + values->first,
                                     buffer.bytes, capacity, result);
  CHECK(result->status == status);
  blob written = new_blob(capacity);
  blob input = new_blob(data.size);
  take_back(&buffer, written.bytes);
  take_back(&data, input.bytes);
  CHECK(same_blobs(input, values->memory));
  free(input.bytes);
  return written;
}

zest_result subject_decompress(sample *given, blob stream, array *decoded) {
  array output = new_array(given->values.field);
  note("; decompress %zu bytes", stream.size);
  placed data = place_array(&given->random, &output, ANY_MEMORY);
  placed buffer = place(&given->random, stream, 1, ANY_MEMORY);
  zest_result result;
  zest_status status = zest_decompress(subject, &output.field, data.bytes + output.first,
                                       buffer.bytes, stream.size, &result);
  CHECK(result.status == status);
  take_back(&buffer, NULL);
  take_back(&data, output.memory.bytes);
  if (decoded) {
    *decoded = output;
  } else {
    free_array(&output);
  }
  return result;
}

round_trip subject_trip(sample *given) {
  round_trip trip;
  trip.stream =
      subject_compress(given, zest_compress_bound(subject, &given->values.field), &trip.result);
  trip.stream.size = CHECK_OK(trip.result.status) ? trip.result.size : 0;
  CHECK_OK(subject_decompress(given, trip.stream, &trip.decoded).status);
  return trip;
}

void check_decoding(sample *given, const round_trip *trip, blob stream, size_t size) {
  array decoded;
  zest_result result = subject_decompress(given, stream, &decoded);
  if (CHECK_OK(result.status)) {
    CHECK(same_blobs(decoded.memory, trip->decoded.memory));
    CHECK(result.size == size);
    CHECK(result.bits == trip->result.bits);
    CHECK(result.warnings == 0);
  }
  free_array(&decoded);
}

double largest_error(const sample *given, const array *decoded) {
  double largest = 0;
  for (uint64_t place = 0; place < decoded->count; place++) {
    double error = fabs(number_at(&given->values, place) - number_at(decoded, place));
    if (!(error <= largest) && !is_missing(given, place)) {
      largest = isnan(error) ? INFINITY : error;
    }
  }
  return largest;
}

bool keeps_bound(const sample *given, const array *decoded, double tolerance) {
  for (uint64_t place = 0; place < decoded->count; place++) {
    double value = number_at(&given->values, place), back = number_at(decoded, place);
    bool within = fabs(value - back) <= tolerance + given->settings.pointwise * fabs(value) &&
                  !(given->settings.non_negative && back < 0);
    if (!within && !is_missing(given, place)) {
      return false;
    }
  }
  return true;
}

static bool outside_lossy_range(const array *values, uint64_t place) {
  uint64_t top_two = bits_at(values, place) >> (8 * values->value_bytes - 2);
  return top_two == 1 || top_two == 2;
}

static bool reads_as_fill(const sample *given, const array *decoded, uint64_t place) {
  uint64_t bits = bits_at(decoded, place), sign = (uint64_t)1 << (8 * decoded->value_bytes - 1);
  bool both_zero = is_floating(decoded->field.type) && (bits | given->settings.fill | sign) == sign;
  return given->settings.has_fill && (bits == given->settings.fill || both_zero) &&
         bits != bits_at(&given->values, place);
}

static unsigned stream_bit(const round_trip *trip, uint64_t bit) {
  return trip->stream.bytes[bit / 8] >> bit % 8 & 1;
}

static bool blocks_are_all_zeros(const sample *given, const round_trip *trip) {
  enum { MODE_BIT = 84, SHORT_HEADER_BITS = 96, LONG_HEADER_BITS = 148 };
  uint64_t bit = given->settings.no_header ? 0 : LONG_HEADER_BITS;
  for (uint64_t mode_bit = MODE_BIT; bit && mode_bit < SHORT_HEADER_BITS; mode_bit++) {
    bit = stream_bit(trip, mode_bit) ? bit : SHORT_HEADER_BITS;
  }
  while (bit < trip->result.bits && !stream_bit(trip, bit)) {
    bit++;
  }
  return bit == trip->result.bits;
}

static bool wipes_integers(const sample *given, const zest_params *params, const round_trip *trip) {
  unsigned width = 8 * (unsigned)given->values.value_bytes;
  bool had_any = false, has_any = false;
  for (uint64_t place = 0; place < given->values.count; place++) {
    had_any |= !is_missing(given, place) && bits_at(&given->values, place);
    has_any |= !is_missing(given, place) && bits_at(&trip->decoded, place);
  }
  return had_any && !has_any && (params->maxprec < width || params->maxbits < width) &&
         blocks_are_all_zeros(given, trip);
}

/* The warnings that the values call for, worked out from what was decoded. */
static uint32_t due_warnings(const sample *given, const zest_params *params,
                             const round_trip *trip) {
  const settings *chosen = &given->settings;
  const array *decoded = &trip->decoded;
  bool floating = is_floating(decoded->field.type);
  bool accuracy = chosen->mode == ZEST_MODE_ACCURACY;
  uint32_t due = 0;
  for (uint64_t place = 0; place < decoded->count; place++) {
    if (is_missing(given, place)) {
      due |= chosen->keep_missing ? 0 : ZEST_WARNING_NONFINITE;
      continue;
    }
    due |= !floating && outside_lossy_range(&given->values, place) ? ZEST_WARNING_INTEGER_RANGE : 0;
    due |= isinf(number_at(decoded, place)) ? ZEST_WARNING_OVERFLOW : 0;
    due |= reads_as_fill(given, decoded, place) ? ZEST_WARNING_DECODES_AS_FILL : 0;
  }
  if (!floating) {
    due |= wipes_integers(given, params, trip) ? ZEST_WARNING_SMALL_INTEGERS : 0;
    return due | (accuracy || params->minexp > -1074 ? ZEST_WARNING_TOLERANCE_IGNORED : 0);
  }
  double tolerance = accuracy ? chosen->number : ldexp(1, params->minexp);
  if ((accuracy || zest_params_mode(params) == ZEST_MODE_ACCURACY) &&
      !keeps_bound(given, decoded, tolerance)) {
    due |= ZEST_WARNING_TOLERANCE;
  }
  return due;
}

bool keeps_missing_values(const sample *given, const array *decoded) {
  for (uint64_t place = 0; place < decoded->count; place++) {
    if (is_missing(given, place) && bits_at(decoded, place) != bits_at(&given->values, place)) {
      return false;
    }
  }
  return true;
}

/* The fit also warns of a block that only zest decodes within the bound, since zfp wipes it. */
static uint32_t optional_warnings(const sample *given) {
  double least = given->values.value_bytes == 4 ? 0x1p-120 : 0x1p-1013;
  for (uint64_t place = 0; place < given->values.count && fits_to_bound(given); place++) {
    double magnitude = fabs(number_at(&given->values, place));
    if (magnitude > 0 && magnitude < least) {
      return ZEST_WARNING_TOLERANCE;
    }
  }
  return 0;
}

/* A fit with no stated magnitude has its parameters only in the header. */
static zest_params params_of(const sample *given, const round_trip *trip) {
  zest_header header = {0};
  if (fits_to_bound(given) && !given->settings.has_magnitude) {
    CHECK_OK(zest_read_header(reference, trip->stream.bytes, trip->stream.size, &header));
  } else {
    CHECK_OK(zest_stream_params(subject, &given->values.field, &header.params));
  }
  return header.params;
}

static void check_promises(const sample *given, const round_trip *trip) {
  zest_params params = params_of(given, trip);
  if (params.minexp >= -1074) {
    uint32_t due = due_warnings(given, &params, trip);
    CHECK(trip->result.warnings == due ||
          trip->result.warnings == (due | optional_warnings(given)));
    CHECK(!given->settings.keep_missing || keeps_missing_values(given, &trip->decoded));
  } else if (zest_params_mode(&params) == ZEST_MODE_REVERSIBLE) {
    CHECK(trip->result.warnings == 0);
    CHECK(same_blobs(trip->decoded.memory, given->values.memory));
  }
}

void check_round_trip(sample *given) {
  const settings *chosen = &given->settings;
  round_trip trip = reference_trip(given);
  check_promises(given, &trip);
  size_t size = trip.stream.size;
  size_t bound = zest_compress_bound(subject, &given->values.field);
  CHECK(size % 8 == 0 && size <= bound);
  CHECK(chosen->mode != ZEST_MODE_RATE || chosen->keep_missing || size == bound);

  zest_result result;
  blob written = subject_compress(given, one_in(&given->random, 2) ? size : bound, &result);
  if (CHECK_OK(result.status) && CHECK(result.size == size)) {
    CHECK(same_blobs((blob){written.bytes, size}, trip.stream));
    CHECK(is_untouched(written.bytes + size, written.size - size));
    CHECK(result.bits == trip.result.bits);
    CHECK(result.warnings == trip.result.warnings);
  }
  free(written.bytes);

  if (!has_trailer(&trip) && one_in(&given->random, 2)) {
    size = whole_bytes(trip.result.bits);
  }
  check_decoding(given, &trip, (blob){trip.stream.bytes, size}, size);
  free_trip(&trip);
}
