#include "report/attribute_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kListedAlone = 2;
constexpr std::size_t kCountedDifferences = 200;
constexpr std::size_t kListedDifferences = 8;
constexpr std::size_t kOwnerBytes = 40;

}  // namespace

void AttributeList::add(const ArrayReport& entry) {
  if (first_.size() <= kListedAlone) first_.push_back(entry);
  ++(entry.kind == ObjectKind::Group ? groups_ : arrays_);
  for (const ArrayReport& attribute : entry.attributes) {
    const bool is_unit = attribute.name == "units" || attribute.name == "calendar";
    (is_unit ? has_units_ : has_others_) = true;
    if (is_unit && hint_.empty() && !entry.hints.empty()) hint_ = entry.hints[0];
    const std::string text = part_text(attribute);
    auto known = std::ranges::find(differences_, text, &Difference::text);
    if (known == differences_.end() && differences_.size() == kCountedDifferences) {
      ++unlisted_;
      continue;
    }
    if (known == differences_.end()) known = differences_.insert(known, {text});
    ++known->count;
    if (known->owners.size() < kOwnerBytes)
      known->owners += (known->owners_listed++ == 0 ? "" : ", ") + short_name(entry.name);
  }
}

std::string AttributeList::text(EntryFormatter& formatter) const {
  if (first_.empty()) return "";
  std::string text;
  if (first_.size() <= kListedAlone) {
    for (const ArrayReport& entry : first_) text += formatter.full_text(entry);
  } else {
    const std::string arrays = arrays_ > 0 ? counted(arrays_, "array") : "";
    const std::string groups = groups_ > 0 ? (arrays_ > 0 ? " and " : "") + counted(groups_, "group") : "";
    text = fmt::format("{} {}{}  only attributes differ{}\n",
                       coloured(label_of(Verdict::Different), Verdict::Different, formatter.style()), arrays,
                       groups, arrays_ > 0 ? "; the values agree" : "");
    std::vector<Difference> listed = differences_;
    const auto is_unit = [](const Difference& one) {
      return one.text.starts_with("attribute units:") || one.text.starts_with("attribute calendar:");
    };
    std::ranges::stable_sort(listed, std::greater(),
                             [&](const Difference& one) { return std::pair(is_unit(one), one.count); });
    listed.resize(std::min(listed.size(), kListedDifferences));
    for (const Difference& one : listed) {
      const std::uint64_t others = one.count - one.owners_listed;
      text += indented(fmt::format("{} ({}{})", one.text, one.owners,
                                   others > 0 ? " and " + with_commas(others) + " more" : ""));
    }
    if (const std::uint64_t more = differences_.size() - listed.size() + unlisted_; more > 0)
      text += indented(fmt::format("and {} more; -v or --json lists them all", with_commas(more)));
    text += formatter.advice_line("hint: ", hint_);
  }
  if (!has_others_) return text;
  return text +
         formatter.advice_line(
             "hint: ",
             has_units_
                 ? "--attrs units would leave only the differences in units and calendars"
                 : "if these attributes do not matter, --attrs units compares only units and calendars");
}

}  // namespace assay
