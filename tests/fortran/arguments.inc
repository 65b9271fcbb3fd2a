! The array arguments of one type, ELEMENT. PAIR is the complex type with such parts, if any.
  use checks
  implicit none
  private
  public :: run

  ! With its members packed, its size is no multiple of a value's.
  type :: cell
    sequence
    integer(c_int8_t) :: tag = 7
    ELEMENT :: rho = 0, v(3) = 9
  end type

  type :: base
    ELEMENT :: e = 5, rho = 0
  end type
  type, extends(base) :: extended
    ELEMENT :: p = 6
  end type

  ! The values in Fortran's order, and what the C forms make of them.
  ELEMENT, allocatable, target :: plain(:)
  type(zest_field) :: field
  integer(c_int8_t), target :: expected(20000), buffer(20000)
  type(zest_result) :: whole, written
  type(zest_header) :: header
  type(zest_range) :: range
  real(c_double) :: tolerance

  ELEMENT, target :: u(7, 6), series(5, 6, 3, 2)

#ifndef READS
#define EXPECT(x) plain = pack(x, .true.); call expect(shape(x))
#define CODES(x) OK(zest_compress(stream, x, buffer, written)); CHECK(is_expected()); \
  CHECK(zest_compress_bound(stream, x) == zest_compress_bound(stream, field)); buffer(13:) = 0; \
  OK(zest_compress_piece(stream, x, buffer, zest_piece(header%bits))); CHECK(is_expected()); \
  OK(zest_field_range(stream, x, range)); \
  CHECK(range%min == minval(plain) .and. range%max == maxval(plain)); \
  OK(zest_stream_set_relative_accuracy(stream, 0.5d0, x, tolerance)); \
  CHECK(2 * tolerance == maxval(plain) - minval(plain)); OK(zest_stream_set_reversible(stream))
#define READS(x) EXPECT(x); CODES(x)
#define FILLS(x, status) x = 0; OK(status); CHECK(all(pack(x, .true.) == plain))
#define HOLDS(x) READS(x); FILLS(x, zest_decompress(stream, x, expected)); \
  FILLS(x, zest_decompress_piece(stream, x, expected, zest_piece(header%bits))); \
  FILLS(x, zest_decompress_region(stream, field, [0, 0, 0, 0], x, expected))
#define REFUSED(x, word) call refused(zest_compress(stream, x, buffer), word, __LINE__)
#endif

contains

  subroutine run()
    integer :: i
    u = reshape([(mod(i * i, 101) + 1, i=1, size(u))], shape(u))
    series = reshape([(mod(i * i, 997) + 1, i=1, size(series))], shape(series))
    call expressions()
    call sections()
    call lower_bounds()
    call components()
#ifdef PAIR
    call complex_parts()
#endif
    call empty_arrays(u)
  end subroutine

  subroutine expect(extents)
    integer, intent(in) :: extents(:)
    field = zest_field_of(u)
    field = zest_field(field%type, size(extents), reshape(extents, [4], pad=[1]))
    OK(zest_compress(stream, field, c_loc(plain), c_loc(expected), c_sizeof(expected), whole))
    OK(zest_read_header(stream, expected, header))
  end subroutine

  logical function is_expected()
    is_expected = written%size == whole%size .and. all(buffer(:whole%size) == expected(:whole%size))
  end function

  subroutine refused(status, word, line)
    integer, intent(in) :: status, line
    character(*), intent(in) :: word
    call check(status == ZEST_ERROR_ARGUMENT .and. index(zest_stream_error(stream), word) > 0, line)
  end subroutine

  function shifted(array)
    ELEMENT, intent(in) :: array(:, :)
    ELEMENT, allocatable :: shifted(:, :)
    allocate (shifted(-3:size(array, 1) - 4, 5:size(array, 2) + 4), source=array)
  end function

  subroutine expressions()
    READS(2 * u(:, 1))
    READS(2 * u)
    READS(-series(:, :, :, 2))
    READS((series))
    READS(shifted(u))
    READS(transpose(u))
    READS(reshape(u, [3, 7, 2]))
    READS(spread(u, 2, 3))
    READS(u([5, 1, 1, 7], 2:))
  end subroutine

  subroutine sections()
    HOLDS(u(3, 6:1:-1))
    HOLDS(series(5:1:-2, 2:2, ::2, 2:1:-1))
  end subroutine

  subroutine lower_bounds()
    integer(c_int64_t), parameter :: far = 2_c_int64_t**33
    ELEMENT, allocatable :: ghosted(:, :, :), distant(:, :)
    ELEMENT, pointer :: view(:, :)
    allocate (ghosted(0:4, -9:-4, 3:5), source=series(:, :, :, 1))
    HOLDS(ghosted)
    EXPECT(ghosted)
    call pass_on(ghosted)
    allocate (distant(far:far + 6, -far:5 - far), source=u)
    HOLDS(distant)
    view(-2:, 0:) => u(7:1:-3, :)
    HOLDS(view)
  end subroutine

  ! A program's own procedure for every rank.
  subroutine pass_on(array)
    ELEMENT, intent(in) :: array(..)
    CODES(array)
  end subroutine

  subroutine components()
    type(cell), target :: c(7, 6)
    class(base), allocatable :: mixed(:, :)
    ELEMENT, pointer :: view(:, :)
    c%rho = u
    HOLDS(c%rho)
    HOLDS(c(7:2:-2, 3)%rho)
    c%v(2) = u
    HOLDS(c%v(2))
    view(0:, 4:) => c%rho
    HOLDS(view)
    CHECK(all(c%tag == 7) .and. all(c%v(1) == 9) .and. all(c%v(3) == 9))

    allocate (extended :: mixed(0:6, 6))
    mixed%rho = u
    HOLDS(mixed%rho)
    CHECK(all(mixed%e == 5))

    ! gfortran 12 passes these with addresses that it cannot follow itself.
    EXPECT(transpose(u))
    call right_or_refused(zest_compress(stream, transpose(c%rho), buffer, written), __LINE__)
    call right_or_refused(zest_compress(stream, transpose(view), buffer, written), __LINE__)
    call right_or_refused(zest_compress(stream, transpose(mixed%rho), buffer, written), __LINE__)
    call through_pointer(view)
  end subroutine

  subroutine through_pointer(view)
    ELEMENT, pointer, intent(in) :: view(:, :)
    EXPECT(u)
    call right_or_refused(zest_compress(stream, view, buffer, written), __LINE__)
    EXPECT(u(2:, :))
    call right_or_refused(zest_compress(stream, view(1:, :), buffer, written), __LINE__)
  end subroutine

  subroutine right_or_refused(status, line)
    integer, intent(in) :: status, line
    if (status == ZEST_OK) call check(is_expected(), line)
    if (status /= ZEST_OK) call refused(status, 'copy', line)
  end subroutine

#ifdef PAIR
  subroutine complex_parts()
    PAIR, target :: z(7, 6)
    ELEMENT, pointer :: imaginary(:, :)
    z = cmplx(u, -u, kind(z))
    HOLDS(z%re)
    READS(aimag(z))
    imaginary => z%im
    HOLDS(imaginary)
    CHECK(all(z == cmplx(u, -u, kind(z))))
  end subroutine
#endif

  subroutine empty_arrays(unsized)
    ELEMENT, intent(in) :: unsized(7, *)
    REFUSED(u(5:1, :), 'empty')
    REFUSED(2 * u(:, 5:1), 'empty')
    REFUSED(pack(u, .false.), 'empty')
    REFUSED(unsized, 'assumed')
  end subroutine
