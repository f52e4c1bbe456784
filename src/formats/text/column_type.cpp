#include "formats/text/column_type.hpp"

#include <algorithm>
#include <charconv>

#include "core/derived_array.hpp"

namespace assay::text {
namespace {

using ColumnPair = std::array<ArrayPtr, 2>;
__extension__ using WideCount = __int128;

constexpr NumberFormat kWideIntegers = integer_format(true, sizeof(WideCount));
constexpr std::uint64_t kScanBytes = 256 << 10;

std::size_t number_bytes(const ColumnType& type) {
  return type.number
             ? std::size_t{type.number->size} + (type.marks_integers ? 1 : 0) + (type.has_gaps ? 1 : 0)
             : 0;
}

std::size_t word_offset(const ColumnType& type) {
  return number_bytes(type) + (type.splits_integers ? sizeof(WideCount) : 0);
}

template <class T>
void put(T value, std::byte* element) {
  std::memcpy(element, &value, sizeof value);
}

ColumnType column_type_of(const DataType& type) {
  if (type.kind == DataType::Kind::String) return {.word_bytes = type.size};
  if (type.kind == DataType::Kind::Number)
    return {type.number, type.coding.marks_holes, type.size == type.number.size + 2U};
  ColumnType compound = column_type_of(type.children.front());
  compound.word_bytes = type.children.back().size;
  return compound;
}

Cell cell_in(const ColumnType& type, const std::byte* element) {
  if (!type.number || (type.has_gaps && element[number_bytes(type) - 1] != std::byte{0})) {
    const std::string_view padded(reinterpret_cast<const char*>(element + word_offset(type)),
                                  type.word_bytes);
    return {.word = padded.substr(0, padded.find('\0'))};
  }
  const NumberFormat& format = *type.number;
  const bool is_integer = !format.is_float() || (type.marks_integers && element[format.size] != std::byte{0});
  const Word::Kind kind = is_integer ? Word::Kind::Integer : Word::Kind::Real;
  if (format.size == sizeof(double))
    return {kind,
            format.is_float() ? load<double>(element) : static_cast<double>(load<std::int64_t>(element))};
  const Quad wide = format.is_float() ? load<Quad>(element) : static_cast<Quad>(load<WideCount>(element));
  return {kind, static_cast<double>(wide), wide};
}

bool are_integers(const Cell& first, const Cell& second) {
  return first.kind == Word::Kind::Integer && second.kind == Word::Kind::Integer;
}

bool have_unequal_integers(const ColumnPair& columns) {
  const ArrayInfo& info = columns[0]->info();
  if (info.shape != columns[1]->info().shape || info.count() == 0) return false;
  const std::array sizes{info.type.size, columns[1]->info().type.size};
  const std::array types{column_type_of(info.type), column_type_of(columns[1]->info().type)};
  const std::array readers{columns[0]->reader(0), columns[1]->reader(0)};
  const Grid slices = slices_of(whole(info.shape), sizes[0] + sizes[1], kScanBytes);
  for (std::uint64_t slice = 0; slice < slices.size(); ++slice) {
    const Box box = slices[slice];
    const std::array data{readers[0]->read(box), readers[1]->read(box)};
    for (std::uint64_t i = 0, count = element_count(box.extent); i < count; ++i) {
      const Cell first = cell_in(types[0], data[0] + i * sizes[0]);
      const Cell second = cell_in(types[1], data[1] + i * sizes[1]);
      if (are_integers(first, second) &&
          first.wide.value_or(first.value) != second.wide.value_or(second.value))
        return true;
    }
  }
  return false;
}

/// The float that prints as this number, with as many digits. Otherwise the number itself.
double as_printed_float(double value) {
  std::array<std::array<char, 32>, 2> texts{};
  const auto single = static_cast<float>(value);
  char* end = std::to_chars(texts[0].begin(), texts[0].end(), value, std::chars_format::scientific).ptr;
  const auto digits = std::count_if(texts[0].data(), std::find(texts[0].data(), end, 'e'), is_digit);
  if (digits == 0) return value;
  std::to_chars(texts[1].begin(), texts[1].end(), single, std::chars_format::scientific,
                static_cast<int>(digits) - 1);
  return texts[0] == texts[1] ? single : value;
}

/// `other` is read only if the type splits integers.
ArrayPtr converted(const ArrayPtr& column, const ArrayPtr& other, const ColumnType& to,
                   bool was_single = false) {
  ArrayInfo info = column->info();
  info.type = to.data_type();
  if (was_single) info.type.coding.ulp_grid = kF32.grid();
  const std::array sizes{column->info().type.size, other->info().type.size, info.type.size};
  const std::array from{column_type_of(column->info().type), column_type_of(other->info().type)};
  const auto convert = [=](const Box& box, const auto& inputs, Buffer& buffer) {
    const std::size_t count = element_count(box.extent);
    const std::byte* own = inputs[0]->read(box);
    const std::byte* others = to.splits_integers ? inputs[1]->read(box) : nullptr;
    std::byte* dense = buffer.reserve(count * sizes[2]);
    std::memset(dense, 0, count * sizes[2]);
    for (std::size_t i = 0; i < count; ++i) {
      Cell cell = cell_in(from[0], own + i * sizes[0]);
      if (was_single) cell.value = as_printed_float(cell.value);
      if (others != nullptr && are_integers(cell, cell_in(from[1], others + i * sizes[1]))) {
        put(static_cast<WideCount>(cell.wide.value_or(cell.value)), dense + i * sizes[2] + number_bytes(to));
        cell = {};
      }
      to.store(cell, dense + i * sizes[2]);
    }
    return dense;
  };
  return in_place_of(column, derived(std::move(info), {column, other}, convert));
}

NumberFormat common_format(const NumberFormat& first, const NumberFormat& second) {
  const std::size_t size = std::max(first.size, second.size);
  if (!first.is_float() && !second.is_float()) return integer_format(true, size);
  return size > sizeof(double) ? kF128 : kF64;
}

void join_columns(ColumnPair& columns, bool loosens_only_floats) {
  const std::array types{column_type_of(columns[0]->info().type), column_type_of(columns[1]->info().type)};
  if (!types[0].number && !types[1].number) return;
  const NumberFormat least = integer_format(true, sizeof(std::int64_t));
  ColumnType common{.number = common_format(types[0].number.value_or(least), types[1].number.value_or(least)),
                    .word_bytes = std::max(types[0].word_bytes, types[1].word_bytes)};
  const auto has_integers = [](const ColumnType& type) {
    return type.marks_integers || (type.number && !type.number->is_float());
  };
  common.splits_integers = loosens_only_floats && common.number->is_float() &&
                           std::ranges::all_of(types, has_integers) && have_unequal_integers(columns);
  const ColumnPair given = columns;
  for (std::size_t side = 0; side < 2; ++side) {
    const ColumnType& own = types.at(side);
    if (own.number == common.number && (own.word_bytes > 0) == (common.word_bytes > 0) &&
        !common.splits_integers)
      continue;
    common.has_gaps = own.has_gaps || common.word_bytes > 0 || common.splits_integers;
    columns.at(side) = converted(given.at(side), given.at(1 - side), common);
  }
}

}  // namespace

DataType ColumnType::data_type() const {
  std::vector<DataType> members;
  const auto add = [&](const char* name, DataType type) {
    type.member_name = name;
    type.member_offset = members.empty() ? 0 : members.back().member_offset + members.back().size;
    type.is_inferred = true;
    members.push_back(std::move(type));
  };
  if (number) {
    add("number", {.kind = DataType::Kind::Number,
                   .size = number_bytes(*this),
                   .number = *number,
                   .tag = has_gaps ? "empty" : "",
                   .coding = {.marks_holes = has_gaps}});
  }
  if (splits_integers) add("integer", number_type(kWideIntegers));
  if (word_bytes > 0) add("word", {.kind = DataType::Kind::String, .size = word_bytes});
  if (members.size() == 1) return members[0];
  DataType type = compound_type(std::move(members), word_offset(*this) + word_bytes);
  type.is_inferred = true;
  return type;
}

void ColumnType::store(const Cell& cell, std::byte* element) const {
  if (cell.kind == Word::Kind::Text) {
    if (number && has_gaps) element[number_bytes(*this) - 1] = std::byte{1};
    std::ranges::copy(cell.word, reinterpret_cast<char*>(element + word_offset(*this)));
    return;
  }
  const NumberFormat& format = number.value();
  if (format.size == sizeof(double)) {
    format.is_float() ? put(cell.value, element) : put(static_cast<std::int64_t>(cell.value), element);
  } else {
    const Quad wide = cell.wide.value_or(cell.value);
    format.is_float() ? put(wide, element) : put(static_cast<WideCount>(wide), element);
  }
  if (marks_integers && cell.kind == Word::Kind::Integer) element[format.size] = std::byte{1};
}

void give_common_type(ColumnPair& arrays, bool loosens_only_floats) {
  const std::array types{&arrays[0]->info().type, &arrays[1]->info().type};
  if (types[0]->is_inferred && types[1]->is_inferred) return join_columns(arrays, loosens_only_floats);
  const std::size_t side = types[0]->is_inferred ? 0 : 1;
  const DataType& column = *types.at(side);
  const DataType& stored = *types.at(1 - side);
  if (!column.is_inferred || column.kind != DataType::Kind::Number || stored.kind != DataType::Kind::Number ||
      !stored.number.is_float())
    return;
  if (column.number.is_float() && stored.number != kF32) return;
  const ColumnType floats{common_format(column.number, kF64), column.coding.marks_holes};
  arrays.at(side) = converted(arrays.at(side), arrays.at(side), floats, /*was_single=*/stored.number == kF32);
}

}  // namespace assay::text
