#pragma once

#include <cmath>
#include <optional>

#include "blocks/plan.hpp"
#include "compare/decoder.hpp"
#include "findings/lanes.hpp"

// Findings work on batches of cells that are widened to doubles, so that one set of loops serves every
// element type.
namespace assay::findings {

/// Errors of up to so many ULP, or so much of an array's scale, are rounding.
inline constexpr double kRoundingUlps = 16;

/// What makes a cell a mismatch, in doubles. A difference that doubles cannot hold goes unseen.
struct Criterion {
  Bound bound;
  std::optional<std::uint64_t> ulp = std::nullopt;
  bool forbid_nan = false;
  /// Of the narrower float. It has no digits if both sides are integers.
  FloatGrid grid = {};
  /// The reference's largest magnitude.
  double scale = 0;

  /// One ULP of 1, or 0 for integers.
  [[nodiscard]] double epsilon() const { return grid.digits == 0 ? 0 : std::ldexp(1.0, 1 - grid.digits); }
  [[nodiscard]] double rounding_error() const { return kRoundingUlps * epsilon() * scale; }
};

/// Up to `kBatchCells` cells of both sides as doubles, with their errors. Fill values become NaN.
class Batch {
 public:
  /// The arguments must outlive it. Both types are complex, or neither is.
  Batch(const Pair<const DataType*>& types, const Criterion& criterion);

  /// The elements are dense, and must stay until the next call.
  void load(const Pair<const std::byte*>& elements, std::size_t count);

  /// The count, rounded up to a multiple of 64. The cells past the count are 0.
  [[nodiscard]] std::size_t padded() const { return padded_; }
  [[nodiscard]] NumberParts side(std::size_t side) const { return sides_[side]; }
  [[nodiscard]] bool is_gap(std::size_t side, std::size_t i) const { return decoders_[side].is_gap(i); }
  [[nodiscard]] bool has_gaps() const { return decoders_[0].has_gaps() || decoders_[1].has_gaps(); }
  [[nodiscard]] const double* errors() const { return plane(kErrors); }
  /// Of the reference.
  [[nodiscard]] const double* magnitudes();
  [[nodiscard]] double* scratch() { return plane(kScratch); }

  [[nodiscard]] const CellFlags& mismatches() const { return mismatches_; }
  /// The mismatches whose error is not finite.
  [[nodiscard]] const CellFlags& nonfinite() const { return nonfinite_; }
  /// These two take some of the mismatches. The first returns no less than `at_least`.
  [[nodiscard]] double largest_error(const CellFlags& cells, double at_least) const;
  [[nodiscard]] CellFlags errors_above(double bound, const CellFlags& cells) const;

 private:
  /// After the two real parts, and before the two imaginary ones.
  static constexpr std::size_t kErrors = 2;
  static constexpr std::size_t kMagnitudes = 3;
  static constexpr std::size_t kScratch = 4;
  static constexpr std::size_t kImaginary = 5;

  [[nodiscard]] double* plane(std::size_t number) const {
    return reinterpret_cast<double*>(planes_.data()) + number * kBatchCells;
  }
  NumberParts widened(std::size_t side, const std::byte* elements, std::size_t count);

  Pair<const DataType*> types_;
  const Criterion& criterion_;
  Pair<Decoder> decoders_;
  Buffer planes_;
  Pair<NumberParts> sides_;
  std::size_t padded_ = 0;
  bool has_magnitudes_ = false;
  CellFlags mismatches_;
  CellFlags nonfinite_;
  /// Cells that include the mismatches, and their largest error.
  std::pair<CellFlags, double> largest_;
};

}  // namespace assay::findings
