#pragma once

#include <algorithm>
#include <optional>

#include "findings/confinement.hpp"
#include "findings/context.hpp"
#include "findings/evidence.hpp"
#include "findings/sample.hpp"

// What the tests for causes look at: a sample of the mismatches with their previous values, the places of all
// of them, and control cells from the whole array. Where some errors are too large for rounding, the others
// are left out, so that noise cannot hide a bug.
namespace assay::findings {

struct ObservedCell {
  std::uint64_t index;
  Number reference;
  Number candidate;
  /// The reference's value at the previous check. NaN if it is not known.
  Number previous;

  /// Infinite if a side is not finite.
  [[nodiscard]] double error() const;
  /// How much the reference changed since the previous check.
  [[nodiscard]] double change() const;
};

/// A cell that was chosen without regard to whether it fails.
struct ControlCell {
  std::uint64_t index;
  double magnitude;
  /// How much the reference changed since the previous check, or without one, from the cell before.
  double change;
};

class Observations {
 public:
  /// The context must outlive it.
  Observations(const Evidence& evidence, const FailureContext& context);

  [[nodiscard]] const FailureContext& context() const { return context_; }
  /// In the order of their indices.
  [[nodiscard]] const std::vector<ObservedCell>& cells() const { return cells_; }
  /// The mismatches that `cells` stand for, and whether `cells` are all of them.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] bool is_complete() const { return cells_.size() == count_; }
  /// Whether every one of `cells` has a previous value.
  [[nodiscard]] bool has_previous() const { return has_previous_; }

  /// The reference's largest magnitude, a typical one, and the largest error in any cell, passed or not.
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] double typical_magnitude() const { return typical_magnitude_; }
  [[nodiscard]] double largest_error() const { return largest_error_; }
  /// The largest finite error among the mismatches.
  [[nodiscard]] double largest_mismatch() const { return largest_mismatch_; }
  /// The largest error that passes at a value of this magnitude, leaving `ulp` and the norm aside.
  [[nodiscard]] double limit_at(double magnitude) const;
  /// How far apart the two sides may be in this cell without any bug: by rounding, and by what the previous
  /// check let pass.
  [[nodiscard]] double noise_in(const ObservedCell& cell) const;
  /// False if the mismatches may be only the peaks of errors that are just below the limit everywhere else.
  [[nodiscard]] bool stands_clear_of_limit() const;

  /// Empty if the mismatches fill most of the array.
  [[nodiscard]] const MismatchPositions& positions() const { return positions_; }
  [[nodiscard]] const std::optional<Confinement>& confinement() const { return confinement_; }
  /// Whether most mismatches have no other beside them, even across a corner.
  [[nodiscard]] bool are_scattered() const;
  /// Whether they fill a box that is thicker than a boundary layer.
  [[nodiscard]] bool fill_a_box() const;

  /// Read on first use. Empty if the context has no reference.
  [[nodiscard]] const std::vector<ControlCell>& controls() const;
  /// How many cells of the array have this property, as estimated from the controls.
  template <class Test>
  [[nodiscard]] double cells_where(Test test) const {
    const auto found = static_cast<std::uint64_t>(std::count_if(controls().begin(), controls().end(), test));
    return found == 0 ? 0
                      : ratio(found, controls().size()) * static_cast<double>(element_count(context_.shape));
  }

  /// The value that `share` of the cells lie below. There must be cells.
  template <class Of>
  [[nodiscard]] double quantile_of(Of of, double share) const {
    std::vector<double> values(cells_.size());
    std::transform(cells_.begin(), cells_.end(), values.begin(), of);
    return quantile(std::move(values), share);
  }
  template <class Test>
  [[nodiscard]] double share_where(Test test) const {
    return ratio(static_cast<std::uint64_t>(std::count_if(cells_.begin(), cells_.end(), test)),
                 cells_.size());
  }

 private:
  void take_cells(const Evidence& evidence, bool only_large);
  void take_positions(const Evidence& evidence, bool only_large);
  void read_previous();

  const FailureContext& context_;
  Tolerance tolerance_;
  double scale_ = 0;
  double typical_magnitude_ = 0;
  double largest_error_ = 0;
  double largest_mismatch_ = 0;
  std::vector<ObservedCell> cells_;
  std::uint64_t count_ = 0;
  bool has_previous_ = false;
  MismatchPositions positions_;
  std::optional<Confinement> confinement_;
  mutable std::optional<std::vector<ControlCell>> controls_;
};

}  // namespace assay::findings
