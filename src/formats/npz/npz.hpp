#pragma once

#include "core/file.hpp"
#include "core/source.hpp"

// NumPy's .npz format, a zip archive of .npy files, as a `Source`.

namespace assay::npz {

/// A zip archive that holds a .npy file, or is empty.
[[nodiscard]] bool recognises(const File& file);

/// Each member is an array, named without ".npy". One that is no .npy file is an array of bytes.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// The name of an archive's first member. Empty for any other file.
[[nodiscard]] std::string first_member(const File& file);

}  // namespace assay::npz
