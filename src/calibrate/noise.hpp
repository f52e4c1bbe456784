#pragma once

#include <assay/report.hpp>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

// Measuring how much each array differs among the trusted runs.

namespace assay::calibrate {

/// The default limit under which runs are measured. It excuses nothing, and a default `rtol` reaches only
/// floating-point values, so a report shows which values are such and have no limit of their own.
inline constexpr double kProbeRtol = 0x1p-200;

/// The least value of each kind of limit that accepts some differences.
struct MinimumLimits {
  long double atol = 0;
  long double rtol = 0;
  long double scaled = 0;
  long double ulp = 0;
  long double rel_l2 = 0;

  [[nodiscard]] bool any() const { return atol > 0; }
  void merge(const MinimumLimits& other);
};

/// How one array, or the attributes of one group, vary among the runs.
struct Noise {
  MinimumLimits minimum;
  std::string type;
  bool is_group = false;
  /// Those of a group that vary.
  std::set<std::string> attributes;
  /// False for integers, and for an array that the given rules have a limit for.
  bool takes_a_limit = false;
  /// Of the runs' largest magnitudes: the least that is not 0, and the greatest.
  long double least_scale = 0;
  long double greatest_scale = 0;
};

/// An array, or else its members, each of which gets a limit of its own.
[[nodiscard]] std::span<const ArrayReport> parts_of(const ArrayReport& entry);
/// As a glob reaches it.
[[nodiscard]] std::string name_of_part(const ArrayReport& entry, const ArrayReport& part);

/// By name, for every array or member of numbers.
using NoiseByName = std::map<std::string, Noise>;

/// Adds what a comparison under `kProbeRtol` found. Returns the differences that no limit should excuse, in
/// words, and each for only the first step that shows it.
[[nodiscard]] std::vector<std::string> add_noise(const Report& report, NoiseByName& noise);

}  // namespace assay::calibrate
