#include "report/line_wording.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kListedLines = 3;

}  // namespace

std::string lines_summary(const ArrayReport& entry) {
  const TextDifferences& lines = entry.lines.value();
  std::vector<std::string> words;
  if (lines.changed > 0) {
    const std::string limits = element_limits(entry.limits);
    words.push_back(fmt::format(
        "{} of {} {}{}", with_commas(lines.changed), counted(entry.compared - lines.added, "line"),
        lines.changed == 1 ? "differs" : "differ", limits.empty() ? "" : " under " + limits));
  }
  for (const auto& [count, side] : {std::pair(lines.missing, "reference"), {lines.added, "candidate"}}) {
    if (count > 0)
      words.push_back(
          fmt::format("{} {} only in the {}", counted(count, "line"), count == 1 ? "is" : "are", side));
  }
  return fmt::format("{}", fmt::join(words, "; "));
}

std::vector<std::string> line_details(const TextDifferences& lines, bool all) {
  std::vector<std::string> text;
  const std::size_t listed = all ? lines.first.size() : std::min(lines.first.size(), kListedLines);
  for (std::size_t i = 0; i < listed; ++i) {
    const LineDifference& difference = lines.first[i];
    const bool is_paired = difference.reference && difference.candidate;
    for (const auto& [line, side] :
         {std::pair(&difference.reference, "reference"), {&difference.candidate, "candidate"}}) {
      if (*line)
        text.push_back(fmt::format("{} line {}{}: {}", side, (*line)->number, is_paired ? "" : " only",
                                   printable((*line)->text, 200)));
    }
    if (is_paired)
      text.push_back("  " + (difference.word ? values_text(*difference.word)
                                             : "it stands between other rows of the table"));
  }
  if (const std::uint64_t total = lines.changed + lines.missing + lines.added; total > listed)
    text.push_back(fmt::format("and {} more", with_commas(total - listed)));
  return text;
}

}  // namespace assay
