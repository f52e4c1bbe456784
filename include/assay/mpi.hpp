#pragma once

// Shares checks and stores among the ranks of an MPI communicator. Link with assay::mpi.

#include <mpi.h>

#include <assay/assay.hpp>
#include <assay/communicator.hpp>

namespace assay {

// These take the address of an MPI_Comm. A program that has another MPI than Assay's then still links, and is
// told what is wrong.
namespace detail {
[[nodiscard]] ASSAY_API Communicator communicator(const void* handle);
ASSAY_API void use_communicator(const void* handle) noexcept;
}  // namespace detail

/// The ranks of `comm`, which is duplicated, so that Assay's messages cannot meet the program's. Collective.
[[nodiscard]] inline Communicator communicator(MPI_Comm comm) {
  return detail::communicator(static_cast<const void*>(&comm));
}

#ifdef ASSAY_DISABLE
inline namespace checks_disabled {
inline void use_communicator(MPI_Comm /*comm*/) noexcept {}
}  // namespace checks_disabled
#else
inline namespace checks_enabled {
/// Shares the run's checks among these ranks. Once, on all of them, and before any check or step.
inline void use_communicator(MPI_Comm comm) noexcept {
  detail::use_communicator(static_cast<const void*>(&comm));
}
}  // namespace checks_enabled
#endif

}  // namespace assay
