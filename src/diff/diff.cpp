#include "diff/diff.hpp"

#include <algorithm>
#include <chrono>

#include "align/aligned.hpp"
#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "device/resident_array.hpp"
#include "diff/large_arrays.hpp"
#include "diff/merge.hpp"
#include "diff/scheduler.hpp"
#include "diff/shared_files.hpp"
#include "diff/walk.hpp"
#include "engine/entries.hpp"
#include "engine/report_wire.hpp"
#include "engine/weak_passes.hpp"
#include "formats/open.hpp"

namespace assay {
namespace {

/// Runs `work(report)`, and derives the verdict from what it leaves there.
template <class Work>
Report reporting(const std::string& reference, const std::string& candidate, Work work) {
  const DefaultFloatEnvironment environment;
  const auto start = std::chrono::steady_clock::now();
  Report report{.reference = reference, .candidate = candidate};
  try {
    work(report);
  } catch (const std::exception& error) {
    report.errors.emplace_back(error.what());
  }
  derive_verdict(report);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

/// Refuses pairs that can only be a slip of the hand.
void check_comparable(const Pair<InputPath>& operands, const Pair<Source*>& roots) {
  for (std::size_t side = 0; side < 2; ++side) {
    const Source::Kind kind = roots[side]->kind();
    const Source::Kind other = roots[1 - side]->kind();
    const std::string& path = operands[side].path;
    if (kind == Source::Kind::Folder && other != kind)
      fail("{} is a folder and {} is a file", path, operands[1 - side].path);
    if (kind == Source::Kind::Group && other == Source::Kind::Array && operands[side].inner.empty()) {
      fail("{} is one array, so pick one in {} too, as {}:/path (`assay ls` lists them)",
           side == 0 ? "the candidate" : "the reference", path, path);
    }
  }
}

/// The reference's, unless that is a file of one array, which has no name.
const std::vector<std::string>& reported_path(const Pair<InputPath>& operands, const Rules& rules) {
  const bool lone_reference = operands[0].inner.empty() && !operands[1].inner.empty() &&
                              open_aligned(operands[0], rules, 0, operands[1].inner)->has_values();
  return operands[lone_reference ? 1 : 0].inner;
}

/// Two objects of one file may well be compared, unless they too are one.
void warn_of_one_input(const Pair<InputPath>& operands, const Pair<Source*>& roots, Report& report) {
  if (!are_one_file(operands[0].path, operands[1].path)) return;
  const std::string identity = roots[0]->identity();
  if (operands[0].inner != operands[1].inner && (identity.empty() || identity != roots[1]->identity()))
    return;
  const char* what = roots[0]->kind() == Source::Kind::Folder ? "folder"
                     : operands[0].inner.empty()              ? "file"
                                                              : "object of the same file";
  report.warnings.push_back(fmt::format("{} and {} are the same {}, which was compared with itself",
                                        report.reference, report.candidate, what));
}

void warn_of(const std::set<std::string>& names, const char* noun, std::string_view lead, Report& report) {
  WarnedArrays warned(noun);
  for (const std::string& name : names) warned.add(name);
  warned.warn(lead, report);
}

void check_something_compared(const Rules& rules, bool skipped_arrays, Report& report) {
  for (std::string& error : rules.unmatched_only()) report.errors.push_back(std::move(error));
  // Other files and named datatypes do not make up for arrays that were all selected away, unless --only
  // asked for just those files.
  const bool files_count = !skipped_arrays || rules.only_names_files();
  const auto counts = [=](const ArrayReport& entry) {
    const bool has_shape =
        (entry.reference && entry.reference->shape) || (entry.candidate && entry.candidate->shape);
    return (entry.kind == ObjectKind::Array && has_shape) || entry.verdict == Verdict::Error ||
           (files_count && entry.kind != ObjectKind::Group);
  };
  if (!report.errors.empty() || std::any_of(report.arrays.begin(), report.arrays.end(), counts)) return;
  if (report.ignored > 0)
    fail("nothing to compare: every array in {} and {} is ignored or not selected", report.reference,
         report.candidate);
  if (report.attributes_compared == 0)
    fail("nothing to compare: {} and {} hold no arrays and no attributes", report.reference,
         report.candidate);
}

}  // namespace

Report diff_together(const Ranks& ranks, const std::string& reference, const std::string& candidate,
                     const DiffOptions& options, const RuleTables* tables, std::uint64_t max_pictured) {
  return reporting(reference, candidate, [&](Report& report) {
    const Pair<InputPath> operands{InputPath(reference), InputPath(candidate)};
    Rules rules = tables != nullptr ? Rules(options, *tables) : rules_on_all(ranks, options);
    Pair<std::shared_ptr<Source>> opened;
    Pair<Source*> roots{};
    Walked walked;
    run_and_share_error(ranks, [&] {
      const std::vector<std::string>& path = reported_path(operands, rules);
      opened = {open_aligned(operands[0], rules, 0, path), open_aligned(operands[1], rules, 1, path)};
      roots = {opened[0].get(), opened[1].get()};
      check_comparable(operands, roots);
      walked = walk(roots, PickedPath(operands[0], path, roots[0]->has_children()), rules, options,
                    max_pictured, ranks, report);
      note_linked_files({operands[0].path, operands[1].path}, roots, walked.linked_files);
    });
    const bool in_parts = ranks.size() > 1 || !walked.large_arrays.empty();
    if (in_parts) compare_large_arrays(roots, options, max_pictured, ranks, walked, report);
    keep_first_pictures(ranks, options.pictures, walked.positions, report);
    if (in_parts) merge_walks(ranks, rules, walked, report);
    std::sort(report.warnings.begin(), report.warnings.end(), natural_less);
    warn_of_weak_passes(report);
    warn_of_one_input(operands, roots, report);
    warn_of(walked.same_files, "file",
            "both sides lead to the same file, which was compared with itself, for", report);
    warn_of(walked.ignored_units, "attribute",
            "equal numbers may mean different things, since a difference was ignored in the", report);
    report_linked_files(walked.linked_files, report);
    for (std::string& warning : rules.unused()) report.warnings.push_back(std::move(warning));
    check_something_compared(rules, walked.skipped_arrays, report);
  });
}

Report diff(const std::string& reference, const std::string& candidate, const DiffOptions& options) {
  return diff_together(*single_process(), reference, candidate, options);
}

Report compare_opened(const std::function<Pair<ArrayPtr>()>& open, const DiffOptions& options) {
  return reporting("reference", "candidate", [&](Report& report) {
    validate(options.limits);
    Scheduler scheduler(options, report, available_cores());
    report.arrays.push_back({.name = "/", .verdict = Verdict::Same});
    Pair<ArrayPtr> arrays;
    try {
      arrays = open();
    } catch (const Error& error) {
      return add_error(report.arrays[0], error);
    }
    scheduler.submit(std::move(arrays), {options.limits}, 0);
    scheduler.finish();
  });
}

Report compare(const View& reference, const View& candidate, const Limits& limits, Stream stream) {
  const auto open = [&] {
    return Pair<ArrayPtr>{device::resident_array(reference, stream),
                          device::resident_array(candidate, stream)};
  };
  return compare_opened(open, {.limits = limits});
}

}  // namespace assay
