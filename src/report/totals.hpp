#pragma once

#include <array>
#include <assay/report.hpp>
#include <optional>
#include <string>

namespace assay {

/// Counts a report's entries and keeps its largest errors, for the line that ends the report.
class Totals {
 public:
  void add(const ArrayReport& entry);

  [[nodiscard]] std::uint64_t entries() const { return entries_; }
  /// `rest` is the report without its entries.
  [[nodiscard]] std::string closing_line(const Report& rest) const;

 private:
  struct Count {
    std::uint64_t compared = 0;
    std::uint64_t different = 0;
    std::uint64_t by_attributes = 0;
  };

  void add_errors(const ArrayReport& entry, const Errors& errors);
  void add_estimate(const ArrayReport& entry, const Estimate& estimate);
  /// For a pass: the largest error of all, and the array that came closest to its limit.
  [[nodiscard]] std::string margin_text() const;

  std::uint64_t entries_ = 0;
  /// The last is for files that are compared as text.
  std::array<Count, static_cast<std::size_t>(ObjectKind::Link) + 2> by_kind_{};
  std::uint64_t outliers_ = 0;
  std::uint64_t arrays_with_outliers_ = 0;
  std::uint64_t unreadable_ = 0;
  /// The arrays that passed once they were divided by a factor, and the most that a rule allowed them.
  std::uint64_t fitted_ = 0;
  UpTo widest_fit_ = UpTo::Sign;

  long double max_abs_ = 0;
  long double max_rel_ = 0;
  std::optional<double> limit_used_;
  std::string closest_name_;

  /// Of the estimates from a fingerprint, the one that came closest to its limit.
  std::optional<ArrayReport> closest_estimate_;
  double estimate_limit_used_ = 0;
};

}  // namespace assay
