#include "report/html_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "core/reasons.hpp"
#include "core/text.hpp"
#include "report/findings.hpp"
#include "report/fits.hpp"
#include "report/wording.hpp"

namespace assay::page {
namespace {

using Json = nlohmann::json;

// Each part's share of the page.
constexpr std::size_t kRowBytes = 2'200'000;
constexpr std::size_t kDetailBytes = 1'200'000;
constexpr std::size_t kPictureBytes = 5'000'000;

constexpr std::size_t kNameBytes = 400;
constexpr std::size_t kListedLines = 20;
/// About what a close-up, a histogram and the worst elements take.
constexpr std::size_t kBytesBesideOverview = 30'000;
constexpr std::uint64_t kLeastCells = 1024;

/// Its reasons, the kinds of its findings, and their causes.
std::string why_text(const ArrayReport& entry) {
  std::vector<std::string_view> words;
  for (const Reason reason : entry.reasons) {
    if (reason != Reason::Values || entry.findings.empty()) words.push_back(name_of(reason));
  }
  for (const Finding& finding : entry.findings) {
    if (std::find(words.begin(), words.end(), name_of(finding.kind)) == words.end())
      words.push_back(name_of(finding.kind));
  }
  if (entry.estimate) words.emplace_back("L2 estimated");
  std::string text = was_divided(entry) ? fmt::format("up to a {}", name_of(entry.fit.value().up_to)) : "";
  for (const std::string_view word : words) text += fmt::format("{}{}", text.empty() ? "" : ", ", word);
  for (std::size_t i = 0; i < entry.findings.size(); ++i) {
    const std::optional<Cause>& cause = entry.findings[i].cause;
    if (cause && !cause_text(entry, i).empty()) text += fmt::format("; cause: {}", name_of(*cause));
  }
  return text;
}

/// In the order that table.js names.
Json row_json(std::size_t number, const ArrayReport& entry) {
  const std::optional<Description>& form = entry.reference ? entry.reference : entry.candidate;
  const Origin origin = entry.origin.value_or(Origin());
  const std::optional<Errors>& errors = entry.errors;
  const bool shows_rel = errors && (entry.verdict != Verdict::Same || errors->max_rel <= kLargestPassingRel);
  return Json::array({number, printable(entry.name, kNameBytes), name_of(entry.verdict),
                      form ? type_and_shape(*form, 60, {origin.axes_reversed, origin.index_base}) : "",
                      why_text(entry),
                      entry.compared > 0 && !is_from_fingerprint(entry) ? Json(entry.mismatches) : Json(),
                      errors ? Json(rounded_error(errors->max_abs)) : Json(),
                      shows_rel ? Json(rounded_error(errors->max_rel)) : Json(),
                      entry.estimate ? Json(rounded_error(entry.estimate->rel_l2))
                      : errors       ? Json(rounded_error(errors->rel_l2))
                                     : Json(),
                      errors && errors->limit_used ? Json(rounded_error(*errors->limit_used)) : Json()});
}

Json listed(const std::vector<std::string>& lines) {
  Json list = Json::array();
  for (std::size_t i = 0; i < std::min(lines.size(), kListedLines); ++i)
    list.push_back(short_message(lines[i]));
  if (lines.size() > kListedLines)
    list.push_back("and " + with_commas(lines.size() - kListedLines) + " more");
  return list;
}

Json finding_json(const ArrayReport& entry, std::size_t i) {
  const Finding& finding = entry.findings[i];
  std::vector<std::string> rule;
  for (std::size_t start = 0, end = 0; start < finding.rule.size(); start = end + 1) {
    end = std::min(finding.rule.find('\n', start), finding.rule.size());
    rule.push_back(finding.rule.substr(start, end - start));
  }
  return {{"kind", name_of(finding.kind)},
          {"member", short_name(finding.member)},
          {"text", short_message(finding.text)},
          {"cause", cause_text(entry, i)},
          {"unexplained", unexplained_text(entry, i)},
          {"nextStep", short_message(finding.next_step)},
          {"rule", listed(rule)}};
}

Json detail_json(std::size_t number, const ArrayReport& entry) {
  std::vector<std::string> lines = details(entry, /*all=*/true);
  if (entry.origin && !entry.origin->source_file.empty())
    lines.push_back(fmt::format("checked at {}:{}", entry.origin->source_file, entry.origin->source_line));
  Json object{{"number", number},
              {"headline", headline(entry)},
              {"lines", listed(lines)},
              {"hints", listed(entry.hints)},
              {"drawable", entry.errors && entry.compared > 1 && has_reason(entry, Reason::Values)},
              {"findings", Json::array()}};
  for (std::size_t i = 0; i < std::min(entry.findings.size(), kListedLines); ++i)
    object["findings"].push_back(finding_json(entry, i));
  return object;
}

}  // namespace

PageData::PageData(const ReportSummary& summary)
    : summary_(summary), rows_(kRowBytes), details_(kDetailBytes) {}

void PageData::add(const ArrayReport& entry) {
  const std::uint64_t number = summary_.totals().entries() - 1;
  const Priority priority = priority_of(entry, number);
  if (rows_.accepts(priority)) {
    rows_.add(row_json(number, entry), priority);
    const bool has_detail = entry.verdict != Verdict::Same || was_divided(entry) || entry.estimate;
    if (has_detail && details_.accepts(priority)) details_.add(detail_json(number, entry), priority);
  }
  series_.add(entry, number);
  if (is_in_scope(entry)) grid_.add(entry, summary_.scopes().latest_row());
  if (entry.pictures) pictured_.emplace_back(number, entry);
}

/// The entries that have pictures lead, with the first divergence and those that the grid links to.
Priority PageData::priority_of(const ArrayReport& entry, std::uint64_t number) const {
  if (entry.pictures) return Priority::Leading;
  if (entry.verdict == Verdict::Same) return Priority::Pass;
  if (const ArrayReport* first = summary_.first_divergence(); first != nullptr && first->name == entry.name)
    return Priority::Leading;
  if (is_in_scope(entry)) {
    const ScopeTable& scopes = summary_.scopes();
    const ScopeFailure* first = scopes.rows()[scopes.latest_row()].first_failure(failure_kind(entry));
    if (first != nullptr && first->number == number) return Priority::Leading;
  }
  return entry.verdict == Verdict::Error ? Priority::Error : Priority::Failure;
}

/// The first get all their cells, for as long as that leaves the others half of an equal share.
void PageData::write_pictures(std::ostream& out) const {
  std::size_t left = pictured_.size();
  const std::size_t least_bytes = kPictureBytes / 2 / std::max<std::size_t>(left, 1);
  BoundedList list(kPictureBytes);
  for (const auto& [number, entry] : pictured_) {
    const std::size_t room = list.room_bytes();
    const std::size_t bytes = room - std::min(room, --left * least_bytes + kBytesBesideOverview);
    Json pictures = pictures_json(entry, std::max(bytes / kBytesPerCell, kLeastCells));
    pictures["number"] = number;
    list.add(pictures);
  }
  list.write(out, "pictures");
}

void PageData::write(std::ostream& out, const Report& rest) const {
  out << fmt::format(R"({{"entryCount":{})", summary_.totals().entries());
  rows_.write(out, "rows");
  details_.write(out, "details");
  series_.write(out);
  grid_.write(out, summary_.scopes(), rest.mode);
  write_pictures(out);
  out << "}";
}

}  // namespace assay::page
