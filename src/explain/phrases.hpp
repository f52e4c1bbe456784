#pragma once

#include "explain/places.hpp"
#include "explain/setting.hpp"

// Findings in words. These set the kind, text, details, next step and rule, and leave the counts to the
// caller.
namespace assay::explain {

/// How many of the mismatches a finding is about.
struct Share {
  std::uint64_t count = 0;
  /// Whether that is all of them, or all of those in the finding before.
  enum class Of { Some, All, Those } of = Of::Some;
  bool is_estimate = false;
  /// The largest finite one among them.
  double error = 0;
  int sign = 0;
};

/// "all", "those", "1,024" or "about 1,024"
[[nodiscard]] std::string count_text(const Share& share);
/// "axis 0", or "dimension 2" for Fortran.
[[nodiscard]] std::string axis_text(std::size_t axis, const Setting& setting);
/// "a, b and c"
[[nodiscard]] std::string listed(const std::vector<std::string>& words);
/// Makes the finding's rule the limits that would pass its errors, if there are any that make sense.
void offer_limit(Finding& finding, const Share& share, const Setting& setting);

[[nodiscard]] Finding tell_place(const Place& place, const Share& share, const Setting& setting);

/// A factor together with an offset makes two findings.
[[nodiscard]] std::vector<Finding> tell_relation(const Related& related, bool is_universal,
                                                 const Share& share, const Setting& setting);
/// `wraps` is for shifts.
[[nodiscard]] Finding tell_move(const Move& move, bool wraps, const Share& share, const Setting& setting);
[[nodiscard]] Finding tell_permutation(const Reordering& reordering, const Setting& setting);
[[nodiscard]] Finding tell_nonfinite(std::uint64_t in_reference, const Share& share, const Setting& setting);
[[nodiscard]] Finding tell_zeros(bool as_fill_values, const Share& share);
[[nodiscard]] Finding tell_rounding(const Share& share, const Setting& setting);

}  // namespace assay::explain
