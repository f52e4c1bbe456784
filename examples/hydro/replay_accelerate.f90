! The solver's `accelerate` kernel in Fortran, tested alone on every recorded call, on any number of ranks:
!
!   assay replay hydro.h5 --scaled 1e-12 -- mpiexec -n 3 replay_accelerate
!
! There is no solver here, and no exchange of halos: Assay loads the inputs and their ghosts from the golden.
! With the argument --bug, the gradient along y is divided by dx.
program replay_accelerate
  use, intrinsic :: iso_fortran_env, only: real64
  use assay_mpi
  use mpi_f08
  implicit none

  type(assay_layout) :: cells, x_faces, y_faces
  real(real64), allocatable :: density(:, :), pressure(:, :), viscosity(:, :), u(:, :), v(:, :)
  real(real64) :: dt, dx, dy
  integer :: ranks, rank, global(2), first(2), nx, ny
  character(len=8) :: argument

  call MPI_Init()
  call assay_use_communicator(MPI_COMM_WORLD)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)

  ! Each rank takes a band of rows. The layouts need not be the solver's: here there is one layer of ghosts.
  global = int(assay_recorded_shape("accelerate/inputs/pressure"))
  first = [1, global(2)*rank/ranks + 1]
  nx = global(1)
  ny = global(2)*(rank + 1)/ranks + 1 - first(2)
  cells = assay_layout(global=global, first=first, ghosts=1, halo=1)
  x_faces = assay_layout(global=global + [1, 0], first=first)
  y_faces = assay_layout(global=global + [0, 1], first=first, shared_high=[0, 1])
  allocate (density(0:nx + 1, 0:ny + 1), pressure(0:nx + 1, 0:ny + 1), viscosity(0:nx + 1, 0:ny + 1))
  allocate (u(nx + 1, ny), v(nx, ny + 1))

  dx = 1.0_real64/global(1)
  dy = 1.0_real64/global(2)
  call get_command_argument(1, argument)
  if (argument == "--bug") dy = dx

  do while (assay_replay_next("accelerate"))
    call assay_scope_begin("accelerate")
    call assay_input("dt", dt)
    call assay_input("density", density, cells)
    call assay_input("pressure", pressure, cells)
    call assay_input("viscosity", viscosity, cells)
    call assay_input("velocity_x", u, x_faces)
    call assay_input("velocity_y", v, y_faces)
    call accelerate()
    call assay_output("velocity_x", u, x_faces)
    call assay_output("velocity_y", v, y_faces)
    call assay_scope_end()
  end do
  call MPI_Finalize()

contains

  subroutine accelerate()
    integer :: i, j
    do concurrent(j=1:ny, i=1:nx + 1)
      u(i, j) = u(i, j) + dt*acceleration(i - 1, j, i, j, dx)
    end do
    do concurrent(j=1:ny + 1, i=1:nx)
      v(i, j) = v(i, j) + dt*acceleration(i, j - 1, i, j, dy)
    end do
  end subroutine

  !> At the face between cell (i0, j0) and cell (i1, j1).
  pure real(real64) function acceleration(i0, j0, i1, j1, spacing)
    integer, intent(in) :: i0, j0, i1, j1
    real(real64), intent(in) :: spacing
    acceleration = ((pressure(i0, j0) - pressure(i1, j1)) + (viscosity(i0, j0) - viscosity(i1, j1))) &
                   /(0.5_real64*(density(i0, j0) + density(i1, j1))*spacing)
  end function
end program
