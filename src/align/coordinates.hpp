#pragma once

// What coordinates mean, and when those of two files are the same.

#include <array>
#include <assay/report.hpp>
#include <functional>
#include <optional>
#include <span>

#include "compare/decoder.hpp"
#include "core/calendar.hpp"
#include "core/source.hpp"

namespace assay {

/// The coordinate at a position, whose text is a date if it is a time. The position itself if there is none.
[[nodiscard]] Value coordinate_at(const Axis& axis, std::uint64_t position);

/// Of a variable called `name`: those of its own attributes, or else those of the axis whose bounds it holds.
[[nodiscard]] std::optional<TimeUnits> time_units_of(Source& variable, const std::string& name);

/// Gaps are NaN.
[[nodiscard]] Quad number_at(const Decoder& decoded, std::size_t i);

/// These two read an array of one axis whole. The first throws unless it holds finite numbers.
[[nodiscard]] std::vector<Quad> numbers_along(const Axis& axis);
[[nodiscard]] std::vector<std::string> strings_along(const Axis& axis);

[[nodiscard]] bool is_longitude(const Axis& axis);

/// Turns the numbers of the reference (side 0) and of the candidate into keys on one scale.
class CoordinateScale {
 public:
  /// Numbers that are the same if they are equal in the narrower format.
  explicit CoordinateScale(const std::array<NumberFormat, 2>& formats = {kF64, kF64}) : formats_(formats) {}

  /// The calendars must agree.
  void use_times(const std::array<TimeUnits, 2>& times);
  /// `are_shifted` says that the sides count from different meridians, which has cost their values some bits.
  void use_longitudes(bool are_shifted);

  [[nodiscard]] bool wraps() const { return wraps_; }
  /// Whether the same coordinate can be two very different numbers.
  [[nodiscard]] bool converts() const { return wraps_ || times_; }

  [[nodiscard]] Quad key(std::size_t side, Quad value) const;
  [[nodiscard]] bool are_same(Quad reference_key, Quad candidate_key) const;
  /// The candidate's value as the reference would write it, or the reference's own if they are the same.
  [[nodiscard]] Quad in_reference_terms(Quad reference, Quad candidate) const;

 private:
  std::array<NumberFormat, 2> formats_;
  /// Set only if the units differ.
  std::optional<std::array<TimeUnits, 2>> times_;
  bool wraps_ = false;
  Quad longitude_slack_ = 0;
};

/// From 0 up to 360.
[[nodiscard]] Quad degrees_east(Quad longitude);

}  // namespace assay
