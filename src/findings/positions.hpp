#pragma once

#include <vector>

#include "findings/evidence.hpp"

// The positions of mismatches, and the sets of cells (faces, stripes, boxes) that they are tested against.
namespace assay::findings {

/// The coordinates from `start` up to `start + length`.
struct Interval {
  std::uint64_t start = 0;
  std::uint64_t length = 0;

  [[nodiscard]] std::uint64_t end() const { return start + length; }
};

/// Some coordinates of one axis.
struct Stripes {
  std::size_t axis = 0;
  /// In order, and apart. With a period there is one, which starts below it and may reach past it.
  std::vector<Interval> spans;
  std::uint64_t period = 0;

  /// Bit i says whether `first + i` is one of them. The count is from 1 to 64.
  [[nodiscard]] std::uint64_t flags(std::uint64_t first, std::uint64_t count) const;
};

/// The cells that lie in at least `needed` of the stripes, which are on different axes.
struct CellSet {
  std::vector<Stripes> stripes = {};
  std::size_t needed = 1;

  [[nodiscard]] static CellSet of(const Box& box);
};

/// How many mismatches lie at each coordinate of an axis.
class Profile {
 public:
  struct Level {
    Interval span;
    std::uint64_t height;
  };

  /// Each of the parts adds its height to its coordinates.
  Profile(const std::vector<Level>& parts, std::uint64_t length);

  /// In order, without those of height 0.
  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] std::uint64_t at(std::uint64_t coordinate) const;
  /// The height that a quarter of the coordinates stay under.
  [[nodiscard]] double background() const;
  /// The height at which the middle mismatch lies.
  [[nodiscard]] double typical() const;

  struct Peak {
    Interval span;
    std::uint64_t cells;
  };

  /// The stretches that are higher than `height`, joined across gaps of up to `bridged`.
  [[nodiscard]] std::vector<Peak> peaks(double height, std::uint64_t bridged = 0) const;

 private:
  std::uint64_t length_;
  std::vector<Level> levels_;
};

/// Runs in an array of some shape, which may be a sample.
class MismatchPositions {
 public:
  /// Each cell of a run stands for `weight` mismatches.
  MismatchPositions(Shape shape, std::vector<MismatchRun> runs, double weight);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const std::vector<MismatchRun>& runs() const { return runs_; }
  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] bool is_sample() const { return weight_ > 1; }
  /// Of the runs, not weighted.
  [[nodiscard]] std::uint64_t cells() const { return cells_; }
  /// How many cells of a profile rise and fall together, because runs are sampled whole.
  [[nodiscard]] double correlated_cells(std::size_t axis) const;

  [[nodiscard]] Profile profile(std::size_t axis) const;
  /// There must be runs.
  [[nodiscard]] Box bounding_box() const;
  [[nodiscard]] std::uint64_t count_in(const CellSet& pattern) const;
  /// The cells inside, and those outside.
  [[nodiscard]] std::pair<MismatchPositions, MismatchPositions> split(const CellSet& pattern) const;
  /// The same cells, as if the array had one axis.
  [[nodiscard]] MismatchPositions flattened() const { return {{element_count(shape_)}, runs_, weight_}; }

 private:
  [[nodiscard]] std::uint64_t coordinate(const MismatchRun& run, std::size_t axis) const {
    return (axis == row_axis_ ? run.index : run.index / strides_[axis]) % shape_[axis];
  }
  [[nodiscard]] std::uint64_t flags(const MismatchRun& run, const CellSet& pattern) const;

  Shape shape_;
  Shape strides_;
  /// The axis that runs lie along.
  std::size_t row_axis_ = 0;
  std::vector<MismatchRun> runs_;
  double weight_;
  std::uint64_t cells_ = 0;
};

[[nodiscard]] inline double ratio(std::uint64_t part, std::uint64_t all) {
  return static_cast<double>(part) / static_cast<double>(all);
}

/// Minus the logarithm of the chance that so many events happen where `expected` do on average.
[[nodiscard]] double negative_log_probability(double count, double expected);

}  // namespace assay::findings
