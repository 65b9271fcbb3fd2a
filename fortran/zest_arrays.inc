! The calls on arrays of one type. zest.F90 includes this once for each, with ELEMENT the Fortran
! type and ELEMENT_TYPE zest's name for it. Arrays are assumed-rank, so sections are not copied.
! Each call hands the library field_of(array) and data_of(array). Both must be taken from its own
! dummy argument, with the target attribute, since that may be a copy that ends with the call.
  use, intrinsic :: iso_c_binding
  use zest_c
  use zest_refusals
  implicit none
  private
  public :: zest_field_of, zest_compress_bound, zest_compress, zest_decompress, &
    zest_compress_piece, zest_decompress_piece, zest_decompress_region, zest_field_range, &
    zest_stream_set_relative_accuracy, zest_stream_extend_relative_accuracy, zest_stream_set_fill, &
    zest_stream_set_target, zest_reader_next, zest_reader_region, zest_writer_next

  interface zest_field_of
    module procedure field_of
  end interface
  interface zest_compress_bound
    module procedure compress_bound
  end interface
  interface zest_compress
    module procedure compress
  end interface
  interface zest_decompress
    module procedure decompress
  end interface
  interface zest_compress_piece
    module procedure compress_piece
  end interface
  interface zest_decompress_piece
    module procedure decompress_piece
  end interface
  interface zest_decompress_region
    module procedure decompress_region
  end interface
  interface zest_field_range
    module procedure field_range
  end interface
  interface zest_stream_set_relative_accuracy
    module procedure set_relative_accuracy
  end interface
  interface zest_stream_set_fill
    module procedure set_fill
  end interface
  interface zest_stream_extend_relative_accuracy
    module procedure extend_relative_accuracy
  end interface
  interface zest_stream_set_target
    module procedure set_target
  end interface
  interface zest_reader_next
    module procedure reader_next
  end interface
  interface zest_reader_region
    module procedure reader_region
  end interface
  interface zest_writer_next
    module procedure writer_next
  end interface

contains

  ! The address of the first element, and of its neighbour along `axis` where that is not 0, found
  ! by subscripts and through a pointer. Nothing is read, so the array may be in device memory.
  ! gfortran keeps the lower bounds of an expression or a copy, so they cannot be taken for 1.
  subroutine locate(array, axis, by_subscripts, by_pointer)
    ELEMENT, intent(in), target :: array(..)
    integer, intent(in) :: axis
    type(c_ptr), intent(out) :: by_subscripts, by_pointer
    ELEMENT, pointer :: line(:), plane(:, :), volume(:, :, :), series(:, :, :, :)
    integer(c_int64_t) :: at(4)
    by_subscripts = c_null_ptr
    by_pointer = c_null_ptr
    if (any(shape(array, c_int64_t) < 1)) return
    at = merge(1, 0, [1, 2, 3, 4] == axis)
    select rank (array)
    rank (1)
      line => array
      at(:1) = at(:1) + lbound(line, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1)))
      by_pointer = c_loc(line(at(1)))
    rank (2)
      plane => array
      at(:2) = at(:2) + lbound(plane, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2)))
      by_pointer = c_loc(plane(at(1), at(2)))
    rank (3)
      volume => array
      at(:3) = at(:3) + lbound(volume, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3)))
      by_pointer = c_loc(volume(at(1), at(2), at(3)))
    rank (4)
      series => array
      at = at + lbound(series, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3), at(4)))
      by_pointer = c_loc(series(at(1), at(2), at(3), at(4)))
    end select
  end subroutine

  type(c_ptr) function data_of(array)
    ELEMENT, intent(in), target :: array(..)
    type(c_ptr) :: again
    call locate(array, 0, data_of, again)
  end function

  ! An array that zest cannot take gives a field that the library refuses. The two ways to an
  ! element differ where gfortran leaves a component in place: transpose(c%rho), or a pointer dummy
  ! to one. The first address is then often wrong too, and nothing tells when.
  type(zest_field) function field_of(array) result(field)
    ELEMENT, intent(in), target :: array(..)
    type(c_ptr) :: neighbour, again
    integer(c_intptr_t) :: distance, bytes
    integer :: axis
    field%type = ELEMENT_TYPE
    field%dims = rank(array)
    bytes = storage_size(array) / 8
    do axis = 1, min(rank(array), 4)
      field%size(axis) = max(size(array, axis, c_int64_t), 0_c_int64_t)
      if (field%size(axis) < 2 .or. .not. c_associated(data_of(array))) cycle
      call locate(array, axis, neighbour, again)
      distance = transfer(neighbour, distance) - transfer(data_of(array), distance)
      field%stride(axis) = distance / bytes
      if (mod(distance, bytes) /= 0 .or. .not. c_associated(neighbour, again)) then
        field%type = unaddressable_array
      end if
    end do
    if (any(shape(array, c_int64_t) < 0)) field%type = shapeless_array
  end function

  ! `origin` counts from 0, as in C, with one entry for each dimension.
  type(zest_region) function region_of(origin, array) result(region)
    integer, intent(in) :: origin(:)
    ELEMENT, intent(in), target :: array(..)
    region%box = field_of(array)
    region%origin = reshape(origin(:min(size(origin), rank(array))), [4], pad=[0])
    if (size(origin) < rank(array)) region%box%type = short_origin
  end function

  integer(c_size_t) function compress_bound(stream, array)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    compress_bound = zest_compress_bound(stream, field_of(array))
  end function

  integer(c_int) function compress(stream, array, buffer, result)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    integer(c_int8_t), intent(inout), contiguous, target :: buffer(:)
    type(zest_result), intent(out), optional :: result
    compress = zest_compress(stream, field_of(array), data_of(array), c_loc(buffer), &
      size(buffer, kind=c_size_t), result)
  end function

  integer(c_int) function decompress(stream, array, buffer, result)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(inout), target :: array(..)
    integer(c_int8_t), intent(in), contiguous, target :: buffer(:)
    type(zest_result), intent(out), optional :: result
    decompress = zest_decompress(stream, field_of(array), data_of(array), c_loc(buffer), &
      size(buffer, kind=c_size_t), result)
  end function

  integer(c_int) function compress_piece(stream, array, buffer, piece, result)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    integer(c_int8_t), intent(inout), contiguous, target :: buffer(:)
    type(zest_piece), intent(in) :: piece
    type(zest_result), intent(out), optional :: result
    compress_piece = zest_compress_piece(stream, field_of(array), data_of(array), &
      c_loc(buffer), size(buffer, kind=c_size_t), piece, result)
  end function

  integer(c_int) function decompress_piece(stream, array, buffer, piece, result)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(inout), target :: array(..)
    integer(c_int8_t), intent(in), contiguous, target :: buffer(:)
    type(zest_piece), intent(in) :: piece
    type(zest_result), intent(out), optional :: result
    decompress_piece = zest_decompress_piece(stream, field_of(array), data_of(array), &
      c_loc(buffer), size(buffer, kind=c_size_t), piece, result)
  end function

  integer(c_int) function decompress_region(stream, field, origin, array, buffer)
    type(c_ptr), intent(in) :: stream
    type(zest_field), intent(in) :: field
    integer, intent(in) :: origin(:)
    ELEMENT, intent(inout), target :: array(..)
    integer(c_int8_t), intent(in), contiguous, target :: buffer(:)
    decompress_region = zest_decompress_region(stream, field, region_of(origin, array), &
      data_of(array), c_loc(buffer), size(buffer, kind=c_size_t))
  end function

  integer(c_int) function field_range(stream, array, range)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    type(zest_range), intent(out) :: range
    field_range = zest_field_range(stream, field_of(array), data_of(array), range)
  end function

  integer(c_int) function set_relative_accuracy(stream, fraction, array, tolerance)
    type(c_ptr), intent(in) :: stream
    real(c_double), intent(in) :: fraction
    ELEMENT, intent(in), target :: array(..)
    real(c_double), intent(out), optional :: tolerance
    set_relative_accuracy = zest_stream_set_relative_accuracy(stream, fraction, field_of(array), &
      data_of(array), tolerance)
  end function

  integer(c_int) function extend_relative_accuracy(stream, array, tolerance)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    real(c_double), intent(out), optional :: tolerance
    extend_relative_accuracy = zest_stream_extend_relative_accuracy(stream, field_of(array), &
      data_of(array), tolerance)
  end function

  integer(c_int) function set_target(stream, target, goal, array, tolerance)
    type(c_ptr), intent(in) :: stream
    integer(c_int), intent(in) :: target
    real(c_double), intent(in) :: goal
    ELEMENT, intent(in), target :: array(..)
    real(c_double), intent(out), optional :: tolerance
    set_target = zest_stream_set_target(stream, target, goal, field_of(array), data_of(array), &
      tolerance)
  end function

  integer(c_int) function reader_next(reader, array)
    type(c_ptr), intent(in) :: reader
    ELEMENT, intent(inout), target :: array(..)
    reader_next = zest_reader_next(reader, field_of(array), data_of(array))
  end function

  integer(c_int) function reader_region(reader, origin, array)
    type(c_ptr), intent(in) :: reader
    integer, intent(in) :: origin(:)
    ELEMENT, intent(inout), target :: array(..)
    reader_region = zest_reader_region(reader, region_of(origin, array), data_of(array))
  end function

  integer(c_int) function writer_next(writer, array)
    type(c_ptr), intent(in) :: writer
    ELEMENT, intent(in), target :: array(..)
    writer_next = zest_writer_next(writer, field_of(array), data_of(array), c_null_ptr)
  end function

  integer(c_int) function set_fill(stream, value)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: value
    set_fill = zest_stream_set_fill(stream, ELEMENT_TYPE, c_loc(value))
  end function
