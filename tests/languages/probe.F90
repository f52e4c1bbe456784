! The calls of probe.cpp, from Fortran. Its axes are in the other order, and count from 1.
program probe
  use, intrinsic :: iso_fortran_env, only: int8, int64, real32, real64, real128
  use assay
  implicit none
  integer, parameter :: cell_count = 20
  real(real64), target :: m(cell_count)
  real(real64) :: error = 0
  integer :: only = -1
  character(len=64) :: mode, argument

  call get_command_argument(1, mode)
  call get_command_argument(2, argument)
  if (argument /= "") read (argument, *) error
  call get_command_argument(3, argument)
  if (mode == "forms" .and. argument /= "") read (argument, *) only
  if (argument == "") argument = "scale/inputs/x"
  call refill()
  select case (mode)
  case ("forms")
    call forms()
  case ("own")
    call own_forms()
  case ("kinds")
    call kinds()
  case ("misuse")
    call misuse()
  case ("solver")
    call solver()
  case ("driver")
    call driver(argument)
  end select

contains

  integer function right(cell)
    integer, intent(in) :: cell
    right = 10 * ((cell - 1) / 5) + mod(mod(cell - 1, 5) + 2, 3) + 1
  end function

  subroutine refill()
    integer :: cell
    do cell = 1, cell_count
      m(cell) = right(cell) + merge(error, 0.0_real64, only < 0 .or. cell == only + 1)
    end do
  end subroutine

  subroutine show(form)
    character(len=*), intent(in) :: form
    character(len=cell_count) :: marks
    integer :: cell
    do cell = 1, cell_count
      marks(cell:cell) = "?"
      if (abs(m(cell) - right(cell) - error) <= 0) marks(cell:cell) = "."
      if (abs(m(cell) - right(cell)) <= 0) marks(cell:cell) = "#"
    end do
    print "(a, 1x, a)", form, marks
    call refill()
  end subroutine

  subroutine forms()
    real(real64), pointer :: grid(:, :), whole(:, :)
    grid(0:4, 0:3) => m
    whole(1:3, 1:2) => m
    call assay_scope_begin("forms", "probe.F90", __LINE__)
    call assay_input("scalar", m(1))
    call show("scalar")
    call assay_input("whole", whole)
    call show("whole")
    call assay_output("loose", m(1:2), atol=1)
    call show("loose")
    call assay_check("checked", m(1:2))
    call show("checked")
    call assay_output("ghosts", grid, assay_layout(ghosts=1))
    call show("ghosts")
    call assay_input("halo", grid, assay_layout(ghosts=1, halo=1))
    call show("halo")
    call assay_input("corners", grid, assay_layout(ghosts=1, halo=1_int64, halo_corners=.true.))
    call show("corners")
    call assay_input("periodic", grid, assay_layout(ghosts=1, halo=1, periodic=[1]))
    call show("periodic")
    call assay_input("wrapped", grid, assay_layout(ghosts=1, halo=1, halo_corners=.true., periodic=[.true., .false.]))
    call show("wrapped")
    call assay_input("deep", m(1:4), assay_layout(ghosts_low=[2], ghosts_high=[0], halo=1))
    call show("deep")
    call assay_output("masked", m(1:4), assay_layout(), mask=[.true., .false., .true., .true.])
    call show("masked")
    call assay_output("ids", m(1:4), assay_layout(global=[3]), ids=[3, 1, 2, 3], owned=[1, 1, 1, 0])
    call show("ids")
    call assay_output("nodes", m(3:4), assay_layout(global=[3], shared_high=[1]))
    call assay_output("nodes", m(1:2), assay_layout(global=[3], first=[2], shared_high=[1]))
    call show("nodes")
    call assay_output("strided", grid(4:0:-2, 0:2:2), assay_layout())
    call show("strided")
    call assay_scope_begin("inner   ")
    call assay_output("member", m(2:4:2), assay_layout())
    call show("member")
    call assay_scope_end()
    call assay_scope_end()
  end subroutine

  subroutine own_forms()
    type particle
      real(real64) :: position, mass
    end type
    type(particle) :: particles(2)
    particles = [particle(m(1), m(2)), particle(m(3), m(4))]
    call assay_scope_begin("own")
    call assay_output("component", particles%mass)
    m(1:3:2) = particles%position
    m(2:4:2) = particles%mass
    call show("component")
    call explicit_shape(m(1:5:2))
    call show("dummy")
    call assay_scope_end()
  end subroutine

  !> The compiler hands this a copy of a section, and copies it back.
  subroutine explicit_shape(values)
    real(real64), intent(inout) :: values(3)
    call assay_input("dummy", values)
  end subroutine

  !> Types that a golden stores in another form than Fortran does.
  subroutine kinds()
    logical :: flags(3)
    logical(int8) :: small_flag
    character(len=4) :: words(2)
    complex(real32) :: wave
    real(real128) :: quad
    flags = [.true., .false., .true.] .neqv. error > 0
    small_flag = error <= 0
    words = merge(["long", "text"], ["ab  ", "cde "], error > 0)
    wave = cmplx(1, 2 + error, real32)
    quad = 1 + epsilon(quad) + error
    call assay_scope_begin("kinds")
    call assay_input("flags", flags)
    call assay_input("small_flag", small_flag)
    call assay_input("words", words)
    call assay_input("wave", wave)
    call assay_input("quad", quad)
    call assay_scope_end()
    print "(4(i0, 1x), 2(a, '|'), 3(1x, i0))", transfer(flags, [0]), transfer(small_flag, 0_int8), words, &
      nint(wave%re), nint(wave%im), nint(real(min((quad - 1) / epsilon(quad), 9.0_real128)))
  end subroutine

  subroutine misuse()
    call assay_input("axis", m, assay_layout(ghosts=1, halo=1, periodic=[0]))
    call assay_input("flags", m, assay_layout(ghosts=1, halo=1, periodic=[.true., .true.]))
    call assay_input("real_halo", m, assay_layout(ghosts=1, halo=1.0))
  end subroutine

  subroutine scale_by(x, given_factor)
    real(real32), intent(inout) :: x(:, :)
    integer, intent(in) :: given_factor
    integer :: factor
    factor = given_factor
    call assay_scope_begin("scale", "probe.F90", __LINE__)
    call assay_input("x", x)
    call assay_input("factor", factor)
    x = x * factor
    x(size(x, 1), size(x, 2)) = x(size(x, 1), size(x, 2)) + real(error, real32)
    call assay_output("x", x)
    call assay_scope_end()
  end subroutine

  subroutine solver()
    real(real32) :: x(3, 2)
    integer :: step
    x = reshape([1, 2, 3, 4, 5, 6], shape(x))
    do step = 1, 2
      call assay_step(step)
      call scale_by(x, 2)
      call scale_by(x, 3)
    end do
  end subroutine

  subroutine driver(path)
    character(len=*), intent(in) :: path
    real(real32), allocatable :: x(:, :)
    integer, allocatable :: n(:)
    allocate (n, source=assay_recorded_shape(path))
    if (size(n) /= 2) return
    print "(i0, a, i0, 2a)", n(2), " rows of ", n(1), ", ", merge("f32", "???", assay_recorded_type(path) == assay_f32)
    allocate (x(n(1), n(2)), source=0.0_real32)
    do while (assay_replay_next("scale"))
      call scale_by(x, 0)
      print "(a, i0)", "last ", int(x(n(1), n(2)))
    end do
  end subroutine
end program
