#pragma once

#include <assay/report.hpp>
#include <string>
#include <string_view>

#include "blocks/plan.hpp"
#include "options.hpp"

// Printing the results of `assay h5diff` in the layout that scripts written for h5diff expect.

namespace assay::cli::h5diff {

/// Prints in h5diff's layout, and keeps the verdict. All text goes through `printable`.
class Output {
 public:
  explicit Output(const Options& options) : options_(options) {}

  /// Nothing under -q.
  void line(std::string_view text) const;
  /// Such as "dataset: </a> and </b>".
  void heading(std::string_view kind, const Pair<std::string>& names) const;
  /// A name, and an x for each side that has it.
  void presence(const Pair<bool>& present, std::string_view name) const;
  /// "N differences found". It does not touch the verdict.
  void count(std::uint64_t differences) const;

  void note_difference();
  /// Counts as a difference. `reasons` say what each side is.
  void not_comparable(const Pair<std::string>& names, const Pair<std::string>& reasons);
  /// These two go to standard error.
  void error(std::string_view message);
  static void warn(std::string_view message);

  /// Prints the closing lines, and returns the exit status.
  [[nodiscard]] int finish() const;

 private:
  const Options& options_;
  Verdict verdict_ = Verdict::Same;
  bool met_not_comparable_ = false;
};

/// The values that differ in one dataset or attribute. Its head is printed with its first row.
class Table {
 public:
  Table(const Output& output, bool relative, Pair<std::string> names, Pair<std::string> sizes)
      : output_(output), relative_(relative), names_(std::move(names)), sizes_(std::move(sizes)) {}

  /// Later rows are of this element.
  void move_to(const Shape& coordinates) { position_ = coordinates; }

  void add_numbers(long double first, long double second, bool integers);
  void add_characters(char first, char second, std::size_t offset);
  void add_words(std::string_view first, std::string_view second);

 private:
  void add(std::string_view cells, std::string_view scalar_position = "      ");

  const Output& output_;
  bool relative_;
  Pair<std::string> names_;
  Pair<std::string> sizes_;
  Shape position_;
  bool has_head_ = false;
};

}  // namespace assay::cli::h5diff
