#pragma once

/** @file
   Shares checks and stores among the ranks of an MPI communicator, for C. Link with assay::mpi. */

#include <assay/assay.h>
#include <mpi.h>

/** The ranks of `comm`, which is duplicated. Collective. */
ASSAY_C_API assay_status assay_ranks_from_mpi(MPI_Comm comm, assay_ranks** ranks, assay_error* error);

/** Shares the run's checks among these ranks. Once, on all of them, and before any check or step. */
#ifdef ASSAY_DISABLE
static inline void assay_use_communicator(MPI_Comm comm) { (void)comm; }
#else
ASSAY_C_API void assay_use_communicator(MPI_Comm comm);
#endif
