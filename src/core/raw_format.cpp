#include "core/raw_format.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

std::vector<std::string> split_at_commas(std::string text) {
  std::erase(text, ' ');
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == ',') {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && rest == text.end() ? std::optional(number) : std::nullopt;
}

DataType simple_type(const std::string& name, bool big_endian) {
  if (name == "bytes") return opaque_type(1, "");
  std::vector<DataType> known;
  for (const NumberFormat& format : {kF16, kBF16, kF32, kF64, kF80, kF128})
    known.push_back(number_type(format, big_endian));
  for (const NumberFormat& part : {kF32, kF64}) known.push_back(complex_type(part, big_endian));
  for (const bool is_signed : {true, false}) {
    for (const std::size_t size : {1U, 2U, 4U, 8U})
      known.push_back(number_type(integer_format(is_signed, size), big_endian));
  }
  known.push_back(bool_type());
  std::string names;
  for (const DataType& type : known) {
    if (type.name() == name) return type;
    names += type.name() + " ";
  }
  fail("\"{}\" is not a type; the types are {}and bytes", printable(name, 80), names);
}

/// Members are named by their position, from 1.
DataType type_from(const std::string& text, bool big_endian) {
  std::vector<DataType> members;
  std::size_t size = 0;
  for (const std::string& part : split_at_commas(text)) {
    const std::size_t bracket = part.ends_with(']') ? part.find('[') : std::string::npos;
    DataType member = simple_type(part.substr(0, bracket), big_endian);
    if (bracket != std::string::npos) {
      const std::int64_t length =
          whole_number(part.substr(bracket + 1, part.size() - bracket - 2)).value_or(0);
      if (length < 1 || length > INT32_MAX) fail("the length in \"{}\" must be from 1 to 2^31", part);
      member = array_type(std::move(member), {static_cast<std::uint64_t>(length)});
    }
    if (text.find(',') == std::string::npos) return member;
    member.member_name = std::to_string(members.size() + 1);
    member.member_offset = size;
    size += member.size;
    members.push_back(std::move(member));
  }
  return compound_type(std::move(members), size);
}

std::size_t choice(const std::string& text, const std::vector<std::string_view>& words) {
  const auto found = std::find(words.begin(), words.end(), text);
  if (found == words.end()) fail("\"{}\" is not {}", printable(text, 80), fmt::join(words, " or "));
  return static_cast<std::size_t>(found - words.begin());
}

}  // namespace

void set_from_text(RawFormat& format, std::string_view key, const std::string& text) {
  if (key == "type") {
    if (text.empty()) fail("the type is empty");
    format.type = text;
  } else if (key == "byte_order") {
    format.big_endian = choice(text, {"little", "big"}) == 1;
  } else if (key == "order") {
    format.column_major = choice(text, {"C", "F"}) == 1;
  } else if (key == "records") {
    format.records = static_cast<RawFormat::Records>(choice(text, {"each", "joined", "none"}));
  } else {
    format.shape.emplace();
    for (const std::string& part : split_at_commas(text)) {
      const std::optional<std::int64_t> length = whole_number(part);
      if (!length) fail("\"{}\" is not a shape such as 64,128 or -1,3", printable(text, 80));
      format.shape->push_back(*length);
    }
  }
  validate(format);
}

void validate(const RawFormat& format) {
  if (!format.type.empty()) type_from(format.type, false);
  if (!format.shape) return;
  const std::vector<std::int64_t>& shape = *format.shape;
  if (std::count(shape.begin(), shape.end(), -1) > 1 ||
      std::any_of(shape.begin(), shape.end(), [](std::int64_t length) { return length < -1 || length == 0; }))
    fail("the lengths in the shape [{}] must be positive, but for one that may be -1", fmt::join(shape, ","));
}

void override_with(RawFormat& format, const RawFormat& stronger) {
  if (!stronger.type.empty()) format.type = stronger.type;
  if (stronger.shape) format.shape = stronger.shape;
  if (stronger.big_endian) format.big_endian = stronger.big_endian;
  if (stronger.column_major) format.column_major = stronger.column_major;
  if (stronger.offset) format.offset = stronger.offset;
  if (stronger.records) format.records = stronger.records;
}

bool has_settings(const RawFormat& format) { return !format.type.empty() || format.records; }

ArrayInfo raw_array_info(const RawFormat& format, std::uint64_t size_bytes, bool big_endian) {
  const std::uint64_t offset = format.offset.value_or(0);
  if (offset > 0 && offset >= size_bytes)
    fail("has {}, which leaves nothing after the offset of {}", counted(size_bytes, "byte"),
         with_commas(offset));
  const std::uint64_t present = size_bytes - offset;
  const std::vector<std::int64_t> given = format.shape.value_or(std::vector<std::int64_t>{-1});
  ArrayInfo info{type_from(format.type, format.big_endian.value_or(big_endian))};
  for (const std::int64_t length : given) info.shape.push_back(static_cast<std::uint64_t>(std::abs(length)));
  const std::uint64_t unit = byte_count(info.shape, info.type.size);
  const auto open = static_cast<std::size_t>(std::find(given.begin(), given.end(), -1) - given.begin());
  if (open < given.size() ? present % unit != 0 : present != unit) {
    fail("has {}{}, and {}{} needs {}{}", counted(present, "byte"), offset > 0 ? " after the offset" : "",
         info.type.name(), format.shape ? fmt::format("[{}]", fmt::join(given, ",")) : "",
         open < given.size() ? "a multiple of " : "", with_commas(unit));
  }
  if (open < given.size()) info.shape[open] = present / unit;
  if (format.column_major.value_or(false)) info.order = StorageOrder::ColumnMajor;
  return info;
}

}  // namespace assay
