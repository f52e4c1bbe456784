#pragma once

// The element type of a table's column, which follows from its cells, and giving two columns the same one.

#include <array>

#include "core/array.hpp"
#include "formats/text/numbers.hpp"

namespace assay::text {

/// It is empty if it is neither a number nor has a word.
struct Cell {
  Word::Kind kind = Word::Kind::Text;
  double value = 0;
  /// Set if `value` is not exact.
  std::optional<Quad> wide = std::nullopt;
  std::string_view word = {};
};

/// What the cells of a column need. With both numbers and words it is a compound, so that the numbers still
/// take limits.
struct ColumnType {
  /// i64, i128, f64 or f128. Integers in i64 are all exact in a double.
  std::optional<NumberFormat> number = std::nullopt;
  /// Whether a byte marks the cells that have no number.
  bool has_gaps = false;
  /// Whether another byte, before that one, marks the floats that were written as integers.
  bool marks_integers = false;
  /// Whether a member of its own holds the cells that are integers on both sides.
  bool splits_integers = false;
  /// 0 if there are no words.
  std::size_t word_bytes = 0;

  [[nodiscard]] DataType data_type() const;
  /// The element must be zeroed.
  void store(const Cell& cell, std::byte* element) const;
};

/// Makes the arrays comparable by value where one or both are columns. `loosens_only_floats` says that a
/// limit would excuse a float where it does not excuse an integer.
void give_common_type(std::array<ArrayPtr, 2>& arrays, bool loosens_only_floats);

}  // namespace assay::text
