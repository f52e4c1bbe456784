#pragma once

// Notices a program that uses another MPI than the one that Assay was built with. Both libraries are then
// loaded, and all calls go to whichever came first, with the other's handles. That would crash.

#include <assay/export.hpp>
#include <optional>
#include <string>

namespace assay {

struct MpiConflict {
  std::string message;
  /// If so, the program's own calls go astray, whether or not it uses Assay.
  bool assays_comes_first = false;
};

/// `own` is any address in a library of Assay's. Unset if that library needs no MPI, or if all that are
/// loaded have its handles. It starts no MPI.
[[nodiscard]] ASSAY_API std::optional<MpiConflict> find_mpi_conflict(const void* own);

}  // namespace assay
