!> All of the module `assay`, and the call that shares a run among the ranks of a communicator.
module assay_mpi
  use, intrinsic :: iso_c_binding, only: c_int
  use assay
  implicit none
  private :: c_int, MPI_Comm, use_integer, use_type

  !> This is the type of `use mpi_f08`, since types with bind(C) are the same if their names and components are.
  !> So the module needs none of MPI's, which only the compiler that built MPI can read.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  !> Once, on every rank, before any check. It takes the integer of `use mpi` or the type of `use mpi_f08`.
  interface assay_use_communicator
    module procedure use_integer, use_type
  end interface

contains

  subroutine use_integer(comm)
    integer, intent(in) :: comm
#ifndef ASSAY_DISABLE
    interface
      subroutine c_use_communicator(handle) bind(C, name="assay_fortran_use_communicator")
        import :: c_int
        integer(c_int), value :: handle
      end subroutine
    end interface
    call c_use_communicator(int(comm, c_int))
#endif
  end subroutine

  subroutine use_type(comm)
    type(MPI_Comm), intent(in) :: comm
    call use_integer(int(comm%MPI_VAL))
  end subroutine
end module
