#pragma once

#include <assay/report.hpp>
#include <set>
#include <string>
#include <string_view>

// How one entry looks in the text report: a line with its verdict and name, and indented lines below it.
namespace assay {

/// The text report starts no further failure once it has so many bytes of them.
inline constexpr std::size_t kFailureTextBytes = 6000;

/// In green, red or yellow for a pass, a failure or an error, if the style has colour.
[[nodiscard]] std::string coloured(std::string_view text, Verdict verdict, const TextStyle& style);

/// "ok  ", "FAIL" or "ERROR".
[[nodiscard]] std::string_view label_of(Verdict verdict);

/// A line below an entry's first, with its end.
[[nodiscard]] std::string indented(std::string_view line);

/// Formats the entries of one text. It gives each hint once, and draws only the first few maps.
class EntryFormatter {
 public:
  explicit EntryFormatter(const TextStyle& style) : style_(style) {}

  [[nodiscard]] const TextStyle& style() const { return style_; }

  /// `subject` stands in the place of the entry's name.
  [[nodiscard]] std::string first_line(const ArrayReport& entry, std::string_view subject) const;
  /// The first line, and all that belongs below it but the map.
  [[nodiscard]] std::string full_text(const ArrayReport& entry);
  /// The lines of the findings, their next steps, and the hints.
  [[nodiscard]] std::string findings_text(const ArrayReport& entry);
  /// Empty unless the style has maps and the entry has pictures.
  [[nodiscard]] std::string map_text(const ArrayReport& entry);
  /// Empty if the advice is, or if it has been given.
  [[nodiscard]] std::string advice_line(std::string_view label, const std::string& advice);

 private:
  TextStyle style_;
  unsigned maps_ = 0;
  std::set<std::string> advice_given_;
};

}  // namespace assay
