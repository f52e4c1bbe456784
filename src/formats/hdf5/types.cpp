#include "formats/hdf5/types.hpp"

#include <array>

#include "formats/hdf5/references.hpp"

namespace assay::hdf5 {
namespace {

using Kind = DataType::Kind;

constexpr std::string_view kReadType = "read the element type";

std::size_t size_of(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  if (size == 0) fail_to(kReadType);
  return size;
}

bool is_big_endian(hid_t type) {
  const H5T_order_t order = check(H5Tget_order(type), kReadType);
  if (order != H5T_ORDER_LE && order != H5T_ORDER_BE)
    fail("its numbers are in VAX byte order, which Assay does not read");
  return order == H5T_ORDER_BE;
}

std::uint8_t number_size(hid_t type) {
  const std::size_t size = size_of(type);
  if (size > sizeof(U128)) fail("its numbers have {} bits, and the limit is 128", 8 * size);
  return static_cast<std::uint8_t>(size);
}

/// The position and length of a run of bits in a number of `size` bytes.
std::pair<std::uint8_t, std::uint8_t> bit_field(std::size_t first, std::size_t count, std::size_t size) {
  if (count == 0 || first > 8 * size || count > 8 * size - first)
    fail("its element type has bits outside the element");
  return {static_cast<std::uint8_t>(first), static_cast<std::uint8_t>(count)};
}

DataType integer(hid_t type, bool is_signed) {
  NumberFormat format = integer_format(is_signed, number_size(type));
  const auto first = static_cast<std::size_t>(check(H5Tget_offset(type), kReadType));
  std::tie(format.first_bit, format.bits) = bit_field(first, H5Tget_precision(type), format.size);
  return number_type(format, is_big_endian(type));
}

DataType floating(hid_t type) {
  std::size_t sign = 0;
  std::size_t exponent = 0;
  std::size_t exponent_bits = 0;
  std::size_t mantissa = 0;
  std::size_t mantissa_bits = 0;
  check(H5Tget_fields(type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits), kReadType);
  NumberFormat format{.kind = NumberFormat::Kind::Float, .size = number_size(type)};
  std::tie(format.first_bit, format.bits) = bit_field(mantissa, mantissa_bits, format.size);
  std::tie(format.first_exponent_bit, format.exponent_bits) = bit_field(exponent, exponent_bits, format.size);
  format.sign_bit = bit_field(sign, 1, format.size).first;
  format.stores_leading_one = check(H5Tget_norm(type), kReadType) != H5T_NORM_IMPLIED;

  const std::size_t bias = H5Tget_ebias(type);
  if (exponent_bits > kF128.exponent_bits || mantissa_bits > kF128.bits || bias > kF128.bias ||
      (std::size_t{1} << exponent_bits) > bias + kF128.bias + 2) {
    fail("its floating-point format has more range or precision than IEEE quad, which is the limit");
  }
  format.bias = static_cast<int>(bias);
  // HDF5 cannot say so, but its 8-bit E4M3, 6-bit and 4-bit formats use the top exponent for numbers.
  if (exponent_bits == 4 && mantissa_bits == 3) format.specials = NumberFormat::Specials::NanOnly;
  if (exponent_bits + mantissa_bits < 7) format.specials = NumberFormat::Specials::None;
  return number_type(format, is_big_endian(type));
}

unsigned member_count(hid_t type) { return static_cast<unsigned>(check(H5Tget_nmembers(type), kReadType)); }

DataType enumeration(hid_t type, DataType base) {
  if (base.kind != Kind::Number || base.number.is_float() || base.size != size_of(type))
    fail("its enum is not based on an integer");
  for (unsigned i = 0; i < member_count(type); ++i) {
    std::array<std::byte, sizeof(U128)> value{};
    check(H5Tget_member_value(type, i, value.data()), kReadType);
    base.enum_names[integer_in(base, value.data())] = adopt_text(H5Tget_member_name(type, i), kReadType);
  }
  base.kind = base.enum_names == bool_type().enum_names ? Kind::Bool : Kind::Enum;
  return base;
}

DataType string(hid_t type) {
  using Text = DataType::Text;
  if (check(H5Tis_variable_str(type), kReadType) > 0)
    return {.kind = Kind::String, .size = sizeof(char*), .text = Text::Pointer};
  const H5T_str_t padding = check(H5Tget_strpad(type), kReadType);
  const Text text = padding == H5T_STR_NULLTERM   ? Text::NullTerminated
                    : padding == H5T_STR_SPACEPAD ? Text::SpacePadded
                                                  : Text::NullPadded;
  return {.kind = Kind::String, .size = size_of(type), .text = text};
}

DataType translate(hid_t type, int depth);

DataType compound(hid_t type, int depth) {
  std::vector<DataType> members;
  for (unsigned i = 0; i < member_count(type); ++i) {
    DataType& member =
        members.emplace_back(translate(Handle(H5Tget_member_type(type, i), kReadType), depth + 1));
    member.member_name = adopt_text(H5Tget_member_name(type, i), kReadType);
    member.member_offset = H5Tget_member_offset(type, i);
  }
  return compound_type(std::move(members), size_of(type));
}

DataType translate_by_class(hid_t type, int depth) {
  const auto base = [&] { return translate(Handle(H5Tget_super(type), kReadType), depth + 1); };
  switch (check(H5Tget_class(type), kReadType)) {
    case H5T_INTEGER: return integer(type, check(H5Tget_sign(type), kReadType) == H5T_SGN_2);
    case H5T_FLOAT: return floating(type);
    case H5T_STRING: return string(type);
    case H5T_ENUM: return enumeration(type, base());
    case H5T_COMPOUND: return compound(type, depth);
    case H5T_TIME: return {.kind = Kind::Opaque, .size = size_of(type), .tag = "time"};
    case H5T_BITFIELD: {
      DataType bits = integer(type, /*is_signed=*/false);
      bits.kind = Kind::Bitfield;
      return bits;
    }
    case H5T_OPAQUE: return opaque_type(size_of(type), adopt_text(H5Tget_tag(type), kReadType));
    case H5T_REFERENCE:
      if (!H5_VERSION_GE(1, 12, 0) && H5Tequal(type, H5T_STD_REF_OBJ) <= 0 &&
          H5Tequal(type, H5T_STD_REF_DSETREG) <= 0 && size_of(type) != kStoredReferenceBytes) {
        fail("its references need HDF5 1.12 or later, and Assay was built with {}.{}", H5_VERS_MAJOR,
             H5_VERS_MINOR);
      }
      return {.kind = Kind::Reference, .size = size_of(type), .text = DataType::Text::Pointer};
    case H5T_VLEN: return {.kind = Kind::Sequence, .size = sizeof(Sequence), .children = {base()}};
    case H5T_ARRAY: {
      std::array<hsize_t, H5S_MAX_RANK> dims{};
      const int rank = check(H5Tget_array_dims2(type, dims.data()), kReadType);
      return array_type(base(), {dims.begin(), dims.begin() + rank});
    }
#if H5_VERSION_GE(2, 0, 0)
    case H5T_COMPLEX: {
      const DataType part = base();
      return complex_type(part.number, part.big_endian);
    }
#endif
    default: fail("its element type is of a class that Assay does not know");
  }
}

DataType translate(hid_t type, int depth) {
  static_assert(sizeof(Sequence) == sizeof(hvl_t) && offsetof(Sequence, data) == offsetof(hvl_t, p));
  if (depth > kMaxTypeDepth) fail("its element type is nested deeper than the limit of {}", kMaxTypeDepth);
  DataType result = translate_by_class(type, depth);
  if (result.size != size_of(type)) fail("its element type is damaged: the size does not fit the parts");
  return result;
}

}  // namespace

DataType translate_type(hid_t type) { return translate(type, 0); }

ArrayInfo describe_array(hid_t type, hid_t space) {
  ArrayInfo info{translate_type(type), shape_of_space(space)};
  info.shapeless = info.shape.empty() && check(H5Sget_simple_extent_type(space), "read a shape") == H5S_NULL;
  static_cast<void>(byte_count(info.shape, info.type.size));  // Refuses what is past the limits.
  return info;
}

}  // namespace assay::hdf5
