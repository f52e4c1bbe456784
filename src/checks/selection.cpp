#include "checks/selection.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::capture {
namespace {

PairedKeys pair_from(const CheckKey& stem, const Suffixes& suffixes) {
  PairedKeys pair{stem, {stem, stem}};
  for (std::size_t half = 0; half < 2; ++half) pair.halves[half].name += suffixes[half];
  if (stem.last_name().empty()) pair.whole.name += fmt::format("{}+{}", suffixes[0], suffixes[1]);
  return pair;
}

std::array<std::string, 2> last_names(const PairedKeys& pair) {
  return {std::string(pair.halves[0].last_name()), std::string(pair.halves[1].last_name())};
}

}  // namespace

Selection::Selection(Rules rules, StepList steps, bool reads_pairs)
    : rules_(std::move(rules)), steps_(std::move(steps)) {
  for (std::size_t side = 0; side < 2 && reads_pairs; ++side) {
    suffixes_[side] = rules_.pair_suffixes(side);
    std::erase(suffixes_[side], Suffixes());
  }
}

template <class Enter>
std::vector<Rules::Cursor> Selection::route(const CheckKey& key, const PairedKeys* pair, Enter take) const {
  std::vector<Rules::Cursor> cursors(1, rules_.at_root());
  const std::vector<std::string> names = path_components(key.path());
  const std::size_t first_scope = key.step ? 1 : 0;
  const std::size_t scopes = path_components(key.scope).size();
  const std::array<std::string, 2> halves =
      pair != nullptr ? last_names(*pair) : std::array<std::string, 2>();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool is_last = i + 1 == names.size();
    cursors.push_back(
        take(cursors.back(), Step{.name = names[i],
                                  .has_children = !is_last,
                                  .in_golden = true,
                                  .halves = std::span(halves).first(is_last && pair != nullptr ? 2 : 0),
                                  .is_scope = i >= first_scope && i < first_scope + scopes}));
  }
  return cursors;
}

std::vector<Rules::Cursor> Selection::route(const CheckKey& key, const PairedKeys* pair) const {
  return route(key, pair,
               [&](const Rules::Cursor& cursor, const Step& step) { return rules_.after(cursor, step); });
}

Rules::Cursor Selection::enter(const Rules::Cursor& from, const Step& step) {
  constexpr std::size_t kMostKnownGroups = 8;
  if (!step.has_children) return rules_.enter(from, step);
  const auto known = std::ranges::find_if(known_groups_, [&](const KnownGroup& group) {
    return group.name == step.name && group.is_scope == step.is_scope && group.parent == from;
  });
  KnownGroup group = known != known_groups_.end()
                         ? *known
                         : KnownGroup{from, step.name, step.is_scope, rules_.enter(from, step)};
  if (known != known_groups_.end()) known_groups_.erase(known);
  if (known_groups_.size() == kMostKnownGroups) known_groups_.pop_back();
  return known_groups_.insert(known_groups_.begin(), std::move(group))->cursor;
}

std::optional<Policy> Selection::policy(const CheckKey& key, const Limits& given, std::size_t side) {
  Rules::Cursor cursor = rules_.root();
  if (rules_.has_globs()) {
    const auto noting = [&](const Rules::Cursor& from, const Step& step) { return enter(from, step); };
    const std::optional<PairedKeys> pair = pair_with_half(key, side);
    cursor = route(pair ? pair->whole : key, pair ? &*pair : nullptr, noting).back();
    // A half that is asked for by itself must get its error, and not be passed over.
    if (pair && !rules_.selects(cursor) && half_picked(*pair)) cursor = route(key, nullptr, noting).back();
  }
  if (!rules_.selects(cursor) || !selects(key.step)) return std::nullopt;
  any_step_ = any_step_ || key.step.has_value();
  return rules_.policy(cursor, given);
}

std::string Selection::sharing_group(const CheckKey& key, const Equivalence& equivalence) const {
  const std::optional<PairedKeys> pair = pair_with_half(key, 1);
  const std::size_t depth =
      rules_.sharing_group(equivalence, route(pair ? pair->whole : key, pair ? &*pair : nullptr));
  const std::vector<std::string> names = path_components(key.path());
  std::string path;
  for (std::size_t i = 0; i < depth; ++i) path += '/' + names[i];
  return depth == 0 ? "/" : path;
}

bool Selection::is_read_as_pair(const PairedKeys& pair, const Suffixes& suffixes, std::size_t side) const {
  return rules_.reading(route(pair.whole, &pair).back(), side).pair == suffixes;
}

std::optional<PairedKeys> Selection::pair_with_half(const CheckKey& key, std::size_t side) const {
  for (const Suffixes& suffixes : suffixes_.at(side)) {
    for (const std::string& suffix : suffixes) {
      if (!key.last_name().ends_with(suffix)) continue;
      CheckKey stem = key;
      stem.name.resize(key.name.size() - suffix.size());
      if (PairedKeys pair = pair_from(stem, suffixes); is_read_as_pair(pair, suffixes, side)) return pair;
    }
  }
  return std::nullopt;
}

std::vector<PairedKeys> Selection::recorded_pairs_for(const CheckKey& whole) const {
  std::vector<PairedKeys> pairs;
  for (const Suffixes& suffixes : suffixes_[0]) {
    if (PairedKeys pair = pair_from(whole, suffixes); is_read_as_pair(pair, suffixes, 0))
      pairs.push_back(std::move(pair));
  }
  return pairs;
}

void Selection::check_pairing(const CheckKey& key) const {
  if (suffixes_[1].empty()) return;
  if (const std::optional<PairedKeys> pair = pair_with_half(key, 1)) {
    if (const std::optional<std::string> problem = half_picked(*pair)) throw Error(*problem);
  } else if (is_half(key.name, rules_.reading(route(key).back(), 1))) {
    throw Error(lone_half_text(key));
  }
}

std::optional<std::string> Selection::half_picked(const PairedKeys& pair) const {
  const std::string name(pair.whole.last_name());
  const std::array<std::string, 2> halves = last_names(pair);
  const std::vector<Rules::Cursor> cursors = route(pair.whole);
  return rules_.half_picked(cursors[cursors.size() - 2], {.name = name, .in_golden = true, .halves = halves});
}

void Selection::report_unused(Report& report) const {
  for (std::string& error : rules_.unmatched_only()) report.errors.push_back(std::move(error));
  if (!steps_.is_all() && !any_step_) report.errors.emplace_back("--steps selects no array");
  for (std::string& warning : rules_.unused()) report.warnings.push_back(std::move(warning));
}

std::string lone_half_text(const CheckKey& key) {
  return fmt::format(
      "{} is half of a pair, but the other half is missing or not under the same rule; to compare it alone, "
      "give "
      "it pair = false",
      key.last_name());
}

}  // namespace assay::capture
