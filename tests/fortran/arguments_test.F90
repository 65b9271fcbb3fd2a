! Whatever Fortran lets a program pass as an array gives what a plain copy of it gives. This is
! compiled with the module's sources, with and without optimisation.
#define CHECK(condition) call check(condition, __LINE__)
#define OK(status) call check(status == ZEST_OK, __LINE__)

module checks
  use zest
  implicit none
  type(c_ptr) :: stream
  integer :: failures = 0

contains

  subroutine check(condition, line)
    logical, intent(in) :: condition
    integer, intent(in) :: line
    if (condition) return
    print '(a, i0, 2a)', 'line ', line, ' failed; latest error: ', zest_stream_error(stream)
    failures = failures + 1
  end subroutine
end module

! Optimising is slow, and the types share their source, so one stands for all there.
#ifndef __OPTIMIZE__
module int32_arguments
#define ELEMENT integer(c_int32_t)
#include "arguments.inc"
#undef ELEMENT
end module

module int64_arguments
#define ELEMENT integer(c_int64_t)
#include "arguments.inc"
#undef ELEMENT
end module

module float_arguments
#define ELEMENT real(c_float)
#define PAIR complex(c_float)
#include "arguments.inc"
#undef ELEMENT
#undef PAIR
end module
#endif

module double_arguments
#define ELEMENT real(c_double)
#define PAIR complex(c_double)
#include "arguments.inc"
#undef ELEMENT
#undef PAIR
end module

program arguments_test
  use checks
#ifndef __OPTIMIZE__
  use int32_arguments, only: int32s => run
  use int64_arguments, only: int64s => run
  use float_arguments, only: floats => run
#endif
  use double_arguments, only: doubles => run
  implicit none

  real :: u(6, 5), decoded(6, 5)
  integer(c_int8_t) :: expected(400)
  type(zest_result) :: written
  integer :: i

  stream = zest_stream_open()
#ifndef __OPTIMIZE__
  call int32s()
  call int64s()
  call floats()
#endif
  call doubles()
  u = reshape([(i * i, i=1, size(u))], shape(u))
  OK(zest_compress(stream, u, expected, written))
  call buffers(expected(:written%size), int(written%size))
  call origins()
  call zest_stream_close(stream)
  if (failures > 0) error stop

contains

#define READS_BYTES(bytes) call reads_bytes(__LINE__, zest_decompress(stream, decoded, bytes)); \
  call reads_bytes(__LINE__, zest_decompress_piece(stream, decoded, bytes, zest_piece(header%bits))); \
  call reads_bytes(__LINE__, zest_decompress_region(stream, header%field, [0, 0], decoded, bytes)); \
  OK(zest_read_header(stream, bytes, header)); CHECK(all(header%field%size(:2) == shape(u)))
#define HOLDS_BYTES(bytes) bytes = 0; OK(zest_compress(stream, u, bytes)); CHECK(all(bytes == z)); \
  bytes(13:) = 0; OK(zest_compress_piece(stream, u, bytes, zest_piece(header%bits))); \
  CHECK(all(bytes == z)); READS_BYTES(bytes)

  subroutine reads_bytes(line, status)
    integer, intent(in) :: line, status
    call check(status == ZEST_OK .and. all(decoded == u), line)
    decoded = 0
  end subroutine

  subroutine buffers(z, n)
    integer, intent(in) :: n
    integer(c_int8_t), intent(in) :: z(n)
    type :: tagged
      integer(c_int8_t) :: tag = 7, byte = 0, end = 9
    end type
    type(tagged), target :: list(n)
    integer(c_int8_t), target :: table(3, n)
    integer(c_int8_t), pointer :: view(:)
    integer(c_int8_t), allocatable :: from_zero(:)
    type(zest_header) :: header
    OK(zest_read_header(stream, z, header))
    READS_BYTES(z + 0_c_int8_t)
    READS_BYTES(z([(i, i=1, n)]))
    READS_BYTES(transfer(z, z))
    allocate (from_zero(0:n - 1))
    OK(zest_compress(stream, u, from_zero))
    CHECK(all(from_zero == z))
    READS_BYTES(from_zero)

    table = 5
    OK(zest_compress(stream, u, table(2, n:1:-1)))
    CHECK(all(table(2, n:1:-1) == z) .and. all(table(1::2, :) == 5))
    READS_BYTES(table(2, n:1:-1))
    view => table(2, :)
    HOLDS_BYTES(view)
    OK(zest_compress(stream, u, list%byte))
    CHECK(all(list%byte == z))
    READS_BYTES(list%byte)
    view => list%byte
    HOLDS_BYTES(view)
    CHECK(all(list%tag == 7) .and. all(list%end == 9))

    CHECK(zest_compress(stream, u, from_zero(1:0), written) == ZEST_ERROR_CAPACITY)
    CHECK(written%size == n)
    CHECK(zest_decompress(stream, decoded, z(1:0)) == ZEST_ERROR_TRUNCATED)
  end subroutine

  subroutine origins()
    integer :: corners(2, 2)
    real :: box(2, 2)
    corners = reshape([3, 0, 1, 0], [2, 2])
    OK(zest_decompress_region(stream, zest_field_of(u), corners(1, :), box, expected))
    CHECK(all(box == u(4:5, 2:3)))
    OK(zest_decompress_region(stream, zest_field_of(u), [1, 2, 9], box, expected))
    CHECK(all(box == u(2:3, 3:4)))
    i = zest_decompress_region(stream, zest_field_of(u), corners(:1, 1), box, expected)
    CHECK(i == ZEST_ERROR_ARGUMENT .and. index(zest_stream_error(stream), '`origin`') > 0)
  end subroutine
end program
