#pragma once

// Lets `check`, `input` and `output` take a `PagedArray`.

#include <assay/check.hpp>
#include <assay/paged/array.hpp>
#include <assay/scope.hpp>

namespace assay {
namespace detail {

/// A null `shape` stands for the array's own.
ASSAY_API void check(const CheckName& name, const Pages& pages, ElementType type, const Axes* shape,
                     const Limits& limits, CheckRole role = CheckRole::Check) noexcept;

template <class Lengths>
void check_in_shape(const CheckName& name, const Pages& pages, ElementType type, const Lengths& lengths,
                    const Limits& limits, CheckRole role = CheckRole::Check) noexcept {
  const Axes shape = lengths;
  check(name, pages, type, &shape, limits, role);
}

}  // namespace detail

inline namespace ASSAY_DETAIL_CHECKS {

/// Streams a paged array of numbers, in its own shape. The cache is read, and left as it is.
template <class T>
void check(CheckName name, const PagedArray<T>& values, const Limits& limits = detail::kNoLimits) noexcept {
  constexpr ElementType kType = element_type_of<T>();
  ASSAY_DETAIL_IF_ON(detail::check(CheckName(name), values.pages(), kType, nullptr, limits));
}

/// Likewise, as an array of this shape in C order.
template <class T>
void check(const CheckName& name, const PagedArray<T>& values, std::initializer_list<Axes::Entry> shape,
           const Limits& limits = detail::kNoLimits) noexcept {
  constexpr ElementType kType = element_type_of<T>();
  ASSAY_DETAIL_IF_ON(detail::check_in_shape(CheckName(name), values.pages(), kType, shape, limits));
}

/// Likewise, with the shape in a container.
template <class T, class Lengths, std::enable_if_t<std::is_convertible_v<const Lengths&, Axes>, int> = 0>
void check(CheckName name, const PagedArray<T>& values, const Lengths& shape,
           const Limits& limits = detail::kNoLimits) noexcept {
  constexpr ElementType kType = element_type_of<T>();
  ASSAY_DETAIL_IF_ON(detail::check_in_shape(CheckName(name), values.pages(), kType, shape, limits));
}

}  // namespace ASSAY_DETAIL_CHECKS
}  // namespace assay
