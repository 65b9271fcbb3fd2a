/* The coders of single blocks, built once for each instruction set and width. ZEST_EXPORT names the
 * result. */
#include "serial/single/coder.h"

#include "serial/planes/encode.h"
#include "serial/single/line.h"

ZEST_INLINE zest_coding coding_of(zest_params params, bool floating, unsigned dims) {
  return (zest_coding){.width = WIDTH,
                       .dims = dims,
                       .minbits = params.minbits,
                       .maxbits = params.maxbits,
                       .maxprec = params.maxprec,
                       .minexp = params.minexp,
                       .floating = floating};
}

typedef struct analysis {
  uint32_t biased; /* or ZEST_PATTERNS */
  uint32_t planes;
  word any; /* the union of the digits; 0 also where no plane will be written */
} analysis;

ZEST_INLINE analysis analyze_lossy(const zest_coding *coding, const void *values, block *digits) {
  unsigned dims = coding->dims;
  analysis found = {0, zest_min(coding->maxprec, WIDTH), 0};
  if (coding->floating) {
    found.biased = take_finite(values, dims, digits);
    int wanted = zest_planes_wanted(exponent_of(found.biased), coding->minexp, dims);
    found.planes = found.biased ? zest_planes_coded(wanted, coding->maxprec, WIDTH) : 0;
    if (!found.planes || coding->maxbits == 1 + zest_exponent_bits(WIDTH)) {
      return found;
    }
    quantize_block(digits, dims, found.biased);
  } else {
    copy_values(digits, values, dims);
  }
  found.any = to_digits(digits, dims, LIFT_LOSSY);
  return found;
}

/* Returns the exponent with which integers give the values back, or ZEST_PATTERNS. */
ZEST_INLINE uint32_t quantize_exactly(const void *values, unsigned dims, block *integers) {
  uint32_t biased = take_finite(values, dims, integers);
  if (zest_is_tiny(exponent_of(biased), WIDTH)) {
    return ZEST_PATTERNS;
  }
  quantize_block(integers, dims, biased);
  return gives_back(integers, dims, biased, values) ? biased : ZEST_PATTERNS;
}

ZEST_INLINE analysis analyze_reversible(const zest_coding *coding, const void *values,
                                        block *digits) {
  unsigned dims = coding->dims;
  analysis found = {0};
  if (coding->floating) {
    found.biased = quantize_exactly(values, dims, digits);
    if (found.biased == ZEST_PATTERNS && !copy_ordered(digits, values, dims)) {
      return found;
    }
  } else {
    copy_values(digits, values, dims);
  }
  found.any = to_digits(digits, dims, LIFT_REVERSIBLE);
  found.planes = zest_min(WIDTH - trailing_zeros(found.any | SIGN_BIT), coding->maxprec);
  return found;
}

ZEST_INLINE void put_with_zeros(bit_writer *out, zest_block_header_code header, uint64_t zeros) {
  uint64_t length = header.length + zeros;
  if (WIDTH == 64 && UNLIKELY(length >= 64)) {
    put_word(out, header.bits);
    put(out, 0, length - 64);
  } else {
    put(out, header.bits, length);
  }
}

ZEST_INLINE uint32_t encode(zest_coding coding, const void *values, uint64_t *stage, uint64_t bit) {
  enum { READ_AHEAD = 48 }; /* of put_planes */
  bool reversible = zest_is_reversible(&coding);
  block digits;
  analysis found = reversible ? analyze_reversible(&coding, values, &digits)
                              : analyze_lossy(&coding, values, &digits);
  zest_block_header_code header =
      zest_code_block_header(&coding, WIDTH, reversible, found.biased, found.planes);
  bit_writer out = {stage, bit, 0, stage[0]};
  /* A plane takes at least a bit, so a small budget never reaches the lower ones. */
  unsigned planes = zest_min(found.planes, coding.maxbits - header.length);
  unsigned empty = WIDTH - bit_length(found.any);
  if (empty < planes && coding.dims == 1) {
    put_with_zeros(&out, header, empty);
    put_line(&out, digits.words, empty, planes, bit + coding.maxbits);
  } else if (empty < planes) {
    put(&out, header.bits, header.length);
    uint8_t string[sizeof digits + READ_AHEAD];
    make_string(&digits, coding.dims, empty, planes, string);
    put_planes(&out, string, empty, planes, bit + coding.maxbits, coding.dims);
  } else {
    put_with_zeros(&out, header, planes);
  }
  ZEST_ASSERT(out.place < ZEST_SINGLE_STAGE_WORDS);
  store_pending(&out);
  return (uint32_t)(out.bit - bit);
}

ZEST_INLINE void synthesize(const zest_coding *coding, const zest_block_header *header,
                            block *numbers, void *values) {
  unsigned dims = coding->dims;
  if (zest_is_reversible(coding)) {
    from_digits(numbers, dims, UNLIFT_REVERSIBLE);
  } else {
    from_digits(numbers, dims, UNLIFT_LOSSY);
  }
  if (!coding->floating) {
    copy_values(values, numbers, dims);
  } else if (header->as_patterns) {
    copy_ordered(values, numbers, dims);
  } else {
    dequantize_block(numbers, dims, header->exponent + zest_exponent_bias(WIDTH), values);
  }
}

ZEST_INLINE void read_block(const zest_coding *coding, single_reader *in, void *values) {
  zest_block_header header =
      zest_is_reversible(coding) ? read_header(in, coding, true) : read_header(in, coding, false);
  uint64_t planes = header.planes, plane = skip_empty_planes(in, planes);
  if (plane == planes) {
    clear_vectors(values, vectors_in(coding->dims));
    return;
  }
  block digits;
  if (coding->dims == 1) {
    read_line(in, plane, planes, digits.words);
  } else {
    read_digits(in, coding->dims, plane, planes, &digits);
  }
  synthesize(coding, &header, &digits, values);
}

ZEST_INLINE uint32_t decode(zest_coding coding, void *values, const uint8_t *buffer, uint64_t size,
                            uint64_t bit) {
  single_reader in = open_reader(&coding, buffer, size, bit);
  bool known_length = zest_is_fixed_rate(&coding) && in.least_end <= in.input_end;
  if (coding.dims == 1 && known_length && coding.maxbits <= PEEK_BITS &&
      !zest_is_reversible(&coding)) {
    in = open_short_reader(&coding, buffer, bit);
    read_block(&coding, &in, values);
    return coding.maxbits;
  }
  read_block(&coding, &in, values);
  if (known_length) {
    __asm__(""); /* a branch, so that the next block need not wait for this one's length */
    return coding.maxbits;
  }
  uint64_t end = zest_max(zest_min(position(&in), in.budget), in.least_end);
  return end <= in.input_end ? (uint32_t)(end - bit) : 0;
}

#define DEFINE_CODER(kind, floating, dims)                                                         \
  static uint32_t encode_##kind(zest_params params, const void *values, uint64_t *stage,           \
                                uint64_t bit) {                                                    \
    return encode(coding_of(params, floating, dims), values, stage, bit);                          \
  }                                                                                                \
  static uint32_t decode_##kind(zest_params params, void *values, const uint8_t *buffer,           \
                                uint64_t size, uint64_t bit) {                                     \
    return decode(coding_of(params, floating, dims), values, buffer, size, bit);                   \
  }

DEFINE_CODER(integers_1d, false, 1)
DEFINE_CODER(integers_2d, false, 2)
DEFINE_CODER(integers_3d, false, 3)
DEFINE_CODER(integers_4d, false, 4)
DEFINE_CODER(reals_1d, true, 1)
DEFINE_CODER(reals_2d, true, 2)
DEFINE_CODER(reals_3d, true, 3)
DEFINE_CODER(reals_4d, true, 4)

#define CODER(kind)                                                                                \
  { encode_##kind, decode_##kind }

const zest_single_coders ZEST_EXPORT = {
    {{CODER(integers_1d), CODER(integers_2d), CODER(integers_3d), CODER(integers_4d)},
     {CODER(reals_1d), CODER(reals_2d), CODER(reals_3d), CODER(reals_4d)}}};
