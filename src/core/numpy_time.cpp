#include "core/numpy_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/calendar.hpp"

namespace assay {
namespace {

constexpr std::int64_t kNotATime = INT64_MIN;
constexpr std::int64_t kAttosecondsInSecond = 1'000'000'000'000'000'000;
constexpr std::int64_t kSecondsInDay = 86'400;
/// Dates are worked out up to so many days or months from 1970.
constexpr std::int64_t kFurthest = std::int64_t{1} << 50;

}  // namespace

std::int64_t ticks_in(const DataType& type, const std::byte* element) {
  const auto bits = load<std::uint64_t>(element);
  return static_cast<std::int64_t>(type.big_endian ? __builtin_bswap64(bits) : bits);
}

NumpyTime::NumpyTime(std::string_view code) : is_date_(code.starts_with('M')) {
  if (code.size() < 5 || code[2] != '[' || !code.ends_with(']')) return;
  std::int32_t multiple = 1;
  const char* end = code.data() + code.size() - 1;
  unit_.assign(std::from_chars(code.data() + 3, end, multiple).ptr, end);
  multiple_ = multiple;
  months_ = unit_ == "Y" ? 12 : unit_ == "M" ? 1 : 0;
  days_ = unit_ == "W" ? 7 : unit_ == "D" ? 1 : 0;
  per_day_ = unit_ == "h" ? 24 : unit_ == "m" ? 24 * 60 : 0;
  Count per_day = kSecondsInDay;
  for (const std::string_view unit : {"s", "ms", "us", "ns", "ps", "fs", "as"}) {
    if (unit == unit_) per_day_ = per_day;
    per_day *= 1000;
  }
}

bool NumpyTime::converts_to(const NumpyTime& other) const {
  const auto is_known = [](const NumpyTime& time) { return time.months_ + time.days_ + time.per_day_ > 0; };
  return is_known(*this) && is_known(other) && is_date_ == other.is_date_ &&
         (is_date_ || (months_ > 0) == (other.months_ > 0));
}

std::optional<NumpyTime::Moment> NumpyTime::moment(std::int64_t ticks) const {
  const Count count = ticks * multiple_;
  const auto remainder = [](Count value, Count divisor) { return (value % divisor + divisor) % divisor; };
  if (per_day_ > 0) {
    const Count rest = remainder(count, per_day_);
    return Moment{(count - rest) / per_day_, rest * (Count{kAttosecondsInSecond} * kSecondsInDay / per_day_)};
  }
  if (days_ > 0 || !is_date_) return Moment{count * (days_ + months_), 0};
  const Count months = count * months_;
  if (months < -kFurthest || months > kFurthest) return std::nullopt;
  const Count month = remainder(months, 12);
  const Date date{static_cast<std::int64_t>(1970 + (months - month) / 12), static_cast<int>(month) + 1};
  return Moment{day_number(date, Calendar::ProlepticGregorian).value(), 0};
}

bool NumpyTime::is_same(std::int64_t ticks, const NumpyTime& other, std::int64_t other_ticks) const {
  if (ticks == kNotATime || other_ticks == kNotATime) return ticks == other_ticks;
  const std::optional<Moment> own = moment(ticks);
  return own && own == other.moment(other_ticks);
}

std::string NumpyTime::text(std::int64_t ticks) const {
  if (ticks == kNotATime) return "NaT";
  const std::optional<Moment> when = is_date_ && converts_to(*this) ? moment(ticks) : std::nullopt;
  if (!when || when->days < -kFurthest || when->days > kFurthest)
    return fmt::format("{}{}{}", ticks * multiple_, unit_.empty() ? "" : " ", unit_);
  std::string text = date_text(static_cast<std::int64_t>(when->days), Calendar::ProlepticGregorian);
  if (per_day_ == 0) return text;
  const auto seconds = static_cast<int>(when->attoseconds / kAttosecondsInSecond);
  text += fmt::format("T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  const std::string fraction =
      fmt::format(".{:018}", static_cast<std::int64_t>(when->attoseconds % kAttosecondsInSecond));
  return text + fraction.substr(0, fraction.find_last_not_of("0.") + 1);
}

}  // namespace assay
