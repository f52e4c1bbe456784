#include "types.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/type_pairing.hpp"

namespace assay::cli::h5diff {
namespace {

using Kind = DataType::Kind;

const char* class_of(const DataType& type) {
  switch (type.kind) {
    case Kind::Number: return type.number.is_float() ? "H5T_FLOAT" : "H5T_INTEGER";
    case Kind::Complex:
    case Kind::Compound: return "H5T_COMPOUND";
    case Kind::Bool:
    case Kind::Enum: return "H5T_ENUM";
    case Kind::Bitfield: return "H5T_BITFIELD";
    case Kind::Time:
    case Kind::Opaque: return "H5T_OPAQUE";
    case Kind::String: return "H5T_STRING";
    case Kind::Reference: return "H5T_REFERENCE";
    case Kind::Array: return "H5T_ARRAY";
    case Kind::Sequence: return "H5T_VLEN";
  }
  return "";
}

bool same_class(const DataType& first, const DataType& second) {
  return std::string_view(class_of(first)) == class_of(second);
}

/// Whether every value has a counterpart of its own class.
bool pair_up(const DataType& first, const DataType& second) {
  const TypePairing pairing(first, second);
  return pairing.complete() && std::ranges::all_of(pairing.fields(), [](const Field& field) {
           return same_class(*field.reference, *field.candidate);
         });
}

void split_complex(DataType& type) {
  if (type.kind != Kind::Complex) return;
  type.children.assign(2, number_type(type.number, type.big_endian));
  type.children[0].member_name = "r";
  type.children[0].member_offset = type.real_offset;
  type.children[1].member_name = "i";
  type.children[1].member_offset = type.imaginary_offset;
  std::ranges::sort(type.children, {}, &DataType::member_offset);
  type.kind = Kind::Compound;
}

void adapt(DataType& first, DataType& second);

/// h5diff pairs members by position, and Assay by name. Where the two disagree, both pairs are compared.
void adapt_members(std::vector<DataType>& first, std::vector<DataType>& second) {
  std::vector<Pair<DataType>> by_position;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (first[i].member_name != second[i].member_name) by_position.push_back({first[i], second[i]});
  }
  for (DataType& member : first) {
    const auto other = std::ranges::find(second, member.member_name, &DataType::member_name);
    if (other != second.end()) adapt(member, *other);
  }
  for (auto& [one, other] : by_position) {
    adapt(one, other);
    if (!pair_up(one, other)) continue;
    one.member_name = other.member_name = one.member_name + '\0';  // No stored name holds a null.
    first.push_back(std::move(one));
    second.push_back(std::move(other));
  }
}

void adapt(DataType& first, DataType& second) {
  using Text = DataType::Text;
  const bool keeps_spaces = first.text != Text::Pointer && second.text != Text::Pointer &&
                            (first.text != second.text || first.size == second.size);
  for (DataType* type : {&first, &second}) {
    split_complex(*type);
    for (auto& [number, name] : type->enum_names)
      name = fmt::format("{}{}:{}", number.negative ? "-" : "", number.magnitude, name);
    if (keeps_spaces && type->text == Text::SpacePadded) type->text = Text::NullPadded;
  }
  if (first.kind != second.kind) return;
  if (first.kind == Kind::Compound) return adapt_members(first.children, second.children);
  if (!first.children.empty()) adapt(first.children[0], second.children[0]);
}

void sort_members(DataType& type) {
  std::ranges::sort(type.children, {}, &DataType::member_name);
  for (DataType& child : type.children) sort_members(child);
}

}  // namespace

Pair<std::string> why_not_comparable(const ArrayInfo& first, const ArrayInfo& second) {
  const auto each = [&](auto describe) { return Pair<std::string>{describe(first), describe(second)}; };
  if (!same_class(first.type, second.type))
    return each([](const ArrayInfo& info) { return fmt::format("is of class {}", class_of(info.type)); });
  if (first.shape != second.shape || first.shapeless != second.shapeless) {
    return each([](const ArrayInfo& info) {
      return fmt::format("has rank {}, dimensions {}", info.shape.size(), shape_text(info));
    });
  }
  const bool has_sign = first.type.kind == Kind::Number || !first.type.enum_names.empty();
  if (has_sign && first.type.number.kind != second.type.number.kind) {
    return each([](const ArrayInfo& info) {
      return info.type.number.kind == NumberFormat::Kind::Signed ? "has sign H5T_SGN_2"
                                                                 : "has sign H5T_SGN_NONE";
    });
  }
  if (first.type == second.type) return {};
  Pair<DataType> adapted{first.type, second.type};
  adapt(adapted[0], adapted[1]);
  if (pair_up(adapted[0], adapted[1])) return {};
  return each([](const ArrayInfo& info) { return "has type " + info.type.name(); });
}

Pair<ArrayPtr> as_h5diff_reads(const Pair<ArrayPtr>& arrays) {
  if (arrays[0]->info().type.kind == Kind::Number) return arrays;
  Pair<ArrayInfo> infos{arrays[0]->info(), arrays[1]->info()};
  adapt(infos[0].type, infos[1].type);
  return {std::make_shared<ForwardingArray>(std::move(infos[0]), arrays[0]),
          std::make_shared<ForwardingArray>(std::move(infos[1]), arrays[1])};
}

std::string enum_name(const DataType& type, const std::byte* element) {
  const auto named = type.enum_names.find(integer_in(type, element));
  return named == type.enum_names.end() ? "" : named->second.substr(named->second.find(':') + 1);
}

bool same_named_type(DataType first, DataType second) {
  sort_members(first);
  sort_members(second);
  return first == second;
}

std::string storage_name(const DataType& type) {
  if (type.kind != Kind::Number) return "";
  const char* family = type.number.is_float()                           ? "IEEE_F"
                       : type.number.kind == NumberFormat::Kind::Signed ? "STD_I"
                                                                        : "STD_U";
  return fmt::format("H5T_{}{}{}", family, 8 * type.size, type.big_endian ? "BE" : "LE");
}

std::string shape_text(const ArrayInfo& info) {
  if (info.shape.empty()) return info.shapeless ? "H5S_NULL" : "H5S_SCALAR";
  return fmt::format("[{}]", fmt::join(info.shape, "x"));
}

}  // namespace assay::cli::h5diff
