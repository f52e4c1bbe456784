#include "diff/members.hpp"

#include <algorithm>
#include <set>

#include "compare/type_pairing.hpp"
#include "fingerprint/tree.hpp"

namespace assay {
namespace {

std::vector<std::string> members_of(const Array& array) {
  const fingerprint::Fingerprint* stored = fingerprint::stored_in(array);
  if (stored == nullptr) return member_names(array.info().type);
  std::vector<std::string> names;
  for (const fingerprint::Part& part : stored->parts) {
    if (!part.member.empty()) names.push_back(part.member);
  }
  return names;
}

}  // namespace

bool select_members(const Pair<ArrayPtr>& arrays, Rules& rules, const Rules::Cursor& cursor, Policy& policy) {
  std::set<std::string> names;
  for (const ArrayPtr& array : arrays) {
    for (std::string& name : array ? members_of(*array) : std::vector<std::string>())
      names.insert(std::move(name));
  }
  policy.members = rules.enter_members(cursor, {names.begin(), names.end()});
  for (MemberPolicy& member : policy.members)
    member.limits.allow_type_change = policy.limits.allow_type_change;
  const auto is_selected_leaf = [&](const MemberPolicy& member) {
    const auto inner = names.lower_bound(member.name + '.');
    return !member.is_ignored && (inner == names.end() || !inner->starts_with(member.name + '.'));
  };
  return names.empty() ? rules.selects(cursor) : std::ranges::any_of(policy.members, is_selected_leaf);
}

}  // namespace assay
