!> Records arrays, or verifies them against a golden, as ASSAY_MODE says. Scopes, inputs and outputs do so
!> for one kernel at a time.
!> Compiled with ASSAY_DISABLE, this file does nothing and needs no library.
module assay
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_null_char, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64
  implicit none
  private
  public :: assay_check, assay_finish, assay_layout, assay_step
  public :: assay_input, assay_output, assay_scope_begin, assay_scope_end
  public :: assay_recorded_shape, assay_recorded_type, assay_replay_next

  !> What `assay_recorded_type` returns. A complex type is named after its parts.
  integer, parameter, public :: assay_no_type = -1, assay_bool = 0, &
    assay_i8 = 1, assay_i16 = 2, assay_i32 = 3, assay_i64 = 4, assay_u8 = 5, assay_u16 = 6, assay_u32 = 7, &
    assay_u64 = 8, assay_f16 = 9, assay_bf16 = 10, assay_f32 = 11, assay_f64 = 12, assay_long_double = 13, &
    assay_complex_f32 = 14, assay_complex_f64 = 15, assay_complex_long_double = 16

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
    type(axis_list) :: halo, halo_corners, periodic_axes, periodic_flags
    !> Programs hold layouts in their own memory, so later members must take their room from here.
    type(axis_list) :: reserved(4)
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

    !> A source line is known only if the caller gives it, as __FILE__ and __LINE__.
    subroutine assay_scope_begin(name, file, line) bind(C, name="assay_fortran_scope_begin")
      import :: c_char, c_int
      character(kind=c_char, len=*), intent(in) :: name
      character(kind=c_char, len=*), intent(in), optional :: file
      integer(c_int), intent(in), optional :: line
    end subroutine

    subroutine assay_scope_end() bind(C, name="assay_scope_end")
    end subroutine

    integer(c_int) function c_replay_next(path) bind(C, name="assay_replay_next")
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function c_recorded_shape(path, lengths) bind(C, name="assay_fortran_recorded_shape")
      import :: c_char, c_int, max_rank
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), intent(out) :: lengths(max_rank)
    end function

    integer(c_int) function c_recorded_type(path) bind(C, name="assay_recorded_type")
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: path(*)
    end function

    subroutine c_step(number) bind(C, name="assay_step")
      import :: c_int64_t
      integer(c_int64_t), value :: number
    end subroutine

    integer(c_int) function c_finish() bind(C, name="assay_finish")
      import :: c_int
    end function
  end interface

  !> These two have the arguments of `assay_check`, with an array that Assay may overwrite. They cannot share an
  !> abstract interface, since gfortran 12 then passes their names without descriptors.
  interface
    subroutine assay_input(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, &
                           bits, forbid_nan, allow_type_change, file, line, stream, opencl_buffer, opencl_queue) &
      bind(C, name="assay_fortran_input")
      import :: assay_layout, c_char, c_int, c_ptr
      character(kind=c_char, len=*), intent(in) :: name
      type(*), intent(inout) :: array(..)
      type(assay_layout), intent(in), optional :: layout
      type(*), dimension(..), intent(in), optional :: mask, ids, owned, atol, rtol, scaled, ulp, rel_l2
      type(*), dimension(..), intent(in), optional :: bits, forbid_nan, allow_type_change
      type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
      character(kind=c_char, len=*), intent(in), optional :: file
      integer(c_int), intent(in), optional :: line
    end subroutine

    subroutine assay_output(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, &
                            bits, forbid_nan, allow_type_change, file, line, stream, opencl_buffer, opencl_queue) &
      bind(C, name="assay_fortran_output")
      import :: assay_layout, c_char, c_int, c_ptr
      character(kind=c_char, len=*), intent(in) :: name
      type(*), intent(inout) :: array(..)
      type(assay_layout), intent(in), optional :: layout
      type(*), dimension(..), intent(in), optional :: mask, ids, owned, atol, rtol, scaled, ulp, rel_l2
      type(*), dimension(..), intent(in), optional :: bits, forbid_nan, allow_type_change
      type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
      character(kind=c_char, len=*), intent(in), optional :: file
      integer(c_int), intent(in), optional :: line
    end subroutine
  end interface
#else
  interface assay_input
    module procedure writable_check
  end interface

  interface assay_output
    module procedure writable_check
  end interface
#endif

contains

  !> `first` is the global index, from 1, of the first cell that is no ghost. Integers may be of any kind.
  !> `periodic` lists axes, from 1, or has a logical for each axis.
  pure function new_layout(global, first, ghosts, ghosts_low, ghosts_high, shared_high, &
                           halo, halo_corners, periodic) result(layout)
    class(*), intent(in), optional :: global(:), first(:), ghosts, ghosts_low(:), ghosts_high(:), shared_high(:)
    class(*), intent(in), optional :: halo, halo_corners, periodic(:)
    type(assay_layout) :: layout
    if (present(global)) layout%global = list_of(global)
    if (present(first)) layout%first = list_of(first)
    if (present(ghosts)) call append(layout%ghosts, ghosts)
    if (present(ghosts_low)) layout%ghosts_low = list_of(ghosts_low)
    if (present(ghosts_high)) layout%ghosts_high = list_of(ghosts_high)
    if (present(shared_high)) layout%shared_high = list_of(shared_high)
    if (present(halo)) call append(layout%halo, halo)
    if (present(halo_corners)) call append(layout%halo_corners, halo_corners)
    if (.not. present(periodic)) return
    select type (periodic)
    type is (logical)
      layout%periodic_flags = list_of(periodic)
    class default
      layout%periodic_axes = list_of(periodic)
    end select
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

  !> Moves to the next recorded call of the scope, or returns false after the last call. Collective.
  logical function assay_replay_next(path)
    character(len=*), intent(in) :: path
    assay_replay_next = .false.
#ifndef ASSAY_DISABLE
    assay_replay_next = c_replay_next(trim(path)//c_null_char) /= 0
#endif
  end function

  !> The global shape of a recorded array, in Fortran's order. If there is no such array, the run fails and
  !> the shape is empty.
  function assay_recorded_shape(path) result(lengths)
    character(len=*), intent(in) :: path
    integer, allocatable :: lengths(:)
    integer(c_int) :: room(max_rank), rank
    rank = 0
#ifndef ASSAY_DISABLE
    rank = c_recorded_shape(trim(path)//c_null_char, room)
#endif
    lengths = room(:rank)
  end function

  !> Such as `assay_f64`. If there is no such array, the run fails and the result is `assay_no_type`.
  integer function assay_recorded_type(path)
    character(len=*), intent(in) :: path
    assay_recorded_type = assay_no_type
#ifndef ASSAY_DISABLE
    assay_recorded_type = c_recorded_type(trim(path)//c_null_char)
#endif
  end function

#ifdef ASSAY_DISABLE
  subroutine assay_scope_begin(name, file, line)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: file
    integer, intent(in), optional :: line
  end subroutine

  subroutine assay_scope_end()
  end subroutine

  subroutine writable_check(name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, &
                            bits, forbid_nan, allow_type_change, file, line, stream, opencl_buffer, opencl_queue)
    character(len=*), intent(in) :: name
    type(*), intent(inout) :: array(..)
    type(assay_layout), intent(in), optional :: layout
    type(*), dimension(..), intent(in), optional :: mask, ids, owned, atol, rtol, scaled, ulp, rel_l2
    type(*), dimension(..), intent(in), optional :: bits, forbid_nan, allow_type_change
    type(c_ptr), intent(in), optional :: stream, opencl_buffer, opencl_queue
    character(len=*), intent(in), optional :: file
    integer, intent(in), optional :: line
  end subroutine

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
