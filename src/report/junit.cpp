#include <fmt/format.h>

#include <algorithm>
#include <assay/report.hpp>
#include <ostream>

#include "core/text.hpp"
#include "report/findings.hpp"
#include "report/fits.hpp"
#include "report/run.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

std::string xml(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += letter;
    }
  }
  return result;
}

/// A case with no `element` passes, and its one line, if it has one, is its output.
void write_case(std::ostream& out, std::string_view suite, std::string_view name,
                std::string_view element = {}, const std::vector<std::string>& lines = {}) {
  out << fmt::format(R"(    <testcase classname="{}" name="{}")", suite, xml(name));
  if (element.empty()) {
    out << (lines.empty() ? "/>\n" : "><system-out>" + xml(lines[0]) + "</system-out></testcase>\n");
    return;
  }
  out << fmt::format(">\n      <{} message=\"{}\">", element, xml(lines.at(0)));
  for (const std::string& line : lines) out << xml(line) << '\n';
  out << fmt::format("</{}>\n    </testcase>\n", element);
}

}  // namespace

void write_junit(std::ostream& out, const Report& report) {
  const auto count = [&](Verdict verdict) {
    return static_cast<std::size_t>(
        std::count_if(report.arrays.begin(), report.arrays.end(),
                      [=](const ArrayReport& entry) { return entry.verdict == verdict; }));
  };
  const bool only_attributes = report.arrays.empty() && report.errors.empty();
  const std::string suite = xml(report.candidate);
  const std::string totals =
      fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                  report.arrays.size() + report.errors.size() + (only_attributes ? 1 : 0),
                  count(Verdict::Different), count(Verdict::Error) + report.errors.size(), report.seconds);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << fmt::format("<testsuites name=\"assay\" {}>\n", totals)
      << fmt::format("  <testsuite name=\"{} against {}\" {}>\n", suite, xml(report.reference), totals);
  for (const std::string& error : report.errors) write_case(out, suite, "comparison", "error", {error});
  if (only_attributes) write_case(out, suite, "attributes");
  for (const ArrayReport& entry : report.arrays) {
    if (entry.verdict == Verdict::Same) {
      write_case(out, suite, entry.name, {},
                 was_divided(entry) ? std::vector{fit_text(*entry.fit)} : std::vector<std::string>());
      continue;
    }
    std::vector<std::string> lines = details(entry, /*all=*/true);
    lines.insert(lines.begin(), headline(entry));
    for (std::string& line : finding_lines(entry)) lines.push_back(std::move(line));
    if (entry.origin) lines.push_back(divergence_text(entry));
    for (const std::string& hint : entry.hints) lines.push_back("hint: " + hint);
    write_case(out, suite, entry.name, entry.verdict == Verdict::Error ? "error" : "failure", lines);
  }
  out << "  </testsuite>\n</testsuites>\n";
}

}  // namespace assay
