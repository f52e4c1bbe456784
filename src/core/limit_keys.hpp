#pragma once

#include <assay/limits.hpp>
#include <string_view>

// The one list of the numeric members of `Limits`. Validation, rules files and JSON all go through it, so a
// new kind of limit is named once.
namespace assay {

/// Calls `visit(key, member)` for each, with its key in rules files and JSON. `limits` may be const.
template <class SomeLimits, class Visit>
void for_each_limit(SomeLimits& limits, Visit visit) {
  using std::string_view_literals::operator""sv;
  visit("atol"sv, limits.atol);
  visit("rtol"sv, limits.rtol);
  visit("scaled"sv, limits.scaled);
  visit("ulp"sv, limits.ulp);
  visit("rel_l2"sv, limits.rel_l2);
}

}  // namespace assay
