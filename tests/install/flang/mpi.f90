!> Stands in for MPI's own module, which only the compiler that built MPI can read.
module mpi
  implicit none
  include "mpif.h"
end module
