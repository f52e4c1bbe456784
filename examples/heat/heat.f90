! A 2-D heat equation on any number of ranks, with halo exchange. heat.cpp computes the same bits.
! Usage: heat_fortran [STEP]   From that step on, a seeded bug skips the exchange of the west and east halos.
program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use assay_mpi
  use mpi
  implicit none

  integer, parameter :: width = 128, height = 96, steps = 40
  real(real64), parameter :: rate = 0.2_real64
  type(assay_layout) :: cells
  real(real64), allocatable :: t(:, :), change(:, :)
  real(real64) :: largest_change
  integer :: grid, status, ranks, rank, parts(2), place(2), x0, y0, nx, ny, x, y, step, bug_step
  character(len=16) :: argument

  call MPI_Init(status)
  call assay_use_communicator(MPI_COMM_WORLD)
  bug_step = steps + 1
  call get_command_argument(1, argument)
  if (argument /= "") read (argument, *) bug_step

  call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  parts = 0
  call MPI_Dims_create(ranks, 2, parts, status)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, parts, [.false., .false.], .false., grid, status)
  call MPI_Cart_coords(grid, rank, 2, place, status)
  x0 = width*place(1)/parts(1)
  y0 = height*place(2)/parts(2)
  nx = width*(place(1) + 1)/parts(1) - x0
  ny = height*(place(2) + 1)/parts(2) - y0
  cells = assay_layout(global=[width, height], first=[x0 + 1, y0 + 1], ghosts=1)

  ! Ghosts outside the plate stay at 0.
  allocate (t(0:nx + 1, 0:ny + 1), source=0.0_real64)
  allocate (change(nx, ny))
  do concurrent(x=1:nx, y=1:ny)
    t(x, y) = 300 + mod((x0 + x)**2 + 3*(y0 + y), 41)
  end do

  do step = 1, steps
    call swap_along(1, t(1:nx, 1), t(1:nx, ny), t(1:nx, 0), t(1:nx, ny + 1))
    if (step < bug_step) call swap_along(0, t(1, 1:ny), t(nx, 1:ny), t(0, 1:ny), t(nx + 1, 1:ny))
    change(:, :) = rate*(((t(0:nx - 1, 1:ny) + t(2:nx + 1, 1:ny)) + (t(1:nx, 0:ny - 1) + t(1:nx, 2:ny + 1))) &
                         - 4*t(1:nx, 1:ny))
    t(1:nx, 1:ny) = t(1:nx, 1:ny) + change
    largest_change = maxval(abs(change))
    call MPI_Allreduce(MPI_IN_PLACE, largest_change, 1, MPI_DOUBLE_PRECISION, MPI_MAX, grid, status)

    call assay_step(step)
    call assay_check("temperature", t, cells)
    call assay_check("largest_change", largest_change)
  end do
  call MPI_Finalize(status)

contains

  subroutine swap_along(axis, first, last, before, after)
    integer, intent(in) :: axis
    real(real64), intent(in), contiguous :: first(:), last(:)
    real(real64), intent(inout), contiguous :: before(:), after(:)
    integer :: low, high
    call MPI_Cart_shift(grid, axis, 1, low, high, status)
    call MPI_Sendrecv(first, size(first), MPI_DOUBLE_PRECISION, low, 0, &
                      after, size(after), MPI_DOUBLE_PRECISION, high, 0, grid, MPI_STATUS_IGNORE, status)
    call MPI_Sendrecv(last, size(last), MPI_DOUBLE_PRECISION, high, 0, &
                      before, size(before), MPI_DOUBLE_PRECISION, low, 0, grid, MPI_STATUS_IGNORE, status)
  end subroutine
end program
