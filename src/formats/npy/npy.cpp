#include "formats/npy/npy.hpp"

#include <charconv>
#include <optional>

#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/text.hpp"
#include "formats/npy/literal.hpp"
#include "formats/tree.hpp"

namespace assay::npy {
namespace {

using Kind = DataType::Kind;

constexpr std::size_t kMaxHeaderBytes = 1 << 20;
constexpr std::size_t kMaxElementBytes = std::size_t{1} << 31;

const Literal& expect(const Literal& literal, Literal::Kind kind, std::string_view what) {
  if (literal.kind != kind) fail("its .npy header has a malformed {}", what);
  return literal;
}

Shape shape_from(const Literal& literal) {
  if (literal.kind == Literal::Kind::Number) return {literal.number};
  Shape shape;
  for (const Literal& length : expect(literal, Literal::Kind::List, "shape").items) {
    shape.push_back(expect(length, Literal::Kind::Number, "shape").number);
  }
  return shape;
}

/// A header does not say which long double it means, so it is this machine's, as in NumPy.
std::optional<NumberFormat> float_of_size(std::size_t size) {
  for (const NumberFormat& format : {kF16, kF32, kF64, kLongDouble, float_format(12, 15, 64, true)}) {
    if (format.size == size) return format;
  }
  return std::nullopt;
}

/// From a string such as "<f8" or "|S12".
DataType simple_type(const std::string& descr) {
  std::string_view rest = descr;
  const bool big_endian = rest.starts_with('>');
  if (rest.find_first_of("<>|=") == 0) rest.remove_prefix(1);
  if (rest.starts_with('O')) fail("it holds pickled Python objects, which Assay never loads");
  std::size_t size = 0;
  const char* end = rest.data() + rest.size();
  const char* after_size = rest.size() < 2 ? nullptr : std::from_chars(rest.data() + 1, end, size).ptr;
  const char code = after_size == nullptr || size > kMaxElementBytes ? '?' : rest[0];

  if ((code == 'M' || code == 'm') && size == 8) return opaque_type(size, "NUMPY:" + descr);
  if (after_size == end) {
    if (code == 'b' && size == 1) return bool_type();
    if ((code == 'i' || code == 'u') && size <= 8 && std::has_single_bit(size))
      return number_type(integer_format(code == 'i', size), big_endian);
    if (const auto format = float_of_size(size); code == 'f' && format)
      return number_type(*format, big_endian);
    if (const auto part = float_of_size(size / 2); code == 'c' && size % 2 == 0 && part)
      return complex_type(*part, big_endian);
    if (code == 'S' || code == 'a') return {.kind = Kind::String, .size = size};
    if (code == 'U')
      return {
          .kind = Kind::String, .size = 4 * size, .big_endian = big_endian, .text = DataType::Text::Utf32};
    if (code == 'V') return {.kind = Kind::Opaque, .size = size};
  }
  fail("its element type \"{}\" is not one that Assay knows", descr);
}

DataType type_from(const Literal& descr) {
  if (descr.kind == Literal::Kind::Text) return simple_type(descr.text);
  std::vector<DataType> members;
  std::size_t offset = 0;
  for (const Literal& field : expect(descr, Literal::Kind::List, "type").items) {
    const std::vector<Literal>& parts = expect(field, Literal::Kind::List, "field").items;
    if (parts.size() != 2 && parts.size() != 3) fail("its .npy header has a malformed field");
    DataType member = type_from(parts[1]);
    if (parts.size() == 3) member = array_type(std::move(member), shape_from(parts[2]));
    const Literal& name =
        parts[0].items.empty() ? parts[0] : parts[0].items.back();  // After a title, if any.
    member.member_name = expect(name, Literal::Kind::Text, "field name").text;
    member.member_offset = offset;
    offset += member.size;
    if (offset > kMaxElementBytes)
      fail("its elements are larger than the limit of {}", size_text(kMaxElementBytes));
    const bool padding = member.member_name.empty() && member.kind == Kind::Opaque;
    if (!padding) members.push_back(std::move(member));
  }
  return compound_type(std::move(members), offset);
}

const Literal& entry(const Literal& dictionary, std::string_view key) {
  for (std::size_t i = 0; i < dictionary.items.size(); i += 2) {
    if (dictionary.items[i].text == key) return dictionary.items[i + 1];
  }
  fail("its .npy header has no \"{}\"", key);
}

}  // namespace

ArrayInfo read_header(const std::function<std::string(std::size_t)>& read_start, std::uint64_t size_bytes) {
  const std::string start = read_start(kMagic.size() + 6).erase(0, kMagic.size());
  if (start.size() < 6) fail("is truncated: it ends inside its .npy header");
  const int version = static_cast<unsigned char>(start[0]);
  if (version < 1 || version > 3) fail("is in .npy format {}, and Assay reads 1 to 3", version);
  const auto* length = reinterpret_cast<const std::byte*>(start.data()) + 2;
  const std::size_t header_bytes = version == 1 ? load<std::uint16_t>(length) : load<std::uint32_t>(length);
  const std::uint64_t header_start = kMagic.size() + (version == 1 ? 4 : 6);
  if (header_bytes > kMaxHeaderBytes)
    fail("its .npy header has {}, and the limit is {}", size_text(header_bytes), size_text(kMaxHeaderBytes));
  const std::string header = read_start(header_start + header_bytes).erase(0, header_start);
  if (header.size() < header_bytes) fail("is truncated: it ends inside its .npy header");

  ArrayInfo info = parse_header(header, version == 3);
  const std::uint64_t needed = byte_count(info.shape, info.type.size);
  const std::uint64_t present = size_bytes - header_start - header_bytes;
  if (present < needed)
    fail("is truncated: its array needs {} bytes, and it has {}", with_commas(needed), with_commas(present));
  if (present > needed) {
    fail("has {} after its array; if several were saved to it, give each its own file",
         counted(present - needed, "byte"));
  }
  return info;
}

bool recognises(const File& file) { return file.read_text(0, kMagic.size()) == kMagic; }

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  const ArrayInfo info =
      read_header([&](std::size_t size) { return file->read_text(0, size); }, file->size());
  const std::uint64_t size_bytes = byte_count(info.shape, info.type.size);
  return source_of(
      {std::make_shared<FlatArray>(info, std::vector<Segment>{{file, file->size() - size_bytes, size_bytes}}),
       (info.order == StorageOrder::ColumnMajor ? "Fortran order, " : "C order, ") + size_text(size_bytes)},
      file->path());
}

ArrayInfo parse_header(std::string_view header, bool utf8) {
  const Literal dictionary = parse_literal(header, utf8);
  expect(dictionary, Literal::Kind::Dictionary, "dictionary");
  ArrayInfo info{type_from(entry(dictionary, "descr")), shape_from(entry(dictionary, "shape"))};
  if (info.type.size == 0 && info.count() > 0)
    fail("its elements have no bytes, so there is nothing to compare");
  if (expect(entry(dictionary, "fortran_order"), Literal::Kind::Boolean, "fortran_order").number != 0)
    info.order = StorageOrder::ColumnMajor;
  return info;
}

}  // namespace assay::npy
