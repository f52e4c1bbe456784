#include <assay/mpi.h>

#include <assay/mpi.hpp>

#include "common.hpp"

assay_status assay_ranks_from_mpi(MPI_Comm comm, assay_ranks** ranks, assay_error* error) {
  return assay::c::status_of(error, [&] { *ranks = new assay_ranks{assay::communicator(comm)}; });
}

void assay_use_communicator(MPI_Comm comm) { assay::use_communicator(comm); }

ASSAY_C_API void assay_fortran_use_communicator(int handle) {
  int initialised = 0;
  MPI_Initialized(&initialised);
  assay::use_communicator(initialised != 0 ? MPI_Comm_f2c(handle) : MPI_COMM_NULL);
}
