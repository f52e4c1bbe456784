#include "report/totals.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/estimates.hpp"
#include "report/fits.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

std::string_view what_is_proved(std::optional<RunMode> mode) {
  return mode == RunMode::Resync   ? "; --resync proves each kernel and not the free run"
         : mode == RunMode::Replay ? "; a replay proves each kernel and not the free run"
                                   : "";
}

}  // namespace

void Totals::add(const ArrayReport& entry) {
  ++entries_;
  Count& count = entry.lines ? by_kind_.back() : by_kind_.at(static_cast<std::size_t>(entry.kind));
  ++(entry.verdict == Verdict::Error ? unreadable_ : count.compared);
  if (entry.verdict == Verdict::Different) ++count.different;
  if (fails_only_by_attributes(entry)) ++count.by_attributes;
  if (entry.verdict == Verdict::Same && entry.outliers > 0) {
    outliers_ += entry.outliers;
    ++arrays_with_outliers_;
  }
  if (entry.fit && passed_divided(entry)) {
    ++fitted_;
    widest_fit_ = std::max(widest_fit_, entry.fit->up_to);
  }
  if (entry.errors && entry.errors->max_abs > 0) add_errors(entry, *entry.errors);
  if (entry.estimate) add_estimate(entry, *entry.estimate);
}

void Totals::add_errors(const ArrayReport& entry, const Errors& errors) {
  if (max_abs_ == 0 || errors.limit_used > limit_used_) {
    limit_used_ = errors.limit_used;
    closest_name_ = entry.name;
  }
  max_abs_ = std::max(max_abs_, errors.max_abs);
  max_rel_ = std::max(max_rel_, errors.max_rel);
}

void Totals::add_estimate(const ArrayReport& entry, const Estimate& estimate) {
  const double used = estimate.high / entry.limits.rel_l2.value_or(1);
  if (closest_estimate_ && !(used > estimate_limit_used_)) return;
  closest_estimate_ = entry;
  estimate_limit_used_ = used;
}

std::string Totals::margin_text() const {
  std::string estimated;
  if (closest_estimate_) {
    estimated = estimate_text(*closest_estimate_);
    if (entries_ > 1) estimated += " in " + short_name(closest_estimate_->name);
  }
  if (max_abs_ == 0) return estimated.empty() ? "largest error 0" : estimated;
  std::string text = passing_error_text(max_abs_, max_rel_);
  if (limit_used_) text += "; " + percent_text(*limit_used_) + " of the tolerance used";
  if (entries_ > 1) text += " by " + short_name(closest_name_);
  return estimated.empty() ? text : text + "; " + estimated;
}

std::string Totals::closing_line(const Report& rest) const {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < by_kind_.size(); ++i) {
    const auto [all, different, by_attributes] = by_kind_[i];
    const bool is_text = i + 1 == by_kind_.size();
    const auto kind = is_text ? ObjectKind::File : static_cast<ObjectKind>(i);
    if (all == 0) continue;
    const std::string things = counted(all, is_text                    ? "text file"
                                            : kind == ObjectKind::File ? "other file"
                                                                       : name_of(kind));
    if (different == 0) {
      words.push_back(things + (all == 1 ? " is the same" : " are the same"));
    } else {
      const bool of_many = kind == ObjectKind::Array || kind == ObjectKind::File;
      words.push_back((of_many ? with_commas(different) + " of " : "") + things +
                      (different == 1 ? " differs" : " differ"));
      if (kind == ObjectKind::Array && by_attributes > 0)
        words.back() += by_attributes == different
                            ? " only in attributes (all values agree)"
                            : fmt::format(" ({} only in attributes)", with_commas(by_attributes));
    }
  }
  if (entries_ == 0)
    words.push_back("no arrays; " + counted(rest.attributes_compared, "attribute") + " compared");
  if (fitted_ > 0)
    words.push_back(fmt::format("{} matched up to a {}", with_commas(fitted_), name_of(widest_fit_)));
  if (outliers_ > 0)
    words.push_back(fmt::format("{} excused in {}", counted(outliers_, "outlier"),
                                counted(arrays_with_outliers_, "array")));
  if (unreadable_ > 0) words.push_back(with_commas(unreadable_) + " could not be compared");
  if (rest.ignored > 0) words.push_back(with_commas(rest.ignored) + " ignored");
  if (rest.ignored_lines > 0) words.push_back(counted(rest.ignored_lines, "line") + " ignored");
  std::string line = fmt::format("{}{}", rest.errors.empty() ? "" : "incomplete: ", fmt::join(words, ", "));
  if (rest.same() && entries_ > 0) line += "; " + margin_text();
  // A program that crashed left its entries, but no totals.
  if (rest.errors.empty() || rest.seconds > 0)
    line += fmt::format("; {} compared in {:.2f} s", size_text(rest.bytes_compared), rest.seconds);
  return line += what_is_proved(rest.mode);
}

}  // namespace assay
