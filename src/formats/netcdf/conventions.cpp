#include "formats/netcdf/conventions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/derived_array.hpp"
#include "formats/tree.hpp"

namespace assay::netcdf {
namespace {

using Kind = DataType::Kind;

constexpr double kDefaultRealFill = 0x1.ep122;

bool is_netcdf_number(const DataType& type) {
  const NumberFormat& format = type.number;
  return type.kind == Kind::Number &&
         (format == kF32 || format == kF64 ||
          (format.size <= 8 && std::has_single_bit(format.size) &&
           format == integer_format(format.kind == NumberFormat::Kind::Signed, format.size)));
}

std::vector<Quad> numbers_of(const ArrayPtr& attribute) {
  std::vector<Quad> numbers;
  if (!attribute || !is_netcdf_number(attribute->info().type) || attribute->info().count() == 0)
    return numbers;
  const ArrayInfo& info = attribute->info();
  const std::unique_ptr<Reader> reader = attribute->reader(0);
  const std::byte* elements = reader->read(whole(info.shape));
  for (std::uint64_t i = 0; i < info.count(); ++i) {
    std::array<std::byte, 8> bytes{};
    copy_numbers(1, info.type.size, info.type.big_endian, elements + i * info.type.size, 0, bytes.data(), 0);
    numbers.push_back(decode_real(info.type.number, bytes.data()));
  }
  return numbers;
}

/// Unset if no stored number is that value. With `either_sign`, -1 and 255 are the same byte.
std::optional<std::uint64_t> bits_of(Quad value, const NumberFormat& format, bool either_sign) {
  if (format == kF64) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (format == kF32) {
    // Writers often give a float variable a double for its missing value.
    const auto rounded = static_cast<float>(value);
    if (rounded != value && (rounded == 0 || std::isinf(rounded))) return std::nullopt;
    return std::bit_cast<std::uint32_t>(rounded);
  }
  const Quad half = times_power_of_two(1, format.bits - 1);
  const bool is_signed = format.kind == NumberFormat::Kind::Signed;
  if (!(value >= (is_signed || either_sign ? -half : 0) && value < (is_signed ? half : 2 * half)))
    return std::nullopt;
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
  if (magnitude != value && magnitude != -value) return std::nullopt;
  return (value < 0 ? 0 - magnitude : magnitude) & (UINT64_MAX >> (64 - format.bits));
}

std::uint64_t default_fill(const NumberFormat& format) {
  if (format.is_float()) return bits_of(kDefaultRealFill, format, false).value();
  const std::uint64_t largest = UINT64_MAX >> (64 - format.bits);
  const std::uint64_t wide = format.size == 8 ? 1 : 0;
  return format.kind == NumberFormat::Kind::Signed ? largest / 2 + 2 + wide : largest - wide;
}

void add_fill(Quad value, bool either_sign, DataType& type) {
  if (type.number.is_float() && std::isnan(static_cast<double>(value))) {
    type.coding.nan_is_fill = true;
    return;
  }
  for (const Quad same : {value, value == 0 ? -value : value}) {
    std::vector<std::uint64_t>& fills = type.coding.fills;
    const std::optional<std::uint64_t> bits = bits_of(same, type.number, either_sign);
    if (bits && std::find(fills.begin(), fills.end(), *bits) == fills.end()) fills.push_back(*bits);
  }
}

double largest_unpacked(const Packing& packing) {
  return std::abs(packing.offset) +
         std::ldexp(std::abs(packing.scale), std::min<int>(packing.stored.bits, 32));
}

void add_packing(const FindAttribute& find, DataType& type) {
  Packing packing{type.number};
  bool packed = false;
  bool in_floats = true;
  for (const auto& [name, term] :
       {std::pair("scale_factor", &packing.scale), {"add_offset", &packing.offset}}) {
    const ArrayPtr attribute = find(name);
    const std::vector<Quad> numbers = numbers_of(attribute);
    // A term that is not finite would make every value NaN, and so equal to any other such array.
    if (numbers.size() != 1 || !std::isfinite(static_cast<double>(numbers[0]))) continue;
    *term = static_cast<double>(numbers[0]);
    packed = true;
    in_floats = in_floats && attribute->info().type.number == kF32;
  }
  // So would a scale that overflows. Idle terms could only lose digits.
  if (!std::isfinite(largest_unpacked(packing))) packing.scale = 1;
  const bool idle = packing.scale == 1 && packing.offset == 0 && (type.size == 8 || type.number.is_float());
  if (!packed || idle) return;
  const bool f32_serves =
      packing.scale == 0 || (std::abs(packing.scale) >= FLT_MIN && largest_unpacked(packing) < FLT_MAX &&
                             keeps_apart(packing, kF32));
  type.coding.packing = packing;
  // Beside an offset, the steps of the stored type may be far finer than those of its grid at the sum.
  if (packing.stored == kF32 && packing.offset == 0) type.coding.ulp_grid = kF32.grid();
  type.number = in_floats && type.size <= 2 && f32_serves ? kF32 : kF64;
}

}  // namespace

bool keeps_apart(const Packing& packing, const NumberFormat& format) {
  return std::abs(packing.scale) > std::ldexp(largest_unpacked(packing), 2 - format.grid().digits);
}

DataType with_conventions(const DataType& stored, const FindAttribute& find) {
  if (!is_netcdf_number(stored)) return stored;
  DataType type = stored;
  const std::string sign = text_of(find("_Unsigned"));
  const bool made_unsigned = !type.number.is_float() && (sign == "true" || sign == "True" || sign == "TRUE");
  if (made_unsigned) type.number.kind = NumberFormat::Kind::Unsigned;
  const std::vector<Quad> declared = numbers_of(find("_FillValue"));
  for (const Quad value : declared) add_fill(value, made_unsigned, type);
  for (const Quad value : numbers_of(find("missing_value"))) add_fill(value, made_unsigned, type);
  // Bytes use their whole range, so netCDF takes none for fill unless told to.
  if (declared.empty() && type.size > 1) type.coding.default_fill = default_fill(stored.number);
  add_packing(find, type);
  return type;
}

ArrayPtr unwritten_element(const DataType& stored, const FindAttribute& find) {
  std::string element(stored.size, '\0');
  auto* bytes = reinterpret_cast<std::byte*>(element.data());
  ArrayPtr declared = find("_FillValue");
  if (is_netcdf_number(stored)) {
    const std::vector<Quad> numbers = numbers_of(declared);
    const std::uint64_t bits = (numbers.empty() ? std::nullopt : bits_of(numbers[0], stored.number, true))
                                   .value_or(default_fill(stored.number));
    copy_numbers(1, stored.size, stored.big_endian, reinterpret_cast<const std::byte*>(&bits), 0, bytes, 0);
  } else if (declared && declared->info().count() == 1 && declared->info().type.size == stored.size &&
             declared->info().type.name() == stored.name() &&
             declared->info().type.has_pointers() == stored.has_pointers()) {
    return declared;
  }
  return held_array(stored, {}, std::move(element));
}

std::string text_of(const ArrayPtr& attribute) {
  if (!attribute || attribute->info().type.kind != Kind::String || attribute->info().count() != 1) return {};
  std::string storage;
  return std::string(
      text_in(attribute->info().type, attribute->reader(0)->read(whole(attribute->info().shape)), storage));
}

Axis coordinate_axis(std::string name, ArrayPtr values, const FindAttribute& find) {
  return {std::move(name), std::move(values), text_of(find("units")), text_of(find("calendar")),
          text_of(find("bounds"))};
}

bool spells_strings(const ArrayInfo& info, const std::vector<Axis>& axes) {
  constexpr std::uint64_t kMaxStringBytes = 1 << 20;
  return info.type.kind == Kind::String && info.type.size == 1 && !axes.empty() && !axes.back().values &&
         info.shape.back() > 0 && info.shape.back() <= kMaxStringBytes;
}

ArrayPtr as_strings(const ArrayPtr& letters) {
  ArrayInfo info = letters->info();
  const std::uint64_t width = info.shape.back();
  info.type = {.kind = Kind::String, .size = width, .text = DataType::Text::SpacePadded};
  info.shape.pop_back();
  if (!info.chunk.empty()) info.chunk.pop_back();
  const ArrayPtr strings =
      derived(std::move(info), {letters}, [width](Box box, const auto& inputs, Buffer& /*buffer*/) {
        box.start.push_back(0);
        box.extent.push_back(width);
        return inputs[0]->read(box);
      });
  return located(in_place_of(letters, strings), [letters](Shape index) {
    index.push_back(0);
    Location location = letters->locate(std::move(index));
    if (location.labels.size() >= location.index.size())
      location.labels.erase(location.labels.begin() + std::ssize(location.index) - 1);
    location.index.pop_back();
    return location;
  });
}

std::unique_ptr<Array> with_axes(const ArrayPtr& array, std::vector<Axis> axes) {
  return located(array, [axes = std::move(axes)](Shape index) {
    Location location{std::move(index)};
    for (std::size_t i = 0; axes.size() == location.index.size() && i < axes.size(); ++i)
      location.labels.push_back({axes[i], location.index[i]});
    return location;
  });
}

}  // namespace assay::netcdf
