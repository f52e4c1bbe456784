#pragma once

/* Link with assay::mpi. */

#include <assay/types.h>
#include <mpi.h>

/* The ranks of `comm`, which is duplicated. Collective. */
ASSAY_C_API assay_status assay_ranks_from_mpi(MPI_Comm comm, assay_ranks** ranks, assay_error* error);
