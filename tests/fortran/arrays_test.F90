! The Fortran module on arrays that are not plain: other types, higher ranks and separate axes.
program arrays_test
  use zest
  implicit none

#define CHECK(condition) call check(condition, __LINE__)
#define OK(status) call check(status == ZEST_OK, __LINE__)
#define REFUSED(status, word) call refused(status, word, __LINE__)

  type(c_ptr) :: stream
  integer(c_int8_t), target :: buffer(200000), expected(200000)
  type(zest_result) :: written
  real(c_float), target :: velocity(3, 0:12, 9, 10)
  integer :: i

  velocity = reshape([(100 * sin(i / 60.0) + 1000 * mod(i, 3), i=1, size(velocity))], shape(velocity))
  stream = zest_stream_open()
  call every_type()
  call every_rank()
  call tolerances_hold_in_the_own_type()
  call separate_axes()
  call slabs_in_a_file()
  call a_target()
  call mistakes()
  call zest_stream_close(stream)

contains

  subroutine check(condition, line)
    logical, intent(in) :: condition
    integer, intent(in) :: line
    if (condition) return
    print '(a, i0, 2a)', 'line ', line, ' failed; latest error: ', zest_stream_error(stream)
    error stop
  end subroutine

  subroutine refused(status, word, line)
    integer, intent(in) :: status, line
    character(*), intent(in) :: word
    call check(status /= ZEST_OK .and. index(zest_stream_error(stream), word) > 0, line)
  end subroutine

  logical function holds(type, extents)
    integer, intent(in) :: type, extents(:)
    type(zest_array) :: stored
    OK(zest_read_array_header(stream, buffer, stored))
    holds = stored%type == type .and. stored%dims == size(extents)
    holds = holds .and. all(stored%size(:size(extents)) == extents)
  end function

#define ROUND_TRIP(from, to, type) OK(zest_compress(stream, from, buffer, written)); \
  CHECK(written%size <= zest_compress_bound(stream, from)); CHECK(holds(type, shape(from))); \
  to = 0; OK(zest_decompress(stream, to, buffer(:written%size))); CHECK(all([to] == [from]))

  subroutine every_type()
    integer(c_int8_t) :: bytes(16, 16), bytes_back(16, 16)
    integer(c_int16_t) :: shorts(13, 9), shorts_back(2, 13, 9)
    complex(c_float) :: pairs(13, 9, 10), pairs_back(13, 9, 10)
    complex(c_double) :: line(13), line_back(13)
    bytes = reshape([(int(i - 129, c_int8_t), i=1, 256)], shape(bytes))
    shorts = int(10 * velocity(2, :, :, 1), c_int16_t)
    pairs = cmplx(velocity(1, :, :, :), velocity(2, :, :, :))
    line = pairs(:, 1, 1) / 3d0
    ROUND_TRIP(bytes, bytes_back, ZEST_INT8)
    ROUND_TRIP(shorts(13:1:-1, :), shorts_back(2, :, :), ZEST_INT16)
    ROUND_TRIP(pairs(::2, :, :), pairs_back(:7, 9:1:-1, :), ZEST_COMPLEX_FLOAT)
    ROUND_TRIP(2 * line, line_back, ZEST_COMPLEX_DOUBLE)
  end subroutine

  subroutine every_rank()
    real(c_float) :: u(5, 4, 3, 2, 3, 2, 2, 3), v(5, 4, 3, 2, 3, 2, 2, 3)
    type(zest_range) :: range
    u = reshape([(i, i=1, size(u))], shape(u))
    ROUND_TRIP(u(2, 1, 1, 1, 1, 1, 1, 1), v(1, 1, 1, 1, 1, 1, 1, 1), ZEST_FLOAT)
    ROUND_TRIP(u(2, :, :, 1, :, :, 2, 3:1:-1), v(1, :, :, 2, :, :, 1, :), ZEST_FLOAT)
    ROUND_TRIP(u(::2, :, :, 1, :, :, 2, :), v(:3, :, :, 2, :, :, 1, :), ZEST_FLOAT)
    ROUND_TRIP(u(:, 3, :, :, :, :, :, 2:), v(:, 1, :, :, :, :, 2:1:-1, :2), ZEST_FLOAT)
    ROUND_TRIP(u, v, ZEST_FLOAT)
    OK(zest_field_range(stream, u, range))
    CHECK(range%min == 1 .and. range%max == size(u))
    OK(zest_field_range(stream, u(2:2, 2:, :, :, ::2, :, :, :2), range))
    CHECK(range%min == 7 .and. range%max == maxval(u(2, :, :, :, :, :, :, 2)))
    OK(zest_field_range(stream, 2.5, range))
    CHECK(range%min == 2.5 .and. range%max == 2.5)
  end subroutine

  subroutine tolerances_hold_in_the_own_type()
    integer(c_int16_t), parameter :: void = -9999
    integer(c_int16_t) :: heights(13, 9, 10), decoded(13, 9, 10)
    real(c_double) :: tolerance
    heights = int(velocity(1, :, :, :), c_int16_t)
    heights(4:6, 2, :) = void
    OK(zest_stream_set_fill(stream, void))
    OK(zest_stream_set_relative_accuracy(stream, 0.1d0, heights, tolerance))
    CHECK(tolerance > 19 .and. tolerance <= 20)
    OK(zest_compress(stream, heights, buffer, written))
    OK(zest_decompress(stream, decoded, buffer(:written%size)))
    CHECK(all(abs(decoded - heights) <= tolerance) .and. any(decoded /= heights))
    CHECK(all(decoded == void .eqv. heights == void))
    OK(zest_stream_set_fill(stream, ZEST_INT16, c_null_ptr))
    OK(zest_stream_set_option(stream, ZEST_OPTION_KEEP_MISSING, 0))
  end subroutine

  subroutine separate_axes()
    real(c_float) :: decoded(3, 13, 9, 10), again(3, 13, 9, 10), box(1, 4, 2, 5)
    type(zest_array) :: stored
    type(zest_result) :: together
    OK(zest_stream_set_accuracy(stream, 0.01d0))
    OK(zest_compress(stream, velocity, expected, together))
    OK(zest_compress(stream, velocity, buffer, written, separate=[1]))
    CHECK(written%size <= zest_compress_bound(stream, velocity, separate=[1]))
    CHECK(written%size /= together%size)
    OK(zest_read_array_header(stream, buffer, stored))
    CHECK(stored%separate == 1)
    OK(zest_decompress(stream, decoded, buffer(:written%size)))
    CHECK(all(abs(decoded - velocity) <= 0.01))
    OK(zest_decompress_region(stream, [2, 5, 3, 4], box, buffer(:written%size)))
    CHECK(all(box == decoded(3:3, 6:9, 4:5, 5:9)))

    OK(zest_stream_set_option(stream, ZEST_OPTION_HEADER, 0))
    OK(zest_compress(stream, velocity, buffer, written, separate=[1]))
    OK(zest_decompress(stream, again, buffer(:written%size), separate=[1]))
    CHECK(all(again == decoded))
    OK(zest_stream_set_option(stream, ZEST_OPTION_HEADER, 1))
  end subroutine

  subroutine slabs_in_a_file()
    real(c_float) :: decoded(3, 13, 9, 10), box(2, 4, 2, 5)
    type(c_ptr) :: reader, writer
    type(zest_array) :: stored
    integer :: unit
    OK(zest_compress(stream, velocity, expected, written, separate=[1]))
    open (newunit=unit, access='stream', status='scratch')
    OK(zest_writer_open_array(stream, zest_unit_io(unit), zest_array_of(velocity, [1]), writer))
    OK(zest_writer_next(writer, velocity(:, :, :, :8)))
    OK(zest_writer_next(writer, velocity(:, :, :, 9:)))
    OK(zest_writer_close(writer))
    read (unit, pos=1) buffer(:written%size)
    CHECK(all(buffer(:written%size) == expected(:written%size)))

    rewind (unit)
    OK(zest_reader_open_array(stream, zest_unit_io(unit), stored, reader))
    CHECK(all(stored%size(:stored%dims) == shape(velocity)))
    OK(zest_reader_next(reader, decoded(:, :, :, :4)))
    OK(zest_reader_next(reader, decoded(:, :, :, 5:)))
    CHECK(all(abs(decoded - velocity) <= 0.01))
    OK(zest_reader_region(reader, [1, 5, 3, 4], box))
    CHECK(all(box == decoded(2:, 6:9, 4:5, 5:9)))
    OK(zest_reader_close(reader))
    close (unit)
  end subroutine

  subroutine a_target()
    OK(zest_stream_set_target(stream, ZEST_TARGET_RATIO, 5d0, velocity, separate=[1]))
    OK(zest_compress(stream, velocity, buffer, written, separate=[1]))
    CHECK(5 * written%size <= c_sizeof(velocity) .and. 21 * written%size >= 4 * c_sizeof(velocity))
  end subroutine

  subroutine mistakes()
    real(c_float) :: deep(2, 1, 1, 1, 1, 1, 1, 1, 2), box(1, 1, 1, 1)
    integer(c_int16_t) :: shorts(3, 13, 9, 10)
    deep = 0
    REFUSED(zest_compress(stream, deep, buffer), '8 axes')
    REFUSED(zest_compress(stream, velocity, buffer, separate=[0]), '`separate`')
    REFUSED(zest_compress(stream, velocity, buffer, separate=[1, 5]), '`separate`')
    OK(zest_compress(stream, velocity, buffer, separate=[1]))
    REFUSED(zest_decompress(stream, shorts, buffer), 'float')
    REFUSED(zest_decompress_region(stream, [0, 0], box, buffer), '`origin`')
  end subroutine
end program
