#pragma once

#include <optional>

#include "explain/evidence.hpp"
#include "explain/sample.hpp"

// Looking for a few of the candidate's values elsewhere in the reference.
namespace assay::explain {

/// Reads single values of an array.
class Probe {
 public:
  /// The reader is the array's. Both must outlive it.
  Probe(const Array& array, Reader& reader)
      : reader_(reader), tile_({&array.info().type, &array.info().type}, criterion_) {}

  Number operator()(const Shape& index);

 private:
  Reader& reader_;
  Criterion criterion_;
  Tile tile_;
};

/// A cell of the whole candidate, and how near a value must come to count as the same.
struct Wanted {
  Shape index;
  Number value;
  double allowed;
};

[[nodiscard]] bool are_within(Number first, Number second, double allowed);
[[nodiscard]] constexpr bool is_most(std::size_t part, std::size_t all) {
  return all > 0 && 3 * part >= 2 * all;
}

/// The other order of the reference's axes under which most of the cells agree, as in `Move::axes`.
[[nodiscard]] std::optional<std::vector<std::size_t>> find_axes(const std::vector<Wanted>& cells,
                                                                Probe& reference, const Shape& from,
                                                                const Shape& to);

/// The order, if any, under which all of the cells are equal to the reference's.
[[nodiscard]] Reordering find_reordering(const std::vector<Wanted>& cells, Probe& reference,
                                         const Shape& shape);

}  // namespace assay::explain
