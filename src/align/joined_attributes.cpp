#include "align/joined_attributes.hpp"

#include <fmt/ranges.h>

#include <span>

#include "compare/value.hpp"
#include "formats/tree.hpp"

namespace assay {
namespace {

/// Different values give different texts.
std::string text_of(const DataType& type, const std::byte* element) {
  using Kind = DataType::Kind;
  std::string storage;
  if (type.kind == Kind::String || type.kind == Kind::Reference)
    return std::string(text_in(type, element, storage));
  if (type.kind == Kind::Opaque)
    return fmt::format("{:02x}",
                       fmt::join(std::span(reinterpret_cast<const unsigned char*>(element), type.size), ""));
  if (type.children.empty()) return numeric_value(type, element).text;
  std::vector<std::string> items;
  if (type.kind == Kind::Compound) {
    for (const DataType& member : type.children)
      items.push_back(text_of(member, element + member.member_offset));
  } else {
    const Sequence list =
        type.kind == Kind::Sequence ? load<Sequence>(element) : Sequence{element_count(type.shape), element};
    while (items.size() < list.length)
      items.push_back(text_of(type.children[0], list.data + items.size() * type.children[0].size));
  }
  return fmt::format("({})", fmt::join(items, ", "));
}

std::string text_of(const Array& attribute) {
  const ArrayInfo& info = attribute.info();
  if (info.count() == 0) return "";
  const std::unique_ptr<Reader> reader = attribute.reader(SIZE_MAX);
  const std::byte* elements = reader->read(whole(info.shape));
  return text_of(info.count() == 1 ? info.type : array_type(info.type, info.shape), elements);
}

}  // namespace

void JoinedAttributes::add(Source& part) {
  are_shapeless_ = are_shapeless_ || part.has_shapeless_attributes();
  for (const std::string& name : part.attribute_names()) {
    const ArrayPtr attribute = part.attribute(name);
    by_name_.try_emplace(name, Values{attribute, {}}).first->second.texts.insert(text_of(*attribute));
  }
}

void JoinedAttributes::set_text(const std::string& name, const std::string& text) {
  by_name_[name] = {held_text(text), {text}};
}

std::vector<std::string> JoinedAttributes::names() const {
  std::vector<std::string> names;
  names.reserve(by_name_.size());
  for (const auto& [name, values] : by_name_) names.push_back(name);
  return names;
}

bool JoinedAttributes::differs(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() && found->second.texts.size() > 1;
}

ArrayPtr JoinedAttributes::value(const std::string& name) const {
  const Values& values = by_name_.at(name);
  return values.texts.size() == 1 ? values.first
                                  : held_text(fmt::format("{}", fmt::join(values.texts, " | ")));
}

}  // namespace assay
