#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>
#include <span>

#include "core/text.hpp"
#include "report/error_map.hpp"
#include "report/findings.hpp"
#include "report/fits.hpp"
#include "report/run.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

/// No further entry starts once so much has been written. Errors have their own share, so that failures
/// cannot crowd them out.
constexpr std::size_t kFailureBytes = 6000;
constexpr std::size_t kErrorBytes = 2000;
constexpr std::size_t kListedMessages = 5;
/// So many neighbours that fail alike are told together.
constexpr std::size_t kShortestRun = 3;
constexpr std::size_t kNameListBytes = 90;
constexpr std::string_view kIndent = "     ";

using Entries = std::span<const ArrayReport>;

enum class Colour { Red = 31, Green = 32, Yellow = 33 };

std::string painted(std::string_view text, Colour colour, const TextStyle& style) {
  return style.colour ? fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(colour), text)
                      : std::string(text);
}

Colour colour_of(Verdict verdict) {
  return verdict == Verdict::Same        ? Colour::Green
         : verdict == Verdict::Different ? Colour::Red
                                         : Colour::Yellow;
}

std::string first_line(const ArrayReport& entry, std::string_view subject, const TextStyle& style) {
  const char* label = entry.verdict == Verdict::Same        ? "ok  "
                      : entry.verdict == Verdict::Different ? "FAIL"
                                                            : "ERROR";
  return fmt::format("{} {}  {}\n", painted(label, colour_of(entry.verdict), style), subject,
                     headline(entry));
}

std::string_view parent_of(std::string_view name) { return name.substr(0, name.rfind('/') + 1); }

/// How many entries from the first on can be told as one: those absent together, or siblings that fail
/// for one reason with no values to show.
std::size_t run_length(Entries entries) {
  const ArrayReport& first = entries[0];
  const auto plain = [](const ArrayReport& entry) {
    return entry.verdict == Verdict::Different && entry.compared == 0 && entry.attributes.empty();
  };
  if (!plain(first)) return 1;
  const std::string line = headline(first);
  const auto end = std::find_if_not(entries.begin(), entries.end(), [&](const ArrayReport& entry) {
    return plain(entry) && entry.absent_with == first.absent_with &&
           (!first.absent_with.empty() ||
            (parent_of(entry.name) == parent_of(first.name) && headline(entry) == line));
  });
  const auto length = static_cast<std::size_t>(end - entries.begin());
  return length >= (first.absent_with.empty() ? kShortestRun : 2) ? length : 1;
}

std::string run_text(Entries run, const TextStyle& style) {
  const ArrayReport& first = run[0];
  const std::string_view parent = first.absent_with.empty() ? parent_of(first.name) : first.absent_with;
  std::string names;
  std::size_t listed = 0;
  for (; listed < run.size() && names.size() < kNameListBytes; ++listed) {
    std::string_view name = std::string_view(run[listed].name).substr(parent.size());
    if (name.starts_with('/')) name.remove_prefix(1);
    names += (listed == 0 ? "" : ", ") + short_name(name);
  }
  if (listed < run.size()) names += fmt::format(" and {} more", with_commas(run.size() - listed));
  const bool arrays = std::all_of(run.begin(), run.end(),
                                  [](const ArrayReport& entry) { return entry.kind == ObjectKind::Array; });
  const std::string count = counted(run.size(), arrays ? "array" : "item");
  const std::string subject = first.absent_with.empty()
                                  ? count + " in " + (parent.empty() ? "." : short_name(parent))
                                  : short_name(parent) + " (" + count + ")";
  return first_line(first, subject, style) + fmt::format("{}{}\n", kIndent, names);
}

/// Writes entries in order, within the bounds on length.
class EntryWriter {
 public:
  EntryWriter(std::ostream& out, const TextStyle& style) : out_(out), style_(style) {}

  void write(Entries entries, Verdict least) {
    std::uint64_t unlisted = 0;
    while (!entries.empty()) {
      const ArrayReport& entry = entries[0];
      const bool error = entry.verdict == Verdict::Error;
      std::size_t& written = error ? error_bytes_ : failure_bytes_;
      std::size_t length = 1;
      if (entry.verdict >= least && !style_.verbose && written >= (error ? kErrorBytes : kFailureBytes)) {
        ++unlisted;
      } else if (entry.verdict >= least) {
        length = style_.verbose ? 1 : run_length(entries);
        const std::string text = length > 1 ? run_text(entries.first(length), style_) : entry_text(entry);
        written += text.size();
        out_ << text << map_text(entry);
      }
      entries = entries.subspan(length);
    }
    if (unlisted > 0)
      out_ << fmt::format("... and {} more; -v or --json lists them all\n", with_commas(unlisted));
  }

  /// Each field's first failure, and how its error went on.
  void write_histories(const std::vector<History>& histories) {
    for (std::size_t i = 0; i < histories.size(); ++i) {
      if (failure_bytes_ >= kFailureBytes) {
        out_ << fmt::format("... and {}; -v or --json lists them all\n",
                            counted(histories.size() - i, "more field"));
        return;
      }
      std::string text = entry_text(*histories[i][0]);
      if (histories[i].size() > 1) text += fmt::format("{}{}\n", kIndent, growth_text(histories[i]));
      failure_bytes_ += text.size();
      out_ << text << map_text(*histories[i][0]);
    }
  }

 private:
  std::string entry_text(const ArrayReport& entry) {
    std::string text =
        first_line(entry, style_.verbose ? printable(entry.name) : short_name(entry.name), style_);
    for (const std::string& line : details(entry, style_.verbose))
      text += fmt::format("{}{}\n", kIndent, line);
    for (const std::string& line : finding_lines(entry)) text += fmt::format("{}{}\n", kIndent, line);
    for (const Finding& finding : entry.findings) {
      if (!finding.next_step.empty() && hints_given_.insert(finding.next_step).second)
        text += fmt::format("{}next: {}\n", kIndent, short_message(finding.next_step));
    }
    for (const std::string& hint : entry.hints) {
      if (hints_given_.insert(hint).second) text += fmt::format("{}hint: {}\n", kIndent, short_message(hint));
    }
    return text;
  }

  std::string map_text(const ArrayReport& entry) {
    if (!style_.maps || maps_ == kMapsInText) return "";
    std::string text;
    for (const std::string& line : error_map(entry, style_.colour))
      text += fmt::format("{}{}\n", kIndent, line);
    if (!text.empty()) ++maps_;
    return text;
  }

  std::ostream& out_;
  const TextStyle& style_;
  std::size_t failure_bytes_ = 0;
  std::size_t error_bytes_ = 0;
  unsigned maps_ = 0;
  std::set<std::string> hints_given_;
};

void write_messages(std::ostream& out, const std::vector<std::string>& messages, std::string_view kind,
                    Colour colour, const TextStyle& style) {
  const std::string label = painted(fmt::format("{}:", kind), colour, style);
  const std::size_t listed = style.verbose ? messages.size() : std::min(messages.size(), kListedMessages);
  for (std::size_t i = 0; i < listed; ++i)
    out << fmt::format("assay: {} {}\n", label, short_message(messages[i]));
  if (listed < messages.size())
    out << fmt::format("assay: {} and {} more\n", label, with_commas(messages.size() - listed));
}

}  // namespace

void write_diagnostics(std::ostream& out, const Report& report, const TextStyle& style, bool with_entries) {
  write_messages(out, report.warnings, "warning", Colour::Yellow, style);
  write_messages(out, report.errors, "error", Colour::Red, style);
  if (with_entries) EntryWriter(out, style).write(report.arrays, Verdict::Error);
}

void write_results(std::ostream& out, const Report& report, const TextStyle& style) {
  if (report.arrays.empty() && !report.errors.empty()) return;
  const ArrayReport* first = first_divergence(report);
  if (first != nullptr)
    out << fmt::format("{} {}\n", painted("first divergence:", Colour::Red, style), divergence_text(*first));
  if (first != nullptr && !style.verbose) {
    EntryWriter(out, style).write_histories(failure_histories(report));
  } else {
    EntryWriter(out, style).write(report.arrays, style.verbose ? Verdict::Same : Verdict::Different);
  }
  if (!style.verbose) {
    for (const std::string& line : passing_fits(report))
      out << painted("ok  ", Colour::Green, style) << ' ' << line << '\n';
  }
  if (!report.provenance.empty() && (style.verbose || !report.same()))
    out << "the golden was " << short_message(report.provenance) << '\n';
  out << painted(closing_line(report), colour_of(report.verdict), style) << '\n';
}

void write_text(std::ostream& out, const Report& report, const TextStyle& style) {
  write_diagnostics(out, report, style, /*with_entries=*/false);
  write_results(out, report, style);
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  write_text(out, report);
  return out;
}

}  // namespace assay
