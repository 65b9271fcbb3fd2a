! The module zest: all of zest.h, with further forms that take Fortran's arrays and give its strings.

! Arguments that only the module can see to be wrong. It marks the field with one of these in place
! of a type. The library then refuses the call, and the stream's error, which quotes the number,
! carries the reason to zest_stream_error.
module zest_refusals
  implicit none
  integer, parameter :: unaddressable_array = 70001, shapeless_array = 70002, short_origin = 70003, &
    unknown_axis = 70004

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
    case ('Type 70004')
      text = 'The argument `separate` lists dimensions of the array, from 1 to its rank.'
    case default
      text = sentence
    end select
  end function
end module

! What the calls on arrays do alike for every type.
module zest_descriptions
  use, intrinsic :: iso_c_binding
  use zest_c
  use zest_refusals
  implicit none

contains

  subroutine mark_separate(array, axes)
    type(zest_array), intent(inout) :: array
    integer, intent(in) :: axes(:)
    integer :: i
    if (any(axes < 1 .or. axes > array%dims)) then
      array%type = unknown_axis
      return
    end if
    do i = 1, size(axes)
      array%separate = ibset(array%separate, axes(i) - 1)
    end do
  end subroutine

  ! More than four axes leave a field that the library refuses.
  type(zest_field) function as_field(array)
    type(zest_array), intent(in) :: array
    as_field = zest_field(array%type, array%dims, array%size(:4), array%stride(:4))
  end function

  ! The same values along as few axes as their strides allow, and at least one.
  type(zest_array) function with_axes_joined(array) result(joined)
    type(zest_array), intent(in) :: array
    integer :: axis, last
    joined = array
    if (array%dims > ZEST_MAX_AXES .or. (array%dims >= 1 .and. array%dims <= 4)) return
    joined = zest_array(array%type, 1, 1, 1)
    do axis = 1, array%dims
      last = joined%dims
      if (array%size(axis) == 1) cycle
      if (array%stride(axis) == joined%size(last) * joined%stride(last)) then
        joined%size(last) = joined%size(last) * array%size(axis)
      else
        if (joined%size(last) > 1) joined%dims = last + 1
        joined%size(joined%dims) = array%size(axis)
        joined%stride(joined%dims) = array%stride(axis)
      end if
    end do
  end function

  function as_origin(origin, dims)
    integer, intent(in) :: origin(:), dims
    integer(c_int64_t) :: as_origin(ZEST_MAX_AXES)
    as_origin = reshape(origin(:min(size(origin), dims)), [ZEST_MAX_AXES], pad=[0])
  end function

  type(zest_region) function as_region(origin, box)
    integer, intent(in) :: origin(:)
    type(zest_array), intent(in) :: box
    as_region = zest_region(reshape(as_origin(origin, box%dims), [4]), as_field(box))
  end function
end module

module zest_int8s
#define ELEMENT integer(c_int8_t)
#define ELEMENT_TYPE ZEST_INT8
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
end module

module zest_int16s
#define ELEMENT integer(c_int16_t)
#define ELEMENT_TYPE ZEST_INT16
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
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

module zest_complex_floats
#define ELEMENT complex(c_float_complex)
#define ELEMENT_TYPE ZEST_COMPLEX_FLOAT
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
end module

module zest_complex_doubles
#define ELEMENT complex(c_double_complex)
#define ELEMENT_TYPE ZEST_COMPLEX_DOUBLE
#include "zest_arrays.inc"
#undef ELEMENT
#undef ELEMENT_TYPE
end module

! A Fortran unit as a reader's or a writer's file. The unit's number stands in the `user` pointer.
module zest_units
  use, intrinsic :: iso_c_binding
  use zest_c
  implicit none
  private
  public :: zest_unit_io
  integer, parameter :: input_output_error = 5, bad_descriptor = 9

contains

  ! The unit must be open for unformatted stream access. The stream starts where it stands.
  type(zest_io) function zest_unit_io(unit) result(io)
    integer, intent(in) :: unit
    integer(c_int64_t) :: position, bytes
    position = 1
    inquire (unit, pos=position, size=bytes)
    io%user = transfer(int(unit, c_intptr_t), io%user)
    io%read = c_funloc(read_unit)
    io%write = c_funloc(write_unit)
    io%start = max(position - 1, 0_c_int64_t)
    io%size = max(bytes - io%start, 0_c_int64_t)
  end function

  integer function unit_of(user)
    type(c_ptr), intent(in) :: user
    unit_of = int(transfer(user, 0_c_intptr_t))
  end function

  ! The library explains a failure by errno. Only gfortran's iostat is known to be one.
  integer(c_int) function outcome(iostat)
    integer, intent(in) :: iostat
    integer(c_int), pointer :: errno
    interface
      type(c_ptr) function errno_location() bind(c, name='__errno_location')
        import
      end function
    end interface
    outcome = merge(ZEST_OK, ZEST_ERROR_IO, iostat == 0)
    if (iostat == 0) return
    call c_f_pointer(errno_location(), errno)
    errno = input_output_error
#ifdef __GFORTRAN__
    if (iostat > 0 .and. iostat < 5000) errno = iostat
#endif
  end function

  ! Fortran does not say how much of a read succeeded, so none may pass the end.
  integer(c_int) function read_unit(user, offset, to, count) bind(c, name='')
    type(c_ptr), value :: user
    integer(c_int64_t), value :: offset
    integer(c_size_t), intent(inout) :: count
    integer(c_int8_t), intent(inout) :: to(*)
    integer(c_int64_t) :: bytes
    character(7) :: readable
    integer :: status
    inquire (unit_of(user), size=bytes, read=readable, iostat=status)
    if (status == 0 .and. readable /= 'YES') status = bad_descriptor
    if (status == 0) count = max(min(count, bytes - offset), 0_c_size_t)
    if (status == 0 .and. count > 0) read (unit_of(user), pos=offset + 1, iostat=status) to(:count)
    read_unit = outcome(status)
  end function

  ! gfortran holds bytes back, and neither flush nor close tells if the disk had no room for them.
  ! endfile does, and cuts nothing off where the file ends anyway.
  integer(c_int) function write_unit(user, offset, from, count) bind(c, name='')
    type(c_ptr), value :: user
    integer(c_int64_t), value :: offset
    integer(c_size_t), value :: count
    integer(c_int8_t), intent(in) :: from(*)
    integer(c_int64_t) :: bytes
    logical :: opened
    integer :: status
    inquire (unit_of(user), opened=opened, size=bytes, iostat=status)
    if (status == 0 .and. .not. opened) status = bad_descriptor
    if (status == 0) write (unit_of(user), pos=offset + 1, iostat=status) from(:count)
    if (status == 0 .and. offset + count >= bytes) endfile (unit_of(user), iostat=status)
    write_unit = outcome(status)
  end function
end module

module zest
  use, intrinsic :: iso_c_binding
  use zest_c
  use zest_int8s
  use zest_int16s
  use zest_int32s
  use zest_int64s
  use zest_floats
  use zest_doubles
  use zest_complex_floats
  use zest_complex_doubles
  use zest_units
  implicit none
  private :: set_small_option, read_header, read_array_header, string_at

  interface zest_stream_set_option
    module procedure set_small_option
  end interface
  interface zest_read_header
    module procedure read_header
  end interface
  interface zest_read_array_header
    module procedure read_array_header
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

  integer(c_int) function read_array_header(stream, buffer, array, header)
    type(c_ptr), intent(in) :: stream
    integer(c_int8_t), intent(in), contiguous, target :: buffer(:)
    type(zest_array), intent(out) :: array
    type(zest_header), intent(out), optional :: header
    read_array_header = zest_read_array_header(stream, c_loc(buffer), size(buffer, kind=c_size_t), &
      array, header)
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

  function zest_stream_warning(stream, warning) result(text)
    type(c_ptr), intent(in) :: stream
    integer(c_int), intent(in) :: warning
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_warning(stream, warning) bind(c, name='zest_stream_warning')
        import
        type(c_ptr), value :: stream
        integer(c_int), value :: warning
      end function
    end interface
    text = string_at(c_warning(stream, warning))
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
