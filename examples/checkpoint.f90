! A heat solver saves the interior of its grid, without ghost cells and without copying it, and
! restarts from the file. The restarted run must stay within the tolerance of the unbroken one.
program checkpoint
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use zest
  implicit none

  integer, parameter :: n = 40
  real(real64), parameter :: tolerance = 1e-6_real64
  real(real64), allocatable :: u(:, :, :), restarted(:, :, :)
  type(c_ptr) :: stream

  stream = zest_stream_open()
  call check(zest_stream_set_accuracy(stream, tolerance))
  call check(zest_stream_set_option(stream, ZEST_OPTION_CHECKSUM, 1))

  allocate (u(0:n + 1, 0:n + 1, 0:n + 1), restarted(0:n + 1, 0:n + 1, 0:n + 1), source=0.0_real64)
  u(15:25, 15:25, 15:25) = 100
  call advance(u, 50)
  call write_checkpoint('heat.zfp', u(1:n, 1:n, 1:n))
  call advance(u, 50)

  call read_checkpoint('heat.zfp', restarted(1:n, 1:n, 1:n))
  call advance(restarted, 50)
  call zest_stream_close(stream)

  print '(a, es8.1)', 'largest difference after the restart:', maxval(abs(u - restarted))
  if (.not. all(abs(u - restarted) <= tolerance)) error stop 'the restart has drifted'

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == ZEST_OK) return
    write (error_unit, '(a)') zest_stream_error(stream)
    error stop
  end subroutine

  subroutine advance(t, steps)
    real(real64), intent(inout) :: t(0:, 0:, 0:)
    integer, intent(in) :: steps
    integer :: step
    do step = 1, steps
      t(1:n, 1:n, 1:n) = 0.4_real64 * t(1:n, 1:n, 1:n) + 0.1_real64 * ( &
        t(0:n - 1, 1:n, 1:n) + t(2:, 1:n, 1:n) + t(1:n, 0:n - 1, 1:n) + t(1:n, 2:, 1:n) + &
        t(1:n, 1:n, 0:n - 1) + t(1:n, 1:n, 2:))
    end do
  end subroutine

  subroutine write_checkpoint(path, interior)
    character(*), intent(in) :: path
    real(real64), intent(in) :: interior(:, :, :)
    type(c_ptr) :: writer
    type(zest_summary) :: written
    integer :: unit
    open (newunit=unit, file=path, access='stream', status='replace')
    call check(zest_writer_open(stream, zest_unit_io(unit), zest_field_of(interior), writer))
    call check(zest_writer_next(writer, interior))
    call check(zest_writer_close(writer, written))
    close (unit)
    print '(a, f5.1)', 'checkpoint ratio:', 8 * size(interior) / real(written%size)
  end subroutine

  subroutine read_checkpoint(path, interior)
    character(*), intent(in) :: path
    real(real64), intent(out) :: interior(:, :, :)
    type(c_ptr) :: reader
    type(zest_field) :: field
    integer :: unit
    open (newunit=unit, file=path, access='stream', status='old', action='read')
    call check(zest_reader_open(stream, zest_unit_io(unit), field, reader))
    if (any(field%size(:3) /= shape(interior))) error stop 'the checkpoint has another grid'
    call check(zest_reader_next(reader, interior))
    call check(zest_reader_close(reader))
    close (unit)
  end subroutine
end program
