// The part of `Verifier` that turns a step's checks into entries.

#include <algorithm>

#include <deque>

#include "core/fail.hpp"
#include "engine/entries.hpp"
#include "fingerprint/tree.hpp"
#include "verify/verifier.hpp"

namespace assay::capture {
namespace {

ArrayReport entry_named(const CheckKey& key, const SourceLine& scope_source) {
  return {.name = key.path(),
          .verdict = Verdict::Same,
          .origin = Origin{.step = key.step,
                           .field = key.field(),
                           .scope = key.scope,
                           .role = key.role,
                           .scope_file = scope_source.file,
                           .scope_line = scope_source.line}};
}

}  // namespace

void Verifier::fill_in(const Metadata& array, const Target* target, const CallsByScope& calls,
                       ArrayReport& entry) const {
  const ScopeCalls* scope = array.key.scope.empty() ? nullptr : find_call(calls, array.key.scope);
  entry = entry_named(array.key, scope != nullptr ? scope->source : SourceLine());
  Origin& origin = entry.origin.value();
  origin.source_file = array.source.file;
  origin.source_line = array.source.line;
  origin.caller = array.caller;
  origin.axes_reversed = array.style.reversed;
  origin.index_base = array.style.base;
  if (!array.error.empty()) return add_error(entry, Error(array.error));
  if (target == nullptr) return;
  if (!target->error.empty()) return add_error(entry, Error(target->error));
  if (!target->comparison) {
    entry.candidate = describe(array.info);
    return add_reason(entry, Reason::Extra);
  }
  if (!array.layout_fault.empty()) {
    add_reason(entry, Reason::Layout);
    origin.layout_fault = array.layout_fault;
    // Sums over the wrong cells say nothing about the values.
    if (golden_.is_fingerprint()) return static_cast<void>(target->comparison->compare_forms(entry));
  }
  target->comparison->finish(entry,
                             [&](findings::FailureContext& failure) { history_.describe(array, failure); });
  history_.doubt_inherited_ghosts(array, entry);
  if (array.has_periodic_nodes && entry.reasons == std::vector{Reason::Halo}) {
    entry.hints.emplace_back(
        "along a periodic axis the cell after the last is the first; if the last node repeats the first, "
        "leave that axis out of `periodic`");
  }
  if (context_.ranks.size() == 1) origin.rank.reset();
}

ArrayReport Verifier::entry_so_far(const Metadata& array, const CallsByScope& calls) {
  const auto found = targets_.find(array.key.field());
  ArrayReport entry;
  fill_in(array, found != targets_.end() ? &found->second : nullptr, calls, entry);
  return entry;
}

Metadata Verifier::join_pair(const PairedKeys& pair, const Metadata& half, const StepChecks& checks) {
  Pair<const Metadata*> halves{};
  for (std::size_t i = 0; i < 2; ++i) {
    const CheckKey& key = pair.halves[i];
    const auto found = std::ranges::find_if(checks.arrays, [&](const Metadata& other) {
      return other.key.name == key.name && other.key.repeat == key.repeat && other.key.scope == key.scope &&
             (other.key.role == CheckRole::Input) == (key.role == CheckRole::Input) &&
             other.use == Metadata::Use::Checked;
    });
    if (found != checks.arrays.end()) halves[i] = &*found;
  }
  Metadata whole = half;
  if (halves[0] == nullptr || halves[1] == nullptr) {
    if (whole.error.empty()) whole.error = lone_half_text(half.key);
    return whole;
  }
  whole.key = pair.whole;
  for (const Metadata* part : halves) {
    if (whole.error.empty()) whole.error = part->error;
    if (whole.layout_fault.empty()) whole.layout_fault = part->layout_fault;
  }
  try {
    if (!whole.error.empty()) return whole;
    if (halves[0]->split != halves[1]->split)
      fail("its halves must both have a layout of one kind, or neither");
    whole.info = paired_info(pair, halves[0]->info, halves[1]->info);
  } catch (const Error& error) {
    whole.error = error.what();
  }
  return whole;
}

void Verifier::end_step(const StepChecks& checks, const EntrySink& sink) {
  const bool is_root = context_.ranks.is_root();
  std::deque<Metadata> joined_pairs;
  std::unordered_set<std::string> pairs_met;
  std::vector<Result> results;
  results.reserve(checks.arrays.size());
  for (const Metadata& checked : checks.arrays) {
    if (is_root) checked_.insert(checked.key.path());
    const bool is_compared = checked.use == Metadata::Use::Checked;
    const std::optional<PairedKeys> pair =
        is_compared ? selection_.pair_with_half(checked.key, 1) : std::nullopt;
    if (pair && !pairs_met.insert(pair->halves[0].field()).second) continue;
    const Metadata& array = pair ? joined_pairs.emplace_back(join_pair(*pair, checked, checks)) : checked;
    Result& result = results.emplace_back(Result{&array, nullptr});
    if (!is_compared || !array.error.empty()) continue;

    const auto known = pair ? targets_.end() : targets_.find(array.key.field());
    Target& target = known != targets_.end()
                         ? known->second
                         : target_for(array, selection_.policy(checked.key, array.limits).value_or(Policy()),
                                      pair ? &*pair : nullptr);
    result.target = &target;
    if (is_root && target.expected)
      checked_.insert(target.expected->paths().begin(), target.expected->paths().end());
    if (!pair || !target.comparison) continue;
    try {
      pairs_.for_each_piece(*pair, [&](const Piece& piece, const GhostBox* ghosts) {
        target.comparison->add(
            target.comparison->compares_values() ? target.expected->to_compare(piece, ghosts) : piece);
      });
    } catch (const Error& error) {
      target.comparison->add_error(error);
    }
  }

  std::vector<ArrayComparison*> comparisons;
  std::vector<ArrayReport*> entries;
  for (Result& result : results) {
    if (result.target == nullptr || !result.target->comparison) continue;
    comparisons.push_back(result.target->comparison.get());
    comparisons.back()->set_slot({entries_before_ + entries.size(), result.array->key.field()});
    entries.push_back(&result.entry);
  }
  entries_before_ += checks.arrays.size();
  merge_ranks(comparisons, context_.ranks, &shared_factors_);

  const auto has_entry = [](const Metadata& array) {
    return array.use == Metadata::Use::Checked || !array.error.empty();
  };
  for (auto& [array, target, entry] : std::span(results).first(is_root ? results.size() : 0)) {
    if (has_entry(*array)) fill_in(*array, target, checks.calls, entry);
    if (has_entry(*array)) complete(*array, target, entry);
    if (context_.explain)
      history_.add(*array, *step_, has_entry(*array) ? &entry : nullptr,
                   target != nullptr && target->is_overwritten);
  }
  draw_heat_maps(comparisons, entries, context_);
  targets_.clear();
  pairs_.clear();
  for (Result& result : results) {
    if (is_root && has_entry(*result.array)) sink(std::move(result.entry));
  }
}

void Verifier::complete(const Metadata& array, const Target* target, ArrayReport& entry) {
  bytes_compared_ += entry.compared * array.info.type.size;
  if (entry.verdict != Verdict::Same) return;
  if (entry.compared != array.info.count()) {
    return add_error(entry,
                     Error(fmt::format("only {} of its {} values were compared; this is a bug in Assay",
                                       entry.compared, array.info.count())));
  }
  if (target->comparison->unjudged_copies_differ()) unjudged_copies_.add(entry.name);
  if (array.has_halo && golden_.is_fingerprint()) unjudged_ghosts_.add(entry.name);
  if (overwrites(array.key.role) && !target->is_overwritten) not_overwritten_.add(entry.name);
}

void Verifier::report_missing(const RecordedStep& step,
                              const std::function<bool(const CheckKey&)>& is_required,
                              const EntrySink& sink) {
  std::unordered_map<std::string_view, const SourceLine*> sources;
  for (const CheckKey& key : step.checks) {
    if (!is_required(key)) continue;
    const std::string path = key.path();
    if (checked_.contains(path)) continue;
    if (!selection_.policy(key, {}, /*side=*/0)) {
      ++ignored_;
      continue;
    }
    for (std::size_t i = sources.size(); i < step.calls.size(); ++i)
      sources[step.calls[i].path] = &step.calls[i].source;
    ArrayReport entry = entry_named(key, key.scope.empty() ? SourceLine() : *sources.at(key.scope));
    const RecordedArray& recorded = *step.find(path);
    const fingerprint::Fingerprint* stored =
        recorded.fingerprint ? fingerprint::stored_in(*recorded.fingerprint) : nullptr;
    entry.reference =
        stored != nullptr ? Description{stored->type, stored->shape} : describe(recorded.info());
    add_reason(entry, Reason::Missing);
    sink(std::move(entry));
  }
}

void Verifier::finish(Report& report) {
  report.bytes_compared += bytes_compared_;
  report.ignored += ignored_;
  for (std::string& warning : shared_factors_.take_warnings()) report.warnings.push_back(std::move(warning));
  unjudged_copies_.warn(
      "copies of shared cells differ from the golden, and only --check-copies judges them, in", report);
  unjudged_ghosts_.warn("a fingerprint has no cells to compare ghosts with, so the halo was not checked in",
                        report);
  not_overwritten_.warn("up_to, pair or a change of type kept the golden's values from being written to",
                        report);
}

}  // namespace assay::capture
