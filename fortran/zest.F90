! The module zest: all of zest.h, with further forms that take Fortran's arrays and give its strings.

! Arguments that only the module can see to be wrong. It marks the field with one of these in place
! of a type. The library then refuses the call, and the stream's error, which quotes the number,
! carries the reason to zest_stream_error.
module zest_refusals
  implicit none
  integer, parameter :: unaddressable_array = 70001, shapeless_array = 70002, short_origin = 70003

contains

  function explained(sentence) result(text)
    character(*), intent(in) :: sentence
    character(:), allocatable :: text
    select case (sentence(:min(len(sentence), 11)))
    case ('Type 70001')
      text = 'The array''s elements cannot be reached where they lie, as in a component that ' // &
        'is transposed, packed or behind a pointer argument. Assign it to an array of its own, ' // &
        'and pass that copy.'
    case ('Type 70002')
      text = 'The array is empty, or its size is assumed. Give it a shape, as in u(:, :n).'
    case ('Type 70003')
      text = 'The argument `origin` needs one entry for each dimension of the field.'
    case default
      text = sentence
    end select
  end function
end module

module zest_int32s
#define ELEMENT integer(c_int32_t)
#define ELEMENT_TYPE ZEST_INT32
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
end module

module zest_int64s
#define ELEMENT integer(c_int64_t)
#define ELEMENT_TYPE ZEST_INT64
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
end module

module zest_floats
#define ELEMENT real(c_float)
#define ELEMENT_TYPE ZEST_FLOAT
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
end module

module zest_doubles
#define ELEMENT real(c_double)
#define ELEMENT_TYPE ZEST_DOUBLE
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
end module

module zest
  use, intrinsic :: iso_c_binding
  use zest_c
  use zest_int32s
  use zest_int64s
  use zest_floats
  use zest_doubles
  implicit none
  private :: set_small_option, read_header, string_at

  interface zest_stream_set_option
    module procedure set_small_option
  end interface
  interface zest_read_header
    module procedure read_header
  end interface

contains

  integer(c_int) function set_small_option(stream, option, value)
    type(c_ptr), intent(in) :: stream
    integer(c_int), intent(in) :: option
    integer(c_int32_t), intent(in) :: value
    set_small_option = zest_stream_set_option(stream, option, int(value, c_int64_t))
  end function

  integer(c_int) function read_header(stream, buffer, header)
    type(c_ptr), intent(in) :: stream
    integer(c_int8_t), intent(in), contiguous, target :: buffer(:)
    type(zest_header), intent(out) :: header
    read_header = zest_read_header(stream, c_loc(buffer), size(buffer, kind=c_size_t), header)
  end function

  function string_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function c_length(text) bind(c, name='strlen')
        import
        type(c_ptr), value :: text
      end function
    end interface
    call c_f_pointer(address, letters, [c_length(address)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function

  function zest_version() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_version() bind(c, name='zest_version')
        import
      end function
    end interface
    text = string_at(c_version())
  end function

  function zest_status_message(status) result(text)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_status_message(status) bind(c, name='zest_status_message')
        import
        integer(c_int), value :: status
      end function
    end interface
    text = string_at(c_status_message(status))
  end function

  function zest_warning_message(warning) result(text)
    integer(c_int), intent(in) :: warning
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_warning_message(warning) bind(c, name='zest_warning_message')
        import
        integer(c_int), value :: warning
      end function
    end interface
    text = string_at(c_warning_message(warning))
  end function

  function zest_stream_error(stream) result(text)
    use zest_refusals, only: explained
    type(c_ptr), intent(in) :: stream
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_error(stream) bind(c, name='zest_stream_error')
        import
        type(c_ptr), value :: stream
      end function
    end interface
    text = explained(string_at(c_error(stream)))
  end function

  function zest_stream_processor(stream) result(text)
    type(c_ptr), intent(in) :: stream
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_processor(stream) bind(c, name='zest_stream_processor')
        import
        type(c_ptr), value :: stream
      end function
    end interface
    text = string_at(c_processor(stream))
  end function
end module
