#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/ranks.hpp"

// Finding out whether a launcher such as mpirun started this command on several ranks, and starting MPI if
// so.

namespace assay::cli {

/// The other copies of this command that an MPI launcher started, if there are any. MPI is initialised only
/// then, since that takes half a second by itself.
class Launch {
 public:
  /// `arguments` follow the program's name. Only a command that `shares_work` joins the others.
  Launch(std::span<char*> arguments, bool shares_work);

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] bool uses_mpi() const { return initialised_; }
  /// Whether a launcher started several, but this build has no MPI.
  [[nodiscard]] bool lacks_mpi() const { return lacks_mpi_; }

  /// Unless every rank gives the same text, each works alone from here on. Collective.
  void part_unless_same(std::string_view job);

  /// Waits until rank 0 has said all that it has to, and returns the status for this rank to exit with.
  [[nodiscard]] int finish(int status);

 private:
  Communicator ranks_ = single_process();
  bool initialised_ = false;
  bool lacks_mpi_ = false;
};

/// Whether an MPI launcher started this very command, and more than once.
[[nodiscard]] bool is_one_of_many();

inline constexpr const char* kHowToGetMpi =
    "this build of Assay has no MPI; install one, such as libopenmpi-dev, and configure with -DASSAY_MPI=ON";

}  // namespace assay::cli
