! The first argument picks the checks, and the second is added to one cell. Built with traps.
program fortran_probe
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64, real128
  use assay
  implicit none
  character(len=32) :: mode, argument
  real(real64) :: grid(3, 2), error
  integer :: i

  call get_command_argument(1, mode)
  call get_command_argument(2, argument)
  error = 0
  if (argument /= "") read (argument, *) error
  grid = reshape([(i, i=1, 6)], [3, 2])
  grid(3, 2) = grid(3, 2) + error
  open (10, file="log.txt")
  write (10, "(a)") "buffered"
  print "(a)", "buffered"
  call assay_step(1)
  if (mode == "shared") call check_shared()
  if (mode == "kinds") call check_kinds()
  if (mode == "misuse") call misuse(grid)

contains

  subroutine check_shared()
    integer :: ids(2, 3)
    ids(1, :) = [2, 3, 1]
    call assay_check("grid  ", grid, file="here.F90", line=__LINE__)
    call assay_check("loose", grid, atol=0.5)
    call assay_check("count", 7)
    call assay_check("flags", [.true., .false.])
    call assay_check("wave", (1.0, 2.0))
    call assay_check("masses", int([20, 30, 10], int16), assay_layout(global=[3_int64]), ids=ids(1, :))
    call assay_check("depths", real([0, 5], real64), assay_layout(global=[3], ghosts_low=[1]))
    call assay_check("depths", real([6, 7], real64), assay_layout(global=[3], first=[2]), mask=[.true., .false.])
  end subroutine

  subroutine check_kinds()
    integer, parameter :: extended = selected_real_kind(18), huge_integer = selected_int_kind(30)
    type point
      character :: tag
      real(real32) :: x
    end type
    type(point) :: points(2)
    integer(int8) :: deep(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2)
    complex(real64) :: waves(2)
    points = [point("a", 1), point("b", 2)]
    deep = 3
    waves = [(1, 2), (3, 4)]
    call assay_check("section", grid(3:1:-2, :))
    call assay_check("component", points%x)
    call assay_check("deep", deep)
    call assay_check("waves", waves)
    call assay_check("nothing", grid(2:1, :))
    call assay_check("byte_flags", logical([.false., .true.], int8))
    call assay_check("words", ["ab ", "cde"])
    call assay_check("blank", "")
    call assay_check("unicode", 4_"x")
    call assay_check("extended", 1.5_extended + error*epsilon(1.0_extended))
    call assay_check("quad", 1.5_real128 + error*epsilon(1.0_real128))
    call assay_check("complex_quad", cmplx(1, 2, real128))
    call assay_check("huge", 2_huge_integer**100 + int(error, huge_integer))
  end subroutine

  subroutine misuse(assumed_size)
    real(real64), intent(in) :: assumed_size(3, *)
    type pair
      integer :: first, second
    end type
    call assay_check("assumed_size", assumed_size)
    call assay_check("derived", pair(1, 2))
    call assay_check("mask", grid, mask=[.true.])
    call assay_check("rank", grid, assay_layout(global=[6]))
    call assay_check("outside", grid, assay_layout(global=[3, 2], first=[0, 1]))
    call assay_check("real_shape", grid, assay_layout(global=[3.0, 2.0]))
    call assay_check("id", [1], assay_layout(global=[1]), ids=[0])
    call assay_check("limit", grid, ulp=0.5)
  end subroutine
end program
