#include "checks/selection.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/text.hpp"

namespace assay::capture {

StepList::StepList(const std::string& text) {
  if (text.empty()) return;
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto skip = [&](char mark) { return next != end && *next == mark && ++next != nullptr; };
  const auto number = [&]() -> std::optional<std::int64_t> {
    std::int64_t value = 0;
    const auto [rest, error] = std::from_chars(next, end, value);
    if (error != std::errc()) return std::nullopt;
    next = rest;
    return value;
  };
  bool valid = true;
  do {
    const std::optional<std::int64_t> first = number();
    const bool is_range = skip(':');
    const std::optional<std::int64_t> last = is_range ? number() : first;
    const std::int64_t every = skip(':') ? number().value_or(0) : 1;
    const Range& range =
        ranges_.emplace_back(Range{first.value_or(every > 1 ? 0 : INT64_MIN), last.value_or(INT64_MAX),
                                   static_cast<std::uint64_t>(every)});
    valid = (first || is_range) && every > 0 && range.first <= range.last;
  } while (valid && skip(','));
  if (!valid || next != end)
    fail("--steps needs numbers and ranges such as 5,10:20,0:1000:100, not \"{}\"", text);
}

bool StepList::contains(std::int64_t step) const {
  return is_all() || std::any_of(ranges_.begin(), ranges_.end(), [=](const Range& range) {
           return step >= range.first && step <= range.last &&
                  (static_cast<std::uint64_t>(step) - static_cast<std::uint64_t>(range.first)) %
                          range.every ==
                      0;
         });
}

std::optional<Policy> Selection::policy(StepNumber step, const std::string& field, const Limits& given) {
  Rules::Cursor cursor = rules_.root();
  if (!cursor.empty()) {
    const std::vector<std::string> names = path_components(path_of(step, field));
    for (const std::string& name : names)
      cursor =
          rules_.enter(cursor, {.name = name, .has_children = &name != &names.back(), .in_golden = true});
  }
  if (!rules_.selects(cursor) || (step && !steps_.contains(*step))) return std::nullopt;
  any_step_ = any_step_ || step.has_value();
  return rules_.policy(cursor, given);
}

bool Selection::is_paired(StepNumber step, const std::string& field) const {
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Suffixes& suffixes : rules_.pair_suffixes(side)) {
      std::vector<std::string> groups = path_components(path_of(step, field));
      const std::string name(golden::given_name(groups.back()));
      groups.pop_back();
      if (!is_half(name, {.pair = suffixes})) continue;
      Rules::Cursor cursor = rules_.at_root();
      for (const std::string& group : groups)
        cursor = rules_.after(cursor, {.name = group, .has_children = true});
      const std::string stem =
          name.substr(0, name.size() - suffixes[name.ends_with(suffixes[0]) ? 0 : 1].size());
      for (const std::string& matched : {name, stem}) {
        if (rules_.reading(rules_.after(cursor, {matched}), side).pair == suffixes) return true;
      }
    }
  }
  return false;
}

Reading Selection::reading(StepNumber step, const std::string& field, std::size_t side) const {
  if (!rules_.changes_reading()) return {};
  Rules::Cursor cursor = rules_.at_root();
  const std::vector<std::string> names = path_components(path_of(step, field));
  for (const std::string& name : names)
    cursor = rules_.after(cursor, {.name = name, .has_children = &name != &names.back(), .in_golden = true});
  return rules_.reading(cursor, side);
}

void Selection::report_unused(Report& report) const {
  for (std::string& error : rules_.unmatched_only()) report.errors.push_back(std::move(error));
  if (!steps_.is_all() && !any_step_) report.errors.emplace_back("--steps selects no array");
  for (std::string& warning : rules_.unused()) report.warnings.push_back(std::move(warning));
}

}  // namespace assay::capture
