#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/source.hpp"
#include "rules/reading.hpp"

// What a rule's `match` and `rename` say together, with or without wildcards.

namespace assay {

class RenamePattern {
 public:
  /// `rename` stands for the last name of `match`, or for its whole path within a file if `rename` starts
  /// with a slash. Throws if that part has wildcards, and `rename` does not have the same ones in that order.
  RenamePattern(const std::string& match, const std::string& rename);

  /// What it would rename in and below a group of the candidate. Without wildcards, the group is not read.
  [[nodiscard]] std::vector<Rename> find_in(Source& group) const;

 private:
  /// The text that each wildcard stands for.
  using Captures = std::vector<std::string>;

  void search(Source& group, const std::vector<std::string>& path, const Captures& captures,
              std::vector<Rename>& found) const;

  Rename patterns_;
  bool has_wildcards_;
};

}  // namespace assay
