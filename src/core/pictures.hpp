#pragma once

// The data behind the heat maps and the error histogram of a failed array. Comparisons fill it in, and the
// HTML report draws it.

#include <array>
#include <assay/report.hpp>

#include "core/shape.hpp"

namespace assay {

/// A box of elements, which shows the worst of them; among equal ones, that with the largest reference.
struct PictureCell {
  /// `Unseen` is in a block of a check that passed, and was not kept. `Differs` fails without a sign, and
  /// `Unmatched` by NaN, infinity or fill.
  enum class State : std::uint8_t { Unseen, Equal, Passing, TooLow, TooHigh, Differs, Unmatched };

  /// Levels run from 0 to this along their scale. Those above it are for values that are on no scale.
  static constexpr std::uint8_t kTopLevel = 251;
  static constexpr std::uint8_t kNan = 252;
  static constexpr std::uint8_t kPlusInfinity = 253;
  static constexpr std::uint8_t kMinusInfinity = 254;
  /// Also a fill value, and an error of 0.
  static constexpr std::uint8_t kNone = 255;

  std::uint8_t reference = kNone;
  std::uint8_t candidate = kNone;
  std::uint8_t error = kNone;
  State state = State::Unseen;

  [[nodiscard]] bool fails() const { return state > State::Passing; }
  [[nodiscard]] bool is_worse_than(const PictureCell& other) const;
};

/// What the lowest and the top level stand for.
struct PictureScale {
  double low = 0;
  double high = 0;
};

/// How many values have an error of each size.
struct ErrorHistogram {
  /// Whether sizes are shares of each element's limit, rather than absolute.
  bool of_limit = false;
  /// Bin i is above 2^(first_exponent + i), and up to twice that.
  int first_exponent = 0;
  std::vector<std::uint64_t> passing;
  std::vector<std::uint64_t> failing;
  /// These are in no bin. `unsized` ones fail where the limit is 0, or by their bits alone.
  std::uint64_t equal = 0;
  std::uint64_t unsized = 0;
  std::uint64_t unmatched = 0;
  std::uint64_t unseen = 0;
};

/// A box of the arrays as they were compared, cut into cells from its corner.
struct Raster {
  Box box;
  /// The extent of each cell, but for the last along an axis.
  Shape cell;
  /// In C order.
  std::vector<PictureCell> cells;
  PictureScale reference;
  PictureScale candidate;
  /// The errors of cells that fail, and of those that pass. Logarithmic.
  PictureScale failing;
  PictureScale passing;

  [[nodiscard]] std::uint64_t cells_along(std::size_t axis) const {
    return divide_up(box.extent[axis], cell[axis]);
  }
  /// For each axis.
  [[nodiscard]] Shape counts() const;
};

/// A cell that cuts `extent` into at most `max_cells`, and at most `max_along` on any axis.
[[nodiscard]] Shape cell_for(const Shape& extent, std::uint64_t max_cells, std::uint64_t max_along);

/// Joins so many cells along each axis into one, which shows the worst of them.
[[nodiscard]] Raster coarsened(const Raster& raster, const Shape& factors);

/// A point or a cell of a mesh, with its largest error. That is 0 if it passes, and infinite if it has no
/// size.
struct PlottedPosition {
  std::array<double, 3> position;
  double error;
};

struct Pictures {
  Raster overview;
  /// Around the worst element, with one in each cell. Unset if the overview has that already.
  std::optional<Raster> close_up;
  /// Where the worst element lies in them. Rules that move elements make it differ from that of `worst`.
  Shape focus;
  /// The one that is drawn, for a compound.
  std::string member;
  /// Of complex values, the real parts are drawn.
  bool complex = false;
  ErrorHistogram histogram;
  /// The worst first.
  std::vector<Worst> worst;
  /// For the field of an unstructured mesh, whose indices mean little: samples of what passes and what fails.
  std::vector<PlottedPosition> positions;
};

}  // namespace assay
