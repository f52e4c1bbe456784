#pragma once

// Describes an array in host or device memory by its pointer, type, shape and strides, without owning it.

#include <assay/device.hpp>
#include <assay/error.hpp>
#include <assay/export.hpp>
#include <assay/layout.hpp>
#include <assay/strided_array.hpp>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace assay {

/// The element types of arrays in memory, all in the machine's byte order.
enum class ElementType {
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F16,
  BF16,
  F32,
  F64,
  LongDouble,
  ComplexF32,
  ComplexF64,
  ComplexLongDouble,
};

namespace detail {

/// For std::complex, and for the like from Kokkos, Thrust and CUDA.
template <class T, class Part, class = void>
inline constexpr bool kIsComplexOf = false;
template <class T, class Part>
inline constexpr bool
    kIsComplexOf<T, Part, std::void_t<typename T::value_type, decltype(std::declval<const T&>().imag())>> =
        std::is_same_v<std::decay_t<decltype(std::declval<const T&>().imag())>, Part> &&
        sizeof(T) == 2 * sizeof(Part);

}  // namespace detail

/// The `ElementType` of a C++ type. Anything but a number does not compile.
template <class T>
constexpr ElementType element_type_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return ElementType::Bool;
  } else if constexpr (std::is_void_v<T>) {
    static_assert(!std::is_void_v<T>, "Assay compares arrays of numbers");
    return ElementType::U8;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 1) {
    return std::is_signed_v<T> ? ElementType::I8 : ElementType::U8;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 2) {
    return std::is_signed_v<T> ? ElementType::I16 : ElementType::U16;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 4) {
    return std::is_signed_v<T> ? ElementType::I32 : ElementType::U32;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return std::is_signed_v<T> ? ElementType::I64 : ElementType::U64;
  } else if constexpr (std::is_same_v<T, float>) {
    return ElementType::F32;
  } else if constexpr (std::is_same_v<T, double>) {
    return ElementType::F64;
  } else if constexpr (std::is_same_v<T, long double>) {
    return ElementType::LongDouble;
  } else if constexpr (detail::kIsComplexOf<T, float>) {
    return ElementType::ComplexF32;
  } else if constexpr (detail::kIsComplexOf<T, double>) {
    return ElementType::ComplexF64;
  } else {
    static_assert(detail::kIsComplexOf<T, long double>, "Assay compares arrays of numbers");
    return ElementType::ComplexLongDouble;
  }
}

/// The length of each axis, slowest first. Takes any mix of integer types; a negative length throws.
class Extents {
 public:
  class Length {
   public:
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Length(Integer length) : value_(static_cast<std::uint64_t>(length)) {
      if constexpr (std::is_signed_v<Integer>) {
        if (length < 0) throw Error("an axis cannot have a negative length");
      }
    }
    [[nodiscard]] std::uint64_t value() const { return value_; }

   private:
    std::uint64_t value_;
  };

  Extents(std::initializer_list<Length> lengths) {
    for (const Length length : lengths) lengths_.push_back(length.value());
  }
  template <class Integer>
  Extents(const std::vector<Integer>& lengths) {
    for (const Length length : lengths) lengths_.push_back(length.value());
  }

  [[nodiscard]] const std::vector<std::uint64_t>& lengths() const { return lengths_; }

 private:
  std::vector<std::uint64_t> lengths_;
};

/// An array in the caller's memory, on the host or on a device. It neither owns nor copies the elements.
class ASSAY_API View {
 public:
  /// `strides` count elements and may be negative; none means dense C order. `data` is element [0, ..., 0].
  /// Throws `Error` on a null pointer to elements, or on strides that are not one per axis.
  View(const void* data, ElementType type, const Extents& shape, std::vector<std::int64_t> strides = {});

  template <class T>
  View(const T* data, const Extents& shape, std::vector<std::int64_t> strides = {})
      : View(data, element_type_of<T>(), shape, std::move(strides)) {}

  /// `type` is for elements that C++ has no name for, such as `ElementType::F16`.
  template <class T>
  View(const ClBuffer<T>& buffer, ElementType type, const Extents& shape,
       std::vector<std::int64_t> strides = {})
      : View(buffer.handle(), type, shape, std::move(strides)) {
    access_ = buffer.access();
  }

  template <class T>
  View(const ClBuffer<T>& buffer, const Extents& shape, std::vector<std::int64_t> strides = {})
      : View(buffer, element_type_of<T>(), shape, std::move(strides)) {}

  /// Any of those, with a list of strides of any integer types.
  template <class Data>
  View(const Data& data, const Extents& shape, std::initializer_list<Axes::Entry> strides)
      : View(data, shape, std::vector<std::int64_t>(strides.begin(), strides.end())) {}

  template <class Data>
  View(const Data& data, ElementType type, const Extents& shape, std::initializer_list<Axes::Entry> strides)
      : View(data, type, shape, std::vector<std::int64_t>(strides.begin(), strides.end())) {}

  /// A contiguous range, such as a vector, as one axis.
  template <class Range, class = decltype(std::data(std::declval<const Range&>())),
            std::enable_if_t<!detail::kIsStrided<Range>, int> = 0>
  View(const Range& range) : View(std::data(range), {std::size(range)}) {}

  /// An mdspan, a Kokkos::View or a dense type of Eigen's, with its shape and strides.
  template <class Array, std::enable_if_t<detail::kIsStrided<Array>, int> = 0>
  View(const Array& array) : View(detail::strided(array)) {}

  [[nodiscard]] const void* data() const { return data_; }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return shape_; }
  /// In elements, one per axis.
  [[nodiscard]] const std::vector<std::int64_t>& strides() const { return strides_; }
  [[nodiscard]] const DeviceAccess& access() const { return access_; }

 private:
  template <class T>
  View(const detail::StridedArray<T>& array)
      : View(array.data, std::vector<std::int64_t>(array.shape.begin(), array.shape.end()),
             std::vector<std::int64_t>(array.strides.begin(), array.strides.end())) {}

  const void* data_;
  ElementType type_;
  std::vector<std::uint64_t> shape_;
  std::vector<std::int64_t> strides_;
  DeviceAccess access_;
};

/// A view of elements that may be written, for `input` and `output`. It takes the arguments of a `View`, and
/// does not compile with constant data.
class WritableView : public View {
 public:
  template <class T, std::enable_if_t<!std::is_const_v<T>, int> = 0>
  WritableView(T* data, const Extents& shape, const Axes& strides = {})
      : View(data, shape, list_of(strides)) {}

  template <class T, std::enable_if_t<!std::is_const_v<T>, int> = 0>
  WritableView(const ClBuffer<T>& buffer, const Extents& shape, const Axes& strides = {})
      : View(buffer, shape, list_of(strides)) {}

  WritableView(void* data, ElementType type, const Extents& shape, const Axes& strides = {})
      : View(data, type, shape, list_of(strides)) {}

  template <class T, std::enable_if_t<!std::is_const_v<T>, int> = 0>
  WritableView(const ClBuffer<T>& buffer, ElementType type, const Extents& shape, const Axes& strides = {})
      : View(buffer, type, shape, list_of(strides)) {}

 private:
  static std::vector<std::int64_t> list_of(const Axes& strides) { return {strides.begin(), strides.end()}; }
};

}  // namespace assay
