#include "align/coordinates.hpp"

#include <algorithm>
#include <cmath>

#include "compare/value.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/netcdf/dimensions.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kSliceBytes = 64 << 10;

Quad magnitude(Quad value) { return value < 0 ? -value : value; }

/// The most that rounding to the format can have changed a value of this size.
Quad rounding_at(Quad value, const NumberFormat& format) {
  return format.is_float() ? times_power_of_two(magnitude(value), -format.grid().digits) : 0;
}

/// Calls `visit(elements, count)` from the first element to the last.
template <class Visit>
void for_each_slice(const Array& values, Visit visit) {
  if (values.info().count() == 0) return;
  const std::unique_ptr<Reader> reader = values.reader(SIZE_MAX);
  const Grid slices = slices_of(whole(values.info().shape), values.info().type.size, kSliceBytes);
  for (std::uint64_t i = 0; i < slices.size(); ++i) visit(reader->read(slices[i]), slices[i].extent[0]);
}

}  // namespace

Value coordinate_at(const Axis& axis, std::uint64_t position) {
  if (axis.values && position < axis.values->info().count()) {
    const DataType& type = axis.values->info().type;
    const std::unique_ptr<Reader> reader = axis.values->reader(0);
    std::string storage;
    try {
      const std::byte* element = reader->read({{position}, {1}});
      if (type.kind == DataType::Kind::String) return text_value(text_in(type, element, storage), 0);
      if (type.kind == DataType::Kind::Time) return numeric_value(type, element);
      if (type.kind == DataType::Kind::Number) {
        Value value = decoded_value(type, element);
        Decoder decoder;
        decoder.decode(type, element, type.size, 1, /*keep_nan=*/true);
        const std::optional<TimeUnits> times = TimeUnits::parse(axis.units, axis.calendar);
        if (std::string date = times ? times->text(number_at(decoder, 0)) : ""; !date.empty())
          value.text = std::move(date);
        return value;
      }
    } catch (const Error&) {
      // The coordinates have an entry of their own to fail in.
    }
  }
  return {position, std::to_string(position)};
}

std::optional<TimeUnits> time_units_of(Source& variable, const std::string& name) {
  Axis meaning = netcdf::coordinate_axis(name, nullptr, netcdf::attributes_of(variable));
  for (const Axis& axis : variable.axes()) {
    if (axis.bounds.empty() || axis.bounds != name) continue;
    if (meaning.units.empty()) meaning.units = axis.units;
    if (meaning.calendar.empty()) meaning.calendar = axis.calendar;
  }
  return TimeUnits::parse(meaning.units, meaning.calendar);
}

Quad number_at(const Decoder& decoded, std::size_t i) {
  if (decoded.is_gap(i)) return std::nan("");
  const Numbers number = decoded.numbers().from(i);
  return number.format == kF64 ? load<double>(number.data) : decode_real(number.format, number.data);
}

std::vector<Quad> numbers_along(const Axis& axis) {
  const DataType& type = axis.values->info().type;
  std::vector<Quad> numbers;
  numbers.reserve(axis.values->info().count());
  Decoder decoder;
  for_each_slice(*axis.values, [&](const std::byte* elements, std::size_t count) {
    decoder.decode(type, elements, type.size, count, /*keep_nan=*/true);
    for (std::size_t i = 0; i < count; ++i) {
      if (!std::isfinite(static_cast<double>(numbers.emplace_back(number_at(decoder, i)))))
        fail("the coordinate {} has no finite value at index {}", axis.name, numbers.size() - 1);
    }
  });
  return numbers;
}

std::vector<std::string> strings_along(const Axis& axis) {
  const DataType& type = axis.values->info().type;
  std::vector<std::string> strings;
  std::string storage;
  for_each_slice(*axis.values, [&](const std::byte* elements, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      strings.emplace_back(text_in(type, elements + i * type.size, storage));
  });
  return strings;
}

bool is_longitude(const Axis& axis) {
  const std::string units = lower_case(axis.units);
  for (const std::string_view east :
       {"degrees_east", "degree_east", "degrees_e", "degree_e", "degreese", "degreee"}) {
    if (units == east) return true;
  }
  const std::string name = lower_case(axis.name);
  return (name == "lon" || name == "longitude") && (units.empty() || units.starts_with("deg"));
}

Quad degrees_east(Quad longitude) {
  const Quad rest = longitude - 360 * static_cast<Quad>(std::floor(static_cast<double>(longitude / 360)));
  return rest < 0 ? rest + 360 : rest;
}

void CoordinateScale::use_times(const std::array<TimeUnits, 2>& times) {
  if (times[0].unit != times[1].unit || times[0].epoch != times[1].epoch) times_ = times;
}

void CoordinateScale::use_longitudes(bool are_shifted) {
  wraps_ = true;
  // A shift by 180 can pass through values up to 540.
  if (are_shifted) longitude_slack_ = std::max(rounding_at(512, formats_[0]), rounding_at(512, formats_[1]));
}

Quad CoordinateScale::key(std::size_t side, Quad value) const {
  if (times_) return times_->at(side).instant(value);
  if (formats_.at(1 - side) == kF32 && formats_.at(side).is_float() && longitude_slack_ == 0) {
    if (const auto rounded = static_cast<float>(value); std::isfinite(rounded)) value = rounded;
  }
  if (!wraps_) return value;
  const Quad east = degrees_east(value);
  return east >= 360 - longitude_slack_ ? east - 360 : east;
}

bool CoordinateScale::are_same(Quad reference_key, Quad candidate_key) const {
  if (reference_key == candidate_key) return true;
  const Quad slack = times_ ? rounding_at(reference_key - (*times_)[0].epoch, formats_[0]) +
                                  rounding_at(candidate_key - (*times_)[1].epoch, formats_[1])
                            : longitude_slack_;
  return std::isfinite(static_cast<double>(slack)) && magnitude(reference_key - candidate_key) <= slack;
}

Quad CoordinateScale::in_reference_terms(Quad reference, Quad candidate) const {
  if (are_same(key(0, reference), key(1, candidate))) return reference;
  if (times_) return (*times_)[0].value_at((*times_)[1].instant(candidate));
  const bool are_finite = std::isfinite(static_cast<double>(reference + candidate));
  return wraps_ && are_finite ? reference + degrees_east(candidate - reference + 180) - 180 : candidate;
}

}  // namespace assay
