#pragma once

#include <string>

#include "checks/call.hpp"
#include "core/file.hpp"

namespace assay::capture {

/// Holds copies of arrays until the end of a step: the first few MiB in memory, and the rest in a file that
/// has no name.
class Stage {
 public:
  /// The file goes in `folder`, or in the temporary folder if that is empty.
  explicit Stage(std::string folder) : folder_(std::move(folder)) {}

  /// Null stays null.
  [[nodiscard]] ArrayPtr keep(const ArrayPtr& array);
  [[nodiscard]] Piece keep(const Piece& piece);
  /// The copies must no longer be read.
  void clear();

 private:
  std::string folder_;
  std::uint64_t memory_bytes_ = 0;
  std::shared_ptr<File> file_;
  std::uint64_t file_bytes_ = 0;
};

}  // namespace assay::capture
