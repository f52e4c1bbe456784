#include "core/mpi_conflict.hpp"

#include <fmt/format.h>

#include "core/shared_library.hpp"

namespace assay {
namespace {

/// No MPI's MPI_MAX_LIBRARY_VERSION_STRING is larger.
constexpr std::size_t kVersionBytes = 8192;

/// Profilers replace the functions that start with MPI_, and leave these to the library.
Function<int(char*, int*)> version_function(const Library& library) {
  return {library, "PMPI_Get_library_version"};
}

/// Open MPI's handles are pointers. MPICH's are integers, and Intel's and Cray's MPI share them.
bool is_open_mpi(const Library& library) {
  std::string version(kVersionBytes, '\0');
  int length = 0;
  version_function(library)(version.data(), &length);
  return version.find("Open MPI") != std::string::npos;
}

std::string mpi_path(const Library& library) {
  return path_of_library_holding(reinterpret_cast<const void*>(version_function(library).address()));
}

}  // namespace

std::optional<MpiConflict> find_mpi_conflict(const void* own) {
  const std::optional<Library> assays = Library::holding(own);
  if (!assays || !version_function(*assays).exists()) return std::nullopt;
  const auto own_function = version_function(*assays).address();
  for (const Library& other : Library::all_in_use()) {
    const auto function = version_function(other);
    if (!function.exists() || function.address() == own_function ||
        is_open_mpi(other) == is_open_mpi(*assays))
      continue;
    const auto first = version_function(Library::program());
    return MpiConflict{
        fmt::format("the program uses another MPI ({}) than Assay was built with ({}); build Assay with the "
                    "program's MPI",
                    mpi_path(other), mpi_path(*assays)),
        first.exists() && first.address() == own_function};
  }
  return std::nullopt;
}

}  // namespace assay
