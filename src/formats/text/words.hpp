#pragma once

// Cuts a line of free text into numbers, words and punctuation.

#include "formats/text/numbers.hpp"

namespace assay::text {

/// Digits that are part of a name, a date, a time of day, a version or a hash stay in their word.
class Words {
 public:
  explicit Words(std::string_view line) : line_(line) {}

  /// False at the end of the line.
  bool next(Word& word);

 private:
  [[nodiscard]] Word word_here();
  [[nodiscard]] bool continues_a_date(std::size_t end, bool has_point) const;
  [[nodiscard]] bool continues_a_number() const;
  [[nodiscard]] std::size_t end_of_word() const;

  std::string_view line_;
  std::size_t position_ = 0;
  /// Up to here, the line is known to be numbers that touch, and perhaps their unit.
  std::size_t numbers_end_ = 0;
  bool follows_version_ = false;
};

}  // namespace assay::text
