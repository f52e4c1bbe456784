#pragma once

#include <optional>

#include "findings/evidence.hpp"
#include "findings/sample.hpp"

// Looks for a few of the candidate's values elsewhere in the reference, reading one cell at a time.
namespace assay::findings {

/// Reads a few values of an array.
class Probe {
 public:
  /// The reader is the array's. Both must outlive it.
  Probe(const Array& array, Reader& reader) : type_(array.info().type), reader_(reader) {}

  /// NaN for a fill value.
  Number operator()(const Shape& index) { return read({index, Shape(index.size(), 1)})[0]; }
  /// The same for each cell of a box, in C order.
  std::vector<Number> read(const Box& box);

 private:
  const DataType& type_;
  Reader& reader_;
  Decoder decoder_;
};

/// A cell of the whole candidate, and how near a value must come to count as the same.
struct ProbedCell {
  Shape index;
  Number value;
  double allowed;
};

[[nodiscard]] bool are_within(Number first, Number second, double allowed);
[[nodiscard]] constexpr bool is_most(std::size_t part, std::size_t all) {
  return all > 0 && 3 * part >= 2 * all;
}

/// The other order of the reference's axes under which most of the cells agree, as in `Move::axes`.
[[nodiscard]] std::optional<std::vector<std::size_t>> find_axes(const std::vector<ProbedCell>& cells,
                                                                Probe& reference, const Shape& from,
                                                                const Shape& to);

/// The order, if any, under which all of the cells are equal to the reference's.
[[nodiscard]] Reordering find_reordering(const std::vector<ProbedCell>& cells, Probe& reference,
                                         const Shape& shape);

}  // namespace assay::findings
