#include "report/entry_text.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text.hpp"
#include "report/error_map.hpp"
#include "report/findings.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

/// Advice that holds an array's own numbers never repeats, so the memory of it must be bounded.
constexpr std::size_t kRememberedAdvice = 1000;

}  // namespace

std::string coloured(std::string_view text, Verdict verdict, const TextStyle& style) {
  const int ansi_colour = std::array{32, 31, 33}.at(static_cast<std::size_t>(verdict));
  return style.colour ? fmt::format("\x1b[1;{}m{}\x1b[0m", ansi_colour, text) : std::string(text);
}

std::string_view label_of(Verdict verdict) {
  return std::array{"ok  ", "FAIL", "ERROR"}.at(static_cast<std::size_t>(verdict));
}

std::string indented(std::string_view line) { return fmt::format("     {}\n", line); }

std::string EntryFormatter::first_line(const ArrayReport& entry, std::string_view subject) const {
  return fmt::format("{} {}  {}\n", coloured(label_of(entry.verdict), entry.verdict, style_), subject,
                     headline(entry));
}

std::string EntryFormatter::full_text(const ArrayReport& entry) {
  std::string text = first_line(entry, style_.verbose ? printable(entry.name) : short_name(entry.name));
  for (const std::string& line : details(entry, style_.verbose)) text += indented(line);
  return text + findings_text(entry);
}

std::string EntryFormatter::findings_text(const ArrayReport& entry) {
  std::string text;
  for (const std::string& line : finding_lines(entry)) text += indented(line);
  for (const Finding& finding : entry.findings) text += advice_line("next: ", finding.next_step);
  for (const std::string& hint : entry.hints) text += advice_line("hint: ", hint);
  return text;
}

std::string EntryFormatter::map_text(const ArrayReport& entry) {
  if (!style_.maps || maps_ == kMapsInText) return "";
  std::string text;
  for (const std::string& line : error_map(entry, style_.colour)) text += indented(line);
  if (!text.empty()) ++maps_;
  return text;
}

std::string EntryFormatter::advice_line(std::string_view label, const std::string& advice) {
  if (advice.empty() || advice_given_.contains(advice)) return "";
  if (advice_given_.size() < kRememberedAdvice) advice_given_.insert(advice);
  return indented(std::string(label) + short_message(advice));
}

}  // namespace assay
