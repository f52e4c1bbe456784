#pragma once

#include <assay/report.hpp>
#include <string_view>

// Warnings about passes that show little or nothing. They never change a verdict.

namespace assay {

/// Whether `limits` would accept 0 in place of each finite value of an array of `type`, whose largest
/// magnitude is `largest`. A `largest` of 0 may mean that the values were never decoded, so then only a limit
/// that is too loose for any values counts.
[[nodiscard]] bool accepts_zeros(const Limits& limits, std::string_view type, long double largest);

/// Whether an entry for a part of an array shows that the whole array needs no warning: the part holds a
/// finite value, and one that the limits tell from 0.
[[nodiscard]] bool rules_out_weak_pass(const ArrayReport& part, std::string_view type);

/// The arrays, files or attributes that one warning is about. Only the first keeps its name.
class WarnedArrays {
 public:
  explicit WarnedArrays(const char* noun = "array") : noun_(noun) {}

  /// `note` follows the name in the warning, if this is the first.
  void add(std::string_view name, std::string_view note = "");
  [[nodiscard]] bool empty() const { return count_ == 0; }
  /// Adds nothing if it is empty.
  void warn(std::string_view lead, Report& report) const;

 private:
  const char* noun_;
  std::string first_;
  std::uint64_t count_ = 0;
};

/// Looks at a report's entries as they are made, and warns of limits that accept zeros, of blank arrays, of
/// empty files, and of a comparison that had only empty arrays. It reads no values and keeps no entries.
class WeakPasses {
 public:
  void add(const ArrayReport& entry);
  /// Adds one warning for each kind that was met.
  void finish(Report& report) const;

 private:
  WarnedArrays loose_;
  WarnedArrays blank_;
  WarnedArrays blank_scalars_;
  WarnedArrays empty_arrays_;
  WarnedArrays empty_files_{"file"};
  std::uint64_t entries_ = 0;
  /// Whether an array had values or failed.
  bool has_other_arrays_ = false;
};

/// `WeakPasses` for a report that holds all its entries.
void warn_of_weak_passes(Report& report);

}  // namespace assay
