/* zest: fast compression of floating-point and integer arrays in the zfp format.
 *
 *   zest_stream *stream = zest_stream_open();
 *   zest_stream_set_rate(stream, 8.0);
 *   zest_field field = zest_field_3d(ZEST_FLOAT, nx, ny, nz);
 *   size_t capacity = zest_compress_bound(stream, &field);
 *   zest_result result;
 *   zest_status status = zest_compress(stream, &field, data, buffer, capacity, &result);
 *   status = zest_decompress(stream, &field, data, buffer, result.size, NULL);
 *
 * The library never prints, exits or aborts. Nothing is read or written outside the sizes given,
 * and buffers need no alignment. A stream serves one thread at a time; separate streams share
 * nothing mutable. Members named `reserved` must be zero: start from `{0}` or a constructor. */
#ifndef ZEST_H
#define ZEST_H

#include <stddef.h>
#include <stdint.h>

#define ZEST_VERSION_MAJOR 1
#define ZEST_VERSION_MINOR 1
#define ZEST_VERSION_PATCH 0

#define ZEST_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is loaded, as "major.minor.patch". */
ZEST_API const char *zest_version(void);

/* ---- Outcomes ---- */

typedef enum zest_status {
  ZEST_OK = 0,
  ZEST_ERROR_ARGUMENT = 1,    /* a null pointer, an empty shape, a meaningless setting */
  ZEST_ERROR_LIMIT = 2,       /* beyond what the format or 64-bit sizes can express */
  ZEST_ERROR_CAPACITY = 3,    /* the output buffer is too small; the result has the size needed */
  ZEST_ERROR_TRUNCATED = 4,   /* the stream, or a trailer that it promises, is cut short */
  ZEST_ERROR_CORRUPT = 5,     /* a header or trailer is not valid, or disagrees with the stream */
  ZEST_ERROR_MISMATCH = 6,    /* the header describes another field than the caller's */
  ZEST_ERROR_CHECKSUM = 7,    /* the stored checksum does not match */
  ZEST_ERROR_UNAVAILABLE = 8, /* the policy's module or device is missing */
  ZEST_ERROR_UNSUPPORTED = 9, /* this call cannot serve these settings or this kind of memory */
  ZEST_ERROR_MEMORY = 10,     /* out of host or device memory */
  ZEST_ERROR_DEVICE = 11,     /* the GPU runtime reported a failure */
  ZEST_ERROR_IO = 12          /* a file could not be read or written */
} zest_status;

/* The stream is valid, but does not hold what the caller may expect. */
typedef enum zest_warning {
  ZEST_WARNING_NONFINITE = 1,          /* a NaN or an infinity was coded as zero */
  ZEST_WARNING_TOLERANCE = 2,          /* a value decodes with an error above the tolerance */
  ZEST_WARNING_INTEGER_RANGE = 4,      /* integers need more than 31 (int32) or 63 (int64) bits */
  ZEST_WARNING_TOLERANCE_IGNORED = 8,  /* the format has no tolerance for integers */
  ZEST_WARNING_OVERFLOW = 16,          /* a finite value decodes as an infinity */
  ZEST_WARNING_DECODES_AS_FILL = 32,   /* a valid value decodes as the declared fill value */
  ZEST_WARNING_SMALL_INTEGERS = 64,    /* the integers lie below the bits that the mode keeps */
  ZEST_WARNING_PIECE_ORIGIN = 128,     /* a piece starts inside one of its field's blocks */
  ZEST_WARNING_TRAILER_ABSENT = 256,   /* an old zfp's stream, or one that lost its trailer */
  ZEST_WARNING_LEFT_OVER = 512,        /* the blocks end before the file, and no header follows */
  ZEST_WARNING_UNDECLARED_FILL = 1024, /* a repeated extreme has set a relative tolerance */
  ZEST_WARNING_TARGET_EXCEEDED = 2048  /* a PSNR or a ratio is met by more than its margin */
} zest_warning;

typedef struct zest_result {
  uint64_t size;        /* bytes written or consumed, from the start of the buffer */
  uint64_t bits;        /* bits of header and blocks, without padding or trailer */
  uint32_t status;      /* a zest_status; the only report of an asynchronous call's outcome */
  uint32_t warnings;    /* zest_warning bits */
  uint64_t reserved[5]; /* the library's own: a GPU may leave anything here */
} zest_result;

/* Fixed sentences. A warning's sentence names its cause and the remedy. */
ZEST_API const char *zest_status_message(zest_status status);
ZEST_API const char *zest_warning_message(zest_warning warning);

/* ---- Fields ---- */

typedef enum zest_type {
  ZEST_INT32 = 1,
  ZEST_INT64 = 2,
  ZEST_FLOAT = 3,
  ZEST_DOUBLE = 4,
  /* These are coded only as a zest_array. A zest_field may have them to be scanned for its range or
   * a relative tolerance. */
  ZEST_INT8 = 5,
  ZEST_UINT8 = 6,
  ZEST_INT16 = 7,
  ZEST_UINT16 = 8,
  ZEST_UINT32 = 9,
  ZEST_UINT64 = 10,
  ZEST_FLOAT16 = 11,
  ZEST_BFLOAT16 = 12,
  ZEST_COMPLEX_FLOAT = 13, /* a real and an imaginary part, each bounded on its own */
  ZEST_COMPLEX_DOUBLE = 14
} zest_type;

/* The shape of an array, x first. Strides are in elements and may be negative; a stride of 0
 * stands for that of a contiguous array with x fastest. The data pointer that goes with a field
 * points at element (0, 0, 0, 0). Entries from `dims` upward are ignored. */
typedef struct zest_field {
  uint32_t type; /* a zest_type */
  uint32_t dims; /* 1 to 4 */
  uint64_t size[4];
  int64_t stride[4];
  uint64_t reserved[3];
} zest_field;

ZEST_API zest_field zest_field_1d(zest_type type, size_t nx);
ZEST_API zest_field zest_field_2d(zest_type type, size_t nx, size_t ny);
ZEST_API zest_field zest_field_3d(zest_type type, size_t nx, size_t ny, size_t nz);
ZEST_API zest_field zest_field_4d(zest_type type, size_t nx, size_t ny, size_t nz, size_t nw);

/* Bytes of one value; 0 for an unknown type. */
ZEST_API size_t zest_type_size(zest_type type);

/* Bytes of the field's values laid side by side; 0 if it is empty, invalid or too large. */
ZEST_API size_t zest_field_bytes(const zest_field *field);

/* ---- Streams: mode, execution policy and options ---- */

typedef struct zest_stream zest_stream;

/* A new stream is reversible and serial, and writes a header. NULL when out of memory. */
ZEST_API zest_stream *zest_stream_open(void);
ZEST_API void zest_stream_close(zest_stream *stream);

/* The sentence that names the cause of the stream's latest error. Valid until the next call. */
ZEST_API const char *zest_stream_error(const zest_stream *stream);

/* As zest_warning_message, with any particulars that the stream has. Valid until the next call. */
ZEST_API const char *zest_stream_warning(const zest_stream *stream, zest_warning warning);

/* The four numbers behind every mode; they mean what they mean in zfp. */
typedef struct zest_params {
  uint32_t minbits;
  uint32_t maxbits;
  uint32_t maxprec;
  int32_t minexp;
} zest_params;

typedef enum zest_mode {
  ZEST_MODE_EXPERT = 1,
  ZEST_MODE_RATE = 2,
  ZEST_MODE_PRECISION = 3,
  ZEST_MODE_ACCURACY = 4,
  ZEST_MODE_REVERSIBLE = 5
} zest_mode;

/* The most that minbits, or a rate times the values of a block, may be. */
#define ZEST_MAX_MINBITS 1048576

/* A setter that fails leaves the stream as it was. The rate is in bits a value. */
ZEST_API zest_status zest_stream_set_rate(zest_stream *stream, double rate);
ZEST_API zest_status zest_stream_set_precision(zest_stream *stream, unsigned precision);
ZEST_API zest_status zest_stream_set_accuracy(zest_stream *stream, double tolerance);
ZEST_API zest_status zest_stream_set_reversible(zest_stream *stream);
ZEST_API zest_status zest_stream_set_params(zest_stream *stream, const zest_params *params);

/* Scans the field now and sets the absolute tolerance `fraction` x (max - min) of its valid values,
 * which is also stored in `tolerance` unless that is NULL. */
ZEST_API zest_status zest_stream_set_relative_accuracy(zest_stream *stream, double fraction,
                                                       const zest_field *field, const void *data,
                                                       double *tolerance);

/* For a field that comes in parts: after the call above on the first, adds another's values. */
ZEST_API zest_status zest_stream_extend_relative_accuracy(zest_stream *stream,
                                                          const zest_field *part, const void *data,
                                                          double *tolerance);

/* Beside a tolerance t, lets each value x move by t + `fraction` |x|, and implies the fit. The
 * fraction is below 1, and 0 withdraws it. */
ZEST_API zest_status zest_stream_set_pointwise(zest_stream *stream, double fraction);

/* The parameters of a fit to a tolerance follow from the largest magnitude among the field's valid
 * values. zest_compress finds that if it writes a header. Other calls take it from here, or else
 * from the range that a relative tolerance or a target has seen. A value well above it is an error,
 * and each doubling of it costs a bit a block. A negative number withdraws it. */
ZEST_API zest_status zest_stream_set_magnitude(zest_stream *stream, double largest);

typedef enum zest_target {
  ZEST_TARGET_PSNR = 1, /* zfp's, 20 log10((max - min) / (2 RMSE)); met by at most 0.5 dB more */
  ZEST_TARGET_RATIO = 2 /* raw bytes to those of the whole stream; met by at most 5% more */
} zest_target;

/* Turns the fit on, searches now for a tolerance at which the field meets `goal`, and sets that as
 * a relative tolerance would be. Set the options and the fill value first, since they count. A goal
 * that no tolerance meets is ZEST_ERROR_LIMIT. */
ZEST_API zest_status zest_stream_set_target(zest_stream *stream, zest_target target, double goal,
                                            const zest_field *field, const void *data,
                                            double *tolerance);

/* Gives a field's slab of this number, as zest_writer_next would take it. The data must last until
 * the next call. Slabs are asked for in order from 0, and several times over. */
typedef zest_status zest_slab_source(void *user, uint64_t number, zest_field *slab,
                                     const void **data);

/* The same for a field that comes in slabs. How it is cut makes no difference to the tolerance. */
ZEST_API zest_status zest_stream_set_target_in_slabs(zest_stream *stream, zest_target target,
                                                     double goal, const zest_field *field,
                                                     zest_slab_source *source, void *user,
                                                     double *tolerance);

/* The parameters that the stream's mode gives for this field, and the mode that parameters spell.
 */
ZEST_API zest_status zest_stream_params(zest_stream *stream, const zest_field *field,
                                        zest_params *params);
ZEST_API zest_mode zest_params_mode(const zest_params *params);

typedef enum zest_exec {
  ZEST_EXEC_SERIAL = 0,
  ZEST_EXEC_OMP = 1,
  ZEST_EXEC_CUDA = 2,
  ZEST_EXEC_HIP = 3
} zest_exec;

/* A GPU policy binds the stream to the current device and warms that device up. Data and buffers
 * may then be in device, managed, pinned or pageable memory. Synchronous calls wait for earlier
 * work on the legacy default stream and on the calling thread's own; synchronise any other first.
 * No policy ever stands in for another. */
ZEST_API zest_status zest_stream_set_execution(zest_stream *stream, zest_exec exec);
ZEST_API zest_exec zest_stream_execution(const zest_stream *stream);

/* What does the work, such as "avx2" or "NVIDIA H100 80GB HBM3". */
ZEST_API const char *zest_stream_processor(const zest_stream *stream);

typedef enum zest_option {
  ZEST_OPTION_HEADER = 1,       /* write and expect a header; default 1 */
  ZEST_OPTION_THREADS = 2,      /* OpenMP threads; default 0, as many as OpenMP offers */
  ZEST_OPTION_CHUNK = 3,        /* blocks that an OpenMP thread takes at once; default 0, chosen */
  ZEST_OPTION_INDEX = 4,        /* store a block index at variable rate; default 0 */
  ZEST_OPTION_CHECKSUM = 5,     /* store a checksum, of this zest_checksum; default 0 */
  ZEST_OPTION_KEEP_MISSING = 6, /* NaN and infinities come back exactly; default 0 */
  ZEST_OPTION_EXPECT_TRAILER = 7, /* decoding fails without a trailer; default 0 */
  ZEST_OPTION_DEVICE_MEMORY = 8,  /* most bytes of GPU memory to work in; default 256 MiB */
  ZEST_OPTION_TIMING = 9,         /* time transfers and kernels apart; default 0 */
  ZEST_OPTION_FIT = 10,           /* a zest_fit_effort, for a tolerance or a rate; default 0 */
  /* Missing values are kept, none is found, and no header can tell a reader so: 1, the default,
   * still writes a trailer, so that one can be expected. */
  ZEST_OPTION_EMPTY_TRAILER = 11,
  /* With a tolerance, no value decodes below zero, and none may be; implies the fit; default 0. */
  ZEST_OPTION_NON_NEGATIVE = 12
} zest_option;

/* Both kinds detect the same damage, and decoding verifies whichever is stored. */
typedef enum zest_checksum {
  ZEST_CHECKSUM_OFF = 0,
  ZEST_CHECKSUM_CHAINED = 1, /* one hash of the whole stream, which every release reads */
  ZEST_CHECKSUM_PARALLEL = 2 /* faster on a GPU and on several threads; read from zest 1.1 */
} zest_checksum;

/* A fitted encoder checks each block's true error, and so needs fewer bits for a tolerance, or errs
 * less at a rate. Every zfp reader decodes its streams. Later releases may make them smaller. */
typedef enum zest_fit_effort {
  ZEST_FIT_OFF = 0,
  ZEST_FIT_FAST = 1,
  ZEST_FIT_THOROUGH = 2 /* on the CPU only */
} zest_fit_effort;

ZEST_API zest_status zest_stream_set_option(zest_stream *stream, zest_option option, int64_t value);

/* The option's value, or -1 for an unknown one. */
ZEST_API int64_t zest_stream_option(const zest_stream *stream, zest_option option);

/* Declares that `*value`, of this type, marks missing data, and turns ZEST_OPTION_KEEP_MISSING on.
 * Values match bit for bit. For complex values, declare the type of their parts. NULL withdraws the
 * declaration. */
ZEST_API zest_status zest_stream_set_fill(zest_stream *stream, zest_type type, const void *value);

/* Seconds spent since the stream was opened, while ZEST_OPTION_TIMING was on. On a GPU, transfers
 * and kernels overlap; on the CPU all coding counts as kernels. */
typedef struct zest_timing {
  double setup;
  double transfers;
  double kernels;
  double reserved[5];
} zest_timing;

ZEST_API zest_status zest_stream_timing(const zest_stream *stream, zest_timing *timing);

/* ---- Whole fields ---- */

/* Bytes that always suffice, header and trailer included. At fixed rate with no trailer this is the
 * exact size. 0 on error. */
ZEST_API size_t zest_compress_bound(zest_stream *stream, const zest_field *field);

/* Output is padded with zeros to 8 bytes. A buffer below the bound works if the result fits;
 * otherwise the status is ZEST_ERROR_CAPACITY and `result->size` is the size needed. `result` may
 * be NULL in every synchronous call. */
ZEST_API zest_status zest_compress(zest_stream *stream, const zest_field *field, const void *data,
                                   void *buffer, size_t capacity, zest_result *result);

/* Follows the stream's header, if it has one, without changing the settings. Input need not be
 * padded; `result->size` below `size` means that bytes are left over. Only the field's own elements
 * are written; after an error their values are unspecified. */
ZEST_API zest_status zest_decompress(zest_stream *stream, const zest_field *field, void *data,
                                     const void *buffer, size_t size, zest_result *result);

typedef struct zest_range {
  double min; /* of the valid values; both 0 if there are none */
  double max;
  uint64_t missing; /* NaN, infinities and the declared fill value */
  uint64_t reserved[5];
} zest_range;

ZEST_API zest_status zest_field_range(zest_stream *stream, const zest_field *field,
                                      const void *data, zest_range *range);

/* ---- Headers ---- */

#define ZEST_HEADER_MAX_BYTES 19

typedef struct zest_header {
  zest_field field;
  zest_params params;
  uint32_t bits;             /* where the first block starts: 96 or 148 */
  uint32_t promises_trailer; /* the mode is in its long form although the short one would do */
  uint64_t min_size;         /* a stream of fewer bytes cannot hold this field */
  uint64_t reserved[4];
} zest_header;

/* Needs only the first ZEST_HEADER_MAX_BYTES. Compare `min_size` with the stream's real size before
 * allocating the field: a header can claim any shape. */
ZEST_API zest_status zest_read_header(zest_stream *stream, const void *buffer, size_t size,
                                      zest_header *header);

/* Writes the header at the start of `buffer`, filling its last byte with zeros. The first block
 * starts at bit `result->bits`. */
ZEST_API zest_status zest_write_header(zest_stream *stream, const zest_field *field,
                                       int promise_trailer, void *buffer, size_t capacity,
                                       zest_result *result);

/* ---- Pieces: a stream written or read a slab at a time ---- */

/* What follows a stream: a block index, missing values, a checksum. The calls above handle it by
 * themselves; callers that work in pieces hold it as an object. */
typedef struct zest_trailer zest_trailer;

typedef enum zest_piece_flag {
  /* Decoding: `size` may be overstated, so no byte after the piece's last one may be read. In
   * device memory `size` may be overstated only if the bound fits. */
  ZEST_PIECE_SIZE_IS_BOUND = 1
} zest_piece_flag;

/* A piece is a box of the whole field whose blocks are consecutive in the stream: usually a slab
 * along the slowest axis, starting at a multiple of 4. The field passed with it has the box's size,
 * and the data pointer is the box's first element. */
typedef struct zest_piece {
  uint64_t bit;          /* where in the buffer the piece's first block starts */
  zest_trailer *trailer; /* gathers or supplies what concerns this piece; may be NULL */
  uint64_t origin[4];    /* where the box lies in the whole field; a trailer needs it */
  uint32_t flags;        /* zest_piece_flag bits */
  uint32_t reserved[7];
} zest_piece;

/* Codes blocks only, in the stream's mode. Bits before `piece->bit` are kept, the last byte is
 * filled with zeros, and no later byte is touched. `result->bits` counts the piece's bits alone. */
ZEST_API zest_status zest_compress_piece(zest_stream *stream, const zest_field *field,
                                         const void *data, void *buffer, size_t capacity,
                                         const zest_piece *piece, zest_result *result);

/* Decodes in the stream's mode, and puts back the missing values that `piece->trailer` holds. */
ZEST_API zest_status zest_decompress_piece(zest_stream *stream, const zest_field *field, void *data,
                                           const void *buffer, size_t size, const zest_piece *piece,
                                           zest_result *result);

/* Finds the piece's length without decoding it, and adds its blocks to the index of
 * `piece->trailer`, if given. This is how an existing stream gets an index. */
ZEST_API zest_status zest_index_piece(zest_stream *stream, const zest_field *field,
                                      const void *buffer, size_t size, const zest_piece *piece,
                                      zest_result *result);

/* An empty trailer for a whole field, which will hold what the stream's options ask for. */
ZEST_API zest_status zest_trailer_open(zest_stream *stream, const zest_field *field,
                                       zest_trailer **trailer);
ZEST_API void zest_trailer_close(zest_trailer *trailer);

/* Adds the stream's next bytes, in host memory, to the checksum. Pass everything before the
 * trailer, header and padding included, in order, before writing or verifying. */
ZEST_API zest_status zest_trailer_hash(zest_stream *stream, zest_trailer *trailer,
                                       const void *bytes, size_t size);

/* Carries what one process has gathered to another, where it is merged, in any order. With too
 * small a buffer (NULL and 0 will do), export reports the size needed. These bytes are for
 * exchange between equal versions, not for storage. A trailer that was read exports only its
 * missing values, which is how they pass into a new trailer. */
ZEST_API zest_status zest_trailer_export(zest_stream *stream, const zest_trailer *trailer,
                                         void *buffer, size_t capacity, zest_result *result);
ZEST_API zest_status zest_trailer_merge(zest_stream *stream, zest_trailer *trailer,
                                        const void *buffer, size_t size);

/* Writes the bytes that follow a stream of `stream_bits` bits, once that is padded to 8 bytes.
 * With too small a buffer it reports the size needed. */
ZEST_API zest_status zest_trailer_write(zest_stream *stream, zest_trailer *trailer,
                                        uint64_t stream_bits, void *buffer, size_t capacity,
                                        zest_result *result);

#define ZEST_FOOTER_BYTES 32

/* Given the last ZEST_FOOTER_BYTES of a file, the size of the trailer that ends there, or 0. */
ZEST_API uint64_t zest_trailer_size(const void *footer);

/* Loads a trailer from the host memory at `buffer`, where it starts, and checks that it belongs to
 * this field in the stream's mode. The bytes are copied. */
ZEST_API zest_status zest_trailer_read(zest_stream *stream, const zest_field *field,
                                       const void *buffer, size_t size, zest_trailer **trailer);

/* Compares the stored checksum, if there is one, with the bytes given to zest_trailer_hash. */
ZEST_API zest_status zest_trailer_verify(zest_stream *stream, zest_trailer *trailer);

typedef struct zest_trailer_info {
  uint64_t stream_bits;
  uint64_t index_bytes;   /* 0 if there is no index */
  uint64_t missing_bytes; /* 0 if there is no list of missing values */
  uint64_t missing_values;
  uint32_t has_checksum; /* a zest_checksum */
  uint32_t reserved[7];
} zest_trailer_info;

/* Describes a trailer that has been read or written. */
ZEST_API zest_status zest_trailer_describe(const zest_trailer *trailer, zest_trailer_info *info);

/* ---- Regions: a box out of a stream ---- */

typedef struct zest_region {
  uint64_t origin[4]; /* the box's first element in the whole field */
  zest_field box;     /* its type and size, and the strides of the array that receives it */
  /* NULL: the buffer holds a whole stream, as for zest_decompress. Otherwise see below. */
  const struct zest_window *window;
  uint64_t reserved[3];
} zest_region;

/* For a caller that has read the header and trailer itself and holds only part of the stream. The
 * mode is then the stream's. */
typedef struct zest_window {
  uint64_t first_block_bit;    /* the header's length in bits, or 0 */
  uint64_t offset;             /* the byte of the stream that the buffer starts with */
  const zest_trailer *trailer; /* needed, with an index, at variable rate */
  uint64_t reserved[5];
} zest_window;

/* Decodes one box of `field` into `data`, in time proportional to the box at fixed rate or with an
 * index; otherwise the stream is walked first. A checksum is not verified. */
ZEST_API zest_status zest_decompress_region(zest_stream *stream, const zest_field *field,
                                            const zest_region *region, void *data,
                                            const void *buffer, size_t size);

/* The bytes [*begin, *end) of the stream that a region with a window needs. */
ZEST_API zest_status zest_locate_region(zest_stream *stream, const zest_field *field,
                                        const zest_region *region, uint64_t *begin, uint64_t *end);

/* ---- Readers and writers: a whole stream in a file, a slab at a time ----
 *
 * They handle the header and the trailer, and hold little more than one slab's bytes, the index and
 * the missing values. A slab is a box whose blocks come next in the stream: usually the whole field
 * with its slowest axis cut to a multiple of 4, or to what is left. Slabs may be in any memory that
 * the stream's policy can reach. The stream must stay open, and is where errors are explained. */

#define ZEST_SIZE_UNKNOWN UINT64_MAX

/* A file, as callbacks on host memory. A status other than ZEST_OK becomes that of the call, and
 * errno explains a ZEST_ERROR_IO. */
typedef struct zest_io {
  void *user;
  /* Lowers `*size` to the bytes that it gave; 0 is the end. A writer uses it to move its blocks if
   * a late missing value needs a longer header, and first asks for 0 bytes. If that fails, or this
   * is NULL, it writes in order, and the longer header at once. */
  zest_status (*read)(void *user, uint64_t offset, void *to, size_t *size);
  zest_status (*write)(void *user, uint64_t offset, const void *from, size_t size);
  uint64_t start; /* the offset of the stream's first byte */
  uint64_t size;  /* a reader's bytes from there; ZEST_SIZE_UNKNOWN for a pipe, read in order */
  uint64_t reserved[3];
} zest_io;

/* A file descriptor, from where it stands. It stays the caller's to close. */
ZEST_API zest_io zest_descriptor_io(int descriptor);

typedef struct zest_summary {
  zest_params params;
  zest_trailer_info trailer; /* zeros if there is none, or none has been found yet */
  uint64_t size;             /* bytes of the stream and its trailer; 0 until the end is known */
  uint64_t left_over;        /* bytes after those */
  uint32_t warnings;         /* zest_warning bits */
  uint32_t fixed_rate;       /* every block has the same length, so that no index is needed */
  uint32_t needs_seeking;    /* a trailer may follow this pipe's blocks, too late for slabs */
  uint32_t reserved[13];
} zest_summary;

typedef struct zest_reader zest_reader;

/* With ZEST_OPTION_HEADER this fills `field`. Otherwise that and the stream's mode say what the
 * file holds. A file of known size that is too short for the field is refused here. */
ZEST_API zest_status zest_reader_open(zest_stream *stream, const zest_io *io, zest_field *field,
                                      zest_reader **reader);
ZEST_API zest_status zest_reader_describe(const zest_reader *reader, zest_summary *summary);

/* Decodes the next slab. The first verifies a checksum (from a pipe, the last does), and the last
 * checks the stream's end. After a failure, later slabs and zest_reader_close give it again. */
ZEST_API zest_status zest_reader_next(zest_reader *reader, const zest_field *slab, void *data);

/* Decodes any box, with no window, and reads only what that needs. At variable rate with no index,
 * the first call reads the whole stream, verifies it and makes one. Not for a pipe. */
ZEST_API zest_status zest_reader_region(zest_reader *reader, const zest_region *region, void *data);

/* Finds the stream's end and verifies its checksum, if it has one. Not for a pipe. */
ZEST_API zest_status zest_reader_verify(zest_reader *reader);

/* Verifies the stream and writes it to another file without decoding it, adding the index and the
 * checksum that the stream's options ask for. `summary` describes the copy. Not from a pipe. */
ZEST_API zest_status zest_reader_copy(zest_reader *reader, const zest_io *to,
                                      zest_summary *summary);

/* Slabs may be left unread. `summary` may be NULL, here and below, and so may what is closed. */
ZEST_API zest_status zest_reader_close(zest_reader *reader, zest_summary *summary);

typedef struct zest_writer zest_writer;

/* Takes the stream's mode and options as they are now. The bytes are those of zest_compress, unless
 * missing values are kept and the file cannot be read back: see zest_io. Nothing is truncated. */
ZEST_API zest_status zest_writer_open(zest_stream *stream, const zest_io *io,
                                      const zest_field *field, zest_writer **writer);

/* Codes the next slab; the last completes the stream. `decoded`, unless NULL, is laid out like
 * `data` and receives the values as they will come back. */
ZEST_API zest_status zest_writer_next(zest_writer *writer, const zest_field *slab, const void *data,
                                      void *decoded);

/* Gives the writer's first failure, or fails if slabs are missing. */
ZEST_API zest_status zest_writer_close(zest_writer *writer, zest_summary *summary);

/* ---- Arrays: any type, up to eight axes, and axes whose values are unrelated ----
 *
 * An array that a zest_field could describe, with no separate axis, is *plain*: it gets the bytes
 * of the calls above, which are zfp's. Any other gets a header of zest's own. The calls here read
 * both. */

#define ZEST_MAX_AXES 8
#define ZEST_ARRAY_HEADER_MAX_BYTES 112

/* How the user's own file held the values. zest only stores these, and not for a plain array. */
typedef enum zest_layout {
  ZEST_LAYOUT_X_FIRST = 1, /* its shape lists x first, as Fortran does and NumPy does not */
  ZEST_LAYOUT_BIG_ENDIAN = 2,
  /* It had a mask, in whose places stands the declared fill value. Such an array is never plain. */
  ZEST_LAYOUT_MASKED = 4
} zest_layout;

/* Sizes and strides are as in a zest_field, but an array may be empty or have no axes. */
typedef struct zest_array {
  uint32_t type; /* a zest_type */
  uint32_t dims; /* 0 to ZEST_MAX_AXES */
  uint64_t size[ZEST_MAX_AXES];
  int64_t stride[ZEST_MAX_AXES];
  /* Bit i says that values along axis i are unrelated. Unless the array is plain, zest adds its
   * axes of length 1 if it writes a header, and then the slowest others until at most four are
   * left. */
  uint32_t separate;
  uint32_t layout; /* zest_layout bits */
  uint64_t fill;   /* from the header of a masked array: the bits of its fill value */
  uint64_t reserved[3];
} zest_array;

/* Completes `array->separate`, and gives the parameters of the zfp field that carries the values,
 * unless `params` is NULL. */
ZEST_API zest_status zest_array_params(zest_stream *stream, zest_array *array, zest_params *params);

/* As zest_stream_set_target, with errors and raw bytes taken in the array's own type. Give either
 * `data`, or a `source` of slabs as zest_writer_next_array takes them, and NULL for the other. */
ZEST_API zest_status zest_stream_set_array_target(
    zest_stream *stream, zest_target target, double goal, const zest_array *array, const void *data,
    zest_status (*source)(void *user, uint64_t number, zest_array *slab, const void **data),
    void *user, double *tolerance);

/* As zest_compress_bound and zest_compress. */
ZEST_API size_t zest_array_bound(zest_stream *stream, const zest_array *array);
ZEST_API zest_status zest_compress_array(zest_stream *stream, const zest_array *array,
                                         const void *data, void *buffer, size_t capacity,
                                         zest_result *result);

/* Needs only the first ZEST_ARRAY_HEADER_MAX_BYTES. `header`, unless NULL, describes the zfp field
 * that carries the values, with its mode and the least size of the stream. */
ZEST_API zest_status zest_read_array_header(zest_stream *stream, const void *buffer, size_t size,
                                            zest_array *array, zest_header *header);

/* As zest_decompress if `origin` is NULL. Otherwise as zest_decompress_region, which needs a header
 * here: `array` is then the box that starts there. */
ZEST_API zest_status zest_decompress_array(zest_stream *stream, const zest_array *array,
                                           const uint64_t *origin, void *data, const void *buffer,
                                           size_t size, zest_result *result);

/* As the calls on fields, and described, verified, copied and closed by those. A slab is whole
 * along every axis up to the slowest that is not separate. That one is cut to a multiple of 4, or
 * to what is left; or else it is whole, and a slower one is cut anywhere. Axes beyond the one that
 * is cut have length 1. If no faster axis is separate and the values are real, any box will do
 * whose blocks come next. An empty array needs no slab. */
ZEST_API zest_status zest_writer_open_array(zest_stream *stream, const zest_io *io,
                                            const zest_array *array, zest_writer **writer);
ZEST_API zest_status zest_writer_next_array(zest_writer *writer, const zest_array *slab,
                                            const void *data, void *decoded);
ZEST_API zest_status zest_reader_open_array(zest_stream *stream, const zest_io *io,
                                            zest_array *array, zest_reader **reader);

/* Decodes the next slab if `origin` is NULL, and otherwise the box that starts there. */
ZEST_API zest_status zest_reader_next_array(zest_reader *reader, const zest_array *box,
                                            const uint64_t *origin, void *data);

/* ---- Memory ---- */

typedef enum zest_memory {
  ZEST_MEMORY_PINNED = 1, /* host memory that the GPU reaches directly */
  ZEST_MEMORY_DEVICE = 2
} zest_memory;

/* These need a GPU policy. zest_copy is synchronous and takes any kind of memory, on any policy. */
ZEST_API zest_status zest_allocate(zest_stream *stream, zest_memory kind, size_t size,
                                   void **memory);
ZEST_API zest_status zest_free(zest_stream *stream, void *memory);
ZEST_API zest_status zest_copy(zest_stream *stream, void *to, const void *from, size_t size);

/* ---- Asynchronous calls ----
 *
 * These enqueue work on `gpu_stream`, a cudaStream_t or hipStream_t, and neither allocate nor
 * synchronise, so they can be captured in a graph. Use one GPU stream at a time with each zest
 * stream. Every pointer to data, buffers, items and results must be one that the GPU can reach. The
 * return value covers what is known at once; the rest lands in the result's status. */

/* Sets aside the workspace that `count` such fields need in the stream's mode and options. A fixed
 * rate needs none without a checksum, kept missing values or an expected trailer. */
ZEST_API zest_status zest_stream_reserve(zest_stream *stream, const zest_field *field,
                                         size_t count);

ZEST_API zest_status zest_compress_async(zest_stream *stream, const zest_field *field,
                                         const void *data, void *buffer, size_t capacity,
                                         zest_result *result, void *gpu_stream);

/* Mode, shape and the options for an index, a checksum and missing values must be those of the
 * compression; the header and the trailer are checked against them on the device. At variable rate
 * a trailer must end where `size` does. If `compressed` is not NULL it is an earlier call's result:
 * its size replaces `size` where smaller, and its failure becomes this call's. */
ZEST_API zest_status zest_decompress_async(zest_stream *stream, const zest_field *field, void *data,
                                           const void *buffer, size_t size,
                                           const zest_result *compressed, zest_result *result,
                                           void *gpu_stream);

typedef struct zest_batch_item {
  void *data;
  void *buffer;
  uint64_t size; /* the buffer's capacity, or the stream's size */
  uint64_t reserved;
} zest_batch_item;

/* As zest_stream_reserve, for a batch whose fields differ in size or strides, though not in type or
 * dimensions. The stream keeps a copy of them. Call it again after a change of mode, options or
 * policy. It replaces earlier shapes, waits for the calls that use them, and voids the graphs that
 * captured such calls. */
ZEST_API zest_status zest_stream_reserve_shapes(zest_stream *stream, const zest_field *fields,
                                                size_t count);

/* Codes `count` fields, each to or from its own buffer, in one launch, with one result each
 * (`compressed` too). All have the shape of `field`, or if that is NULL those that were reserved.
 * They may have an index, but no checksum or kept missing values. On a CPU policy the work is done
 * before the call returns, and `gpu_stream` is ignored. */
ZEST_API zest_status zest_compress_batch(zest_stream *stream, const zest_field *field,
                                         const zest_batch_item *items, size_t count,
                                         zest_result *results, void *gpu_stream);
ZEST_API zest_status zest_decompress_batch(zest_stream *stream, const zest_field *field,
                                           const zest_batch_item *items, size_t count,
                                           const zest_result *compressed, zest_result *results,
                                           void *gpu_stream);

#ifdef __cplusplus
}
#endif

#endif
