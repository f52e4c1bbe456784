!> Describes where a block lies in a global array.
module assay_layouts
  use, intrinsic :: iso_c_binding, only: c_int64_t
  use, intrinsic :: iso_fortran_env, only: int32, int64
  implicit none
  private
  public :: assay_layout, max_rank

  integer, parameter :: max_rank = 15

  !> A value for each axis. A count of -1 marks a list that held no integers. No type that the library reads
  !> may have padding between its members, since a flag such as -fpack-derived would remove it.
  type, bind(C) :: axis_list
    integer(c_int64_t) :: count = 0
    integer(c_int64_t) :: values(max_rank) = 0
  end type

  !> Where a block lies in a global array. The function of the same name makes one.
  type, bind(C) :: assay_layout
    private
    type(axis_list) :: global, first, ghosts, ghosts_low, ghosts_high, shared_high
    type(axis_list) :: halo, halo_corners, periodic_axes, periodic_flags, partial
    !> Programs hold layouts in their own memory, so later members must take their room from here.
    type(axis_list) :: reserved(3)
  end type

  interface assay_layout
    module procedure new_layout
  end interface

contains

  !> `first` is the global index, from 1, of the first cell that is no ghost. Integers may be of any kind.
  !> `periodic` lists axes, from 1, or has a logical for each axis.
  pure function new_layout(global, first, ghosts, ghosts_low, ghosts_high, shared_high, &
                           halo, halo_corners, periodic, partial) result(layout)
    class(*), intent(in), optional :: global(:), first(:), ghosts, ghosts_low(:), ghosts_high(:), shared_high(:)
    class(*), intent(in), optional :: halo, halo_corners, periodic(:), partial
    type(assay_layout) :: layout
    if (present(global)) layout%global = list_of(global)
    if (present(first)) layout%first = list_of(first)
    if (present(ghosts)) call append(layout%ghosts, ghosts)
    if (present(ghosts_low)) layout%ghosts_low = list_of(ghosts_low)
    if (present(ghosts_high)) layout%ghosts_high = list_of(ghosts_high)
    if (present(shared_high)) layout%shared_high = list_of(shared_high)
    if (present(halo)) call append(layout%halo, halo)
    if (present(halo_corners)) call append(layout%halo_corners, halo_corners)
    if (present(partial)) call append(layout%partial, partial)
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
    place = max(1, min(int(list%count), max_rank))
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
end module
