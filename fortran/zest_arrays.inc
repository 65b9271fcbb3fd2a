! The calls on arrays of one type. zest.F90 includes this once for each, with ELEMENT the Fortran
! type and ELEMENT_TYPE zest's name for it. Arrays are assumed-rank, so sections are not copied.
! Each call hands the library a description and data_of(array). Both must be taken from its own
! dummy argument, with the target attribute, since that may be a copy that ends with the call.
  use, intrinsic :: iso_c_binding
  use zest_c
  use zest_descriptions
  use zest_refusals
  implicit none
  private
  public :: zest_field_of, zest_array_of, zest_compress_bound, zest_compress, zest_decompress, &
    zest_compress_piece, zest_decompress_piece, zest_decompress_region, zest_field_range, &
    zest_stream_set_relative_accuracy, zest_stream_extend_relative_accuracy, zest_stream_set_fill, &
    zest_stream_set_target, zest_reader_next, zest_reader_region, zest_writer_next

  interface zest_field_of
    module procedure field_of
  end interface
  interface zest_array_of
    module procedure array_of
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
    module procedure decompress_region, decompress_box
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

#include "zest_shapes.inc"

  integer(c_size_t) function compress_bound(stream, array, separate)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    integer, intent(in), optional :: separate(:)
    compress_bound = zest_array_bound(stream, array_of(array, separate))
  end function

  integer(c_int) function compress(stream, array, buffer, result, separate)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    integer(c_int8_t), intent(inout), contiguous, target :: buffer(:)
    type(zest_result), intent(out), optional :: result
    integer, intent(in), optional :: separate(:)
    compress = zest_compress_array(stream, array_of(array, separate), data_of(array), &
      c_loc(buffer), size(buffer, kind=c_size_t), result)
  end function

  integer(c_int) function decompress(stream, array, buffer, result, separate)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(inout), target :: array(..)
    integer(c_int8_t), intent(in), contiguous, target :: buffer(:)
    type(zest_result), intent(out), optional :: result
    integer, intent(in), optional :: separate(:)
    decompress = zest_decompress_array(stream, array_of(array, separate), data=data_of(array), &
      buffer=c_loc(buffer), size=size(buffer, kind=c_size_t), result=result)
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
    decompress_region = zest_decompress_region(stream, field, &
      as_region(origin, box_of(origin, array)), data_of(array), c_loc(buffer), &
      size(buffer, kind=c_size_t))
  end function

  integer(c_int) function decompress_box(stream, origin, array, buffer)
    type(c_ptr), intent(in) :: stream
    integer, intent(in) :: origin(:)
    ELEMENT, intent(inout), target :: array(..)
    integer(c_int8_t), intent(in), contiguous, target :: buffer(:)
    decompress_box = zest_decompress_array(stream, box_of(origin, array), &
      as_origin(origin, rank(array)), data_of(array), c_loc(buffer), size(buffer, kind=c_size_t))
  end function

  integer(c_int) function field_range(stream, array, range)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    type(zest_range), intent(out) :: range
    field_range = zest_field_range(stream, values_of(array), data_of(array), range)
  end function

  integer(c_int) function set_relative_accuracy(stream, fraction, array, tolerance)
    type(c_ptr), intent(in) :: stream
    real(c_double), intent(in) :: fraction
    ELEMENT, intent(in), target :: array(..)
    real(c_double), intent(out), optional :: tolerance
    set_relative_accuracy = zest_stream_set_relative_accuracy(stream, fraction, values_of(array), &
      data_of(array), tolerance)
  end function

  integer(c_int) function extend_relative_accuracy(stream, array, tolerance)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: array(..)
    real(c_double), intent(out), optional :: tolerance
    extend_relative_accuracy = zest_stream_extend_relative_accuracy(stream, values_of(array), &
      data_of(array), tolerance)
  end function

  integer(c_int) function set_target(stream, target, goal, array, tolerance, separate)
    type(c_ptr), intent(in) :: stream
    integer(c_int), intent(in) :: target
    real(c_double), intent(in) :: goal
    ELEMENT, intent(in), target :: array(..)
    real(c_double), intent(out), optional :: tolerance
    integer, intent(in), optional :: separate(:)
    set_target = zest_stream_set_array_target(stream, target, goal, array_of(array, separate), &
      data_of(array), c_null_funptr, c_null_ptr, tolerance)
  end function

  integer(c_int) function reader_next(reader, array)
    type(c_ptr), intent(in) :: reader
    ELEMENT, intent(inout), target :: array(..)
    reader_next = zest_reader_next_array(reader, array_of(array), data=data_of(array))
  end function

  integer(c_int) function reader_region(reader, origin, array)
    type(c_ptr), intent(in) :: reader
    integer, intent(in) :: origin(:)
    ELEMENT, intent(inout), target :: array(..)
    reader_region = zest_reader_next_array(reader, box_of(origin, array), &
      as_origin(origin, rank(array)), data_of(array))
  end function

  integer(c_int) function writer_next(writer, array)
    type(c_ptr), intent(in) :: writer
    ELEMENT, intent(in), target :: array(..)
    writer_next = zest_writer_next_array(writer, array_of(array), data_of(array), c_null_ptr)
  end function

  integer(c_int) function set_fill(stream, value)
    type(c_ptr), intent(in) :: stream
    ELEMENT, intent(in), target :: value
    set_fill = zest_stream_set_fill(stream, ELEMENT_TYPE, c_loc(value))
  end function
