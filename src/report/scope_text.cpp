#include "report/scope_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "core/text.hpp"
#include "report/findings.hpp"
#include "report/scope_wording.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kScreenColumns = 120;
constexpr std::size_t kScopeNameBytes = 40;
/// Failures are shown in full until they take so many lines, and briefly up to a number of them.
constexpr std::size_t kFullFailureLines = 26;
constexpr std::size_t kListedScopeFailures = 30;
constexpr std::size_t kMostTableRows = 100;

/// Lays out the rows of one table.
class ScopeRowFormatter {
 public:
  ScopeRowFormatter(const ScopeTable& table, std::optional<RunMode> mode, const TextStyle& style)
      : mode_(mode), style_(style) {
    for (const ScopeRow& row : table.rows()) {
      name_width_ = std::max(name_width_, name_of_row(row).size());
      has_failures_ |= row.report.verdict != Verdict::Same;
    }
  }

  [[nodiscard]] std::string heading() const {
    return "      " + columns("kernel", "calls", "failed", "first step", "largest error") +
           (has_failures_ ? "  what failed\n" : "\n");
  }

  [[nodiscard]] std::string line(const ScopeRow& row) const {
    const ScopeReport& scope = row.report;
    const bool passed = scope.verdict == Verdict::Same;
    const std::string first_step = passed             ? "-"
                                   : scope.first_step ? std::to_string(*scope.first_step)
                                                      : "start";
    const std::string text =
        columns(name_of_row(row), with_commas(scope.calls), passed ? "-" : with_commas(scope.failed_calls),
                first_step, largest_error_text(row));
    if (passed) return label(row) + text + (is_faulty(row, mode_) ? "  what it passes on\n" : "\n");
    // Room is left for the label, the words around the names, and a count of the rest.
    const std::size_t room = kScreenColumns - std::min(kScreenColumns, text.size() + 32);
    return label(row) + text + "  " + failed_arrays_text(row, style_.verbose ? SIZE_MAX : room) + '\n';
  }

  /// For neighbours that all pass.
  [[nodiscard]] std::string shared_line(std::span<const ScopeRow> rows) const {
    return fmt::format("{}  {}, from {} to {}\n", coloured("ok  ", Verdict::Same, style_),
                       counted(rows.size(), "kernel"), name_of_row(rows.front()), name_of_row(rows.back()));
  }

 private:
  [[nodiscard]] std::string name_of_row(const ScopeRow& row) const {
    return printable(row.report.name, style_.verbose ? SIZE_MAX : kScopeNameBytes);
  }

  /// A kernel that was only given wrong inputs is not marked as one that fails.
  [[nodiscard]] std::string label(const ScopeRow& row) const {
    const Verdict verdict = row.report.verdict;
    if (is_faulty(row, mode_) && row.gives_wrong_input)
      return coloured("FAIL ", Verdict::Different, style_) + ' ';
    if (!row.has_checks) return "      ";
    if (row.first_failures.size() == 1 && row.first_failures[0].kind == FailureKind::Input &&
        isolates_kernels(mode_))
      return coloured("INPUT", Verdict::Error, style_) + ' ';
    return coloured(fmt::format("{:5}", label_of(verdict)), verdict, style_) + ' ';
  }

  [[nodiscard]] std::string columns(std::string_view name, std::string_view calls, std::string_view failed,
                                    std::string_view first_step, std::string_view error) const {
    return fmt::format("{:{}} {:>7} {:>7} {:>11} {:>14}", name, name_width_, calls, failed, first_step,
                       error);
  }

  std::optional<RunMode> mode_;
  TextStyle style_;
  std::size_t name_width_ = std::string_view("kernel").size();
  bool has_failures_ = false;
};

/// What a failure shows. Only a fault is particular to its kernel: a run that stops, a limit that is too
/// tight or another size of mesh fails them all alike, so one example of each is enough.
enum class Symptom { Fault, NotOverwritten, Rounding, Uncompared };

Symptom symptom_of(const ScopeFailure& failure) {
  if (failure.kind == FailureKind::Uncompared) return Symptom::Uncompared;
  if (is_rounding_alone(failure.entry)) return Symptom::Rounding;
  return failure.kind == FailureKind::Input && !is_overwritten(failure.entry) ? Symptom::NotOverwritten
         : failure.unwritten_input.empty()                                    ? Symptom::Fault
                                                                              : Symptom::NotOverwritten;
}

}  // namespace

std::size_t screen_lines(std::string_view text) {
  std::size_t lines = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    lines += std::max<std::size_t>((end - start + kScreenColumns - 1) / kScreenColumns, 1);
  }
  return lines;
}

std::string wrapped_to_screen(std::string_view text) {
  constexpr std::string_view kContinuation = "\n       ";
  std::string wrapped;
  for (std::size_t room = kScreenColumns; !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    std::size_t cut = line.rfind("; ", room - 1);
    if (cut == std::string_view::npos) cut = line.find("; ");
    if (line.size() <= room || cut == std::string_view::npos) {
      wrapped += text.substr(0, line.size() + 1);
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      room = kScreenColumns;
    } else {
      wrapped.append(line.substr(0, cut + 1)).append(kContinuation);
      text.remove_prefix(cut + 2);
      room = kScreenColumns - (kContinuation.size() - 1);
    }
  }
  return wrapped;
}

std::string scope_table_text(const ScopeTable& table, std::optional<RunMode> mode, const TextStyle& style,
                             std::size_t max_lines) {
  const ScopeRowFormatter formatter(table, mode, style);
  const auto fails = [&](const ScopeRow& row) {
    return row.report.verdict != Verdict::Same || is_faulty(row, mode);
  };
  std::span<const ScopeRow> rows = table.rows();
  std::size_t excess = style.verbose ? 0 : rows.size() + 1 - std::min(rows.size() + 1, max_lines);
  std::string text = formatter.heading();
  for (std::size_t lines = 0; !rows.empty() && (style.verbose || lines < kMostTableRows); ++lines) {
    const auto passing =
        static_cast<std::size_t>(std::find_if(rows.begin(), rows.end(), fails) - rows.begin());
    const std::size_t count =
        excess > 0 && passing > 1 ? std::min(passing, std::max<std::size_t>(excess + 1, 3)) : 1;
    text += count > 1 ? formatter.shared_line(rows.first(count)) : formatter.line(rows[0]);
    excess -= std::min(excess, count - 1);
    rows = rows.subspan(count);
  }
  if (rows.empty()) return text;
  return text +
         fmt::format("... and {}, of which {} failed; -v or --json lists them all\n",
                     counted(rows.size(), "more kernel"),
                     with_commas(static_cast<std::uint64_t>(std::count_if(rows.begin(), rows.end(), fails))));
}

std::string scope_failures_text(const ScopeTable& table, std::optional<RunMode> mode,
                                EntryFormatter& formatter) {
  std::vector<std::pair<const ScopeRow*, const ScopeFailure*>> failures;
  for (const ScopeRow& row : table.rows()) {
    for (const ScopeFailure& failure : row.first_failures) failures.emplace_back(&row, &failure);
  }
  // The earliest comes first, but those that show no fault come last.
  const auto order = [](const ScopeFailure* failure) {
    return std::pair(symptom_of(*failure) >= Symptom::Rounding, failure->number);
  };
  std::sort(failures.begin(), failures.end(), [&](const auto& first, const auto& second) {
    return order(first.second) < order(second.second);
  });

  std::string text;
  std::size_t listed = 0;
  std::set<Symptom> shown;
  for (const auto& [row, failure] : failures) {
    if (listed == kListedScopeFailures) break;
    const Symptom symptom = symptom_of(*failure);
    if (!shown.insert(symptom).second && symptom != Symptom::Fault) continue;
    ++listed;
    const ArrayReport& entry = failure->entry;
    const bool is_brief = screen_lines(text) >= kFullFailureLines;
    text += (is_brief ? "" : "\n") + blame_text(*row, *failure, mode) + ":\n";
    if (!is_brief) {
      text += wrapped_to_screen(formatter.full_text(entry));
      continue;
    }
    text += formatter.first_line(entry, short_name(entry.name));
    for (std::size_t i = 0; i < entry.findings.size(); ++i) {
      if (const std::string cause = cause_text(entry, i); !cause.empty()) text += indented(cause);
    }
  }
  if (listed < failures.size())
    text += fmt::format("... and {}; -v or --json lists them all\n",
                        counted(failures.size() - listed, "more first failure"));
  return text;
}

}  // namespace assay
