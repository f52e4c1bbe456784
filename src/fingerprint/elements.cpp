#include "fingerprint/elements.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace assay::fingerprint {
namespace {

using Kind = DataType::Kind;

std::vector<const DataType*> members_by_name(const DataType& type) {
  std::vector<const DataType*> members;
  members.reserve(type.children.size());
  for (const DataType& member : type.children) members.push_back(&member);
  std::sort(members.begin(), members.end(), [](const DataType* first, const DataType* second) {
    return first->member_name < second->member_name;
  });
  return members;
}

/// The same for all types that differ in storage at most.
std::string name_of(const DataType& type) {
  std::vector<std::string> words;
  switch (type.kind) {
    case Kind::Array: return fmt::format("{}[{}]", name_of(type.children[0]), fmt::join(type.shape, ","));
    case Kind::Sequence: return "vlen<" + name_of(type.children[0]) + ">";
    case Kind::Compound:
      for (const DataType* member : members_by_name(type))
        words.push_back(member->member_name + ":" + name_of(*member));
      return fmt::format("{{{}}}", fmt::join(words, ","));
    case Kind::Enum:
      for (const auto& entry : type.enum_names) words.push_back(entry.second);
      std::sort(words.begin(), words.end());
      if (words == std::vector<std::string>{"FALSE", "TRUE"}) return "bool";
      return fmt::format("enum{{{}}}", fmt::join(words, ","));
    default: return type.name();
  }
}

Form form_of(const DataType& leaf) {
  if (leaf.kind == Kind::Complex) return Form::Complex;
  if (leaf.kind != Kind::Number) return Form::Other;
  return leaf.number.is_float() ? Form::Floats : Form::Integers;
}

/// `count` is how many elements of the type there are, or any number above `kSums` if they are more.
void add_parts(const DataType& type, const std::string& member, u64 count, Fingerprint& fingerprint,
               std::vector<Sums>& sums) {
  const auto below = [&](const std::string& name) { return member.empty() ? name : member + "." + name; };
  const auto add = [&](Form form, std::string name) {
    const u64 values = form == Form::Complex ? 2 * count : count;
    fingerprint.parts.push_back({.form = form, .member = std::move(name)});
    sums.push_back({.listed = values <= kSums ? values : 0});
  };
  if (type.kind == Kind::Compound) {
    for (const DataType* child : members_by_name(type))
      add_parts(*child, below(child->member_name), count, fingerprint, sums);
  } else if (type.kind == Kind::Array) {
    const u64 length = std::min<u64>(element_count(type.shape), kSums + 1);
    add_parts(type.children[0], member, std::min<u64>(count * length, kSums + 1), fingerprint, sums);
  } else if (type.kind == Kind::Sequence) {
    add(Form::Other, below("(length)"));
    add_parts(type.children[0], member, kSums + 1, fingerprint, sums);
  } else {
    add(form_of(type), member);
  }
}

}  // namespace

void outline(const ArrayInfo& info, Fingerprint& fingerprint, std::vector<Sums>& sums) {
  fingerprint.type = name_of(info.type);
  if (!info.shapeless) fingerprint.shape = info.shape;
  add_parts(info.type, "", std::min<u64>(info.count(), kSums + 1), fingerprint, sums);
}

template <class Visit>
void ElementFeeder::Column::for_each(Visit visit) const {
  const std::byte* element = data;
  for (const IndexRange& range : ranges) {
    for (std::size_t i = 0; i < range.count; ++i, element += stride) visit(range.first + i, element);
  }
}

ElementFeeder::ElementFeeder(const DataType& type, const std::vector<Sums>& sums) : type_(type) {
  for (const Sums& part : sums) accumulators_.emplace_back(part.listed);
}

void ElementFeeder::add(const std::byte* elements, std::span<const IndexRange> ranges) {
  std::size_t count = 0;
  for (const IndexRange& range : ranges) count += range.count;
  std::size_t part = 0;
  add(type_, {elements, type_.size, ranges, count}, part);
}

void ElementFeeder::add(const DataType& type, const Column& column, std::size_t& part) {
  if (type.kind == Kind::Array) return add_arrays(type, column, part);
  if (type.kind == Kind::Sequence) return add_sequences(type, column, part);
  if (type.kind != Kind::Compound) return add_leaves(type, column, accumulators_[part++]);
  for (const DataType* member : members_by_name(type))
    add(*member, {column.data + member->member_offset, column.stride, column.ranges, column.count}, part);
}

void ElementFeeder::add_arrays(const DataType& type, const Column& column, std::size_t& part) {
  const std::size_t length = element_count(type.shape);
  std::vector<IndexRange> ranges;
  for (const IndexRange& range : column.ranges)
    ranges.push_back({range.first * length, range.count * length});
  Buffer items;
  copy_numbers(column.count, type.size, false, column.data, column.stride,
               items.reserve(column.count * type.size + 1), type.size);
  add(type.children[0], {items.data(), type.children[0].size, ranges, column.count * length}, part);
}

/// No rank knows how many items come before a sequence, so its own start at an index that looks random.
void ElementFeeder::add_sequences(const DataType& type, const Column& column, std::size_t& part) {
  const DataType& item = type.children[0];
  Accumulator& lengths = accumulators_[part++];
  std::vector<IndexRange> ranges;
  std::size_t count = 0;
  column.for_each([&](u64 index, const std::byte* element) {
    const std::size_t length = load<Sequence>(element).length;
    lengths.add_integer(index, {length});
    ranges.push_back({mixed(index + 1) >> 2, length});
    count += length;
  });
  Buffer items;
  std::byte* next = items.reserve(count * item.size + 1);
  column.for_each([&](u64 /*index*/, const std::byte* element) {
    const auto sequence = load<Sequence>(element);
    next = std::copy_n(sequence.data, sequence.length * item.size, next);
  });
  add(item, {items.data(), item.size, ranges, count}, part);
}

void ElementFeeder::add_leaves(const DataType& type, const Column& column, Accumulator& accumulator) {
  if (column.count == 0) return;
  std::string storage;
  switch (type.kind) {
    case Kind::String:
    case Kind::Reference:
      return column.for_each([&](u64 index, const std::byte* element) {
        accumulator.add_text(index, text_in(type, element, storage));
      });
    case Kind::Opaque:
      // Whole files are arrays of such bytes, which are hashed much faster as numbers.
      if (type.size == 1) return add_leaves(data_type_of(ElementType::U8), column, accumulator);
      return column.for_each([&](u64 index, const std::byte* element) {
        accumulator.add_text(index, {reinterpret_cast<const char*>(element), type.size});
      });
    case Kind::Bool:
    case Kind::Enum: return add_names(type, column, accumulator);
    default: break;
  }
  decoder_.decode(type, column.data, column.stride, column.count, /*keep_nan=*/true);
  std::size_t position = 0;
  for (const IndexRange& range : column.ranges) {
    accumulator.add_numbers(decoder_, position, range);
    position += range.count;
  }
}

void ElementFeeder::add_names(const DataType& type, const Column& column, Accumulator& accumulator) {
  const bool is_bool = name_of(type) == "bool";
  const bool is_plain = type.size == 1 && type.number.bits == 8 && type.enum_names == bool_type().enum_names;
  column.for_each([&](u64 index, const std::byte* element) {
    if (is_plain && *element <= std::byte{1}) return accumulator.add_flag(index, *element == std::byte{1});
    const WideInteger code = integer_in(type, element);
    const auto name = type.enum_names.find(code);
    if (name == type.enum_names.end())
      return accumulator.add_text(index,
                                  fmt::format("{}{}{}", '\0', code.negative ? "-" : "", code.magnitude));
    is_bool ? accumulator.add_flag(index, name->second == "TRUE") : accumulator.add_text(index, name->second);
  });
}

std::vector<Sums> ElementFeeder::take() {
  std::vector<Sums> sums;
  sums.reserve(accumulators_.size());
  for (Accumulator& accumulator : accumulators_) sums.push_back(accumulator.take());
  return sums;
}

}  // namespace assay::fingerprint
