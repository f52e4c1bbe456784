#include "report/html_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ostream>
#include <unordered_map>

#include "core/text.hpp"
#include "report/findings.hpp"
#include "report/fits.hpp"
#include "report/run.hpp"
#include "report/wording.hpp"

namespace assay::page {
namespace {

using Json = nlohmann::json;

// Each part's share of the page.
constexpr std::size_t kRowBytes = 2'200'000;
constexpr std::size_t kDetailBytes = 1'200'000;
constexpr std::size_t kPictureBytes = 5'000'000;
constexpr std::size_t kFieldBytes = 500'000;

constexpr std::size_t kNameBytes = 400;
constexpr std::size_t kListedLines = 20;
constexpr std::size_t kPointsInHistory = 160;
/// About what a close-up, a histogram and the worst elements take.
constexpr std::size_t kBytesBesideOverview = 30'000;
constexpr std::uint64_t kLeastCells = 1024;

std::string dump(const Json& json) {
  std::string text;
  for (const char character : json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace))
    text += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  return text;
}

/// Writes a named list, as far as it fits.
class BoundedList {
 public:
  BoundedList(std::ostream& out, std::string_view name, std::size_t max_bytes) : out_(out), room_(max_bytes) {
    out_ << ",\n\"" << name << "\":[";
  }

  /// False if there is no room for it.
  bool add(const Json& item) {
    const std::string text = (size_ == 0 ? "\n" : ",\n") + dump(item);
    if (text.size() > room_) return false;
    out_ << text;
    room_ -= text.size();
    ++size_;
    return true;
  }
  [[nodiscard]] std::size_t room() const { return room_; }
  /// Returns the number of items.
  std::size_t close() {
    out_ << "]";
    return size_;
  }

 private:
  std::ostream& out_;
  std::size_t room_;
  std::size_t size_ = 0;
};

/// For sorting and plotting: a few digits, within the range of double.
double size_of(long double error) {
  if (error == 0) return 0;
  return std::stod(fmt::format("{:.3e}", std::clamp(error, 1e-307L, 1e308L)));
}

/// The kinds of its findings, or else its reasons.
std::string causes_of(const ArrayReport& entry) {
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
  return text;
}

/// In the order that table.js names.
Json row_json(std::size_t number, const ArrayReport& entry) {
  const std::optional<Description>& form = entry.reference ? entry.reference : entry.candidate;
  const Origin origin = entry.origin.value_or(Origin());
  const std::optional<Errors>& errors = entry.errors;
  // A fingerprint counts no mismatches.
  const bool is_uncounted = entry.estimate || (has_reason(entry, Reason::Values) && entry.mismatches == 0);
  return Json::array({number, printable(entry.name, kNameBytes), name_of(entry.verdict),
                      form ? type_and_shape(*form, 60, {origin.axes_reversed, origin.index_base}) : "",
                      causes_of(entry), entry.compared > 0 && !is_uncounted ? Json(entry.mismatches) : Json(),
                      errors ? Json(size_of(errors->max_abs)) : Json(),
                      errors ? Json(size_of(errors->max_rel)) : Json(),
                      entry.estimate ? Json(size_of(entry.estimate->rel_l2))
                      : errors       ? Json(size_of(errors->rel_l2))
                                     : Json(),
                      errors && errors->limit_used ? Json(size_of(*errors->limit_used)) : Json()});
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

/// The entries' numbers: those with pictures, then errors, other failures and passes.
std::vector<std::size_t> by_interest(const Report& report) {
  std::vector<std::size_t> numbers(report.arrays.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto interest = [&](std::size_t i) {
    return std::pair(report.arrays[i].pictures != nullptr, report.arrays[i].verdict);
  };
  std::stable_sort(numbers.begin(), numbers.end(),
                   [&](std::size_t first, std::size_t second) { return interest(first) > interest(second); });
  return numbers;
}

/// The first get all their cells, for as long as that leaves the others half of an equal share.
void write_pictures(std::ostream& out, const Report& report) {
  const auto painted = [](const ArrayReport& entry) { return entry.pictures != nullptr; };
  auto left = static_cast<std::size_t>(std::count_if(report.arrays.begin(), report.arrays.end(), painted));
  const std::size_t least_bytes = kPictureBytes / 2 / std::max<std::size_t>(left, 1);
  BoundedList list(out, "pictures", kPictureBytes);
  for (std::size_t i = 0; i < report.arrays.size(); ++i) {
    if (!painted(report.arrays[i])) continue;
    const std::size_t bytes =
        list.room() - std::min(list.room(), --left * least_bytes + kBytesBesideOverview);
    Json pictures = pictures_json(report.arrays[i], std::max(bytes / kBytesPerCell, kLeastCells));
    pictures["number"] = i;
    list.add(pictures);
  }
  list.close();
}

bool fails(const ArrayReport* entry) { return entry->verdict != Verdict::Same; }

/// Null for a failure that no finite error measures.
Json error_of(const ArrayReport* entry) {
  if (entry->estimate && entry->estimate->rel_l2 > 0) return size_of(entry->estimate->rel_l2);
  const long double error = entry->errors ? entry->errors->max_abs : 0;
  return fails(entry) && (error == 0 || entry->nonfinite_mismatches > 0) ? Json() : Json(size_of(error));
}

/// Where there are too many steps, each point is the worst of some neighbours.
Json history_json(const Report& report, const History& history) {
  const auto badness = [](const ArrayReport* entry) {
    const Json error = error_of(entry);
    return std::pair(fails(entry),
                     error.is_null() ? std::numeric_limits<double>::infinity() : error.get<double>());
  };
  Json points = Json::array();
  const std::size_t count = std::min(history.size(), kPointsInHistory);
  const auto border = [&](std::size_t i) {
    return history.begin() + static_cast<std::ptrdiff_t>(i * history.size() / count);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const ArrayReport* worst = *std::max_element(
        border(i), border(i + 1),
        [&](const auto* first, const auto* second) { return badness(first) < badness(second); });
    points.push_back({*worst->origin->step, error_of(worst), fails(worst), worst - report.arrays.data()});
  }
  const auto first = std::find_if(history.begin(), history.end(), fails);
  return {{"name", short_name(history[0]->origin->field)},
          {"estimated", std::any_of(history.begin(), history.end(),
                                    [](const ArrayReport* entry) { return entry->estimate.has_value(); })},
          {"steps", history.size()},
          {"failures", std::count_if(history.begin(), history.end(), fails)},
          {"firstFailure", first == history.end() ? Json() : Json(*(*first)->origin->step)},
          {"points", points}};
}

/// Those that fail come first.
std::vector<History> fields_by_step(const Report& report) {
  std::vector<History> histories;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const ArrayReport& entry : report.arrays) {
    if (!entry.origin || !entry.origin->step) continue;
    const auto [position, is_new] = positions.try_emplace(entry.origin->field, histories.size());
    if (is_new) histories.emplace_back();
    histories[position->second].push_back(&entry);
  }
  std::erase_if(histories, [](const History& history) { return history.size() < 2; });
  std::stable_partition(histories.begin(), histories.end(), [](const History& history) {
    return std::any_of(history.begin(), history.end(), fails);
  });
  return histories;
}

}  // namespace

void write_data(std::ostream& out, const Report& report) {
  const std::vector<std::size_t> numbers = by_interest(report);
  const std::vector<History> histories = fields_by_step(report);
  out << fmt::format(R"({{"entryCount":{},"fieldCount":{})", numbers.size(), histories.size());

  BoundedList rows(out, "rows", kRowBytes);
  for (const std::size_t i : numbers) {
    if (!rows.add(row_json(i, report.arrays[i]))) break;
  }
  const std::size_t row_count = rows.close();

  BoundedList details(out, "details", kDetailBytes);
  for (std::size_t i = 0; i < row_count; ++i) {
    const ArrayReport& entry = report.arrays[numbers[i]];
    const bool has_detail = fails(&entry) || was_divided(entry) || entry.estimate;
    if (has_detail && !details.add(detail_json(numbers[i], entry))) break;
  }
  details.close();

  BoundedList fields(out, "fields", kFieldBytes);
  for (const History& history : histories) {
    if (!fields.add(history_json(report, history))) break;
  }
  fields.close();

  write_pictures(out, report);
  out << "}";
}

}  // namespace assay::page
