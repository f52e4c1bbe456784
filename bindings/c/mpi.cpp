#include <assay/mpi.h>

#include <assay/mpi.hpp>

#include "common.hpp"

assay_status assay_ranks_from_mpi(MPI_Comm comm, assay_ranks** ranks, assay_error* error) {
  return assay::c::status_of(error, [&] { *ranks = new assay_ranks{assay::communicator(comm)}; });
}
