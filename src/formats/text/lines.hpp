#pragma once

// Reads a text file line by line, as bytes, in bounded memory.

#include <assay/error.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/flat_array.hpp"
#include "core/regex.hpp"

namespace assay::text {

inline constexpr std::size_t kMaxLineBytes = 4 << 20;

/// The file has a null byte, so it is binary after all.
struct NotText : Error {
  using Error::Error;
};

struct Line {
  /// The place of a line that comes after all of a table's rows.
  static constexpr std::uint64_t kBelowTable = UINT64_MAX;

  /// Without its end.
  std::string_view text;
  /// From 1.
  std::uint64_t number = 0;
  /// For text outside a table: 0 above the header, and else 1 more than the rows before it.
  std::uint64_t place = 0;
};

/// Lines end in LF, CR LF or CR. It skips a byte-order mark, blank lines, and lines that are ignored.
class LineReader {
 public:
  /// With no lines.
  LineReader() = default;
  LineReader(const std::shared_ptr<const File>& file, std::vector<Regex> ignored);
  /// Of lines that `set_aside` has written for a table of so many rows.
  LineReader(Segment aside, std::uint64_t rows);

  /// False at the end. The text is valid until the next call. Throws `NotText`, or past `kMaxLineBytes`.
  bool next(Line& line);
  [[nodiscard]] std::uint64_t ignored() const { return ignored_count_; }

 private:
  bool next_stored(std::string_view& text);
  void fill();

  Segment unread_{};
  std::vector<Regex> ignored_;
  std::optional<std::uint64_t> rows_;
  std::string buffer_;
  std::size_t start_ = 0;
  /// No LF lies between `start_` and this.
  std::size_t searched_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t ignored_count_ = 0;
};

/// The bytes that keep a line with its number and place.
[[nodiscard]] std::string set_aside(const Line& line);

}  // namespace assay::text
