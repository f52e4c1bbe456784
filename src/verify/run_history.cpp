#include "verify/run_history.hpp"

#include <algorithm>
#include <cmath>

#include "core/reasons.hpp"
#include "core/text.hpp"
#include "engine/ghost_errors.hpp"

namespace assay::capture {
namespace {

bool has_failed_ghosts(const ArrayReport& entry) { return has_reason(entry, Reason::Halo); }

long double largest_error_in(const ArrayReport& entry) {
  return entry.nonfinite_mismatches > 0 ? HUGE_VALL : entry.errors.value_or(Errors()).max_abs;
}

}  // namespace

void RunHistory::describe(const Metadata& array, findings::FailureContext& failure) const {
  failure.style = array.style;
  failure.is_captured = true;
  failure.blocks = array.boxes;
  failure.block_ranks = array.box_ranks;
  findings::RunFacts& run = failure.run;
  run.role = array.key.role;
  run.is_on_device = array.is_on_device;
  run.is_resynced = overwrites_;
  run.follows_a_failure = has_lasting_failure_;
  if (array.key.role != CheckRole::Output) {
    if (array.has_halo) run.halo = has_failed_ghosts(failure.result) ? Outcome::Failed : Outcome::Passed;
  } else if (const auto found = input_ghosts_.find(array.key.scope);
             found != input_ghosts_.end() && step_ == array.key.step) {
    run.halo = found->second;
  }
  if (const auto found = latest_.find(std::string(array.key.last_name())); found != latest_.end())
    failure.previous = golden_.open(found->second.first, found->second.second);
}

void RunHistory::doubt_inherited_ghosts(const Metadata& array, ArrayReport& entry) const {
  // A boundary condition that extrapolates can make an error a few times as large.
  constexpr long double kMostGrowth = 4;
  const auto earlier = overwritten_failures_.find(std::string(array.key.last_name()));
  if (earlier == overwritten_failures_.end() || entry.reasons != std::vector{Reason::Halo}) return;
  for (Finding& finding : entry.findings) {
    const std::string_view name = finding.cause == Cause::Halo ? kHaloMember : kBoundaryMember;
    const auto ghosts = std::ranges::find(entry.members, name, &ArrayReport::name);
    if (ghosts == entry.members.end() ||
        largest_error_in(*ghosts) > kMostGrowth * earlier->second.largest_error)
      continue;
    finding.cause.reset();
    finding.next_step = "these ghosts may be copies of the wrong values in " +
                        printable(earlier->second.path) +
                        "; give that check a halo, so that they are overwritten with it";
  }
}

void RunHistory::add(const Metadata& array, const RecordedStep& step, const ArrayReport* entry,
                     bool is_overwritten) {
  if (std::exchange(step_, array.key.step) != array.key.step) input_ghosts_.clear();
  const bool has_failed = entry != nullptr && entry->verdict != Verdict::Same;
  has_lasting_failure_ = has_lasting_failure_ || (has_failed && !is_overwritten);
  if (array.key.role == CheckRole::Input && array.has_halo) {
    Outcome& ghosts = input_ghosts_[array.key.scope];
    const bool are_stale = has_failed && !is_overwritten && has_failed_ghosts(*entry);
    ghosts = std::max(ghosts, are_stale ? Outcome::Failed : Outcome::Passed);
  }

  std::string name(array.key.last_name());
  std::string path = array.key.path();
  if (has_failed && is_overwritten && !array.has_halo) {
    overwritten_failures_.insert_or_assign(name, OverwrittenFailure{path, largest_error_in(*entry)});
  } else if (array.key.role == CheckRole::Output) {
    overwritten_failures_.erase(name);
  }
  if (const RecordedArray* recorded = step.find(path)) {
    latest_.insert_or_assign(std::move(name), std::pair(std::move(path), *recorded));
  } else {
    latest_.erase(name);
  }
}

}  // namespace assay::capture
