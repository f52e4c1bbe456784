#pragma once

#include <string>
#include <vector>

#include "formats/hdf5/dataset.hpp"

// Which part of which dataset each part of a virtual dataset comes from. Everything here is called under the
// lock.

namespace assay::hdf5 {

/// One stretch of a virtual dataset. The nth selected element of `target` is the nth of `source`.
struct Mapping {
  std::string file;
  std::string dataset;
  Handle target;
  Handle source;
  /// Around the selection of `target`.
  Box bounds;
};

/// The mappings that hold elements, with numbered file names and unlimited selections worked out.
/// Throws if a source is missing or smaller than its mapping, where libhdf5 would give the fill value.
/// `dataset`'s shape is updated along unlimited axes.
[[nodiscard]] std::vector<Mapping> resolve_mappings(Dataset& dataset, hid_t creation_properties);

/// Throws if the file or the dataset is missing.
[[nodiscard]] Dataset open_source(const Dataset& virtual_dataset, const std::string& file,
                                  const std::string& name);

/// The box around a selection that is not empty.
[[nodiscard]] Box bounds_of(hid_t space);

[[nodiscard]] std::uint64_t selected_count(hid_t space);

}  // namespace assay::hdf5
