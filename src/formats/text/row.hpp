#pragma once

// Cuts one line of a table into its cells.

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "formats/text/numbers.hpp"

namespace assay::text {

/// As a delimiter, it stands for any run of spaces and tabs.
inline constexpr char kSpaces = ' ';

class Row {
 public:
  /// False if a quotation does not end. The cells point into the line, and into this object. They have no
  /// quotes and no spaces round them.
  bool split(std::string_view line, char delimiter);

  [[nodiscard]] const std::vector<Word>& cells() const { return cells_; }
  /// Without the empty ones at the end.
  [[nodiscard]] std::size_t filled() const;
  /// Numbers, and the asterisks that stand for one that did not fit.
  [[nodiscard]] std::size_t numbers() const;

 private:
  bool take_quoted(std::string_view& rest, char delimiter);
  void add_touching(std::string_view cell);

  std::vector<Word> cells_;
  std::deque<std::string> unescaped_;
};

/// The text after a mark such as "#". Unset if the line is no comment.
[[nodiscard]] std::optional<std::string_view> comment_in(std::string_view line);

}  // namespace assay::text
