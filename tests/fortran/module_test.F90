! The Fortran module: its types, its view of arrays and sections, and each of its calls on arrays.
module slabs_of_a_volume
  use zest
  implicit none

contains

  integer(c_int) function give_slab(user, number, slab, data) bind(c)
    type(c_ptr), value :: user
    integer(c_int64_t), value :: number
    type(zest_field), intent(out) :: slab
    type(c_ptr), intent(out) :: data
    real(c_double), pointer :: volume(:, :, :)
    call c_f_pointer(user, volume, [13, 12, 10])
    slab = zest_field_of(volume(:, :, 4 * number + 1:min(4 * number + 4, 10_c_int64_t)))
    data = c_loc(volume(1, 1, 4 * number + 1))
    give_slab = ZEST_OK
  end function
end module

program module_test
  use zest
  use slabs_of_a_volume
  implicit none

#define CHECK(condition) call check(condition, __LINE__)
#define OK(status) call check(status == ZEST_OK, __LINE__)

  type(c_ptr) :: stream
  integer(c_int8_t), target :: buffer(400000), expected(400000)
  type(zest_result) :: written
  real(c_double), target :: wave(0:12, -2:9, 10, 6)
  integer :: i

  wave = reshape([(1000 * sin(i / 7.0_c_double), i=1, size(wave))], shape(wave))
  stream = zest_stream_open()
  call layouts_match_c()
  call sections_are_not_copied()
  call every_type_and_rank()
  call pointers_give_the_same_bytes()
  call missing_values_and_ranges()
  call pieces_and_regions()
  call slabs_in_a_file()
  call files_that_fail()
  call fits_and_targets()
  call errors_have_sentences()
  call zest_stream_close(stream)

contains

  subroutine check(condition, line)
    logical, intent(in) :: condition
    integer, intent(in) :: line
    if (condition) return
    print '(a, i0, 2a)', 'line ', line, ' failed; latest error: ', zest_stream_error(stream)
    error stop
  end subroutine

  subroutine layouts_match_c()
    interface
      subroutine c_facts(facts) bind(c)
        import
        integer(c_int), intent(out) :: facts(*)
      end subroutine
    end interface
    integer(c_int) :: facts(31), own(31)
    call c_facts(facts)
    own(:14) = [storage_size(zest_result()), storage_size(zest_field()), &
      storage_size(zest_params()), storage_size(zest_timing()), storage_size(zest_range()), &
      storage_size(zest_header()), storage_size(zest_piece()), storage_size(zest_trailer_info()), &
      storage_size(zest_region()), storage_size(zest_window()), storage_size(zest_batch_item()), &
      storage_size(zest_io()), storage_size(zest_summary()), storage_size(zest_array())] / 8
    own(15:) = [ZEST_ERROR_IO, ZEST_WARNING_TARGET_EXCEEDED, ZEST_TARGET_RATIO, &
      ZEST_COMPLEX_DOUBLE, ZEST_MODE_REVERSIBLE, ZEST_EXEC_HIP, ZEST_OPTION_NON_NEGATIVE, &
      ZEST_FIT_THOROUGH, ZEST_CHECKSUM_PARALLEL, ZEST_PIECE_SIZE_IS_BOUND, ZEST_MEMORY_DEVICE, &
      ZEST_MAX_MINBITS, ZEST_HEADER_MAX_BYTES, ZEST_FOOTER_BYTES, ZEST_MAX_AXES, &
      ZEST_ARRAY_HEADER_MAX_BYTES, ZEST_LAYOUT_BIG_ENDIAN]
    CHECK(all(own == facts))
  end subroutine

  ! A copy would have the strides of a contiguous array.
  subroutine sections_are_not_copied()
    type(zest_field) :: field
    real(c_double), allocatable :: copy(:, :, :), decoded(:, :, :, :)
    field = zest_field_of(wave(11:1:-2, :, 3, 2::2))
    CHECK(field%type == ZEST_DOUBLE .and. field%dims == 3)
    CHECK(all(field%size(:3) == [6, 12, 3]) .and. all(field%stride(:3) == [-2, 13, 3120]))
    field = zest_field_of(wave)
    CHECK(all(field%stride == [1, 13, 156, 1560]))

    allocate (copy, source=wave(11:1:-2, :, 3, 2::2))
    OK(zest_compress(stream, copy, expected))
    OK(zest_compress(stream, wave(11:1:-2, :, 3, 2::2), buffer, written))
    CHECK(all(buffer(:written%size) == expected(:written%size)))

    allocate (decoded, source=wave)
    decoded(11:1:-2, :, 3, 2::2) = 0
    OK(zest_decompress(stream, decoded(11:1:-2, :, 3, 2::2), buffer(:written%size)))
    CHECK(all(decoded == wave))
  end subroutine

#define ROUND_TRIP(from, to) OK(zest_compress(stream, from, buffer)); \
  OK(zest_decompress(stream, to, buffer)); CHECK(all(to == from))

  subroutine every_type_and_rank()
    integer(c_int32_t) :: small(13, 2), line(13)
    integer(c_int64_t) :: large(13, 12), plane(13, 12)
    real(c_float) :: single(13, 12, 1), volume(13, 12, 1)
    real(c_double), allocatable :: series(:, :, :, :)
    type(zest_header) :: header
    small = int(wave(:, 1:2, 1, 1))
    large = int(wave(:, :, 1, 1) * 1e12_c_double, c_int64_t)
    single = real(wave(:, :, 1:1, 1))
    allocate (series, mold=wave)
    ROUND_TRIP(small(:, 2), line)
    ROUND_TRIP(large, plane)
    ROUND_TRIP(single, volume)
    OK(zest_read_header(stream, buffer, header))
    CHECK(header%field%type == ZEST_FLOAT .and. all(header%field%size(:3) == shape(single)))
    CHECK(zest_params_mode(header%params) == ZEST_MODE_REVERSIBLE)
    ROUND_TRIP(wave, series)
  end subroutine

  ! The form that device pointers take.
  subroutine pointers_give_the_same_bytes()
    type(zest_field) :: field
    integer(c_size_t) :: bytes
    field = zest_field(ZEST_DOUBLE, 4, shape(wave))
    OK(zest_stream_set_rate(stream, 8.0_c_double))
    bytes = zest_compress_bound(stream, field)
    CHECK(bytes == zest_compress_bound(stream, wave))
    OK(zest_compress(stream, wave, expected))
    OK(zest_compress(stream, field, c_loc(wave), c_loc(buffer), bytes, written))
    CHECK(written%size == bytes .and. all(buffer(:bytes) == expected(:bytes)))
  end subroutine

  subroutine missing_values_and_ranges()
    real(c_float), parameter :: land = 1e36, sea(4) = [10.0, 11.0, land, 14.0]
    real(c_float) :: decoded(4)
    real(c_double) :: tolerance
    type(zest_range) :: range
    OK(zest_stream_set_fill(stream, land))
    OK(zest_field_range(stream, sea, range))
    CHECK(range%min == 10 .and. range%max == 14 .and. range%missing == 1)
    OK(zest_stream_set_relative_accuracy(stream, 0.125_c_double, sea, tolerance))
    CHECK(tolerance == 0.5)
    OK(zest_stream_extend_relative_accuracy(stream, sea + 4, tolerance))
    CHECK(tolerance == 1)
    OK(zest_compress(stream, sea, buffer))
    OK(zest_decompress(stream, decoded, buffer))
    CHECK(all(abs(decoded - sea) <= tolerance))
    OK(zest_stream_set_fill(stream, ZEST_FLOAT, c_null_ptr))
    OK(zest_stream_set_option(stream, ZEST_OPTION_KEEP_MISSING, 0))
    CHECK(zest_stream_option(stream, ZEST_OPTION_KEEP_MISSING) == 0)
  end subroutine

  subroutine pieces_and_regions()
    type(zest_field) :: field
    type(zest_piece) :: piece
    real(c_double) :: slab(13, 12, 6), box(3, 2, 4)
    field = zest_field_of(wave(:, :, :, 1))
    OK(zest_stream_set_reversible(stream))
    OK(zest_write_header(stream, field, 0, buffer, size(buffer, kind=c_size_t), written))
    piece%bit = written%bits
    OK(zest_compress_piece(stream, wave(:, :, :4, 1), buffer, piece, written))
    piece%bit = piece%bit + written%bits
    OK(zest_compress_piece(stream, wave(:, :, 5:, 1), buffer, piece, written))
    OK(zest_compress(stream, wave(:, :, :, 1), expected))
    CHECK(all(buffer(:written%size) == expected(:written%size)))
    OK(zest_decompress_piece(stream, slab, buffer, piece))
    CHECK(all(slab == wave(:, :, 5:, 1)))
    OK(zest_decompress_region(stream, field, [5, 3, 2], box, expected))
    CHECK(all(box == wave(5:7, 1:2, 3:6, 1)))
  end subroutine

  ! The fill value comes late, so the writer must read its blocks back and move them.
  subroutine slabs_in_a_file()
    real(c_double) :: u(13, 12, 10), decoded(13, 12, 10), box(3, 2, 4)
    type(c_ptr) :: reader, writer
    type(zest_field) :: field
    type(zest_summary) :: summary
    integer :: unit
    u = wave(:, :, :, 1)
    u(6, 4, 10) = -9999
    OK(zest_stream_set_accuracy(stream, 0.01_c_double))
    OK(zest_stream_set_fill(stream, u(6, 4, 10)))
    OK(zest_compress(stream, u, expected, written))
    open (newunit=unit, access='stream', status='scratch')
    write (unit) 'own'
    OK(zest_writer_open(stream, zest_unit_io(unit), zest_field_of(u), writer))
    OK(zest_writer_next(writer, u(:, :, :8) + 0))
    OK(zest_writer_next(writer, u(:, :, 9:)))
    OK(zest_writer_close(writer, summary))
    CHECK(summary%size == written%size .and. summary%trailer%missing_values == 1)
    read (unit, pos=4) buffer(:written%size)
    CHECK(all(buffer(:written%size) == expected(:written%size)))

    read (unit, pos=1) buffer(:3)
    OK(zest_reader_open(stream, zest_unit_io(unit), field, reader))
    CHECK(all(field%size(:3) == shape(u)))
    OK(zest_reader_next(reader, decoded(13:1:-1, :, :4)))
    OK(zest_reader_next(reader, decoded(13:1:-1, :, 5:)))
    CHECK(all(abs(decoded(13:1:-1, :, :) - u) <= 0.01) .and. decoded(8, 4, 10) == -9999)
    OK(zest_reader_region(reader, [5, 3, 6], box))
    CHECK(all(box == decoded(8:6:-1, 4:5, 7:)))
    CHECK(zest_reader_region(reader, [5, 3], box) == ZEST_ERROR_ARGUMENT)
    CHECK(index(zest_stream_error(stream), '`origin`') > 0)
    OK(zest_reader_close(reader))
    close (unit)
    OK(zest_stream_set_fill(stream, ZEST_DOUBLE, c_null_ptr))
  end subroutine

  integer function write_wave(unit) result(status)
    integer, intent(in) :: unit
    type(c_ptr) :: writer
    status = zest_writer_open(stream, zest_unit_io(unit), zest_field_of(wave), writer)
    if (status /= ZEST_OK) return
    status = zest_writer_next(writer, wave)
    status = zest_writer_close(writer)
  end function

  subroutine files_that_fail()
    integer :: unit
    open (newunit=unit, file='/dev/full', access='stream', action='write')
    CHECK(write_wave(unit) == ZEST_ERROR_IO)
    CHECK(index(zest_stream_error(stream), 'No space') > 0)
    close (unit, iostat=i)
    open (newunit=unit, status='scratch', form='unformatted')
    CHECK(write_wave(unit) == ZEST_ERROR_IO)
    close (unit)
    CHECK(write_wave(77) == ZEST_ERROR_IO)
  end subroutine

  subroutine fits_and_targets()
    real(c_double) :: u(13, 12, 10), decoded(13, 12, 10), tolerance, again
    u = abs(wave(:, :, :, 1))
    OK(zest_stream_set_accuracy(stream, 0.5_c_double))
    OK(zest_stream_set_pointwise(stream, 0.01_c_double))
    OK(zest_stream_set_option(stream, ZEST_OPTION_NON_NEGATIVE, 1))
    OK(zest_stream_set_magnitude(stream, maxval(u)))
    OK(zest_compress(stream, u, buffer))
    OK(zest_decompress(stream, decoded, buffer))
    CHECK(all(abs(decoded - u) <= 0.5 + 0.01 * u .and. decoded >= 0))
    CHECK(any(abs(decoded - u) > 0.5))
    OK(zest_stream_set_pointwise(stream, 0.0_c_double))
    OK(zest_stream_set_option(stream, ZEST_OPTION_NON_NEGATIVE, 0))
    OK(zest_stream_set_magnitude(stream, -1.0_c_double))

    OK(zest_stream_set_target(stream, ZEST_TARGET_RATIO, 6.0_c_double, wave(:, :, :, 1), tolerance))
    CHECK(zest_stream_option(stream, ZEST_OPTION_FIT) == ZEST_FIT_FAST)
    OK(zest_compress(stream, wave(:, :, :, 1), buffer, written))
    CHECK(6 * written%size <= 8 * size(u) .and. 63 * written%size >= 80 * size(u))
    OK(zest_stream_set_target_in_slabs(stream, ZEST_TARGET_RATIO, 6.0_c_double, zest_field_of(u), give_slab, c_loc(wave), again))
    CHECK(again == tolerance)
    OK(zest_stream_set_option(stream, ZEST_OPTION_FIT, ZEST_FIT_OFF))
  end subroutine

  subroutine errors_have_sentences()
    CHECK(zest_compress(stream, wave, buffer(:8), written) == ZEST_ERROR_CAPACITY)
    CHECK(written%size > 8 .and. index(zest_stream_error(stream), 'buffer') > 0)
    CHECK(zest_compress(stream, wave(1:0, :, :, :), buffer) == ZEST_ERROR_ARGUMENT)
    CHECK(index(zest_warning_message(ZEST_WARNING_NONFINITE), 'NaN') > 0)
    CHECK(index(zest_stream_warning(stream, ZEST_WARNING_NONFINITE), 'NaN') > 0)
    CHECK(len(zest_status_message(ZEST_ERROR_MEMORY)) > 0)
    CHECK(len(zest_stream_processor(stream)) > 0 .and. index(zest_version(), '.') > 0)
  end subroutine
end program
