#include "calibrate/calibrate.hpp"

#include <algorithm>

#include "calibrate/names.hpp"
#include "calibrate/rules_text.hpp"
#include "calibrate/run_pairs.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "diff/diff.hpp"
#include "report/wording.hpp"
#include "rules/rules_file.hpp"

namespace assay::calibrate {
namespace {

constexpr const char* kOutputName = "the calibrated rules";
/// Past this no limit means anything, and a count of ULPs could overflow.
constexpr double kMaxMargin = 1e12;

/// Calls `take(report)` for each pair of runs, until that returns false.
template <class Take>
bool compare_all(const Request& request, const RunPairs& runs, const std::string& rules, const Limits& limits,
                 Take take) {
  const DiffOptions& given = request.options;
  EngineOptions options = DiffOptions{.limits = limits,
                                      .only = given.only,
                                      .threads = given.threads,
                                      .memory_bytes = given.memory_bytes,
                                      .explain = false,
                                      .on_progress = given.on_progress};
  options.lists_passing_members = true;
  const RuleTables tables = parse_rules(rules, kOutputName, "");
  for (const auto& [reference, candidate] : runs.pairs) {
    Report report = diff_together(*single_process(), reference, candidate, options, &tables);
    if (runs.are_resynced) {
      std::erase_if(report.arrays,
                    [](const ArrayReport& entry) { return entry.reasons == std::vector{Reason::Missing}; });
      if (report.arrays.empty() && report.errors.empty())
        report.errors.push_back(
            fmt::format("{} has none of the arrays in {}", short_name(candidate), short_name(reference)));
    }
    if (!take(report)) return false;
  }
  return true;
}

std::string pair_text(const Report& report) {
  return fmt::format("{} (the reference) and {} (the candidate)", short_name(report.reference),
                     short_name(report.candidate));
}

bool measure(const Request& request, const RunPairs& runs, const std::string& rules, NoiseByName& noise,
             Calibration& result) {
  return compare_all(request, runs, rules, {.rtol = kProbeRtol}, [&](const Report& report) {
    for (const std::string& warning : report.warnings) {
      if (std::find(result.warnings.begin(), result.warnings.end(), warning) == result.warnings.end())
        result.warnings.push_back(warning);
    }
    result.errors = report.errors;
    const std::vector<std::string> obstacles = add_noise(report, noise);
    if (!obstacles.empty()) result.errors.push_back(fmt::format("cannot reconcile {}:", pair_text(report)));
    result.errors.insert(result.errors.end(), obstacles.begin(), obstacles.end());
    return result.errors.empty();
  });
}

void warn_of(const std::vector<Schedule>& schedules, bool Band::*flaw, std::string_view text,
             Calibration& result) {
  const auto has_flaw = [=](const Schedule& schedule) {
    return std::any_of(schedule.bands.begin(), schedule.bands.end(),
                       [=](const Band& band) { return band.*flaw; });
  };
  const auto first = std::find_if(schedules.begin(), schedules.end(), has_flaw);
  if (first == schedules.end()) return;
  const auto others = static_cast<std::uint64_t>(std::count_if(first + 1, schedules.end(), has_flaw));
  result.warnings.push_back(fmt::format("{} {}{}; see WARNING in the rules", text,
                                        short_name(first->series->label()),
                                        others > 0 ? " and " + counted(others, "other field") : ""));
}

void warn_of_untested_steps(const std::vector<Schedule>& schedules, Calibration& result) {
  const Schedule* earliest = nullptr;
  std::uint64_t count = 0;
  for (const Schedule& schedule : schedules) {
    if (!schedule.untested_from) continue;
    ++count;
    if (earliest == nullptr || schedule.untested_from < earliest->untested_from) earliest = &schedule;
  }
  if (earliest == nullptr) return;
  result.warnings.push_back(fmt::format(
      "{} is {}{}; verify only the earlier steps, or calibrate and verify under --resync",
      short_name(earliest->series->label()), untested_text(*earliest),
      count > 1 ? fmt::format("; see WARNING in the rules for {}", counted(count - 1, "other field")) : ""));
}

bool are_alike(const Limits& first, const Limits& second) {
  return first.atol == second.atol && first.rtol == second.rtol && first.scaled == second.scaled &&
         first.ulp == second.ulp && first.rel_l2 == second.rel_l2;
}

/// Throws unless the rules accept all the runs, and give each array the limit that was meant for it.
void check(const Request& request, const RunPairs& runs, const std::string& rules,
           const std::vector<Schedule>& schedules) {
  std::map<std::string_view, Limits> meant;
  for (const Schedule& schedule : schedules) {
    for (const Band& band : schedule.bands) {
      for (const Sample& sample : band.samples) meant[sample.name] = schedule.limits(band);
    }
  }
  compare_all(request, runs, rules, {}, [&](const Report& report) {
    if (!report.errors.empty()) throw Error(report.errors[0]);
    for (const ArrayReport& entry : report.arrays) {
      if (entry.verdict != Verdict::Same)
        fail("{} reject {}: {}  {}", kOutputName, pair_text(report), short_name(entry.name), headline(entry));
      for (const ArrayReport& part : parts_of(entry)) {
        const std::string name = name_of_part(entry, part);
        const auto found = meant.find(owner_of_ghosts(name).value_or(name));
        if (!part.errors || entry.lines || (found == meant.end() && !request.options.rules_file.empty()))
          continue;
        if (!are_alike(part.limits, found == meant.end() ? Limits{.atol = 0} : found->second))
          fail("no glob tells {} from the other arrays; --ignore leaves it out", short_name(name));
      }
    }
    return true;
  });
}

}  // namespace

Calibration calibrate(const Request& request) {
  if (request.runs.size() < 2) fail("calibrating needs at least two runs, to see how they differ");
  if (!(request.margin >= 1 && request.margin <= kMaxMargin))
    fail("--margin must be from 1 to {:g}, but is {}", kMaxMargin, request.margin);
  Calibration result;
  const RunPairs runs = pair_runs(request.runs);
  std::string rules = opening_text(request, runs.are_resynced);
  NoiseByName noise;
  if (!measure(request, runs, rules, noise, result)) return result;

  const std::vector<Series> all = gather_series(std::move(noise), runs.are_resynced);
  std::vector<Schedule> schedules;
  for (const Series& series : all) {
    if (series.varies() || series.is_shadowed)
      schedules.push_back(schedule_for(series, request.margin, request.for_fingerprints));
  }
  rules += limits_text(schedules, all);
  check(request, runs, rules, schedules);

  if (schedules.empty())
    result.warnings.emplace_back(
        "no field needs a tolerance; a run with a perturbed input would show the noise");
  warn_of(schedules, &Band::accepts_zeros, "the tolerance is so loose that an all-zero array would pass for",
          result);
  warn_of_untested_steps(schedules, result);
  if (std::any_of(all.begin(), all.end(), [](const Series& one) { return one.is_group() && one.varies(); })) {
    result.warnings.emplace_back(
        "a group's attributes share one tolerance; see WARNING in the rules, or leave out a timing with "
        "--ignore-attr");
  }
  result.rules = std::move(rules);
  return result;
}

}  // namespace assay::calibrate
