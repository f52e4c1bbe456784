#include "report/entry_list.hpp"

#include <fmt/format.h>

#include <ostream>
#include <utility>

#include "core/text.hpp"
#include "report/findings.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

/// Errors have their own share of the text, so that failures cannot crowd them out.
constexpr std::size_t kErrorTextBytes = 2000;
/// So many siblings that fail alike make a group.
constexpr std::size_t kSmallestGroup = 3;
constexpr std::size_t kGroupNameBytes = 90;

std::string_view parent_of(std::string_view name) { return name.substr(0, name.rfind('/') + 1); }

std::string_view group_parent(const ArrayReport& entry) {
  return entry.absent_with.empty() ? parent_of(entry.name) : entry.absent_with;
}

bool can_be_grouped(const ArrayReport& entry) {
  return entry.verdict == Verdict::Different && (entry.compared == 0 || !entry.absent_with.empty()) &&
         entry.attributes.empty();
}

/// A group shows the findings of its first entry, so they must hold for every other.
bool fail_alike(const ArrayReport& first, const ArrayReport& entry) {
  if (!can_be_grouped(entry) || entry.absent_with != first.absent_with) return false;
  return !first.absent_with.empty() ||
         (parent_of(entry.name) == parent_of(first.name) && headline(entry) == headline(first) &&
          finding_lines(entry) == finding_lines(first));
}

}  // namespace

void EntryList::add(const ArrayReport& entry) {
  if (group_.size > 0 && fail_alike(group_.leading[0], entry)) return add_to_group(entry);
  end_group();
  if (entry.verdict < least_) return;
  if (!formatter_.style().verbose && fails_only_by_attributes(entry)) return attributes_.add(entry);
  if (!formatter_.style().verbose && can_be_grouped(entry) && has_room_for(entry)) return add_to_group(entry);
  list(entry);
}

void EntryList::finish(std::ostream& out) {
  end_group();
  text_.copy_to(out);
  if (unlisted_ > 0)
    out << fmt::format("... and {} more; -v or --json lists them all\n", with_commas(unlisted_));
  out << attributes_.text(formatter_);
}

bool EntryList::has_room_for(const ArrayReport& entry) const {
  if (formatter_.style().verbose) return true;
  return entry.verdict == Verdict::Error ? error_bytes_ < kErrorTextBytes
                                         : failure_bytes_ < kFailureTextBytes;
}

void EntryList::list(const ArrayReport& entry) {
  if (!has_room_for(entry)) {
    ++unlisted_;
    return;
  }
  const std::string text = formatter_.full_text(entry);
  (entry.verdict == Verdict::Error ? error_bytes_ : failure_bytes_) += text.size();
  text_.append(text + formatter_.map_text(entry));
}

void EntryList::add_to_group(const ArrayReport& entry) {
  if (++group_.size < kSmallestGroup) group_.leading.push_back(entry);
  group_.has_only_arrays &= entry.kind == ObjectKind::Array;
  if (group_.names.size() >= kGroupNameBytes) return;
  std::string_view name = std::string_view(entry.name).substr(group_parent(entry).size());
  if (name.starts_with('/')) name.remove_prefix(1);
  group_.names += (group_.names_listed++ == 0 ? "" : ", ") + short_name(name);
}

void EntryList::end_group() {
  if (group_.size == 0) return;
  Group group = std::exchange(group_, {});
  const ArrayReport& first = group.leading[0];
  if (group.size < (first.absent_with.empty() ? kSmallestGroup : 2)) {
    for (const ArrayReport& entry : group.leading) list(entry);
    return;
  }
  if (group.names_listed < group.size)
    group.names += fmt::format(" and {} more", with_commas(group.size - group.names_listed));
  const std::string_view parent = group_parent(first);
  const std::string count = counted(group.size, group.has_only_arrays ? "array" : "item");
  const std::string subject = first.absent_with.empty()
                                  ? count + " in " + (parent.empty() ? "." : short_name(parent))
                                  : short_name(parent) + " (" + count + ")";
  const std::string text =
      formatter_.first_line(first, subject) + indented(group.names) + formatter_.findings_text(first);
  failure_bytes_ += text.size();
  text_.append(text + formatter_.map_text(first));
}

}  // namespace assay
