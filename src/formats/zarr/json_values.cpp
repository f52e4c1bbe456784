#include "formats/zarr/json_values.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <functional>

#include "core/base64.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/npy/npy.hpp"
#include "formats/tree.hpp"

namespace assay::zarr {
namespace {

constexpr int kMaxJsonDepth = 64;

template <class Number>
std::string bytes_of(Number value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::optional<double> real_in(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (value == "NaN") return std::numeric_limits<double>::quiet_NaN();
  return value == "Infinity" ? HUGE_VAL : value == "-Infinity" ? std::optional(-HUGE_VAL) : std::nullopt;
}

/// Rounds to the nearest float of 16 bits, whose fraction has so many.
std::uint16_t narrow_bits(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const double infinity = std::ldexp(2 * bias + 1, fraction_bits);
  const int exponent = std::isfinite(value) && value != 0 ? std::max(std::ilogb(value), 1 - bias) : 1 - bias;
  const double steps = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)) +
                       std::ldexp(exponent + bias - 1, fraction_bits);
  const double bits =
      std::isnan(value) ? infinity + std::ldexp(1, fraction_bits - 1) : std::min(steps, infinity);
  return static_cast<std::uint16_t>(static_cast<unsigned>(bits) | (std::signbit(value) ? 0x8000U : 0U));
}

/// Little-endian. Empty if the value is none of that format.
std::string number_bytes(const Json& value, const NumberFormat& format) {
  if (const std::string text = value.is_string() ? value.get<std::string>() : "";
      text.starts_with("0x") && format.size <= 8) {
    std::uint64_t bits = 0;
    return std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16).ptr ==
                   text.data() + text.size()
               ? bytes_of(bits).substr(0, format.size)
               : "";
  }
  const std::optional<double> real =
      value.is_boolean() ? std::optional(value.get<bool>() ? 1.0 : 0.0) : real_in(value);
  if (!real) return "";
  if (format == kF64) return bytes_of(*real);
  if (format == kF32) return bytes_of(static_cast<float>(*real));
  if (format.is_float())
    return format.size == 2 ? bytes_of(narrow_bits(*real, format.grid().digits - 1)) : "";
  if (value.is_number_integer()) return bytes_of(value.get<std::uint64_t>()).substr(0, format.size);
  return *real == std::floor(*real) && std::abs(*real) < 0x1p63
             ? bytes_of(static_cast<std::int64_t>(*real)).substr(0, format.size)
             : "";
}

std::string utf32_of(std::string_view text) {
  std::string wide;
  for (std::size_t i = 0; i < text.size();) {
    const int length = std::countl_one(static_cast<unsigned char>(text[i]));
    auto code = static_cast<std::uint32_t>(text[i++] & 0x7F >> length);
    for (int more = 1; more < length && i < text.size(); ++more)
      code = code << 6 | static_cast<std::uint32_t>(text[i++] & 0x3F);
    wide += bytes_of(code);
  }
  return wide;
}

std::string as_python(const Json& value, bool is_tuple) {
  if (!value.is_array()) return value.dump();
  std::string text;
  for (std::size_t i = 0; i < value.size(); ++i) text += as_python(value[i], !is_tuple || i == 2) + ",";
  return is_tuple ? "(" + text + ")" : "[" + text + "]";
}

ArrayPtr held_strings(const Json& list) {
  std::size_t width = 1;
  for (const Json& item : list) width = std::max(width, item.get_ref<const std::string&>().size());
  if (width * list.size() > 64 << 20) return held_text(list.dump());
  std::string bytes;
  for (const Json& item : list) bytes += item.get<std::string>().append(width, '\0').substr(0, width);
  return held_array({.kind = DataType::Kind::String, .size = width}, {list.size()}, bytes);
}

}  // namespace

Json parse_json(std::string_view text) {
  std::string quoted;
  bool in_string = false;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    const std::size_t length = in_string                       ? 0
                               : rest.starts_with("NaN")       ? 3
                               : rest.starts_with("Infinity")  ? 8
                               : rest.starts_with("-Infinity") ? 9
                                                               : 0;
    if (length > 0 || (in_string && text[i] == '\\')) {
      quoted += length > 0 ? fmt::format("\"{}\"", rest.substr(0, length)) : std::string(rest.substr(0, 2));
      i += length > 0 ? length - 1 : 1;
      continue;
    }
    in_string = in_string != (text[i] == '"');
    if (!in_string) depth += text[i] == '[' || text[i] == '{' ? 1 : text[i] == ']' || text[i] == '}' ? -1 : 0;
    if (depth > kMaxJsonDepth) fail("its JSON is nested deeper than the limit of {}", kMaxJsonDepth);
    quoted += text[i];
  }
  return Json::parse(quoted);
}

std::string name_of(const Json& extension) {
  return (extension.is_object() ? extension.at("name") : extension).get<std::string>();
}

Json configuration_of(const Json& extension) {
  return extension.is_object() ? extension.value("configuration", Json::object()) : Json::object();
}

DataType version_2_type(const Json& dtype) {
  return npy::parse_header(
             fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ()}}", as_python(dtype, false)),
             /*utf8=*/true)
      .type;
}

DataType version_3_type(const Json& data_type, bool big_endian) {
  static const std::map<std::string, std::string> codes{
      {"bool", "b1"},    {"int8", "i1"},    {"int16", "i2"},     {"int32", "i4"},      {"int64", "i8"},
      {"uint8", "u1"},   {"uint16", "u2"},  {"uint32", "u4"},    {"uint64", "u8"},     {"float16", "f2"},
      {"float32", "f4"}, {"float64", "f8"}, {"complex64", "c8"}, {"complex128", "c16"}};
  const std::string name = name_of(data_type);
  const Json settings = configuration_of(data_type);
  const auto type = [&](const std::string& code) { return version_2_type((big_endian ? ">" : "<") + code); };
  if (codes.contains(name)) return type(codes.at(name));
  if (name == "bfloat16") return number_type(kBF16, big_endian);
  if (name == "fixed_length_utf32")
    return type(fmt::format("U{}", settings.at("length_bytes").get<std::uint64_t>() / 4));
  if (name == "null_terminated_bytes" || name == "raw_bytes")
    return type(
        fmt::format("{}{}", name[0] == 'n' ? 'S' : 'V', settings.at("length_bytes").get<std::uint64_t>()));
  if (name != "numpy.datetime64" && name != "numpy.timedelta64")
    fail("has the data type \"{}\", which Assay does not know", printable(name, 80));
  const auto scale = settings.value<std::uint64_t>("scale_factor", 1);
  return type(fmt::format("{}8[{}{}]", name == "numpy.datetime64" ? 'M' : 'm',
                          scale == 1 ? "" : std::to_string(scale), settings.at("unit").get<std::string>()));
}

std::string element_of(const Json& value, const DataType& type) {
  using Kind = DataType::Kind;
  std::string bytes;
  std::size_t word = type.size;
  if (value.is_null() || value == 0 || (value.is_string() && value.get_ref<const std::string&>().empty())) {
    bytes.resize(type.size);
    if (!value.is_number_float()) return bytes;
  }
  if (type.kind == Kind::Time) {
    bytes = number_bytes(value == "NaT" ? Json(INT64_MIN) : value, integer_format(true, 8));
  } else if (type.kind == Kind::Complex) {
    bytes = number_bytes(value.is_array() ? value.at(0) : value, type.number) +
            number_bytes(value.is_array() ? value.at(1) : Json(0), type.number);
    word = type.number.size;
  } else if (type.kind == Kind::Number || type.kind == Kind::Bool) {
    bytes = number_bytes(value, type.number);
  } else if (value.is_string()) {
    word = type.kind == Kind::String && type.text == DataType::Text::Utf32 ? 4 : 1;
    word == 4 ? static_cast<void>(bytes = utf32_of(value.get<std::string>()))
              : Base64Decoder().add(value.get<std::string>(), bytes);
    if (type.kind == Kind::String) bytes.resize(std::max(bytes.size(), type.size));
  }
  if (bytes.size() != type.size) fail("its fill_value {} is no {}", printable(value.dump(), 80), type.name());
  for (auto first = bytes.begin(); type.big_endian && first != bytes.end();
       first += static_cast<std::ptrdiff_t>(word))
    std::reverse(first, first + static_cast<std::ptrdiff_t>(word));
  return bytes;
}

ArrayPtr attribute_of(const Json& value) {
  const Json list = value.is_array() ? value : Json::array({value});
  const auto all = [&](auto test) { return !list.empty() && std::all_of(list.begin(), list.end(), test); };
  const auto is_signed = [](const Json& item) {
    return item.is_number_integer() && (!item.is_number_unsigned() || item.get<std::uint64_t>() <= INT64_MAX);
  };
  const auto is_real = [](const Json& item) {
    return real_in(item) && (!item.is_number_integer() || std::abs(item.get<double>()) < 0x1p53);
  };
  const std::optional<ElementType> type = all(std::mem_fn(&Json::is_boolean))           ? ElementType::Bool
                                          : all(is_signed)                              ? ElementType::I64
                                          : all(std::mem_fn(&Json::is_number_unsigned)) ? ElementType::U64
                                          : all(is_real) ? std::optional(ElementType::F64)
                                                         : std::nullopt;
  if (!type && value.is_string()) return held_text(value.get<std::string>());
  if (!type) return all(std::mem_fn(&Json::is_string)) ? held_strings(list) : held_text(value.dump());
  DataType inferred = data_type_of(*type);
  std::string bytes;
  for (const Json& item : list) bytes += element_of(item, inferred);
  inferred.is_inferred = true;
  return held_array(inferred, value.is_array() ? Shape{list.size()} : Shape(), bytes);
}

}  // namespace assay::zarr
