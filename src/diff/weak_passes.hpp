#pragma once

#include <assay/report.hpp>
#include <string_view>

namespace assay {

/// Whether `limits` would accept 0 in place of each finite value of an array of `type`, whose largest
/// magnitude is `largest`. A `largest` of 0 may mean that the values were never decoded, so then only a limit
/// that is too loose for any values counts.
[[nodiscard]] bool accepts_zeros(const Limits& limits, std::string_view type, long double largest);

/// Arrays that one warning is about.
class WarnedArrays {
 public:
  /// `note` follows the name in the warning, if this is the first.
  void add(std::string_view name, std::string_view note = "");
  /// Adds nothing if there are no arrays.
  void warn(std::string_view lead, Report& report) const;

 private:
  std::string first_;
  std::uint64_t count_ = 0;
};

/// Adds a warning for the arrays whose limits accept zeros, and one for those that are blank. It reads no
/// values.
void warn_of_weak_passes(Report& report);

}  // namespace assay
