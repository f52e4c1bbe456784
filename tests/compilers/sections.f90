! Sections, masks and ids with strides, of several kinds. The argument is added to one cell.
program sections
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64
  use assay
  implicit none
  real(real64) :: grid(4, 3), deep(2, 1, 1, 1, 1, 1, 3), error
  logical(int8) :: keep(4, 3)
  integer(int64) :: ids(2, 3)
  character(len=16) :: argument
  integer :: i

  call get_command_argument(1, argument)
  read (argument, *) error
  grid = reshape([(i, i=1, 12)], shape(grid))
  deep = reshape([(i, i=1, 6)], shape(deep))
  grid(3, 2) = grid(3, 2) + error
  keep = grid < 9
  ids(1, :) = [3, 1, 2]
  call assay_check("masked", grid(1:3:2, 3:1:-1), assay_layout(), mask=keep(1:3:2, 3:1:-1))
  call assay_check("rows", grid, assay_layout(global=[4, 3]), ids=ids(1, :), owned=[.true., .true., .true.])
  call assay_check("deep", deep(2:2, :, :, :, :, :, ::2))
  call assay_check("loose", grid, atol=1_int16, rtol=0.5_real32, forbid_nan=.true., mapped="device")
  call assay_check("nothing", grid(2:1, :), assay_layout(), mask=keep(2:1, :))
  call assay_check("blank", "")
  call assay_check("expression", 2*grid(3, :), file="sections.f90", line=26)
end program
