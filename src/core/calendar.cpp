#include "core/calendar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "core/text.hpp"

namespace assay {
namespace {

constexpr std::int64_t kSecondNanoseconds = 1'000'000'000;
constexpr std::int64_t kDaySeconds = 86'400;
/// 15 October 1582.
constexpr std::int64_t kFirstGregorianDay = -141'427;
/// On 1 January 1970, the Julian calendar was so many days behind.
constexpr std::int64_t kJulianLag = 13;

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// These three are for every calendar but the standard one, which is made of two others.
std::int64_t first_day_of(std::int64_t year, Calendar calendar) {
  const auto leap_years = [&](std::int64_t every) { return floor_divide(year - 1, every) - 1969 / every; };
  const std::int64_t years = year - 1970;
  switch (calendar) {
    case Calendar::Days360: return 360 * years;
    case Calendar::NoLeap: return 365 * years;
    case Calendar::AllLeap: return 366 * years;
    case Calendar::Julian: return 365 * years + leap_years(4) + kJulianLag;
    default: return 365 * years + leap_years(4) - leap_years(100) + leap_years(400);
  }
}

std::int64_t days_in_year(std::int64_t year, Calendar calendar) {
  return first_day_of(year + 1, calendar) - first_day_of(year, calendar);
}

int days_in_month(std::int64_t year, int month, Calendar calendar) {
  constexpr std::array kLengths{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (calendar == Calendar::Days360) return 30;
  return kLengths.at(static_cast<std::size_t>(month - 1)) +
         (month == 2 && days_in_year(year, calendar) == 366 ? 1 : 0);
}

bool lacks_year_zero(Calendar calendar) {
  return calendar == Calendar::Standard || calendar == Calendar::Julian;
}

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<Calendar> calendar_named(std::string_view name) {
  if (is_any_of(name, {"", "standard", "gregorian"})) return Calendar::Standard;
  if (name == "proleptic_gregorian") return Calendar::ProlepticGregorian;
  if (name == "julian") return Calendar::Julian;
  if (is_any_of(name, {"noleap", "no_leap", "365_day"})) return Calendar::NoLeap;
  if (is_any_of(name, {"all_leap", "366_day"})) return Calendar::AllLeap;
  return name == "360_day" ? std::optional(Calendar::Days360) : std::nullopt;
}

/// 0 if it is no unit of time with a fixed length in this calendar.
std::int64_t nanoseconds_in(std::string_view unit, Calendar calendar) {
  constexpr std::int64_t kDay = kDaySeconds * kSecondNanoseconds;
  if (unit.size() > 2 && unit.ends_with('s')) unit.remove_suffix(1);
  if (is_any_of(unit, {"nanosecond", "nsec", "ns"})) return 1;
  if (is_any_of(unit, {"microsecond", "microsec", "usec", "us"})) return 1000;
  if (is_any_of(unit, {"millisecond", "millisec", "msec", "ms"})) return 1'000'000;
  if (is_any_of(unit, {"second", "sec", "s"})) return kSecondNanoseconds;
  if (is_any_of(unit, {"minute", "min"})) return 60 * kSecondNanoseconds;
  if (is_any_of(unit, {"hour", "hr", "h"})) return 3600 * kSecondNanoseconds;
  if (is_any_of(unit, {"day", "d"})) return kDay;
  if (unit == "week") return 7 * kDay;
  if (unit == "month" && calendar == Calendar::Days360) return 30 * kDay;
  return unit == "common_year" ? 365 * kDay : 0;
}

/// Reads a date and a time of day from left to right.
class EpochReader {
 public:
  explicit EpochReader(std::string_view text) : rest_(text) {}

  std::optional<Quad> read(Calendar calendar) {
    const bool is_negative = take('-');
    Date date{is_negative ? -number(9) : number(9)};
    if (is_negative && lacks_year_zero(calendar)) ++date.year;
    if (take('-')) date.month = static_cast<int>(number(2));
    if (take('-')) date.day = static_cast<int>(number(2));
    Quad time = 0;
    if (take('t') || take('_') || (skip_spaces() && at_digit())) time = time_of_day();
    skip_spaces();
    time -= zone();
    const std::optional<std::int64_t> day = day_number(date, calendar);
    if (!day || failed_ || !rest_.empty()) return std::nullopt;
    return static_cast<Quad>(*day) * kDaySeconds * kSecondNanoseconds + time;
  }

 private:
  bool take(char letter) {
    const bool is_there = rest_.starts_with(letter);
    if (is_there) rest_.remove_prefix(1);
    return is_there;
  }

  bool skip_spaces() {
    const bool has_space = rest_.starts_with(' ');
    rest_ = trimmed(rest_);
    return has_space;
  }

  [[nodiscard]] bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  std::int64_t number(int most_digits) {
    failed_ = failed_ || !at_digit();
    std::int64_t value = 0;
    for (; most_digits > 0 && at_digit(); --most_digits, rest_.remove_prefix(1))
      value = 10 * value + (rest_[0] - '0');
    return value;
  }

  Quad time_of_day() {
    std::int64_t seconds = 3600 * number(2);
    if (take(':')) seconds += 60 * number(2);
    if (take(':')) seconds += number(2);
    Quad time = static_cast<Quad>(seconds) * kSecondNanoseconds;
    if (!take('.')) return time;
    for (Quad place = kSecondNanoseconds; at_digit();) time += static_cast<Quad>(number(1)) * (place /= 10);
    return time;
  }

  /// How far the clock is ahead of UTC.
  Quad zone() {
    if (is_any_of(rest_, {"", "z", "utc", "gmt"})) {
      rest_ = {};
      return 0;
    }
    const bool is_behind = take('-');
    if (!is_behind) take('+');
    std::int64_t minutes = 60 * number(2);
    if (take(':') || at_digit()) minutes += number(2);
    return static_cast<Quad>((is_behind ? -60 : 60) * minutes) * kSecondNanoseconds;
  }

  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace

std::optional<std::int64_t> day_number(const Date& date, Calendar calendar) {
  if (calendar == Calendar::Standard) {
    const std::optional<std::int64_t> late = day_number(date, Calendar::ProlepticGregorian);
    if (late >= kFirstGregorianDay) return late;
    const std::optional<std::int64_t> early = day_number(date, Calendar::Julian);
    return early < kFirstGregorianDay ? early : std::nullopt;
  }
  if (date.month < 1 || date.month > 12 || date.day < 1 ||
      date.day > days_in_month(date.year, date.month, calendar))
    return std::nullopt;
  std::int64_t day = first_day_of(date.year, calendar) + date.day - 1;
  for (int month = 1; month < date.month; ++month) day += days_in_month(date.year, month, calendar);
  return day;
}

Date date_of(std::int64_t day, Calendar calendar) {
  if (calendar == Calendar::Standard)
    calendar = day < kFirstGregorianDay ? Calendar::Julian : Calendar::ProlepticGregorian;
  const std::int64_t days_in_400_years = first_day_of(2370, calendar) - first_day_of(1970, calendar);
  Date date{1970 + 400 * floor_divide(day, days_in_400_years)};
  date.year += (day - first_day_of(date.year, calendar)) / 366 - 1;
  while (first_day_of(date.year + 1, calendar) <= day) ++date.year;
  auto left = static_cast<int>(day - first_day_of(date.year, calendar));
  for (; left >= days_in_month(date.year, date.month, calendar); ++date.month)
    left -= days_in_month(date.year, date.month, calendar);
  date.day = left + 1;
  return date;
}

std::string date_text(std::int64_t day, Calendar calendar) {
  const Date date = date_of(day, calendar);
  const std::int64_t year = date.year - (date.year <= 0 && lacks_year_zero(calendar) ? 1 : 0);
  return fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : "", std::abs(year), date.month, date.day);
}

std::optional<TimeUnits> TimeUnits::parse(std::string_view units, std::string_view calendar) {
  constexpr std::string_view kSince = " since ";
  const std::string lower = lower_case(units);
  const std::size_t since = lower.find(kSince);
  const std::optional<Calendar> named = calendar_named(lower_case(trimmed(calendar)));
  if (since == std::string::npos || !named) return std::nullopt;
  const std::string_view text = lower;
  const std::int64_t unit = nanoseconds_in(trimmed(text.substr(0, since)), *named);
  const std::optional<Quad> epoch = EpochReader(trimmed(text.substr(since + kSince.size()))).read(*named);
  if (unit == 0 || !epoch) return std::nullopt;
  return TimeUnits{static_cast<Quad>(unit), *epoch, *named};
}

bool TimeUnits::shares_calendar(const TimeUnits& other) const {
  return calendar == other.calendar || (calendar <= Calendar::Julian && other.calendar <= Calendar::Julian);
}

std::string TimeUnits::text(Quad value) const {
  constexpr std::int64_t kDayMilliseconds = 1000 * kDaySeconds;
  const long double exact = std::round(static_cast<long double>(instant(value) / 1'000'000));
  if (!(std::abs(exact) < 0x1p62L)) return "";
  const auto milliseconds = static_cast<std::int64_t>(exact);
  const std::int64_t day = floor_divide(milliseconds, kDayMilliseconds);
  const std::int64_t time = milliseconds - day * kDayMilliseconds;
  std::string text = date_text(day, calendar);
  if (time != 0)
    text += fmt::format(" {:02}:{:02}:{:02}", time / 3'600'000, time / 60'000 % 60, time / 1000 % 60);
  return time % 1000 == 0 ? text : text + fmt::format(".{:03}", time % 1000);
}

}  // namespace assay
