#pragma once

// Describes an array's elements, from plain numbers to nested compounds, in one form for every file format.

#include <assay/view.hpp>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/number.hpp"
#include "core/shape.hpp"

namespace assay {

inline constexpr int kMaxTypeDepth = 32;

/// The tag of integers that are indices and no quantities, so that no tolerance excuses another one.
inline constexpr const char* kIndexTag = "index";

/// A variable-length element as readers deliver it.
struct Sequence {
  std::size_t length;
  const std::byte* data;
};

/// The value is stored * scale + offset, worked out in the type's own format, which is f32 or f64.
struct Packing {
  NumberFormat stored;
  double scale = 1;
  double offset = 0;

  bool operator==(const Packing&) const = default;
};

/// What stands between the stored bits of a number and its value.
struct Coding {
  std::optional<Packing> packing = std::nullopt;
  /// The stored bits that the file declares to mean "no value".
  std::vector<std::uint64_t> fills = {};
  bool nan_is_fill = false;
  /// Bits that the writer left where it had no value, but that could also be data.
  std::optional<std::uint64_t> default_fill = std::nullopt;
  /// A byte follows each number, and is not 0 where the cell was never written.
  bool marks_holes = false;
  /// Set for values that were worked out from those of a narrower float. ULPs are counted on this grid.
  std::optional<FloatGrid> ulp_grid = std::nullopt;

  bool operator==(const Coding&) const = default;
};

/// What an element is, and how it lies in the bytes that a reader delivers.
struct DataType {
  enum class Kind {
    Number,
    Complex,
    Bool,
    Bitfield,
    /// A NumPy date or duration: a count of the unit in `tag`.
    Time,
    Enum,
    String,
    /// Delivered as a pointer to the target's path.
    Reference,
    Opaque,
    Compound,
    Array,
    Sequence,
  };
  /// `Pointer` leads to a null-terminated string, or is null for an empty one.
  enum class Text { NullTerminated, NullPadded, SpacePadded, Utf32, Pointer };

  Kind kind = Kind::Opaque;
  std::size_t size = 0;
  /// For numbers, the parts of a complex number, booleans, bitfields and enums.
  NumberFormat number = {};
  bool big_endian = false;
  std::size_t real_offset = 0;
  std::size_t imaginary_offset = 0;
  Text text = Text::NullPadded;
  std::map<WideInteger, std::string> enum_names = {};
  /// What an opaque element means, or a time's NumPy code, such as "M8[s]".
  std::string tag = {};
  /// Of an array element.
  Shape shape = {};
  /// A compound's members, or the one element type of an array or sequence.
  std::vector<DataType> children = {};
  /// Set on the members of a compound.
  std::string member_name = {};
  std::size_t member_offset = 0;
  /// Only for an element that is a number or a complex number.
  Coding coding = {};
  /// Set for a column of a text table, whose type only follows from how its cells happen to be spelt.
  bool is_inferred = false;

  bool operator==(const DataType&) const = default;

  /// Whether elements point to memory that their reader owns.
  [[nodiscard]] bool has_pointers() const;
  /// Such as "f64", "c128" or "{id: i32, position: f64[3]}". Storage does not show in it.
  [[nodiscard]] std::string name() const;
};

[[nodiscard]] DataType number_type(const NumberFormat& format, bool big_endian = false);
[[nodiscard]] DataType complex_type(const NumberFormat& part, bool big_endian = false);
[[nodiscard]] DataType bool_type();
/// A tag such as "NUMPY:<M8[s]", as h5py writes it, makes a time.
[[nodiscard]] DataType opaque_type(std::size_t size, std::string tag);
[[nodiscard]] DataType array_type(DataType element, Shape shape);
/// Two floats named as a real and an imaginary part make a complex type.
[[nodiscard]] DataType compound_type(std::vector<DataType> members, std::size_t size);
[[nodiscard]] DataType data_type_of(ElementType type);

/// Copies numbers of `size` bytes, reversing the bytes of each if `swap`. Strides are in bytes.
void copy_numbers(std::size_t count, std::size_t size, bool swap, const std::byte* from,
                  std::size_t from_stride, std::byte* to, std::size_t to_stride);

/// The integer in an element of an integer, boolean, bitfield or enum type.
[[nodiscard]] WideInteger integer_in(const DataType& type, const std::byte* element);

/// The text of a string or reference without its padding. It may point into `storage`.
[[nodiscard]] std::string_view text_in(const DataType& type, const std::byte* element, std::string& storage);

}  // namespace assay
