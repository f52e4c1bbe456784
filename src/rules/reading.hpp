#pragma once

#include <array>
#include <assay/raw_format.hpp>
#include <optional>
#include <string>
#include <vector>

// The keys of a rule that change how one side is read, as opposed to how it is judged.

namespace assay {

struct Crop {
  /// The cells to leave out at the low and the high end of each axis.
  std::vector<std::array<std::uint64_t, 2>> widths;
  /// If set, there is one pair of widths for all.
  bool on_every_axis = false;
};

struct Transpose {
  bool reverses = false;
  /// Otherwise, the stored axis that each becomes, if any.
  std::vector<std::uint64_t> axes = {};
};

/// How the names of a real and an imaginary part end. Both are empty for none.
using Suffixes = std::array<std::string, 2>;

/// How one side's files are read and laid out before they are compared, in this order. What is unset is
/// inherited.
struct Reading {
  RawFormat raw = {};
  std::optional<Transpose> transpose = std::nullopt;
  /// The axes to reverse.
  std::optional<std::vector<std::uint64_t>> flip = std::nullopt;
  std::optional<Crop> crop = std::nullopt;
  /// Names the ids of the rows, or is empty for none.
  std::optional<std::string> key = std::nullopt;
  std::optional<Suffixes> pair = std::nullopt;
  /// Whether a folder is one data set.
  std::optional<bool> merge = std::nullopt;
  /// If false, a text file is never read as a table.
  std::optional<bool> table = std::nullopt;
  /// Whether a file that holds a mesh is read as one.
  std::optional<bool> mesh = std::nullopt;
  std::optional<double> mesh_tolerance = std::nullopt;
};

/// Whether an array of this name is to be read as half of a complex one.
[[nodiscard]] inline bool is_half(const std::string& name, const Reading& reading) {
  const Suffixes suffixes = reading.pair.value_or(Suffixes());
  return !suffixes[0].empty() && (name.ends_with(suffixes[0]) || name.ends_with(suffixes[1]));
}

/// An object that the candidate has in another place. Both paths start at one group.
struct Rename {
  std::vector<std::string> in_reference;
  std::vector<std::string> in_candidate;
};

}  // namespace assay
