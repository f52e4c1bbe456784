#include "checks/step_list.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/fail.hpp"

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

}  // namespace assay::capture
