#pragma once

#include <map>
#include <string>

#include "core/source.hpp"
#include "values.hpp"

// Following HDF5 references for `assay h5diff`, which compares their targets and not their paths.

namespace assay::cli::h5diff {

/// The root group of an HDF5 file.
[[nodiscard]] std::shared_ptr<Source> open_file(const std::string& path);

/// Follows links on the way. Null if nothing is there.
[[nodiscard]] std::shared_ptr<Source> object_at(std::shared_ptr<Source> root, std::string_view path);

/// Compares what references lead to. As in h5diff, datasets and attributes go by their values, and regions
/// by their coordinates. Other objects, and attributes that are gone, go by their paths.
class References {
 public:
  References(const Options& options, ThreadPool& workers) : options_(options), workers_(workers) {}

  /// For references that are stored in these files.
  [[nodiscard]] FollowReferences from(Pair<std::string> files);

 private:
  struct Target;

  [[nodiscard]] Target find(std::string file, std::string text);
  [[nodiscard]] std::uint64_t compare(const Pair<Target>& targets);

  const Options& options_;
  ThreadPool& workers_;
  std::map<std::string, std::shared_ptr<Source>> roots_;
  /// By the files and the references.
  std::map<Pair<Pair<std::string>>, std::uint64_t> counts_;
  /// Those of `counts_` that were found since the outermost reference in hand, and may lean on it.
  std::vector<Pair<Pair<std::string>>> provisional_;
  int depth_ = 0;
};

}  // namespace assay::cli::h5diff
