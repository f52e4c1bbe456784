#pragma once

#include "core/file.hpp"
#include "core/source.hpp"

// ADIOS2 output in the BP3, BP4 and BP5 formats, as a `Source`.

namespace assay::adios {

/// BP3 is a file. It may keep its data in a folder beside it, which has its name and ".dir".
[[nodiscard]] bool recognises(const File& file);
[[nodiscard]] bool is_data_of_a_file(const std::string& folder);
/// BP4 and BP5 are folders.
[[nodiscard]] bool recognises_folder(const std::string& path);

/// One step's variables, or a group "step_N" for each of several.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);
[[nodiscard]] std::unique_ptr<Source> open_folder(const std::string& path);

}  // namespace assay::adios
