! zest.h in Fortran: the same names, arguments and meanings. Streams, trailers, readers and
! writers are type(c_ptr). Programs use the module zest, which adds the calls on Fortran arrays.
module zest_c
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: ZEST_OK = 0, ZEST_ERROR_ARGUMENT, ZEST_ERROR_LIMIT, ZEST_ERROR_CAPACITY, &
      ZEST_ERROR_TRUNCATED, ZEST_ERROR_CORRUPT, ZEST_ERROR_MISMATCH, ZEST_ERROR_CHECKSUM, &
      ZEST_ERROR_UNAVAILABLE, ZEST_ERROR_UNSUPPORTED, ZEST_ERROR_MEMORY, ZEST_ERROR_DEVICE, &
      ZEST_ERROR_IO
    enumerator :: ZEST_WARNING_NONFINITE = 1, ZEST_WARNING_TOLERANCE = 2, &
      ZEST_WARNING_INTEGER_RANGE = 4, ZEST_WARNING_TOLERANCE_IGNORED = 8, &
      ZEST_WARNING_OVERFLOW = 16, ZEST_WARNING_DECODES_AS_FILL = 32, &
      ZEST_WARNING_SMALL_INTEGERS = 64, ZEST_WARNING_PIECE_ORIGIN = 128, &
      ZEST_WARNING_TRAILER_ABSENT = 256, ZEST_WARNING_LEFT_OVER = 512, &
      ZEST_WARNING_UNDECLARED_FILL = 1024, ZEST_WARNING_TARGET_EXCEEDED = 2048
    enumerator :: ZEST_INT32 = 1, ZEST_INT64, ZEST_FLOAT, ZEST_DOUBLE, ZEST_INT8, ZEST_UINT8, &
      ZEST_INT16, ZEST_UINT16, ZEST_UINT32, ZEST_UINT64, ZEST_FLOAT16, ZEST_BFLOAT16, &
      ZEST_COMPLEX_FLOAT, ZEST_COMPLEX_DOUBLE
    enumerator :: ZEST_MODE_EXPERT = 1, ZEST_MODE_RATE, ZEST_MODE_PRECISION, ZEST_MODE_ACCURACY, &
      ZEST_MODE_REVERSIBLE
    enumerator :: ZEST_TARGET_PSNR = 1, ZEST_TARGET_RATIO
    enumerator :: ZEST_EXEC_SERIAL = 0, ZEST_EXEC_OMP, ZEST_EXEC_CUDA, ZEST_EXEC_HIP
    enumerator :: ZEST_OPTION_HEADER = 1, ZEST_OPTION_THREADS, ZEST_OPTION_CHUNK, &
      ZEST_OPTION_INDEX, ZEST_OPTION_CHECKSUM, ZEST_OPTION_KEEP_MISSING, &
      ZEST_OPTION_EXPECT_TRAILER, ZEST_OPTION_DEVICE_MEMORY, ZEST_OPTION_TIMING, &
      ZEST_OPTION_FIT, ZEST_OPTION_EMPTY_TRAILER, ZEST_OPTION_NON_NEGATIVE
    enumerator :: ZEST_CHECKSUM_OFF = 0, ZEST_CHECKSUM_CHAINED, ZEST_CHECKSUM_PARALLEL
    enumerator :: ZEST_FIT_OFF = 0, ZEST_FIT_FAST, ZEST_FIT_THOROUGH
    enumerator :: ZEST_PIECE_SIZE_IS_BOUND = 1
    enumerator :: ZEST_MEMORY_PINNED = 1, ZEST_MEMORY_DEVICE
    enumerator :: ZEST_MAX_MINBITS = 1048576, ZEST_HEADER_MAX_BYTES = 19, ZEST_FOOTER_BYTES = 32
    enumerator :: ZEST_MAX_AXES = 8, ZEST_ARRAY_HEADER_MAX_BYTES = 112
    enumerator :: ZEST_LAYOUT_X_FIRST = 1, ZEST_LAYOUT_BIG_ENDIAN = 2, ZEST_LAYOUT_MASKED = 4
  end enum
  integer(c_int64_t), parameter :: ZEST_SIZE_UNKNOWN = -1

  type, bind(c) :: zest_result
    integer(c_int64_t) :: size = 0, bits = 0
    integer(c_int32_t) :: status = 0, warnings = 0
    integer(c_int64_t) :: reserved(5) = 0
  end type

  type, bind(c) :: zest_field
    integer(c_int32_t) :: type = 0, dims = 0
    integer(c_int64_t) :: size(4) = 0, stride(4) = 0, reserved(3) = 0
  end type

  type, bind(c) :: zest_params
    integer(c_int32_t) :: minbits = 0, maxbits = 0, maxprec = 0, minexp = 0
  end type

  type, bind(c) :: zest_timing
    real(c_double) :: setup = 0, transfers = 0, kernels = 0, reserved(5) = 0
  end type

  type, bind(c) :: zest_range
    real(c_double) :: min = 0, max = 0
    integer(c_int64_t) :: missing = 0, reserved(5) = 0
  end type

  type, bind(c) :: zest_header
    type(zest_field) :: field = zest_field()
    type(zest_params) :: params = zest_params()
    integer(c_int32_t) :: bits = 0, promises_trailer = 0
    integer(c_int64_t) :: min_size = 0, reserved(4) = 0
  end type

  type, bind(c) :: zest_piece
    integer(c_int64_t) :: bit = 0
    type(c_ptr) :: trailer = c_null_ptr
    integer(c_int64_t) :: origin(4) = 0
    integer(c_int32_t) :: flags = 0, reserved(7) = 0
  end type

  type, bind(c) :: zest_trailer_info
    integer(c_int64_t) :: stream_bits = 0, index_bytes = 0, missing_bytes = 0, missing_values = 0
    integer(c_int32_t) :: has_checksum = 0, reserved(7) = 0
  end type

  type, bind(c) :: zest_region
    integer(c_int64_t) :: origin(4) = 0
    type(zest_field) :: box = zest_field()
    type(c_ptr) :: window = c_null_ptr
    integer(c_int64_t) :: reserved(3) = 0
  end type

  type, bind(c) :: zest_window
    integer(c_int64_t) :: first_block_bit = 0, offset = 0
    type(c_ptr) :: trailer = c_null_ptr
    integer(c_int64_t) :: reserved(5) = 0
  end type

  type, bind(c) :: zest_batch_item
    type(c_ptr) :: data = c_null_ptr, buffer = c_null_ptr
    integer(c_int64_t) :: size = 0, reserved = 0
  end type

  type, bind(c) :: zest_io
    type(c_ptr) :: user = c_null_ptr
    type(c_funptr) :: read = c_null_funptr, write = c_null_funptr
    integer(c_int64_t) :: start = 0, size = 0, reserved(3) = 0
  end type

  type, bind(c) :: zest_summary
    type(zest_params) :: params = zest_params()
    type(zest_trailer_info) :: trailer = zest_trailer_info()
    integer(c_int64_t) :: size = 0, left_over = 0
    integer(c_int32_t) :: warnings = 0, fixed_rate = 0, needs_seeking = 0, reserved(13) = 0
  end type

  type, bind(c) :: zest_array
    integer(c_int32_t) :: type = 0, dims = 0
    integer(c_int64_t) :: size(ZEST_MAX_AXES) = 0, stride(ZEST_MAX_AXES) = 0
    integer(c_int32_t) :: separate = 0, layout = 0
    integer(c_int64_t) :: fill = 0, reserved(3) = 0
  end type

  abstract interface
    integer(c_int) function zest_slab_source(user, number, slab, data) bind(c)
      import
      type(c_ptr), value :: user
      integer(c_int64_t), value :: number
      type(zest_field), intent(out) :: slab
      type(c_ptr), intent(out) :: data
    end function
  end interface

  interface
    type(c_ptr) function zest_stream_open() bind(c)
      import
    end function
    subroutine zest_stream_close(stream) bind(c)
      import
      type(c_ptr), value :: stream
    end subroutine
    integer(c_size_t) function zest_type_size(type) bind(c)
      import
      integer(c_int), value :: type
    end function
    integer(c_size_t) function zest_field_bytes(field) bind(c)
      import
      type(zest_field), intent(in) :: field
    end function
    integer(c_int) function zest_stream_set_rate(stream, rate) bind(c)
      import
      type(c_ptr), value :: stream
      real(c_double), value :: rate
    end function
    integer(c_int) function zest_stream_set_precision(stream, precision) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: precision
    end function
    integer(c_int) function zest_stream_set_accuracy(stream, tolerance) bind(c)
      import
      type(c_ptr), value :: stream
      real(c_double), value :: tolerance
    end function
    integer(c_int) function zest_stream_set_reversible(stream) bind(c)
      import
      type(c_ptr), value :: stream
    end function
    integer(c_int) function zest_stream_set_params(stream, params) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_params), intent(in) :: params
    end function
    integer(c_int) function zest_stream_set_pointwise(stream, fraction) bind(c)
      import
      type(c_ptr), value :: stream
      real(c_double), value :: fraction
    end function
    integer(c_int) function zest_stream_set_magnitude(stream, largest) bind(c)
      import
      type(c_ptr), value :: stream
      real(c_double), value :: largest
    end function
    integer(c_int) function zest_stream_set_target_in_slabs(stream, target, goal, field, source, &
        user, tolerance) bind(c)
      import
      type(c_ptr), value :: stream, user
      integer(c_int), value :: target
      real(c_double), value :: goal
      type(zest_field), intent(in) :: field
      procedure(zest_slab_source) :: source
      real(c_double), intent(out), optional :: tolerance
    end function
    integer(c_int) function zest_stream_params(stream, field, params) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: field
      type(zest_params), intent(out) :: params
    end function
    integer(c_int) function zest_params_mode(params) bind(c)
      import
      type(zest_params), intent(in) :: params
    end function
    integer(c_int) function zest_stream_set_execution(stream, exec) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: exec
    end function
    integer(c_int) function zest_stream_execution(stream) bind(c)
      import
      type(c_ptr), value :: stream
    end function
    integer(c_int64_t) function zest_stream_option(stream, option) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: option
    end function
    integer(c_int) function zest_stream_timing(stream, timing) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_timing), intent(out) :: timing
    end function
    integer(c_int) function zest_write_header(stream, field, promise_trailer, buffer, capacity, &
        result) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: field
      integer(c_int), value :: promise_trailer
      integer(c_int8_t), intent(inout) :: buffer(*)
      integer(c_size_t), value :: capacity
      type(zest_result), intent(out), optional :: result
    end function
    integer(c_int) function zest_index_piece(stream, field, buffer, size, piece, result) bind(c)
      import
      type(c_ptr), value :: stream, buffer
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: size
      type(zest_piece), intent(in) :: piece
      type(zest_result), intent(out), optional :: result
    end function
    integer(c_int) function zest_trailer_open(stream, field, trailer) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: field
      type(c_ptr), intent(out) :: trailer
    end function
    subroutine zest_trailer_close(trailer) bind(c)
      import
      type(c_ptr), value :: trailer
    end subroutine
    integer(c_int) function zest_trailer_hash(stream, trailer, bytes, size) bind(c)
      import
      type(c_ptr), value :: stream, trailer
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
    end function
    integer(c_int) function zest_trailer_export(stream, trailer, buffer, capacity, result) bind(c)
      import
      type(c_ptr), value :: stream, trailer
      integer(c_int8_t), intent(inout) :: buffer(*)
      integer(c_size_t), value :: capacity
      type(zest_result), intent(out), optional :: result
    end function
    integer(c_int) function zest_trailer_merge(stream, trailer, buffer, size) bind(c)
      import
      type(c_ptr), value :: stream, trailer
      integer(c_int8_t), intent(in) :: buffer(*)
      integer(c_size_t), value :: size
    end function
    integer(c_int) function zest_trailer_write(stream, trailer, stream_bits, buffer, capacity, &
        result) bind(c)
      import
      type(c_ptr), value :: stream, trailer
      integer(c_int64_t), value :: stream_bits
      integer(c_int8_t), intent(inout) :: buffer(*)
      integer(c_size_t), value :: capacity
      type(zest_result), intent(out), optional :: result
    end function
    integer(c_int64_t) function zest_trailer_size(footer) bind(c)
      import
      integer(c_int8_t), intent(in) :: footer(*)
    end function
    integer(c_int) function zest_trailer_read(stream, field, buffer, size, trailer) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: field
      integer(c_int8_t), intent(in) :: buffer(*)
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: trailer
    end function
    integer(c_int) function zest_trailer_verify(stream, trailer) bind(c)
      import
      type(c_ptr), value :: stream, trailer
    end function
    integer(c_int) function zest_trailer_describe(trailer, info) bind(c)
      import
      type(c_ptr), value :: trailer
      type(zest_trailer_info), intent(out) :: info
    end function
    integer(c_int) function zest_locate_region(stream, field, region, begin, end) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: field
      type(zest_region), intent(in) :: region
      integer(c_int64_t), intent(out) :: begin, end
    end function
    type(zest_io) function zest_descriptor_io(descriptor) bind(c)
      import
      integer(c_int), value :: descriptor
    end function
    integer(c_int) function zest_reader_open(stream, io, field, reader) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_io), intent(in) :: io
      type(zest_field), intent(inout) :: field
      type(c_ptr), intent(out) :: reader
    end function
    integer(c_int) function zest_reader_describe(reader, summary) bind(c)
      import
      type(c_ptr), value :: reader
      type(zest_summary), intent(out) :: summary
    end function
    integer(c_int) function zest_reader_verify(reader) bind(c)
      import
      type(c_ptr), value :: reader
    end function
    integer(c_int) function zest_reader_copy(reader, to, summary) bind(c)
      import
      type(c_ptr), value :: reader
      type(zest_io), intent(in) :: to
      type(zest_summary), intent(out), optional :: summary
    end function
    integer(c_int) function zest_reader_close(reader, summary) bind(c)
      import
      type(c_ptr), value :: reader
      type(zest_summary), intent(out), optional :: summary
    end function
    integer(c_int) function zest_writer_open(stream, io, field, writer) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_io), intent(in) :: io
      type(zest_field), intent(in) :: field
      type(c_ptr), intent(out) :: writer
    end function
    integer(c_int) function zest_writer_close(writer, summary) bind(c)
      import
      type(c_ptr), value :: writer
      type(zest_summary), intent(out), optional :: summary
    end function
    integer(c_int) function zest_array_params(stream, array, params) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_array), intent(inout) :: array
      type(zest_params), intent(out), optional :: params
    end function
    integer(c_int) function zest_stream_set_array_target(stream, target, goal, array, data, &
        source, user, tolerance) bind(c)
      import
      type(c_ptr), value :: stream, data, user
      integer(c_int), value :: target
      real(c_double), value :: goal
      type(zest_array), intent(in) :: array
      type(c_funptr), value :: source
      real(c_double), intent(out), optional :: tolerance
    end function
    integer(c_size_t) function zest_array_bound(stream, array) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_array), intent(in) :: array
    end function
    integer(c_int) function zest_compress_array(stream, array, data, buffer, capacity, result) &
        bind(c)
      import
      type(c_ptr), value :: stream, data, buffer
      type(zest_array), intent(in) :: array
      integer(c_size_t), value :: capacity
      type(zest_result), intent(out), optional :: result
    end function
    integer(c_int) function zest_decompress_array(stream, array, origin, data, buffer, size, &
        result) bind(c)
      import
      type(c_ptr), value :: stream, data, buffer
      type(zest_array), intent(in) :: array
      integer(c_int64_t), intent(in), optional :: origin(*)
      integer(c_size_t), value :: size
      type(zest_result), intent(out), optional :: result
    end function
    integer(c_int) function zest_writer_open_array(stream, io, array, writer) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_io), intent(in) :: io
      type(zest_array), intent(in) :: array
      type(c_ptr), intent(out) :: writer
    end function
    integer(c_int) function zest_writer_next_array(writer, slab, data, decoded) bind(c)
      import
      type(c_ptr), value :: writer, data, decoded
      type(zest_array), intent(in) :: slab
    end function
    integer(c_int) function zest_reader_open_array(stream, io, array, reader) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_io), intent(in) :: io
      type(zest_array), intent(inout) :: array
      type(c_ptr), intent(out) :: reader
    end function
    integer(c_int) function zest_reader_next_array(reader, box, origin, data) bind(c)
      import
      type(c_ptr), value :: reader, data
      type(zest_array), intent(in) :: box
      integer(c_int64_t), intent(in), optional :: origin(*)
    end function
    integer(c_int) function zest_allocate(stream, kind, size, memory) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: kind
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: memory
    end function
    integer(c_int) function zest_free(stream, memory) bind(c)
      import
      type(c_ptr), value :: stream, memory
    end function
    integer(c_int) function zest_copy(stream, to, from, size) bind(c)
      import
      type(c_ptr), value :: stream, to, from
      integer(c_size_t), value :: size
    end function
    integer(c_int) function zest_stream_reserve(stream, field, count) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: count
    end function
    integer(c_int) function zest_stream_reserve_shapes(stream, fields, count) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: fields(*)
      integer(c_size_t), value :: count
    end function
    integer(c_int) function zest_compress_async(stream, field, data, buffer, capacity, result, &
        gpu_stream) bind(c)
      import
      type(c_ptr), value :: stream, data, buffer, result, gpu_stream
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: capacity
    end function
    integer(c_int) function zest_decompress_async(stream, field, data, buffer, size, compressed, &
        result, gpu_stream) bind(c)
      import
      type(c_ptr), value :: stream, data, buffer, compressed, result, gpu_stream
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: size
    end function
    integer(c_int) function zest_compress_batch(stream, field, items, count, results, gpu_stream) &
        bind(c)
      import
      type(c_ptr), value :: stream, items, results, gpu_stream
      type(zest_field), intent(in), optional :: field
      integer(c_size_t), value :: count
    end function
    integer(c_int) function zest_decompress_batch(stream, field, items, count, compressed, &
        results, gpu_stream) bind(c)
      import
      type(c_ptr), value :: stream, items, compressed, results, gpu_stream
      type(zest_field), intent(in), optional :: field
      integer(c_size_t), value :: count
    end function
  end interface

  ! These names are generic, because the module zest gives them further forms.
  interface zest_stream_set_option
    integer(c_int) function zest_stream_set_option(stream, option, value) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: option
      integer(c_int64_t), value :: value
    end function
  end interface
  interface zest_stream_set_fill
    integer(c_int) function zest_stream_set_fill(stream, type, value) bind(c)
      import
      type(c_ptr), value :: stream, value
      integer(c_int), value :: type
    end function
  end interface
  interface zest_stream_set_relative_accuracy
    integer(c_int) function zest_stream_set_relative_accuracy(stream, fraction, field, data, &
        tolerance) bind(c)
      import
      type(c_ptr), value :: stream, data
      real(c_double), value :: fraction
      type(zest_field), intent(in) :: field
      real(c_double), intent(out), optional :: tolerance
    end function
  end interface
  interface zest_stream_extend_relative_accuracy
    integer(c_int) function zest_stream_extend_relative_accuracy(stream, part, data, tolerance) &
        bind(c)
      import
      type(c_ptr), value :: stream, data
      type(zest_field), intent(in) :: part
      real(c_double), intent(out), optional :: tolerance
    end function
  end interface
  interface zest_stream_set_target
    integer(c_int) function zest_stream_set_target(stream, target, goal, field, data, tolerance) &
        bind(c)
      import
      type(c_ptr), value :: stream, data
      integer(c_int), value :: target
      real(c_double), value :: goal
      type(zest_field), intent(in) :: field
      real(c_double), intent(out), optional :: tolerance
    end function
  end interface
  interface zest_compress_bound
    integer(c_size_t) function zest_compress_bound(stream, field) bind(c)
      import
      type(c_ptr), value :: stream
      type(zest_field), intent(in) :: field
    end function
  end interface
  interface zest_compress
    integer(c_int) function zest_compress(stream, field, data, buffer, capacity, result) bind(c)
      import
      type(c_ptr), value :: stream, data, buffer
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: capacity
      type(zest_result), intent(out), optional :: result
    end function
  end interface
  interface zest_decompress
    integer(c_int) function zest_decompress(stream, field, data, buffer, size, result) bind(c)
      import
      type(c_ptr), value :: stream, data, buffer
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: size
      type(zest_result), intent(out), optional :: result
    end function
  end interface
  interface zest_field_range
    integer(c_int) function zest_field_range(stream, field, data, range) bind(c)
      import
      type(c_ptr), value :: stream, data
      type(zest_field), intent(in) :: field
      type(zest_range), intent(out) :: range
    end function
  end interface
  interface zest_read_header
    integer(c_int) function zest_read_header(stream, buffer, size, header) bind(c)
      import
      type(c_ptr), value :: stream, buffer
      integer(c_size_t), value :: size
      type(zest_header), intent(out) :: header
    end function
  end interface
  interface zest_read_array_header
    integer(c_int) function zest_read_array_header(stream, buffer, size, array, header) bind(c)
      import
      type(c_ptr), value :: stream, buffer
      integer(c_size_t), value :: size
      type(zest_array), intent(out) :: array
      type(zest_header), intent(out), optional :: header
    end function
  end interface
  interface zest_compress_piece
    integer(c_int) function zest_compress_piece(stream, field, data, buffer, capacity, piece, &
        result) bind(c)
      import
      type(c_ptr), value :: stream, data, buffer
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: capacity
      type(zest_piece), intent(in) :: piece
      type(zest_result), intent(out), optional :: result
    end function
  end interface
  interface zest_decompress_piece
    integer(c_int) function zest_decompress_piece(stream, field, data, buffer, size, piece, &
        result) bind(c)
      import
      type(c_ptr), value :: stream, data, buffer
      type(zest_field), intent(in) :: field
      integer(c_size_t), value :: size
      type(zest_piece), intent(in) :: piece
      type(zest_result), intent(out), optional :: result
    end function
  end interface
  interface zest_decompress_region
    integer(c_int) function zest_decompress_region(stream, field, region, data, buffer, size) &
        bind(c)
      import
      type(c_ptr), value :: stream, data, buffer
      type(zest_field), intent(in) :: field
      type(zest_region), intent(in) :: region
      integer(c_size_t), value :: size
    end function
  end interface
  interface zest_reader_next
    integer(c_int) function zest_reader_next(reader, slab, data) bind(c)
      import
      type(c_ptr), value :: reader, data
      type(zest_field), intent(in) :: slab
    end function
  end interface
  interface zest_reader_region
    integer(c_int) function zest_reader_region(reader, region, data) bind(c)
      import
      type(c_ptr), value :: reader, data
      type(zest_region), intent(in) :: region
    end function
  end interface
  interface zest_writer_next
    integer(c_int) function zest_writer_next(writer, slab, data, decoded) bind(c)
      import
      type(c_ptr), value :: writer, data, decoded
      type(zest_field), intent(in) :: slab
    end function
  end interface
end module
