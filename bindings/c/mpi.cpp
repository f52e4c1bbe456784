#include <assay/mpi.h>

#include <assay/mpi.hpp>

#include "common.hpp"
#include "core/mpi_conflict.hpp"

static const char kInThisLibrary = 0;

assay_status assay_ranks_from_mpi(MPI_Comm comm, assay_ranks** ranks, assay_error* error) {
  return assay::c::status_of(error, [&] { *ranks = new assay_ranks{assay::communicator(comm)}; });
}

void assay_use_communicator(MPI_Comm comm) { assay::use_communicator(comm); }

ASSAY_C_API void assay_fortran_use_communicator(int handle) {
  // The handle of another MPI could not be converted. Such a program has got this far only with checks off.
  if (assay::find_mpi_conflict(&kInThisLibrary)) return;
  int initialised = 0;
  MPI_Initialized(&initialised);
  assay::use_communicator(initialised != 0 ? MPI_Comm_f2c(handle) : MPI_COMM_NULL);
}
