/* The sentences behind statuses and warnings. */
#include "core/stream.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *zest_version(void) {
  return VERSION_TEXT(ZEST_VERSION_MAJOR, ZEST_VERSION_MINOR, ZEST_VERSION_PATCH);
}

const char *zest_status_message(zest_status status) {
  switch (status) {
  case ZEST_OK:
    return "No error.";
  case ZEST_ERROR_ARGUMENT:
    return "An argument is not valid.";
  case ZEST_ERROR_LIMIT:
    return "The field or the mode is beyond what the format can express.";
  case ZEST_ERROR_CAPACITY:
    return "The output buffer is too small.";
  case ZEST_ERROR_TRUNCATED:
    return "The stream is cut short.";
  case ZEST_ERROR_CORRUPT:
    return "The stream is damaged: its header, blocks and trailer do not agree.";
  case ZEST_ERROR_MISMATCH:
    return "The stream was written for another field or mode.";
  case ZEST_ERROR_CHECKSUM:
    return "The checksum does not match: the stream is damaged.";
  case ZEST_ERROR_UNAVAILABLE:
    return "The execution policy is not available.";
  case ZEST_ERROR_UNSUPPORTED:
    return "This call cannot serve these settings or this kind of memory.";
  case ZEST_ERROR_MEMORY:
    return "Out of memory.";
  case ZEST_ERROR_DEVICE:
    return "The GPU runtime reported a failure.";
  case ZEST_ERROR_IO:
    return "The file could not be read or written.";
  }
  return "Unknown status.";
}

const char *zest_warning_message(zest_warning warning) {
  switch (warning) {
  case ZEST_WARNING_NONFINITE:
    return "NaN or infinite values were coded as zero; keep missing values, or use reversible "
           "mode, to get them back.";
  case ZEST_WARNING_TOLERANCE:
    return "Some values decode with an error above the tolerance, usually beside a much larger "
           "value; declare the fill value if there is one, change the tolerance, or use reversible "
           "mode.";
  case ZEST_WARNING_INTEGER_RANGE:
    return "Some integers need more than 31 (int32) or 63 (int64) bits and can wrap around in a "
           "lossy mode; scale them down, or use reversible mode.";
  case ZEST_WARNING_TOLERANCE_IGNORED:
    return "The format has no tolerance for integers, so it was ignored; use reversible mode to "
           "keep them exactly, or fixed precision to save space.";
  case ZEST_WARNING_OVERFLOW:
    return "Some values near the largest finite number decode as infinity; declare the fill value "
           "if there is one, scale them down, or use reversible mode.";
  case ZEST_WARNING_DECODES_AS_FILL:
    return "Some valid values decode as the fill value, and will look missing; choose a fill value "
           "far from the data, or use reversible mode.";
  case ZEST_WARNING_SMALL_INTEGERS:
    return "The integers all decode as zero, since a lossy mode keeps only the top bits of their "
           "type; shift them up, or use reversible mode.";
  case ZEST_WARNING_PIECE_ORIGIN:
    return "The piece does not start at a multiple of 4, so its blocks are not those of the whole "
           "field; cut the field at multiples of 4, or code each part as a field of its own.";
  case ZEST_WARNING_TRAILER_ABSENT:
    return "The header's mode is in the form that announces a trailer, but none follows; that is "
           "harmless if zfp 0.5.3 or older wrote the stream, and otherwise it is cut short.";
  case ZEST_WARNING_LEFT_OVER:
    return "Something is left over after the blocks, so the values may be wrong: the stream may be "
           "damaged, be read with the wrong type, shape or mode, have only part of a header, or "
           "come from a zfp built with ZFP_WITH_TIGHT_ERROR.";
  case ZEST_WARNING_UNDECLARED_FILL:
    return "A repeated value far from the rest sets a relative tolerance that wipes them out; if "
           "it "
           "marks missing data, declare it as the fill value.";
  case ZEST_WARNING_TARGET_EXCEEDED:
    return "No tolerance was found that comes close to the PSNR or the ratio, so it is met by more "
           "than the usual margin; give a tolerance instead, or use reversible mode.";
  }
  return "Unknown warning.";
}

const char *zest_stream_warning(const zest_stream *stream, zest_warning warning) {
  if (stream && warning == ZEST_WARNING_TARGET_EXCEEDED && stream->relative.excess_warning[0]) {
    return stream->relative.excess_warning;
  }
  return stream && warning == ZEST_WARNING_UNDECLARED_FILL && stream->relative.warning[0]
             ? stream->relative.warning
             : zest_warning_message(warning);
}

const char *zest_stream_error(const zest_stream *stream) {
  if (!stream) {
    return "The stream is NULL.";
  }
  return stream->error[0] ? stream->error : zest_status_message(ZEST_OK);
}

void zest_set_error(zest_stream *stream, const char *format, ...) {
  if (stream) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(stream->error, sizeof stream->error, format, arguments);
    va_end(arguments);
  }
}

zest_status zest_explain(zest_stream *stream, zest_status status) {
  char *known = stream->context.error;
  if (status != ZEST_OK) {
    zest_set_error(stream, "%s", known[0] ? known : zest_status_message(status));
    known[0] = '\0';
  }
  return status;
}

zest_status zest_check_capacity(zest_stream *stream, uint64_t needed, uint64_t capacity) {
  if (needed > capacity) {
    return ZEST_FAIL(stream, ZEST_ERROR_CAPACITY,
                     "The output needs %" PRIu64 " bytes, but the buffer has %" PRIu64 ".", needed,
                     capacity);
  }
  return ZEST_OK;
}

zest_status zest_check_length(zest_stream *stream, uint64_t bits, uint64_t size) {
  if (zest_whole_bytes(bits) > size) {
    return ZEST_FAIL(stream, ZEST_ERROR_TRUNCATED,
                     "The stream is cut short: it has %" PRIu64 " bytes and needs at least %" PRIu64
                     ".",
                     size, zest_whole_bytes(bits));
  }
  return ZEST_OK;
}
