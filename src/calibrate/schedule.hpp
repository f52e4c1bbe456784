#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "calibrate/series.hpp"

// Choosing a field's kind of limit, and its value at each step.

namespace assay::calibrate {

enum class LimitKind { Atol, Rtol, Scaled, Ulp, RelL2 };

[[nodiscard]] std::string_view key_of(LimitKind kind);

/// Consecutive steps that share a limit.
struct Band {
  std::span<const Sample> samples;
  /// The largest error of these steps and of all before them, in the limit's own measure.
  long double need = 0;
  /// `need` times the margin, rounded up to two digits or a whole number of ULPs. 0 asks for equality.
  double limit = 0;
  bool accepts_zeros = false;
};

/// Errors of this share of a field's largest value are those of a wrong constant or a missing term.
inline constexpr double kUntestedShare = 0.01;

/// The limits for one series, into which it points.
struct Schedule {
  const Series* series = nullptr;
  LimitKind kind = LimitKind::Atol;
  /// Why that kind fits, as a phrase.
  std::string_view reason;
  std::vector<Band> bands;
  /// Set if the limit starts tight, but passes errors of `kUntestedShare` from this step to the last.
  std::optional<std::uint64_t> untested_from = std::nullopt;

  [[nodiscard]] Limits limits(const Band& band) const;
};

/// Throws if a limit would be too large for a rules file, or a fingerprint could not judge it.
[[nodiscard]] Schedule schedule_for(const Series& series, double margin, bool for_fingerprints);

}  // namespace assay::calibrate
