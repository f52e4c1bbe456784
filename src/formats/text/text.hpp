#pragma once

// A text file as a `Source`. A table is a group with an array for each column, and anything else is free
// text.

#include <functional>

#include "core/source.hpp"
#include "formats/text/lines.hpp"

namespace assay::text {

/// The child of a table that holds its title, its comments and any other lines that are no rows.
inline constexpr const char* kOutsideTable = "(text)";

/// Lines to be compared word by word. As a `Source`, it is still the file's bytes.
class FreeText final : public Source {
 public:
  FreeText(std::shared_ptr<Source> bytes, std::function<LineReader()> open_lines)
      : bytes_(std::move(bytes)), open_lines_(std::move(open_lines)) {}

  [[nodiscard]] Kind kind() const override { return Kind::Bytes; }
  [[nodiscard]] const std::string& file() const override { return bytes_->file(); }
  ArrayInfo info() override { return bytes_->info(); }
  std::string storage() override {
    return is_outside_table ? "text outside the table" : "text, " + bytes_->storage();
  }
  std::unique_ptr<Array> array() override { return bytes_->array(); }

  [[nodiscard]] LineReader lines() const { return open_lines_(); }

  bool is_outside_table = false;
  /// Why it is not read as the table that it resembles. Empty if it resembles none.
  std::string doubt;
  /// Why it cannot be compared at all, unless the other side has the same bytes.
  std::string error;
  /// The columns that it has, if it is a table that cannot be read as one.
  std::vector<std::string> columns;

 private:
  std::shared_ptr<Source> bytes_;
  std::function<LineReader()> open_lines_;
};

struct Options {
  /// Regular expressions.
  std::vector<std::string> ignored_lines = {};
  bool may_be_table = true;
};

/// Whether it is a file of bytes, not yet opened as text, whose two ends are text.
[[nodiscard]] bool recognises(Source& bytes);

/// A table is parsed at once. What goes wrong there makes it free text that has an `error`.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<Source>& bytes, const Options& options);

/// Null unless it is free text, or a view of that.
[[nodiscard]] FreeText* free_text_of(Source& source);

/// All of a table's file as free text. Null unless it is a table, or a view of one.
[[nodiscard]] std::unique_ptr<FreeText> table_as_free_text(Source& source);

}  // namespace assay::text
