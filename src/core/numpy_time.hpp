#pragma once

// NumPy's dates and durations, which count ticks of a unit that the type names.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/data_type.hpp"

namespace assay {

/// The count in an element of such a type.
[[nodiscard]] std::int64_t ticks_in(const DataType& type, const std::byte* element);

class NumpyTime {
 public:
  /// From a code such as "M8[s]" or "m8[10ms]".
  explicit NumpyTime(std::string_view code);

  /// Dates convert to dates, and durations to durations, unless only one of them is in months or years.
  [[nodiscard]] bool converts_to(const NumpyTime& other) const;
  /// Exactly. NaT is the same as NaT.
  [[nodiscard]] bool is_same(std::int64_t ticks, const NumpyTime& other, std::int64_t other_ticks) const;
  /// Such as "2011-05-06T07:08:09", "90 s" or "NaT".
  [[nodiscard]] std::string text(std::int64_t ticks) const;

 private:
  __extension__ using Count = __int128;

  /// Whole days, or months for a duration that counts them, and the attoseconds beyond.
  struct Moment {
    Count days;
    Count attoseconds;

    bool operator==(const Moment&) const = default;
  };

  /// Unset for a date in months that is too far off to be counted in days.
  [[nodiscard]] std::optional<Moment> moment(std::int64_t ticks) const;

  bool is_date_;
  std::string unit_;
  Count multiple_ = 1;
  /// At most one of these is above 0, and none for a unit that is not known.
  int months_ = 0;
  int days_ = 0;
  Count per_day_ = 0;
};

}  // namespace assay
