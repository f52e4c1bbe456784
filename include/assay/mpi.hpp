#pragma once

#include <mpi.h>

#include <assay/assay.hpp>
#include <assay/communicator.hpp>

// Link with assay::mpi.
namespace assay {

/// The ranks of `comm`, which is duplicated, so that Assay's messages cannot meet the program's. Collective.
[[nodiscard]] ASSAY_API Communicator communicator(MPI_Comm comm);

}  // namespace assay
