#include "compare/type_pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "core/numpy_time.hpp"

namespace assay {
namespace {

using Kind = DataType::Kind;
using Method = Field::Method;

bool is_quantity(const DataType& type) {
  return (type.kind == Kind::Number && type.tag != kIndexTag) || type.kind == Kind::Complex;
}

bool has_names(const DataType& type) { return type.kind == Kind::Enum || type.kind == Kind::Bool; }

bool is_numeric(const DataType& type) {
  return type.kind == Kind::Number || type.kind == Kind::Complex || has_names(type) ||
         type.kind == Kind::Bitfield;
}

std::set<std::string> names_of(const DataType& type) {
  std::set<std::string> names;
  for (const auto& entry : type.enum_names) names.insert(entry.second);
  return names;
}

std::optional<Method> method_for(const DataType& reference, const DataType& candidate) {
  if (is_numeric(reference) && is_numeric(candidate)) {
    if (has_names(reference) && has_names(candidate)) {
      return reference.enum_names == candidate.enum_names ? Method::Codes : Method::Names;
    }
    const NumberFormat& first = reference.number;
    const NumberFormat& second = candidate.number;
    const bool rounds =
        first.is_float() != second.is_float() && std::max(first.bits, second.bits) > kF128.grid().digits;
    if (rounds) return std::nullopt;
    if (!is_quantity(reference) || !is_quantity(candidate)) return Method::Codes;
    return first.is_float() && second.is_float() ? Method::Floats : Method::Integers;
  }
  if (reference.kind != candidate.kind) return std::nullopt;
  if (reference.kind == Kind::String || reference.kind == Kind::Reference) return Method::Text;
  if (reference.kind == Kind::Time && reference.tag == candidate.tag) return Method::Codes;
  if (reference.kind == Kind::Time && NumpyTime(reference.tag).converts_to(NumpyTime(candidate.tag)))
    return Method::Times;
  if (reference.kind == Kind::Opaque && reference.size == candidate.size && reference.tag == candidate.tag) {
    return Method::Bytes;
  }
  return std::nullopt;
}

bool same_leaf_type(const DataType& reference, const DataType& candidate) {
  if (has_names(reference) && has_names(candidate)) return names_of(reference) == names_of(candidate);
  return reference == candidate || reference.name() == candidate.name();
}

std::string joined(const std::string& outer, const std::string& inner) {
  return outer.empty() ? inner : outer + "." + inner;
}

void add_member_names(const DataType& type, const std::string& path, std::vector<std::string>& names) {
  if (type.kind == Kind::Sequence && !path.empty()) names.push_back(joined(path, "(length)"));
  for (const DataType& child : type.children) {
    const std::string inner = type.kind == Kind::Compound ? joined(path, child.member_name) : path;
    if (type.kind == Kind::Compound) names.push_back(inner);
    add_member_names(child, inner, names);
  }
}

}  // namespace

std::vector<std::string> member_names(const DataType& type) {
  std::vector<std::string> names;
  add_member_names(type, "", names);
  return names;
}

TypePairing::TypePairing(const DataType& reference, const DataType& candidate,
                         std::vector<std::string> ignored)
    : ignored_(std::move(ignored)) {
  pair(reference, candidate, "", roots_);
}

void TypePairing::pair(const DataType& reference, const DataType& candidate, const std::string& name,
                       std::vector<Node>& out) {
  Node node{&reference, &candidate, fields_.size()};
  const auto both = [&](Kind kind) { return reference.kind == kind && candidate.kind == kind; };
  if (both(Kind::Compound)) {
    pair_members(node, name);
  } else if (both(Kind::Array) && reference.shape == candidate.shape) {
    pair(reference.children[0], candidate.children[0], name, node.children);
  } else if (both(Kind::Sequence)) {
    fields_.push_back({joined(name, "(length)"), Method::Lengths, &reference, &candidate});
    pair(reference.children[0], candidate.children[0], name, node.children);
  } else {
    const std::optional<Method> method = method_for(reference, candidate);
    if (!method || !same_leaf_type(reference, candidate)) {
      note(fmt::format("{} {} in the reference, {} in the candidate",
                       name.empty() ? "type" : "member " + name + " is", reference.name(), candidate.name()),
           method.has_value());
    }
    if (!method) return;
    fields_.push_back({name, *method, &reference, &candidate});
  }
  out.push_back(std::move(node));
}

void TypePairing::pair_members(Node& node, const std::string& name) {
  std::map<std::string, const DataType*> unpaired;
  const auto is_ignored = [&](const DataType& member) {
    return std::ranges::count(ignored_, joined(name, member.member_name)) > 0;
  };
  for (const DataType& member : node.candidate->children) {
    if (!is_ignored(member)) unpaired[member.member_name] = &member;
  }
  for (const DataType& member : node.reference->children) {
    if (is_ignored(member)) continue;
    const std::string path = joined(name, member.member_name);
    if (const auto counterpart = unpaired.extract(member.member_name)) {
      pair(member, *counterpart.mapped(), path, node.children);
    } else {
      note("member " + path + " is only in the reference", false);
    }
  }
  for (const auto& entry : unpaired)
    note("member " + joined(name, entry.first) + " is only in the candidate", false);
}

void TypePairing::note(std::string difference, bool comparable) {
  if (same_type_ || (complete_ && !comparable)) difference_ = std::move(difference);
  same_type_ = false;
  complete_ = complete_ && comparable;
}

}  // namespace assay
