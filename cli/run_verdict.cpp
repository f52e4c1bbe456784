#include "run_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/reasons.hpp"
#include "process/run_folder.hpp"

namespace assay::cli {
namespace {

using capture::Journal;

/// Whether a program that was told of a failure may exit with this status.
bool is_its_verdict(const Journal& journal, int status) {
  return journal.outcome && journal.outcome->told_program && status == journal.outcome->report.exit_status();
}

/// How a program failed by itself, as its ranks tell it: a pipe or a script may hide that from the command.
/// Empty if it did not, or if `ending` says as much.
std::string own_failure(const Journal& journal, const Ending& ending, bool command_failed) {
  bool launcher_ends_the_rest = false;
  for (const auto& [rank, status] : journal.exit_statuses) {
    if (status == 0) continue;
    if (!is_its_verdict(journal, status))
      return command_failed && status == ending.status ? "" : Ending{status}.text();
    launcher_ends_the_rest = true;
  }
  if (command_failed) return "";
  if (!journal.outcome) return "the program ended before its checks were finished";
  const bool is_the_command =
      journal.header.process == ending.process && journal.header.host == capture::host_name();
  for (unsigned rank = is_the_command ? 1 : 0; rank < journal.header.ranks && !launcher_ends_the_rest;
       ++rank) {
    if (journal.exit_statuses.contains(rank)) continue;
    return fmt::format("{} left no exit status after its checks, so it crashed, was killed or called _exit",
                       journal.header.ranks == 1 ? "the program" : fmt::format("rank {}", rank));
  }
  return "";
}

/// The journal with the most to tell is the greatest.
auto interest_of(const Journal& journal) {
  const Verdict verdict = journal.outcome ? journal.outcome->report.verdict : Verdict::Error;
  return std::pair(journal.early_failure.has_value() || verdict == Verdict::Different, verdict);
}

void replay_entries(const Journal& journal, Report& report, const EntryVisitor& on_entry) {
  bool has_failure = false;
  journal.for_each_entry([&](const ArrayReport& entry) {
    has_failure = has_failure || entry.verdict != Verdict::Same;
    report.verdict = std::max(report.verdict, entry.verdict);
    on_entry(entry);
  });
  if (has_failure || !journal.early_failure || (journal.outcome && journal.outcome->report.errors.empty()))
    return;
  ArrayReport entry = journal.early_failure->entry;
  if (journal.header.ranks > 1)
    entry.hints.emplace_back("the program ended in this step, so the figures cover one rank's cells");
  on_entry(entry);
}

}  // namespace

capture::Outcome judge_run(const std::vector<Journal>& journals, const std::vector<std::string>& errors,
                           const Ending& ending, bool writes, const EntryVisitor& on_entry) {
  capture::Outcome outcome{{.verdict = Verdict::Same}};
  Report& report = outcome.report;
  const auto worst = std::max_element(
      journals.begin(), journals.end(),
      [](const auto& one, const auto& other) { return interest_of(one) < interest_of(other); });
  bool has_layout_fault = false;
  if (worst != journals.end()) {
    outcome = worst->outcome.value_or(outcome);
    replay_entries(*worst, report, [&](const ArrayReport& entry) {
      has_layout_fault = has_layout_fault || has_reason(entry, Reason::Layout);
      on_entry(entry);
    });
  }
  if (has_layout_fault && journals.size() > 1) {
    report.warnings.push_back(fmt::format(
        "{} processes were each verified alone; if they share these arrays, they must call use_communicator",
        journals.size()));
  }
  const auto add_error = [&](const std::string& error) {
    if (!error.empty() && std::find(report.errors.begin(), report.errors.end(), error) == report.errors.end())
      report.errors.push_back(error);
  };
  std::for_each(errors.begin(), errors.end(), add_error);

  const bool command_failed =
      !ending.is_success() &&
      (ending.signal != 0 || std::none_of(journals.begin(), journals.end(), [&](const Journal& journal) {
         return is_its_verdict(journal, ending.status);
       }));
  for (const Journal& journal : journals) {
    if (journal.outcome) {
      std::for_each(journal.outcome->report.errors.begin(), journal.outcome->report.errors.end(), add_error);
      report.verdict = std::max(report.verdict, journal.outcome->report.verdict);
    }
    add_error(own_failure(journal, ending, command_failed));
  }
  if (command_failed) add_error(ending.text());
  if (writes && journals.size() > 1 && report.errors.empty()) {
    add_error(fmt::format("{} processes each wrote arrays of their own; ranks must call use_communicator",
                          journals.size()));
  }
  if (journals.empty() && report.errors.empty()) {
    add_error(
        "the program made no check; is it built with Assay, and does its launcher pass on the ASSAY_ "
        "variables?");
  }
  return outcome;
}

}  // namespace assay::cli
