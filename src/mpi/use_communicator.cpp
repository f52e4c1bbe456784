#include <assay/mpi.hpp>

#include "process/hooks.hpp"

namespace assay::detail {

void use_communicator(const void* handle) noexcept {
  if (!capture::use_ranks([=] { return communicator(handle); })) return;
  // MPI_Finalize deletes MPI_COMM_SELF's attributes first of all, the newest first: so before libhdf5's.
  const auto on_finalize = [](MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) -> int {
    capture::finish_unasked();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

}  // namespace assay::detail
