#pragma once

// Reads numbers as C, Fortran and spreadsheets print them.

#include <cstddef>
#include <string_view>

#include "core/number.hpp"

namespace assay::text {

/// A piece of a line: a number, a word or a mark of punctuation.
struct Word {
  enum class Kind : std::uint8_t { Text, Integer, Real };

  std::string_view text;
  Kind kind = Kind::Text;
  /// Whether the number has more digits, or a greater range, than a double can stand for.
  bool is_wide = false;
  /// The nearest double.
  double value = 0;

  [[nodiscard]] bool is_number() const { return kind != Kind::Text; }
};

[[nodiscard]] inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// The longest number that the text starts with. Its kind is `Text` if there is none, or if not even a `Quad`
/// can hold it.
[[nodiscard]] Word number_at_start(std::string_view text, char decimal_mark = '.');

/// Likewise, but all of the text must be the number.
[[nodiscard]] Word number_in(std::string_view text, char decimal_mark = '.');

/// The value of a number's text, with either decimal mark.
[[nodiscard]] Quad wide_value(std::string_view number);

}  // namespace assay::text
