#include "verify/run_history.hpp"

#include <algorithm>

namespace assay::capture {
namespace {

bool has_failed_ghosts(const ArrayReport& entry) {
  return std::ranges::count(entry.reasons, Reason::Halo) > 0;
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
  if (const RecordedArray* recorded = step.find(path)) {
    latest_.insert_or_assign(std::move(name), std::pair(std::move(path), *recorded));
  } else {
    latest_.erase(name);
  }
}

}  // namespace assay::capture
