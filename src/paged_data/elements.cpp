#include "paged_data/elements.hpp"

#include <algorithm>

#include "compare/decoder.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "store/convert.hpp"

namespace assay::paged {
namespace {

using Kind = DataType::Kind;

bool counts_as_integer(Kind kind) {
  return kind == Kind::Enum || kind == Kind::Time || kind == Kind::Bitfield;
}

/// The type of the numbers that the decoder makes of these elements.
DataType decoded_type(const DataType& stored) {
  if (stored.kind == Kind::Complex) return complex_type(stored.number);
  DataType type = number_type(stored.number);
  if (stored.kind == Kind::Bool) type.kind = Kind::Bool;
  return type;
}

/// Nothing converts, but for floats that C++ has no name for: they may go into one that holds them exactly.
bool can_hold(const DataType& wanted, const DataType& stored) {
  if (!is_numeric(stored) && !counts_as_integer(stored.kind)) return false;
  const DataType values = decoded_type(stored);
  if (values.name() == wanted.name()) return true;
  const NumberFormat& from = values.number;
  if (values.kind != wanted.kind || !from.is_float() || from == kF32 || from == kF64) return false;
  const bool fits_float = from == kF16 || from == kBF16 || (from.size == 1 && from.exponent_bits < 8);
  return (wanted.number == kF32 && fits_float) || (wanted.number == kF64 && from.fits_double());
}

ArrayPtr as_numbers(const ArrayPtr& array, const DataType& wanted, std::vector<std::byte> missing) {
  DataType stored = array->info().type;
  if (!can_hold(wanted, stored))
    fail("its elements are {}, and the paged array's are {}", printable(stored.name()), wanted.name());
  if (missing.empty()) stored.coding.default_fill.reset();  // It may be data.
  ArrayInfo info = array->info();
  info.type = wanted;
  return derived(std::move(info), {array},
                 [stored, wanted, values = decoded_type(stored), missing = std::move(missing),
                  shape = array->info().shape](const Box& box, const auto& inputs, Buffer& buffer) {
                   const std::size_t count = element_count(box.extent);
                   Decoder decoder;
                   decoder.decode(stored, inputs[0]->read(box), stored.size, count,
                                  /*keep_nan=*/missing.empty());
                   std::byte* out = buffer.reserve(count * wanted.size);
                   if (values == wanted && wanted.kind != Kind::Bool) {
                     std::memcpy(out, decoder.numbers().data, count * wanted.size);
                   } else {
                     convert(count, values, decoder.numbers().data, wanted, out);
                   }
                   for (std::size_t i = 0; decoder.has_gaps() && i < count; ++i) {
                     if (!decoder.is_gap(i)) continue;
                     if (missing.empty())
                       fail(
                           "element {} is a fill value or was never written; tell PagedArray::open what such "
                           "cells read as",
                           flat_index_within(box, i, shape));
                     std::memcpy(out + i * wanted.size, missing.data(), wanted.size);
                   }
                   return out;
                 });
}

/// Adds the offset and size of each big-endian number in an element.
void list_swaps(const DataType& type, std::size_t offset,
                std::vector<std::pair<std::size_t, std::size_t>>& swaps) {
  if (type.coding != Coding())
    fail("it has packed values, fill values or holes, so it must be opened as {}", type.name());
  if (type.kind == Kind::Compound) {
    for (const DataType& member : type.children) list_swaps(member, offset + member.member_offset, swaps);
  } else if (type.kind == Kind::Array) {
    for (std::size_t at = 0; at < type.size; at += type.children[0].size)
      list_swaps(type.children[0], offset + at, swaps);
  } else if (type.big_endian && type.kind == Kind::String) {
    for (std::size_t at = 0; type.text == DataType::Text::Utf32 && at < type.size; at += 4)
      swaps.emplace_back(offset + at, 4);
  } else if (type.big_endian) {
    swaps.emplace_back(offset + type.real_offset, type.number.size);
    if (type.kind == Kind::Complex) swaps.emplace_back(offset + type.imaginary_offset, type.number.size);
  }
}

ArrayPtr as_records(const ArrayPtr& array, std::size_t size) {
  ArrayInfo info = array->info();
  if (info.type.has_pointers())
    fail("its elements, {}, have no fixed size, so they cannot be paged", printable(info.type.name()));
  std::vector<std::pair<std::size_t, std::size_t>> swaps;
  list_swaps(info.type, 0, swaps);
  if (info.type.size != size)
    fail("its elements, {}, take {} bytes, and the paged array's take {}", printable(info.type.name()),
         info.type.size, size);
  if (swaps.empty()) return array;
  info.type = opaque_type(size, "");
  return derived(std::move(info), {array}, [swaps, size](const Box& box, const auto& inputs, Buffer& buffer) {
    const std::size_t size_bytes = byte_count(box.extent, size);
    std::byte* out = buffer.reserve(size_bytes);
    std::memcpy(out, inputs[0]->read(box), size_bytes);
    for (std::byte* element = out; element < out + size_bytes; element += size) {
      for (const auto& [offset, length] : swaps) std::reverse(element + offset, element + offset + length);
    }
    return out;
  });
}

}  // namespace

ArrayPtr as_elements(const ArrayPtr& array, std::optional<ElementType> type, std::size_t element_bytes,
                     std::span<const std::byte> missing) {
  return type ? as_numbers(array, data_type_of(*type), {missing.begin(), missing.end()})
              : as_records(array, element_bytes);
}

}  // namespace assay::paged
