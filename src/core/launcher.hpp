#pragma once

// Finds out whether mpirun, srun or the like started this process, without starting MPI, which is slow.

#include <string>
#include <string_view>

namespace assay {

/// The variable in which an MPI launcher has given this process, or one of its ancestors, its rank. Else
/// null.
[[nodiscard]] const char* launcher_rank_variable();

/// Whether a launcher says that it started only one process.
[[nodiscard]] bool launched_alone();

/// What /proc has on a process, such as its "cmdline". Empty if that cannot be read.
[[nodiscard]] std::string read_proc_entry(std::string_view id, std::string_view what);

}  // namespace assay
