#pragma once

#include "findings/context.hpp"
#include "findings/patterns.hpp"

// Puts findings into words. These functions set the kind, text, details, next step and rule, and leave the
// counts to the caller. They offer no limit, and a place's next step names no cause.
namespace assay::findings {

/// How many of the mismatches a finding is about.
struct MismatchShare {
  std::uint64_t count = 0;
  /// Whether that is all of them, or all of those in the finding before.
  enum class Of { Some, All, Those } of = Of::Some;
  bool is_estimate = false;
  /// The largest finite one among them.
  double error = 0;
  int sign = 0;
};

/// "all", "those", "1,024" or "about 1,024"
[[nodiscard]] std::string count_text(const MismatchShare& share);
/// "axis 0", or "dimension 2" for Fortran.
[[nodiscard]] std::string axis_text(std::size_t axis, const FailureContext& context);
/// "a, b and c"
[[nodiscard]] std::string listed(const std::vector<std::string>& words);
[[nodiscard]] std::string number_text(Number value);
/// For `Finding::details`: one number if it is real, and else two.
[[nodiscard]] std::vector<double> parts_of(Number value);

[[nodiscard]] Finding describe_pattern(const SpatialPattern& pattern, const MismatchShare& share,
                                       const FailureContext& context);

/// A factor together with an offset makes two findings.
[[nodiscard]] std::vector<Finding> describe_relation(const RelatedMismatches& related, bool is_universal,
                                                     const MismatchShare& share,
                                                     const FailureContext& context);
/// `wraps` is for shifts.
[[nodiscard]] Finding describe_rearrangement(const Rearrangement& rearrangement, bool wraps,
                                             const MismatchShare& share, const FailureContext& context);
[[nodiscard]] Finding describe_permutation(const Reordering& reordering, const FailureContext& context);
[[nodiscard]] Finding describe_nonfinite(std::uint64_t in_reference, const MismatchShare& share,
                                         const FailureContext& context);
[[nodiscard]] Finding describe_zeros(bool as_fill_values, const MismatchShare& share);
[[nodiscard]] Finding describe_rounding(const MismatchShare& share, const FailureContext& context);

}  // namespace assay::findings
