!> Records arrays, or verifies them against a golden, as ASSAY_MODE says.
!> Compiled with ASSAY_DISABLE, this file does nothing and needs no library.
module assay
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64
  implicit none
  private
  public :: assay_check, assay_finish, assay_layout, assay_step

  integer, parameter :: max_rank = 15

  !> A value for each axis. A count of -1 marks a list that held no integers.
  type, bind(C) :: axis_list
    integer(c_int) :: count = 0
    integer(c_int64_t) :: values(max_rank) = 0
  end type

  !> Where a block lies in a global array. The function of the same name makes one.
  type, bind(C) :: assay_layout
    private
    type(axis_list) :: global, first, ghosts, ghosts_low, ghosts_high, shared_high
  end type

  interface assay_layout
    module procedure new_layout
  end interface

  interface assay_step
    module procedure step_32, step_64
  end interface

#ifndef ASSAY_DISABLE
  interface
    !> Called directly, since a procedure in between would lose the difference between real(10) and real(16).
    subroutine assay_check(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, &
                           bits, forbid_nan, allow_type_change, file, line, stream, opencl_buffer, opencl_queue) &
      bind(C, name="assay_fortran_check")
      import :: assay_layout, c_char, c_int, c_ptr
      character(kind=c_char, len=*), intent(in) :: name
      type(*), intent(in) :: array(..)
      type(assay_layout), intent(in), optional :: layout
      type(*), dimension(..), intent(in), optional :: mask, ids, owned, atol, rtol, scaled, ulp, rel_l2
      type(*), dimension(..), intent(in), optional :: bits, forbid_nan, allow_type_change
      type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
      character(kind=c_char, len=*), intent(in), optional :: file
      integer(c_int), intent(in), optional :: line
    end subroutine

    subroutine c_step(number) bind(C, name="assay_step")
      import :: c_int64_t
      integer(c_int64_t), value :: number
    end subroutine

    integer(c_int) function c_finish() bind(C, name="assay_finish")
      import :: c_int
    end function
  end interface
#endif

contains

  !> `first` is the global index, from 1, of the first cell that is no ghost. Integers may be of any kind.
  pure function new_layout(global, first, ghosts, ghosts_low, ghosts_high, shared_high) result(layout)
    class(*), intent(in), optional :: global(:), first(:), ghosts, ghosts_low(:), ghosts_high(:), shared_high(:)
    type(assay_layout) :: layout
    if (present(global)) layout%global = list_of(global)
    if (present(first)) layout%first = list_of(first)
    if (present(ghosts)) call append(layout%ghosts, ghosts)
    if (present(ghosts_low)) layout%ghosts_low = list_of(ghosts_low)
    if (present(ghosts_high)) layout%ghosts_high = list_of(ghosts_high)
    if (present(shared_high)) layout%shared_high = list_of(shared_high)
  end function

  pure type(axis_list) function list_of(values) result(list)
    class(*), intent(in) :: values(:)
    integer :: axis
    do axis = 1, size(values)
      call append(list, values(axis))
    end do
  end function

  pure subroutine append(list, value)
    use, intrinsic :: iso_fortran_env, only: int8, int16
    type(axis_list), intent(inout) :: list
    class(*), intent(in) :: value
    integer :: place
    list%count = list%count + 1
    place = max(1, min(list%count, max_rank))
    select type (value)
    type is (integer(int8))
      list%values(place) = value
    type is (integer(int16))
      list%values(place) = value
    type is (integer(int32))
      list%values(place) = value
    type is (integer(int64))
      list%values(place) = value
    type is (logical)
      list%values(place) = merge(1, 0, value)
    class default
      list%count = -1
    end select
  end subroutine

  subroutine step_32(number)
    integer(int32), intent(in) :: number
    call step_64(int(number, int64))
  end subroutine

  subroutine step_64(number)
    integer(int64), intent(in) :: number
#ifndef ASSAY_DISABLE
    call c_step(number)
#endif
  end subroutine

  !> Ends the last step and writes the reports. The status is 0, 1 if arrays differ, or 2 on an error.
  subroutine assay_finish(status)
    integer, intent(out), optional :: status
    integer :: verdict
    verdict = 0
#ifndef ASSAY_DISABLE
    verdict = c_finish()
#endif
    if (present(status)) status = verdict
  end subroutine

#ifdef ASSAY_DISABLE
  subroutine assay_check(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, &
                         bits, forbid_nan, allow_type_change, file, line, stream, opencl_buffer, opencl_queue)
    character(len=*), intent(in) :: name
    type(*), intent(in) :: array(..)
    type(assay_layout), intent(in), optional :: layout
    type(*), dimension(..), intent(in), optional :: mask, ids, owned, atol, rtol, scaled, ulp, rel_l2
    type(*), dimension(..), intent(in), optional :: bits, forbid_nan, allow_type_change
    type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
    character(len=*), intent(in), optional :: file
    integer, intent(in), optional :: line
  end subroutine
#endif
end module
