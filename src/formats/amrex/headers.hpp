#pragma once

// The three kinds of text header in an AMReX plotfile: that of the whole, of a level, and of one box's data.

#include <optional>
#include <string>
#include <vector>

#include "core/data_type.hpp"

namespace assay::amrex {

/// With both ends, and x last.
struct IndexBox {
  std::vector<std::int64_t> low;
  std::vector<std::int64_t> high;

  [[nodiscard]] Shape extent() const;
  /// Where it lies in `outer`. Throws unless it is inside.
  [[nodiscard]] Box within(const IndexBox& outer) const;
};

struct Level {
  IndexBox domain;
  std::vector<double> cell_size = {};
  std::int64_t step = 0;
  /// Such as "Level_0/Cell".
  std::string prefix = {};
};

/// Its lists of reals have x first.
struct Header {
  std::vector<std::string> components;
  double time = 0;
  std::vector<double> low;
  std::vector<double> high;
  std::int64_t coordinate_system = 0;
  std::vector<Level> levels;
  /// What a code has added at the end.
  std::string rest;
};

/// How the values of one box are stored: each component in turn, with x fastest.
struct FabLayout {
  DataType type;
  /// With its ghost cells.
  IndexBox cells;
  std::uint64_t components;
  std::uint64_t header_bytes = 0;
};

struct Fab {
  IndexBox cells;
  std::string file = {};
  std::uint64_t offset = 0;
  /// Unset if the data starts with a header of its own.
  std::optional<FabLayout> layout = std::nullopt;
};

[[nodiscard]] Header parse_header(std::string_view text);
[[nodiscard]] std::vector<Fab> parse_level_header(std::string_view text, std::size_t dimensions);
/// `text` may go on past the header.
[[nodiscard]] FabLayout parse_fab_header(std::string_view text, std::size_t dimensions);

}  // namespace assay::amrex
