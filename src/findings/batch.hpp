#pragma once

#include <memory>

#include "blocks/plan.hpp"
#include "compare/element_results.hpp"
#include "findings/lanes.hpp"

// Findings work on batches of cells that are widened to doubles, so that one set of loops serves every
// element type. The comparison's own kernels say which of the cells are mismatches.
namespace assay::findings {

/// Errors of up to so many ULP, of their own values or of the array's largest, may be rounding.
inline constexpr double kRoundingUlps = 16;

/// Whether a type has so few bits, as f16 and bf16 do, that `kRoundingUlps` is a large error in it.
[[nodiscard]] inline bool is_narrow(double epsilon) { return epsilon > 1e-4; }

/// The share of an array's largest value that rounding errors may add up to over many operations: the last
/// quarter of the digits, which is 2e-12 in f64 and 6e-6 in f32, and no less than `kRoundingUlps`.
[[nodiscard]] double accumulated_rounding(double epsilon);

/// One ULP of 1 in the narrower of two types, or 0 if both are integers.
[[nodiscard]] double epsilon_of(const Pair<const DataType*>& types);

/// Up to `kBatchCells` cells of both sides as doubles, with their errors. Fill values become NaN.
class Batch {
 public:
  /// The types must outlive it. Both are complex, or neither is.
  Batch(const Pair<const DataType*>& types, const Tolerance& tolerance);

  /// The elements are dense, and must stay until the next call.
  void load(const Pair<const std::byte*>& elements, std::size_t count);

  /// The count, rounded up to a multiple of 64. The cells past the count are 0.
  [[nodiscard]] std::size_t padded() const { return padded_; }
  [[nodiscard]] NumberParts side(std::size_t side) const { return sides_[side]; }
  [[nodiscard]] CellFlags gaps(std::size_t side) const { return {storage_->results.gaps[side]}; }
  [[nodiscard]] const double* errors() const { return storage_->results.errors.data(); }
  /// Of the reference, where the error is finite.
  [[nodiscard]] const double* magnitudes() const { return storage_->results.magnitudes.data(); }
  [[nodiscard]] double* scratch() { return storage_->scratch.data(); }

  /// Without those that differ in their bits alone, such as -0 and 0.
  [[nodiscard]] const CellFlags& mismatches() const { return mismatches_; }
  /// The mismatches whose error is not finite.
  [[nodiscard]] const CellFlags& nonfinite() const { return nonfinite_; }
  /// These two take some of the mismatches. The first returns no less than `at_least`.
  [[nodiscard]] double largest_error(const CellFlags& cells, double at_least) const;
  [[nodiscard]] CellFlags errors_above(double bound, const CellFlags& cells) const;

 private:
  struct Storage {
    ElementResults results;
    Pair<ElementResults::Values> real;
    Pair<ElementResults::Values> imaginary;
    ElementResults::Values scratch;
  };

  NumberParts widened(std::size_t side, const std::byte* elements, std::size_t count);

  Pair<const DataType*> types_;
  Tolerance tolerance_;
  Pair<Decoder> decoders_;
  std::unique_ptr<Storage> storage_ = std::make_unique_for_overwrite<Storage>();
  Pair<NumberParts> sides_;
  std::size_t padded_ = 0;
  CellFlags mismatches_;
  CellFlags nonfinite_;
  double largest_error_ = 0;
};

}  // namespace assay::findings
