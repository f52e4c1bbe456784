#include "report/run.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kSamples = 5;

bool fails(const ArrayReport& entry) { return entry.verdict != Verdict::Same; }

std::string step_text(const ArrayReport& entry) {
  return entry.origin && entry.origin->step ? fmt::format("step {}", *entry.origin->step) : "the start";
}

std::string size_of_error(const ArrayReport& entry) {
  if (entry.verdict == Verdict::Error) return "error";
  if (entry.nonfinite_mismatches > 0) return "NaN or infinity";
  if (entry.estimate) return "about " + error_text(entry.estimate->rel_l2);
  if (entry.errors && (entry.errors->max_abs > 0 || !fails(entry))) return error_text(entry.errors->max_abs);
  return fails(entry) ? std::string(name_of(entry.reasons.at(0))) : "same";
}

}  // namespace

const ArrayReport* first_divergence(const Report& report) {
  const auto first = std::find_if(report.arrays.begin(), report.arrays.end(), fails);
  return first != report.arrays.end() && first->origin ? &*first : nullptr;
}

const Worst* failing_element(const ArrayReport& entry) {
  const bool own = has_reason(entry, Reason::Values) || has_reason(entry, Reason::Norm);
  const ArrayReport& part =
      !entry.members.empty() && (!own || has_reason(entry, Reason::Mask)) ? entry.members.back() : entry;
  return (own || &part != &entry) && part.worst ? &*part.worst : nullptr;
}

std::string divergence_text(const ArrayReport& entry) {
  const Origin origin = entry.origin.value_or(Origin());
  std::string text = fmt::format("{}, {}", origin.step ? step_text(entry) : "before the first step",
                                 short_name(origin.field));
  const Worst* element = failing_element(entry);
  if (element != nullptr && !element->index.empty()) text += " at " + index_text(entry, element->index);
  if ((element != nullptr || !entry.errors) && origin.rank) text += fmt::format(" on rank {}", *origin.rank);
  if (!origin.source_file.empty())
    text += fmt::format(", checked at {}:{}", short_name(origin.source_file), origin.source_line);
  return text;
}

std::vector<History> failure_histories(const Report& report) {
  std::vector<History> histories;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const ArrayReport& entry : report.arrays) {
    const std::string_view field = entry.origin ? entry.origin->field : entry.name;
    if (fails(entry) && positions.try_emplace(field, histories.size()).second) histories.emplace_back();
    if (const auto found = positions.find(field); found != positions.end())
      histories[found->second].push_back(&entry);
  }
  return histories;
}

std::string growth_text(const History& history) {
  const auto failures = static_cast<std::uint64_t>(
      std::count_if(history.begin(), history.end(), [](const ArrayReport* entry) { return fails(*entry); }));
  const auto is_like_the_first = [&](const ArrayReport* entry) {
    return entry->compared == 0 && entry->reasons == history[0]->reasons;
  };
  if (std::all_of(history.begin(), history.end(), is_like_the_first))
    return fmt::format("likewise in {}, to {}", counted(failures - 1, "more step"),
                       step_text(*history.back()));
  std::vector<std::string> samples;
  const std::size_t count = std::min(history.size(), kSamples);
  for (std::size_t i = 0; i < count; ++i) {
    const ArrayReport& entry = *history[count == 1 ? 0 : i * (history.size() - 1) / (count - 1)];
    samples.push_back(fmt::format("{} at {}", size_of_error(entry), step_text(entry)));
  }
  return fmt::format("growth: {}; fails {} of these {}", fmt::join(samples, ", "), with_commas(failures),
                     counted(history.size(), "step"));
}

}  // namespace assay
