#include "elements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rule.hpp"
#include "types.hpp"

namespace assay::cli::h5diff {
namespace {

using Kind = DataType::Kind;

/// Past the end of a narrower bitfield, bytes are 0.
unsigned byte_at(const DataType& type, const std::byte* element, std::size_t i) {
  if (type.kind == Kind::Opaque) return std::to_integer<unsigned>(element[i]);
  const WideInteger value = integer_in(type, element);
  return static_cast<std::uint8_t>((value.negative ? -value.magnitude : value.magnitude) >> (8 * i));
}

}  // namespace

std::uint64_t Elements::differences(const Pair<const std::byte*>& elements) const {
  return in_node(pairing_.roots().at(0), elements);
}

std::uint64_t Elements::in_node(const Node& node, const Data& data) const {
  switch (node.reference->kind) {
    case Kind::Number: return in_numbers(pairing_.fields()[node.field], data);
    case Kind::Bool:
    case Kind::Enum: return in_enums(node, data);
    case Kind::String:
    case Kind::Reference: return in_text(node, data);
    case Kind::Bitfield:
    case Kind::Time:
    case Kind::Opaque: return in_bytes(node, data);
    case Kind::Array: return in_items(node.children.at(0), data, element_count(node.reference->shape));
    case Kind::Sequence: return in_sequences(node, data);
    case Kind::Complex: throw std::logic_error("a complex type was not split into its parts");
    case Kind::Compound: break;
  }
  std::uint64_t found = 0;
  for (const Node& member : node.children)
    found += in_node(member,
                     {data[0] + member.reference->member_offset, data[1] + member.candidate->member_offset});
  return found;
}

std::uint64_t Elements::in_items(const Node& item, const Data& data, std::uint64_t count) const {
  std::uint64_t found = 0;
  for (std::uint64_t i = 0; i < count; ++i)
    found += in_node(item, {data[0] + i * item.reference->size, data[1] + i * item.candidate->size});
  return found;
}

std::uint64_t Elements::in_sequences(const Node& node, const Data& data) const {
  const auto first = load<Sequence>(data[0]);
  const auto second = load<Sequence>(data[1]);
  if (first.length == second.length)
    return in_items(node.children.at(0), {first.data, second.data}, first.length);
  if (table_ != nullptr)
    table_->add_words(fmt::format("length {}", first.length), fmt::format("length {}", second.length));
  return 1;
}

std::uint64_t Elements::in_numbers(const Field& field, const Data& data) const {
  const DataType& first = *field.reference;
  const DataType& second = *field.candidate;
  const bool same_bytes = first.number == second.number && first.big_endian == second.big_endian &&
                          std::memcmp(data[0], data[1], first.size) == 0;
  if (same_bytes || !numbers_differ(options_, field, data[0], data[1])) return 0;
  if (table_ != nullptr)
    table_->add_numbers(real_in(first, data[0]), real_in(second, data[1]), !first.number.is_float());
  return 1;
}

std::uint64_t Elements::in_enums(const Node& node, const Data& data) const {
  const Pair<std::string> names{enum_name(*node.reference, data[0]), enum_name(*node.candidate, data[1])};
  if (names[0] == names[1] && integer_in(*node.reference, data[0]) == integer_in(*node.candidate, data[1]))
    return 0;
  const auto shown = [](const std::string& name) { return name.empty() ? "**INVALID VALUE**" : name; };
  if (table_ != nullptr) table_->add_words(shown(names[0]), shown(names[1]));
  return 1;
}

std::uint64_t Elements::in_text(const Node& node, const Data& data) const {
  Pair<std::string> storage;
  const std::string_view first = text_in(*node.reference, data[0], storage[0]);
  const std::string_view second = text_in(*node.candidate, data[1], storage[1]);
  if (node.reference->kind == Kind::Reference) {
    const std::uint64_t found = follow_({std::string(first), std::string(second)});
    if (found > 0 && table_ != nullptr)
      table_->add_words(first.empty() ? "NULL" : first, second.empty() ? "NULL" : second);
    return found;
  }
  if (first == second) return 0;

  // Where strings end at a null, the longer one's tail counts once.
  const bool padded = node.reference->text == DataType::Text::NullPadded;
  const std::size_t common = std::min(first.size(), second.size());
  std::uint64_t found = !padded && first.size() != second.size() ? 1 : 0;
  for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    const char one = i < first.size() ? first[i] : '\0';
    const char other = i < second.size() ? second[i] : '\0';
    if (one == other) continue;
    if (padded || i < common) ++found;
    if (table_ != nullptr) table_->add_characters(one, other, i);
  }
  return found;
}

std::uint64_t Elements::in_bytes(const Node& node, const Data& data) const {
  std::uint64_t found = 0;
  for (std::size_t i = 0; i < std::max(node.reference->size, node.candidate->size); ++i) {
    const unsigned first = byte_at(*node.reference, data[0], i);
    const unsigned second = byte_at(*node.candidate, data[1], i);
    if (first == second) continue;
    ++found;
    if (table_ != nullptr) table_->add_numbers(first, second, /*integers=*/true);
  }
  return found;
}

}  // namespace assay::cli::h5diff
