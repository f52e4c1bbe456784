#pragma once

#include <assay/error.hpp>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

// The command line of `assay h5diff`, which follows h5diff's grammar and not that of the other commands.

namespace assay::cli::h5diff {

struct Options {
  enum class Request { Compare, Help, Version };

  Request request = Request::Compare;
  /// Two files, then up to two objects.
  std::vector<std::string> operands;

  /// At most one of these three is set.
  std::optional<double> delta;
  std::optional<double> relative;
  bool system_epsilon = false;
  /// NaNs with different bits differ.
  bool nan_by_bits = false;
  /// For each dataset or attribute.
  std::uint64_t max_differences = UINT64_MAX;

  bool follow_links = false;
  bool forbid_dangling = false;
  std::set<std::string> excluded_paths;
  std::set<std::string> excluded_attributes;

  bool report = false;
  bool verbose = false;
  int verbose_level = 0;
  bool quiet = false;
  bool list_not_comparable = false;
  std::vector<std::string> warnings;

  [[nodiscard]] bool shows_elements() const { return report || verbose; }
};

/// A command line that h5diff refuses with exit status 1. Other errors have status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Options end at the first operand, as they do for h5diff.
[[nodiscard]] Options parse_options(std::span<char*> arguments);

extern const char* const kHelp;
/// Each, with its dashes, and whether the next word is its value.
[[nodiscard]] std::vector<std::pair<std::string, bool>> long_flags();

}  // namespace assay::cli::h5diff
