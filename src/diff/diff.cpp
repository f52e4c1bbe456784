#include "diff/diff.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "align/aligned.hpp"
#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"
#include "device/resident_array.hpp"
#include "diff/large_arrays.hpp"
#include "diff/merge.hpp"
#include "diff/recorded_run.hpp"
#include "diff/renumbered.hpp"
#include "diff/scheduler.hpp"
#include "diff/shared_files.hpp"
#include "diff/text_files.hpp"
#include "diff/walk.hpp"
#include "engine/entries.hpp"
#include "engine/report_wire.hpp"
#include "engine/weak_passes.hpp"
#include "formats/open.hpp"
#include "report/scope_table.hpp"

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
void check_comparable(const Pair<InputPath>& inputs, const Pair<Source*>& roots) {
  for (std::size_t side = 0; side < 2; ++side) {
    const Source::Kind kind = roots[side]->kind();
    const Source::Kind other = roots[1 - side]->kind();
    const std::string& path = inputs[side].path;
    if (kind == Source::Kind::Folder && other != kind)
      fail("{} is a folder and {} is a file{}", path, inputs[1 - side].path,
           other == Source::Kind::Group ? "; if the folder is one data set in parts, --merge joins them, or "
                                          "--mesh for the rank files of a mesh"
                                        : "");
    if (kind == Source::Kind::Group && other == Source::Kind::Array && inputs[side].inner.empty()) {
      fail("{} is one array, so pick one in {} too, as {}:/path (`assay ls` lists them)",
           side == 0 ? "the candidate" : "the reference", path, path);
    }
  }
}

/// The reference's, unless that is a file of one array, which has no name.
const std::vector<std::string>& reported_path(const Pair<InputPath>& inputs, const Rules& rules) {
  const bool lone_reference = inputs[0].inner.empty() && !inputs[1].inner.empty() &&
                              open_aligned(inputs[0], rules, 0, inputs[1].inner)->has_values();
  return inputs[lone_reference ? 1 : 0].inner;
}

/// Two objects of one file may well be compared, unless they too are one.
void warn_of_one_input(const Pair<InputPath>& inputs, const Pair<Source*>& roots, Report& report) {
  if (!are_one_file(inputs[0].path, inputs[1].path)) return;
  const std::string identity = roots[0]->identity();
  if (inputs[0].inner != inputs[1].inner && (identity.empty() || identity != roots[1]->identity())) return;
  const char* what = roots[0]->kind() == Source::Kind::Folder ? "folder"
                     : inputs[0].inner.empty()                ? "file"
                                                              : "object of the same file";
  report.warnings.push_back(fmt::format("{} and {} are the same {}, which was compared with itself",
                                        report.reference, report.candidate, what));
}

void warn_of(const std::set<std::string>& names, const char* noun, std::string_view lead, Report& report) {
  WarnedArrays warned(noun);
  for (const std::string& name : names) warned.add(name);
  warned.warn(lead, report);
}

void check_something_compared(const Rules& rules, bool skipped_arrays, const EntryStream& entries,
                              Report& report) {
  for (std::string& error : rules.unmatched_only()) report.errors.push_back(std::move(error));
  // Other files and named datatypes do not make up for arrays that were all selected away, unless --only
  // asked for just those files.
  const bool files_count = !skipped_arrays || rules.only_names_files();
  if (!report.errors.empty() || entries.has_arrays() || (files_count && entries.has_other_than_groups()))
    return;
  if (report.ignored_lines > 0 && !skipped_arrays)
    fail("nothing to compare: every line in {} and {} is ignored", report.reference, report.candidate);
  if (report.ignored > 0)
    fail("nothing to compare: every array in {} and {} is ignored or not selected", report.reference,
         report.candidate);
  if (report.attributes_compared == 0)
    fail("nothing to compare: {} and {} hold no arrays and no attributes", report.reference,
         report.candidate);
}

/// Adds the warnings that rest on the whole walk.
void warn_of_walk(const WalkResult& walked, Report& report) {
  report.warnings.insert(report.warnings.end(), walked.warnings.begin(), walked.warnings.end());
  warn_of(walked.same_files, "file", "both sides lead to the same file, which was compared with itself, for",
          report);
  warn_of(walked.ignored_units, "attribute",
          "equal numbers may mean different things, since a difference was ignored in the", report);
  if (walked.skipped_ghosts)
    report.warnings.emplace_back(
        "a fingerprint holds no ghost cells, so those of the golden were not compared");
  report_linked_files(walked.linked_files, report);
}

/// Fills in `report`, whose entries go to `stream`.
void compare_inputs(const Ranks& ranks, const EngineOptions& options, const RuleTables* tables,
                    EntryStream& stream, Report& report) {
  const Pair<InputPath> inputs{InputPath(report.reference), InputPath(report.candidate)};
  Rules rules = tables != nullptr ? Rules(options, *tables) : rules_on_all(ranks, options);
  Pair<std::shared_ptr<Source>> opened;
  Pair<Source*> roots{};
  WalkResult walked;
  run_and_share_error(ranks, [&] {
    const std::vector<std::string>& path = reported_path(inputs, rules);
    for (std::size_t side = 0; side < 2; ++side) {
      std::error_code ignored;
      const bool faces_a_file = std::filesystem::is_regular_file(inputs[1 - side].path, ignored);
      opened[side] =
          open_aligned(inputs[side], rules, side, path, faces_a_file ? Counterpart::File : Counterpart::Any);
    }
    for (std::size_t side = 0; side < 2; ++side) {
      if (std::shared_ptr<Source> plain = as_fingerprinted(*opened[side], *opened[1 - side]))
        opened[side] = plain;
    }
    roots = {opened[0].get(), opened[1].get()};
    check_comparable(inputs, roots);
    report.mode = overwriting_mode(roots);
    if (report.mode) stream.expect_independent_checks();
    walked = walk(roots, PickedPath(inputs[0], path, roots[0]->has_children()), rules, options, ranks, report,
                  stream);
    note_linked_files({inputs[0].path, inputs[1].path}, roots, walked.linked_files);
  });
  const bool in_parts = ranks.size() > 1 || !walked.large_arrays.empty();
  if (in_parts) compare_large_arrays(roots, options, ranks, walked, report);
  if (in_parts) merge_walks(ranks, rules, walked, report);
  stream.pass_on(report.arrays);

  std::sort(report.warnings.begin(), report.warnings.end(), natural_less);
  stream.weak_passes().finish(report);
  warn_of_one_input(inputs, roots, report);
  warn_of_walk(walked, report);
  if (options.explain && stream.verdict() == Verdict::Different && !rules.changes_reading()) {
    if (std::string advice = advice_on_numbering({inputs[0].path, inputs[1].path}, options.memory_bytes);
        !advice.empty())
      report.warnings.push_back(std::move(advice));
  }
  for (std::string& warning : rules.unused()) report.warnings.push_back(std::move(warning));
  check_something_compared(rules, walked.skipped_arrays, stream, report);
}

}  // namespace

Report diff_together(const Ranks& ranks, const std::string& reference, const std::string& candidate,
                     const EngineOptions& options, const RuleTables* tables, const EntrySink& sink) {
  std::vector<ArrayReport> kept;
  const EntrySink keep = [&](ArrayReport&& entry) { kept.push_back(std::move(entry)); };
  EntryStream stream(sink ? sink : keep, options.pictures);
  // The walk counts only the entries that it still holds.
  EngineOptions counting = options;
  if (options.on_progress) {
    counting.on_progress = [&](Progress progress) {
      progress.arrays_done += stream.count();
      options.on_progress(progress);
    };
  }
  Report report = reporting(reference, candidate, [&](Report& partial) {
    compare_inputs(ranks, counting, tables, stream, partial);
  });
  stream.pass_on(report.arrays);  // An error may have left some.
  report.verdict = std::max(report.verdict, stream.verdict());
  report.arrays = std::move(kept);
  report.scopes = scopes_of(report.arrays);
  return report;
}

Report diff(const std::string& reference, const std::string& candidate, const DiffOptions& options) {
  return diff_together(*single_process(), reference, candidate, options);
}

Report compare_opened(const std::function<Pair<ArrayPtr>()>& open, const EngineOptions& options,
                      const std::function<Limits(const DataType&, const DataType&)>& limits_for) {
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
    const Limits limits =
        limits_for ? limits_for(arrays[0]->info().type, arrays[1]->info().type) : options.limits;
    scheduler.submit(std::move(arrays), {limits}, 0);
    scheduler.finish();
  });
}

Report compare_trees(const Pair<Source*>& roots, const EngineOptions& options) {
  std::vector<ArrayReport> kept;
  const EntrySink keep = [&](ArrayReport&& entry) { kept.push_back(std::move(entry)); };
  EntryStream stream(keep, options.pictures);
  return reporting("reference", "candidate", [&](Report& report) {
    Rules rules(options);
    const WalkResult walked = walk(roots, PickedPath(), rules, options, *single_process(), report, stream);
    stream.pass_on(report.arrays);
    stream.weak_passes().finish(report);
    warn_of_walk(walked, report);
    report.arrays = std::move(kept);
  });
}

Report compare(const View& reference, const View& candidate, const Limits& limits, Stream stream) {
  const auto open = [&] {
    return Pair<ArrayPtr>{device::resident_array(reference, stream),
                          device::resident_array(candidate, stream)};
  };
  return compare_opened(open, DiffOptions{.limits = limits});
}

}  // namespace assay
