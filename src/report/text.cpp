#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "core/text.hpp"
#include "report/entry_list.hpp"
#include "report/field_list.hpp"
#include "report/fits.hpp"
#include "report/renderer.hpp"
#include "report/run.hpp"
#include "report/scope_text.hpp"
#include "report/scope_wording.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kMessagesInText = 5;
constexpr std::size_t kScreenLines = 50;
/// For the checks outside any scope, below a table of kernels.
constexpr std::size_t kUnscopedFailureBytes = 800;

void write_message_lines(std::ostream& out, const std::vector<std::string>& messages,
                         const std::string& label, const TextStyle& style) {
  const std::size_t listed = style.verbose ? messages.size() : std::min(messages.size(), kMessagesInText);
  for (std::size_t i = 0; i < listed; ++i)
    out << fmt::format("assay: {} {}\n", label, short_message(messages[i]));
  if (listed < messages.size())
    out << fmt::format("assay: {} and {} more\n", label, with_commas(messages.size() - listed));
}

/// Files list their entries, a run lists its fields, and a run with scopes has a table of kernels.
class TextRenderer final : public Renderer {
 public:
  TextRenderer(const ReportSummary& summary, const TextStyle& style)
      : summary_(summary),
        style_(style),
        entries_(style, style.verbose ? Verdict::Same : Verdict::Different) {}

  void add(const ArrayReport& entry) override {
    if (style_.verbose) return entries_.add(entry);
    fits_.add(entry);
    const ArrayReport* first = summary_.first_divergence();
    if (first == nullptr) return entries_.add(entry);
    if (entry.verdict != Verdict::Same) {
      ++failures_;
      if (failure_kind(entry) != FailureKind::Uncompared) ++wrong_arrays_;
    }
    // The table stands for the fields in scopes, all but the one that diverged first.
    if (!is_in_scope(entry) || entry.origin->field == first->origin->field) fields_.add(entry);
  }

  void finish(std::ostream& out, const Report& rest) override {
    if (summary_.totals().entries() == 0 && !rest.errors.empty()) return;
    std::string head;
    if (const ArrayReport* first = summary_.first_divergence())
      head = fmt::format("{} {}\n", coloured("first divergence:", Verdict::Different, style_),
                         divergence_text(*first));
    out << head;
    entries_.finish(out);

    EntryFormatter formatter(style_);
    const ScopeTable& scopes = summary_.scopes();
    if (scopes.rows().empty()) {
      out << fields_.text(formatter, 0, kFailureTextBytes) << ending(rest);
      return;
    }
    const bool is_isolated = isolates_kernels(rest.mode);
    std::string above = is_isolated ? "" : first_failure_text(formatter);
    if (!head.empty()) above += '\n';
    const std::string below =
        (is_isolated ? each_failure_text(rest, formatter) : later_failures_text(rest)) + ending(rest);
    const std::size_t other_lines = std::min(screen_lines(head + above + below), kScreenLines);
    out << above << scope_table_text(scopes, rest.mode, style_, kScreenLines - other_lines) << below;
  }

 private:
  /// In a free run, only the first failure is sure to show a fault.
  [[nodiscard]] std::string first_failure_text(EntryFormatter& formatter) const {
    if (fields_.histories().empty()) return "";
    const FieldHistory& history = fields_.histories()[0];
    std::string text = wrapped_to_screen(history_text(history, formatter));
    for (const ScopeRow& row : summary_.scopes().rows()) {
      const ScopeFailure* input = row.first_failure(FailureKind::Input);
      if (input != nullptr && input->entry.name == history.first_failure().name)
        text += indented(blame_text(row, *input, RunMode::Verify));
    }
    return text + formatter.map_text(history.first_failure());
  }

  [[nodiscard]] std::string later_failures_text(const Report& rest) const {
    if (failures_ < 2) return "";
    if (wrong_arrays_ == 0)
      return fmt::format("\n{} could not be compared\n", counted(failures_ - 1, "later array"));
    const std::vector<ScopeRow>& rows = summary_.scopes().rows();
    const auto kernels = static_cast<std::uint64_t>(std::count_if(
        rows.begin(), rows.end(), [](const ScopeRow& row) { return row.report.verdict != Verdict::Same; }));
    std::string text = fmt::format(
        "\ndownstream: {} failed{}; one fault can cause them all, and hide others\n",
        counted(failures_ - 1, "later array"), kernels > 1 ? ", in " + counted(kernels, "kernel") : "");
    return text + resync_advice(rest);
  }

  [[nodiscard]] std::string resync_advice(const Report& rest) const {
    const char* need =
        !summary_.scopes().has_inputs_or_outputs()          ? "declare the kernels' inputs and outputs; then "
        : is_from_fingerprint(*summary_.first_divergence()) ? "record a golden of arrays; then "
                                                            : "";
    return fmt::format(
        "next: {}{}--resync starts each kernel from the golden's values, and names every faulty one\n", need,
        rest.mode ? "" : "verify ");
  }

  [[nodiscard]] std::string each_failure_text(const Report& rest, EntryFormatter& formatter) const {
    std::string text;
    if (!style_.verbose && summary_.first_divergence() != nullptr) {
      text = scope_failures_text(summary_.scopes(), rest.mode, formatter);
      const std::size_t first_unscoped = is_in_scope(*summary_.first_divergence()) ? 1 : 0;
      if (const std::string others = fields_.text(formatter, first_unscoped, kUnscopedFailureBytes);
          !others.empty())
        text += "\noutside any scope:\n" + others;
    }
    const std::string faulty = faulty_kernels_text(summary_.scopes(), rest.mode);
    if (faulty.empty()) return text;
    text += '\n' + coloured(faulty, Verdict::Different, style_) + '\n';
    const auto is_blamed = [&](const ScopeRow& row) { return is_faulty(row, rest.mode); };
    if (rest.ignored > 0 && std::ranges::any_of(summary_.scopes().rows(), is_blamed))
      text += "ignored arrays are not overwritten, so a correct kernel can fail if it reads one\n";
    return text;
  }

  [[nodiscard]] std::string ending(const Report& rest) const {
    std::string text;
    for (const std::string& line : fits_.lines())
      text += coloured("ok  ", Verdict::Same, style_) + ' ' + line + '\n';
    if (!rest.provenance.empty() && (style_.verbose || !rest.same()))
      text += "the golden was " + short_message(rest.provenance) + '\n';
    return text + coloured(summary_.totals().closing_line(rest), rest.verdict, style_) + '\n';
  }

  const ReportSummary& summary_;
  TextStyle style_;
  EntryList entries_;
  FieldList fields_;
  PassingFits fits_;
  /// Of a run: all that failed, and those of them that were compared.
  std::uint64_t failures_ = 0;
  std::uint64_t wrong_arrays_ = 0;
};

class UnreadableEntriesRenderer final : public Renderer {
 public:
  explicit UnreadableEntriesRenderer(const TextStyle& style) : entries_(style, Verdict::Error) {}

  void add(const ArrayReport& entry) override { entries_.add(entry); }
  void finish(std::ostream& out, const Report& /*rest*/) override { entries_.finish(out); }

 private:
  EntryList entries_;
};

}  // namespace

std::unique_ptr<Renderer> text_renderer(const ReportSummary& summary, const TextStyle& style) {
  return std::make_unique<TextRenderer>(summary, style);
}

std::unique_ptr<Renderer> unreadable_entries_renderer(const TextStyle& style) {
  return std::make_unique<UnreadableEntriesRenderer>(style);
}

void write_diagnostics(std::ostream& out, const Report& report, const TextStyle& style, bool with_entries) {
  write_message_lines(out, report.warnings, coloured("warning:", Verdict::Error, style), style);
  write_message_lines(out, report.errors, coloured("error:", Verdict::Different, style), style);
  if (!with_entries) return;
  UnreadableEntriesRenderer renderer(style);
  for (const ArrayReport& entry : report.arrays) renderer.add(entry);
  renderer.finish(out, report);
}

}  // namespace assay
