! Device pointers, and sections of an array laid over one, give the serial bytes and values.
program device_test
  use zest
  implicit none

  integer, parameter :: skipped = 77
  real(c_float), target :: u(30, 20, 10), decoded(30, 20, 10)
  real(c_float), pointer :: device_u(:, :, :)
  integer(c_int8_t), target :: expected(40000), fetched(40000)
  integer(c_size_t), parameter :: capacity = size(expected)
  type(c_ptr) :: cpu, gpu, device_data, device_buffer
  type(zest_result) :: written
  integer :: i

  cpu = zest_stream_open()
  gpu = zest_stream_open()
  if (zest_stream_set_execution(gpu, ZEST_EXEC_CUDA) /= ZEST_OK) then
    if (zest_stream_set_execution(gpu, ZEST_EXEC_HIP) /= ZEST_OK) stop skipped
  end if
  u = reshape([(sin(i / 7.0), i=1, size(u))], shape(u))
  call check(zest_allocate(gpu, ZEST_MEMORY_DEVICE, c_sizeof(u), device_data))
  call check(zest_allocate(gpu, ZEST_MEMORY_DEVICE, capacity, device_buffer))
  call check(zest_copy(gpu, device_data, c_loc(u), c_sizeof(u)))

  call check(zest_compress(cpu, u, expected))
  call check(zest_compress(gpu, zest_field_of(u), device_data, device_buffer, capacity, written))
  call check(zest_copy(gpu, c_loc(fetched), device_buffer, written%size))
  if (any(fetched(:written%size) /= expected(:written%size))) error stop 'the bytes differ'

  call c_f_pointer(device_data, device_u, shape(u))
  call check(zest_compress(gpu, device_u(1:15, :, :), fetched))
  call check(zest_decompress(gpu, device_u(30:1:-2, :, :), fetched))
  call check(zest_copy(gpu, c_loc(decoded), device_data, c_sizeof(u)))
  u(30:1:-2, :, :) = u(1:15, :, :)
  if (any(decoded /= u)) error stop 'the values differ'

  call check(zest_free(gpu, device_data))
  call check(zest_free(gpu, device_buffer))
  call zest_stream_close(gpu)
  call zest_stream_close(cpu)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == ZEST_OK) return
    print '(a)', zest_stream_error(gpu)
    error stop
  end subroutine
end program
