#pragma once

// The calendars of the CF conventions, and times that count from a date in one of them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/number.hpp"

namespace assay {

/// `Standard` is Julian up to 4 October 1582, and Gregorian from the next day, which is the 15th.
enum class Calendar : std::uint8_t { Standard, ProlepticGregorian, Julian, NoLeap, AllLeap, Days360 };

struct Date {
  /// The year before 1 is 0.
  std::int64_t year = 1970;
  int month = 1;
  int day = 1;
};

/// Days from the start of 1970. The three calendars of the real world give one day the same number.
/// Unset if the calendar has no such date.
[[nodiscard]] std::optional<std::int64_t> day_number(const Date& date, Calendar calendar);
[[nodiscard]] Date date_of(std::int64_t day, Calendar calendar);

/// Such as "2001-03-01". Years before 1 have the numbers that the calendar gives them.
[[nodiscard]] std::string date_text(std::int64_t day, Calendar calendar);

/// What the attributes `units` and `calendar` of a time mean.
struct TimeUnits {
  /// Takes units such as "days since 2001-03-01 12:00". An empty calendar is the standard one. Unset if they
  /// describe no time, or one whose unit has no fixed length, such as a month.
  [[nodiscard]] static std::optional<TimeUnits> parse(std::string_view units, std::string_view calendar);

  /// In nanoseconds from the start of 1970.
  [[nodiscard]] Quad instant(Quad value) const { return value * unit + epoch; }
  [[nodiscard]] Quad value_at(Quad instant) const { return (instant - epoch) / unit; }
  /// Whether the instants of both mean the same.
  [[nodiscard]] bool shares_calendar(const TimeUnits& other) const;
  /// Such as "2001-03-01 06:00:00", to the millisecond. Empty if the value is no date.
  [[nodiscard]] std::string text(Quad value) const;

  /// Both are in nanoseconds.
  Quad unit = 1;
  Quad epoch = 0;
  Calendar calendar = Calendar::Standard;
};

}  // namespace assay
