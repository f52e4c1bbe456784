#pragma once

#include <string>
#include <string_view>

namespace assay {

/// The variable in which an MPI launcher has given this process, or one of its ancestors, its rank. Else
/// null.
[[nodiscard]] const char* launcher_rank_variable();

/// Whether a launcher says that it started only one process.
[[nodiscard]] bool launched_alone();

/// What /proc has on a process, such as its "cmdline". Empty if that cannot be read.
[[nodiscard]] std::string about_process(std::string_view id, std::string_view what);

}  // namespace assay
