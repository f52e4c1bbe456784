#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <assay/report.hpp>
#include <ostream>

#include "core/text.hpp"
#include "report/findings.hpp"
#include "report/fits.hpp"
#include "report/renderer.hpp"
#include "report/run.hpp"
#include "report/scope_wording.hpp"
#include "report/spool.hpp"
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

/// Stands for the suite's name, which is known only at the end. `xml` lets no control character through.
constexpr char kSuiteMark = '\x01';
constexpr std::size_t kFailedArrayListBytes = 1000;

/// A failure's first line is its message. A pass may have one line, which is its output.
std::string case_text(std::string_view name, Verdict verdict, const std::vector<std::string>& lines) {
  std::string text = fmt::format(R"(    <testcase classname="{}" name="{}")", kSuiteMark, xml(name));
  if (verdict == Verdict::Same)
    return text + (lines.empty() ? "/>\n" : "><system-out>" + xml(lines[0]) + "</system-out></testcase>\n");
  const char* element = verdict == Verdict::Error ? "error" : "failure";
  text += fmt::format(">\n      <{} message=\"{}\">", element, xml(lines.at(0)));
  for (const std::string& line : lines) text += xml(line) + '\n';
  return text + fmt::format("</{}>\n    </testcase>\n", element);
}

std::vector<std::string> case_lines(const ArrayReport& entry) {
  if (entry.verdict == Verdict::Same)
    return entry.fit && was_divided(entry) ? std::vector{fit_text(*entry.fit)} : std::vector<std::string>();
  std::vector<std::string> lines = details(entry, /*all=*/true);
  lines.insert(lines.begin(), headline(entry));
  for (std::string& line : finding_lines(entry)) lines.push_back(std::move(line));
  if (entry.origin) lines.push_back(divergence_text(entry));
  for (const std::string& hint : entry.hints) lines.push_back("hint: " + hint);
  return lines;
}

std::vector<std::string> case_lines(const ScopeRow& row, std::optional<RunMode> mode) {
  if (row.report.verdict == Verdict::Same) return {};
  const ScopeFailure* output = row.first_failure(FailureKind::Output);
  const ScopeFailure& main_failure = output != nullptr ? *output : row.first_failures.at(0);
  std::vector<std::string> lines{
      blame_text(row, main_failure, mode),
      fmt::format("{} of {} failed; {}", with_commas(row.report.failed_calls),
                  counted(row.report.calls, "call"), failed_arrays_text(row, kFailedArrayListBytes))};
  for (const ScopeFailure& failure : row.first_failures) {
    lines.push_back(failure.entry.name +
                    (&failure == &main_failure ? ":" : ": " + blame_text(row, failure, mode)));
    for (const std::string& line : case_lines(failure.entry)) lines.push_back("  " + line);
  }
  return lines;
}

/// A case for each scope, and one for each entry outside any scope. The totals come first, so the entries'
/// cases wait in a spool.
class JunitRenderer final : public Renderer {
 public:
  explicit JunitRenderer(const ReportSummary& summary) : summary_(summary) {}

  void add(const ArrayReport& entry) override {
    if (!is_in_scope(entry)) entry_cases_.append(counted_case(entry.name, entry.verdict, case_lines(entry)));
  }

  void finish(std::ostream& out, const Report& rest) override {
    std::string first_cases;
    for (const std::string& error : rest.errors)
      first_cases += counted_case("comparison", Verdict::Error, {error});
    for (const ScopeRow& row : summary_.scopes().rows())
      first_cases += counted_case(row.report.name, row.report.verdict, case_lines(row, rest.mode));
    // A reader of JUnit sees only the cases, so they must not all pass unless the report does.
    if (!rest.same() && cases(Verdict::Different) + cases(Verdict::Error) == 0)
      first_cases += counted_case("comparison", rest.verdict, {summary_.totals().closing_line(rest)});
    if (summary_.totals().entries() == 0 && first_cases.empty())
      first_cases = counted_case("attributes", Verdict::Same, {});

    const std::string suite = xml(rest.candidate);
    const std::string totals =
        fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                    cases(Verdict::Same) + cases(Verdict::Different) + cases(Verdict::Error),
                    cases(Verdict::Different), cases(Verdict::Error), rest.seconds);
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        << fmt::format("<testsuites name=\"assay\" {}>\n", totals)
        << fmt::format("  <testsuite name=\"{} against {}\" {}>\n", suite, xml(rest.reference), totals);
    const auto write_cases = [&](std::string_view text) {
      for (std::size_t mark = 0; (mark = text.find(kSuiteMark)) != std::string_view::npos;
           text.remove_prefix(mark + 1))
        out << text.substr(0, mark) << suite;
      out << text;
    };
    write_cases(first_cases);
    entry_cases_.read(write_cases);
    out << "  </testsuite>\n</testsuites>\n";
  }

 private:
  std::uint64_t& cases(Verdict verdict) { return cases_.at(static_cast<std::size_t>(verdict)); }

  std::string counted_case(std::string_view name, Verdict verdict, const std::vector<std::string>& lines) {
    ++cases(verdict);
    return case_text(name, verdict, lines);
  }

  const ReportSummary& summary_;
  Spool entry_cases_;
  std::array<std::uint64_t, 3> cases_{};
};

}  // namespace

std::unique_ptr<Renderer> junit_renderer(const ReportSummary& summary) {
  return std::make_unique<JunitRenderer>(summary);
}

}  // namespace assay
