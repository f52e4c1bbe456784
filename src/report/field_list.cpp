#include "report/field_list.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/run.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kShownSamples = 5;
constexpr std::size_t kKeptSamples = 128;
/// More than fit in the text.
constexpr std::size_t kKeptFields = 150;

}  // namespace

FieldHistory::FieldHistory(const ArrayReport& first_failure) : first_failure_(first_failure) {
  add(first_failure);
}

FieldHistory::Sample FieldHistory::sample_of(const ArrayReport& entry) {
  const std::optional<std::int64_t> step = entry.origin ? entry.origin->step : std::nullopt;
  const bool passed = entry.verdict == Verdict::Same;
  if (entry.verdict == Verdict::Error) return {step, 0, "error"};
  if (entry.nonfinite_mismatches > 0) return {step, 0, "NaN or infinity"};
  if (entry.estimate) return {step, entry.estimate->rel_l2, "", /*is_estimate=*/true};
  // Where only ghosts fail, the error of the owned cells would look like a pass.
  if (!passed && entry.reasons == std::vector{Reason::Halo}) return {step, 0, "ghost cells"};
  if (entry.errors && (entry.errors->max_abs > 0 || passed)) return {step, entry.errors->max_abs};
  return {step, 0, passed || entry.reasons.empty() ? name_of(entry.verdict) : name_of(entry.reasons[0])};
}

void FieldHistory::add(const ArrayReport& entry) {
  latest_ = sample_of(entry);
  if (entry.verdict != Verdict::Same) ++failures_;
  all_alike_ = all_alike_ && entry.compared == 0 && entry.reasons == first_failure_.reasons;
  if (entries_++ % stride_ != 0) return;
  if (samples_.size() == kKeptSamples) {
    for (std::size_t i = 1; i < kKeptSamples / 2; ++i) samples_[i] = samples_[2 * i];
    samples_.resize(kKeptSamples / 2);
    stride_ *= 2;
  }
  samples_.push_back(latest_);
}

std::string FieldHistory::growth_text() const {
  if (entries_ < 2) return "";
  if (all_alike_)
    return fmt::format("likewise in {}, to {}", counted(failures_ - 1, "more step"), step_text(latest_.step));
  std::vector<std::string> shown;
  const std::uint64_t count = std::min(entries_, kShownSamples);
  for (std::uint64_t i = 0; i < count; ++i) {
    const Sample& sample = i + 1 == count ? latest_ : samples_[i * (entries_ - 1) / (count - 1) / stride_];
    shown.push_back(fmt::format("{}{} at {}", sample.is_estimate ? "about " : "",
                                sample.word.empty() ? error_text(sample.error) : std::string(sample.word),
                                step_text(sample.step)));
  }
  return fmt::format("growth: {}; fails {} of these {}", fmt::join(shown, ", "), with_commas(failures_),
                     counted(entries_, "step"));
}

void FieldList::add(const ArrayReport& entry) {
  const bool passed = entry.verdict == Verdict::Same;
  if (passed && histories_.empty()) return;
  const std::string& field = entry.origin ? entry.origin->field : entry.name;
  if (const auto known = positions_.find(field); known != positions_.end())
    return histories_[known->second].add(entry);
  if (passed) return;
  if (histories_.size() == kKeptFields) return unlisted_.add(field);
  positions_.emplace(field, histories_.size());
  histories_.emplace_back(entry);
}

std::string FieldList::text(EntryFormatter& formatter, std::size_t first, std::size_t max_bytes) const {
  std::string text;
  std::size_t next = std::min(first, histories_.size());
  for (std::size_t bytes = 0; next < histories_.size() && bytes < max_bytes; ++next) {
    const std::string item = history_text(histories_[next], formatter);
    bytes += item.size();
    text += item + formatter.map_text(histories_[next].first_failure());
  }
  if (next < histories_.size() || unlisted_.count() > 0)
    text += fmt::format("... and {}{}; -v or --json lists them all\n", unlisted_.is_full() ? "at least " : "",
                        counted(histories_.size() - next + unlisted_.count(), "more field"));
  return text;
}

std::string history_text(const FieldHistory& history, EntryFormatter& formatter) {
  const std::string growth = history.growth_text();
  return formatter.full_text(history.first_failure()) + (growth.empty() ? "" : indented(growth));
}

}  // namespace assay
