! How the library is told where an array of ELEMENT lies. zest_arrays.inc includes this.

  ! The address of the first element, and of its neighbour along `axis` where that is not 0, found
  ! by subscripts and through a pointer. Nothing is read, so the array may be in device memory.
  ! gfortran keeps the lower bounds of an expression or a copy, so they cannot be taken for 1.
  subroutine locate(array, axis, by_subscripts, by_pointer)
    ELEMENT, intent(in), target :: array(..)
    integer, intent(in) :: axis
    type(c_ptr), intent(out) :: by_subscripts, by_pointer
    ELEMENT, pointer :: view1(:), view2(:, :), view3(:, :, :), view4(:, :, :, :), &
      view5(:, :, :, :, :), view6(:, :, :, :, :, :), view7(:, :, :, :, :, :, :), &
      view8(:, :, :, :, :, :, :, :)
    integer(c_int64_t) :: at(ZEST_MAX_AXES)
    by_subscripts = c_null_ptr
    by_pointer = c_null_ptr
    if (any(shape(array, c_int64_t) < 1)) return
    at = 0
    if (axis > 0) at(axis) = 1
    select rank (array)
    rank (0)
      by_subscripts = c_loc(array)
    rank (1)
      view1 => array
      at(:1) = at(:1) + lbound(view1, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1)))
      by_pointer = c_loc(view1(at(1)))
    rank (2)
      view2 => array
      at(:2) = at(:2) + lbound(view2, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2)))
      by_pointer = c_loc(view2(at(1), at(2)))
    rank (3)
      view3 => array
      at(:3) = at(:3) + lbound(view3, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3)))
      by_pointer = c_loc(view3(at(1), at(2), at(3)))
    rank (4)
      view4 => array
      at(:4) = at(:4) + lbound(view4, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3), at(4)))
      by_pointer = c_loc(view4(at(1), at(2), at(3), at(4)))
    rank (5)
      view5 => array
      at(:5) = at(:5) + lbound(view5, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3), at(4), at(5)))
      by_pointer = c_loc(view5(at(1), at(2), at(3), at(4), at(5)))
    rank (6)
      view6 => array
      at(:6) = at(:6) + lbound(view6, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3), at(4), at(5), at(6)))
      by_pointer = c_loc(view6(at(1), at(2), at(3), at(4), at(5), at(6)))
    rank (7)
      view7 => array
      at(:7) = at(:7) + lbound(view7, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3), at(4), at(5), at(6), at(7)))
      by_pointer = c_loc(view7(at(1), at(2), at(3), at(4), at(5), at(6), at(7)))
    rank (8)
      view8 => array
      at(:8) = at(:8) + lbound(view8, kind=c_int64_t)
      by_subscripts = c_loc(array(at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8)))
      by_pointer = c_loc(view8(at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8)))
    end select
  end subroutine

  type(c_ptr) function data_of(array)
    ELEMENT, intent(in), target :: array(..)
    type(c_ptr) :: again
    call locate(array, 0, data_of, again)
  end function

  ! An array that zest cannot take gives a description that the library refuses. The two ways to an
  ! element differ where gfortran leaves a component in place: transpose(c%rho), or a pointer dummy
  ! to one. The first address is then often wrong too, and nothing tells when. An empty array can
  ! look just like one of assumed size.
  type(zest_array) function array_of(array, separate) result(described)
    ELEMENT, intent(in), target :: array(..)
    integer, intent(in), optional :: separate(:)
    type(c_ptr) :: neighbour, again
    integer(c_intptr_t) :: distance, bytes
    integer :: axis
    described%type = ELEMENT_TYPE
    described%dims = rank(array)
    bytes = storage_size(array) / 8
    do axis = 1, min(rank(array), ZEST_MAX_AXES)
      described%size(axis) = max(size(array, axis, c_int64_t), 0_c_int64_t)
      if (described%size(axis) < 2 .or. .not. c_associated(data_of(array))) cycle
      call locate(array, axis, neighbour, again)
      distance = transfer(neighbour, distance) - transfer(data_of(array), distance)
      described%stride(axis) = distance / bytes
      if (mod(distance, bytes) /= 0 .or. .not. c_associated(neighbour, again)) then
        described%type = unaddressable_array
      end if
    end do
    if (any(shape(array, c_int64_t) < 1)) described%type = shapeless_array
    if (present(separate)) call mark_separate(described, separate)
  end function

  type(zest_field) function field_of(array)
    ELEMENT, intent(in), target :: array(..)
    field_of = as_field(array_of(array))
  end function

  ! For the calls that only scan the values.
  type(zest_field) function values_of(array)
    ELEMENT, intent(in), target :: array(..)
    values_of = as_field(with_axes_joined(array_of(array)))
  end function

  ! `origin` counts from 0, as in C, with one entry for each dimension.
  type(zest_array) function box_of(origin, array) result(box)
    integer, intent(in) :: origin(:)
    ELEMENT, intent(in), target :: array(..)
    box = array_of(array)
    if (size(origin) < rank(array)) box%type = short_origin
  end function
