#include "core/data_type.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

bool name_a_complex_number(const DataType& real, const DataType& imaginary) {
  const std::string names = lower_case(real.member_name + "," + imaginary.member_name);
  return names == "r,i" || names == "re,im" || names == "real,imag" || names == "real,imaginary";
}

template <class Word, class Reverse>
void copy_words(std::size_t count, const std::byte* from, std::size_t from_stride, std::byte* to,
                std::size_t to_stride, bool swap, Reverse reverse) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto word = load<Word>(from + i * from_stride);
    const Word result = swap ? reverse(word) : word;
    std::memcpy(to + i * to_stride, &result, sizeof result);
  }
}

std::string_view without_trailing(std::string_view text, std::string_view padding) {
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

}  // namespace

bool DataType::has_pointers() const {
  return kind == Kind::Sequence || kind == Kind::Reference ||
         (kind == Kind::String && text == Text::Pointer) ||
         std::any_of(children.begin(), children.end(),
                     [](const DataType& child) { return child.has_pointers(); });
}

std::string DataType::name() const {
  std::vector<std::string> parts;
  switch (kind) {
    case Kind::Number: return number.name();
    case Kind::Complex:
      return number == kF32 ? "c64" : number == kF64 ? "c128" : "complex<" + number.name() + ">";
    case Kind::Bool: return "bool";
    case Kind::Bitfield: return fmt::format("bits{}", 8 * size);
    case Kind::Time: return (tag[0] == 'M' ? "datetime64" : "timedelta64") + tag.substr(2);
    case Kind::String: return "string";
    case Kind::Reference: return "reference";
    case Kind::Opaque:
      if (tag.starts_with('\0')) return tag.substr(1);  // All that a fingerprint has of a type is its name.
      return tag.empty() ? fmt::format("opaque{}", size) : fmt::format("opaque{}({})", size, tag);
    case Kind::Array: return fmt::format("{}[{}]", children[0].name(), fmt::join(shape, ","));
    case Kind::Sequence: return "vlen<" + children[0].name() + ">";
    case Kind::Enum:
      for (const auto& entry : enum_names) parts.push_back(entry.second);
      return fmt::format("enum{{{}}}", fmt::join(parts, ", "));
    case Kind::Compound:
      for (const DataType& member : children) parts.push_back(member.member_name + ": " + member.name());
      return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }
  return {};
}

DataType number_type(const NumberFormat& format, bool big_endian) {
  return {.kind = DataType::Kind::Number,
          .size = format.size,
          .number = format,
          .big_endian = big_endian && format.size > 1};
}

DataType complex_type(const NumberFormat& part, bool big_endian) {
  return {.kind = DataType::Kind::Complex,
          .size = std::size_t{2} * part.size,
          .number = part,
          .big_endian = big_endian,
          .imaginary_offset = part.size};
}

DataType bool_type() {
  return {.kind = DataType::Kind::Bool,
          .size = 1,
          .number = integer_format(false, 1),
          .enum_names = {{WideInteger{0}, "FALSE"}, {WideInteger{1}, "TRUE"}}};
}

DataType opaque_type(std::size_t size, std::string tag) {
  for (const std::string_view prefix : {"NUMPY:<M8", "NUMPY:>M8", "NUMPY:<m8", "NUMPY:>m8"}) {
    if (size != 8 || !tag.starts_with(prefix)) continue;
    return {.kind = DataType::Kind::Time,
            .size = size,
            .number = integer_format(true, size),
            .big_endian = tag[6] == '>',
            .tag = tag.substr(7)};
  }
  return {.kind = DataType::Kind::Opaque, .size = size, .tag = std::move(tag)};
}

DataType array_type(DataType element, Shape shape) {
  const std::size_t size = byte_count(shape, element.size);
  DataType type{.kind = DataType::Kind::Array, .size = size, .shape = std::move(shape)};
  type.children.push_back(std::move(element));
  return type;
}

DataType compound_type(std::vector<DataType> members, std::size_t size) {
  std::vector<std::string_view> names;
  for (const DataType& member : members) {
    if (member.member_offset > size || member.size > size - member.member_offset) {
      fail("the member \"{}\" lies outside its compound", member.member_name);
    }
    names.push_back(member.member_name);
  }
  std::sort(names.begin(), names.end());
  if (const auto twin = std::adjacent_find(names.begin(), names.end()); twin != names.end()) {
    fail("a compound has two members named \"{}\"", *twin);
  }
  for (std::size_t first = 0; members.size() == 2 && first < 2; ++first) {
    const DataType& real = members[first];
    const DataType& imaginary = members[1 - first];
    if (real.kind == DataType::Kind::Number && imaginary.kind == real.kind && real.number.is_float() &&
        real.number == imaginary.number && real.big_endian == imaginary.big_endian &&
        name_a_complex_number(real, imaginary)) {
      DataType type = complex_type(real.number, real.big_endian);
      type.size = size;
      type.real_offset = real.member_offset;
      type.imaginary_offset = imaginary.member_offset;
      return type;
    }
  }
  return {.kind = DataType::Kind::Compound, .size = size, .children = std::move(members)};
}

DataType data_type_of(ElementType type) {
  switch (type) {
    case ElementType::Bool: return bool_type();
    case ElementType::I8: return number_type(integer_format(true, 1));
    case ElementType::I16: return number_type(integer_format(true, 2));
    case ElementType::I32: return number_type(integer_format(true, 4));
    case ElementType::I64: return number_type(integer_format(true, 8));
    case ElementType::U8: return number_type(integer_format(false, 1));
    case ElementType::U16: return number_type(integer_format(false, 2));
    case ElementType::U32: return number_type(integer_format(false, 4));
    case ElementType::U64: return number_type(integer_format(false, 8));
    case ElementType::F16: return number_type(kF16);
    case ElementType::BF16: return number_type(kBF16);
    case ElementType::F32: return number_type(kF32);
    case ElementType::F64: return number_type(kF64);
    case ElementType::LongDouble: return number_type(kLongDouble);
    case ElementType::ComplexF32: return complex_type(kF32);
    case ElementType::ComplexF64: return complex_type(kF64);
    case ElementType::ComplexLongDouble: return complex_type(kLongDouble);
  }
  fail("{} is not an element type", static_cast<int>(type));
}

void copy_numbers(std::size_t count, std::size_t size, bool swap, const std::byte* from,
                  std::size_t from_stride, std::byte* to, std::size_t to_stride) {
  switch (size) {
    case 2:
      return copy_words<std::uint16_t>(count, from, from_stride, to, to_stride, swap,
                                       [](std::uint16_t word) { return __builtin_bswap16(word); });
    case 4:
      return copy_words<std::uint32_t>(count, from, from_stride, to, to_stride, swap,
                                       [](std::uint32_t word) { return __builtin_bswap32(word); });
    case 8:
      return copy_words<std::uint64_t>(count, from, from_stride, to, to_stride, swap,
                                       [](std::uint64_t word) { return __builtin_bswap64(word); });
    default:
      for (std::size_t i = 0; i < count; ++i) {
        std::byte* number = to + i * to_stride;
        std::memcpy(number, from + i * from_stride, size);
        if (swap) std::reverse(number, number + size);
      }
  }
}

WideInteger integer_in(const DataType& type, const std::byte* element) {
  std::array<std::byte, sizeof(U128)> bytes{};
  copy_numbers(1, type.number.size, type.big_endian, element, 0, bytes.data(), 0);
  return decode_integer(type.number, bytes.data());
}

std::string_view text_in(const DataType& type, const std::byte* element, std::string& storage) {
  using namespace std::string_view_literals;
  const std::string_view fixed(reinterpret_cast<const char*>(element), type.size);
  switch (type.text) {
    case DataType::Text::NullTerminated: return fixed.substr(0, fixed.find('\0'));
    case DataType::Text::NullPadded: return without_trailing(fixed, "\0"sv);
    case DataType::Text::SpacePadded: return without_trailing(fixed, " \0"sv);
    case DataType::Text::Pointer: {
      const auto* text = load<const char*>(element);
      return text == nullptr ? ""sv : text;
    }
    case DataType::Text::Utf32:
      storage.clear();
      for (std::size_t offset = 0; offset < type.size; offset += 4) {
        const auto code = load<std::uint32_t>(element + offset);
        append_utf8(storage, type.big_endian ? __builtin_bswap32(code) : code);
      }
      return without_trailing(storage, "\0"sv);
  }
  return {};
}

}  // namespace assay
