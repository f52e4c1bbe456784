#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/ranks.hpp"
#include "core/shape.hpp"

// The store's independent and collective strategies, which leave the moving of values to libhdf5.

namespace assay::hdf5 {

/// A dataset's values moved as a program without Assay would move them: each rank opens the file and calls
/// H5Dwrite or H5Dread on its boxes. With a serial libhdf5, writers take turns.
struct PlainTransfer {
  const Ranks& ranks;
  const std::string& file;
  /// What errors call the file.
  const std::string& name;
  const std::string& dataset;
  const Hints& hints;
  /// Needs a parallel libhdf5, or a single rank.
  bool collective;

  /// The callbacks take a position in this rank's `boxes`, none of which is empty. Values are dense, and in
  /// the dataset's own type. Both are collective, and throw on all ranks. No rank may have the file open for
  /// writing.
  void write(const std::vector<Box>& boxes, const std::function<const std::byte*(std::size_t)>& values) const;
  void read(const std::vector<Box>& boxes, const std::function<std::byte*(std::size_t)>& room,
            const std::function<void(std::size_t)>& filled) const;
};

}  // namespace assay::hdf5
