#include <algorithm>

#include "formats/hdf5/types.hpp"

namespace assay::hdf5 {
namespace {

constexpr std::string_view kMakeType = "make the element type";

Handle copy_of(hid_t type) { return {H5Tcopy(type), kMakeType}; }

Handle make_number(const NumberFormat& format) {
  if (format == kF64) return copy_of(H5T_IEEE_F64LE);
  if (format == kF32) return copy_of(H5T_IEEE_F32LE);
  if (format == kLongDouble) return copy_of(H5T_NATIVE_LDOUBLE);
  Handle type = copy_of(format.is_float()                           ? H5T_IEEE_F32LE
                        : format.kind == NumberFormat::Kind::Signed ? H5T_STD_I64LE
                                                                    : H5T_STD_U64LE);
  if (format.size > sizeof(std::uint64_t)) {
    check(H5Tset_size(type, format.size), kMakeType);
    check(H5Tset_precision(type, std::size_t{8} * format.size), kMakeType);
  }
  if (format.is_float()) {
    check(
        H5Tset_fields(type, format.sign_bit, format.first_exponent_bit, format.exponent_bits, 0, format.bits),
        kMakeType);
    check(H5Tset_ebias(type, static_cast<std::size_t>(format.bias)), kMakeType);
  }
  check(H5Tset_size(type, format.size), kMakeType);
  return type;
}

}  // namespace

Handle make_type(const DataType& type, const std::byte* value) {
  if (type.kind == DataType::Kind::Bool) {
    Handle flag(H5Tenum_create(H5T_STD_I8LE), kMakeType);
    for (const auto& [number, name] : type.enum_names)
      check(H5Tenum_insert(flag, name.c_str(), &number.magnitude), kMakeType);
    return flag;
  }
  if (type.kind == DataType::Kind::String) {
    Handle text = copy_of(H5T_C_S1);
    check(H5Tset_size(text, type.size), kMakeType);
    if (type.text == DataType::Text::SpacePadded) check(H5Tset_strpad(text, H5T_STR_SPACEPAD), kMakeType);
    if (value != nullptr &&
        std::any_of(value, value + type.size, [](std::byte byte) { return byte > std::byte{127}; }))
      check(H5Tset_cset(text, H5T_CSET_UTF8), kMakeType);
    return text;
  }
  if (type.kind == DataType::Kind::Opaque) {
    Handle bytes(H5Tcreate(H5T_OPAQUE, type.size), kMakeType);
    check(H5Tset_tag(bytes, type.tag.c_str()), kMakeType);
    return bytes;
  }
  Handle number = make_number(type.number);
  if (type.kind != DataType::Kind::Complex) return number;
  Handle pair(H5Tcreate(H5T_COMPOUND, type.size), kMakeType);
  check(H5Tinsert(pair, "r", type.real_offset, number), kMakeType);
  check(H5Tinsert(pair, "i", type.imaginary_offset, number), kMakeType);
  return pair;
}

}  // namespace assay::hdf5
