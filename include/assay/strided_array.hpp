#pragma once

// Recognises std::mdspan, Kokkos::View and Eigen's dense types by their members, so that Assay takes their
// shapes and strides without including any of those libraries.

#include <assay/layout.hpp>
#include <type_traits>
#include <utility>

namespace assay::detail {

/// `data` is the element [0, ..., 0], and `strides` count elements.
template <class T>
struct StridedArray {
  using element_type = T;

  T* data;
  Axes shape = {};
  Axes strides = {};
};

template <class Array, template <class> class Members, class = void>
inline constexpr bool kHas = false;
template <class Array, template <class> class Members>
inline constexpr bool kHas<Array, Members, std::void_t<Members<std::remove_cv_t<Array>>>> = true;

template <class Array>
using MdspanMembers = std::pair<typename Array::mapping_type, decltype(std::declval<Array&>().data_handle())>;
template <class Array>
using KokkosMembers = std::pair<typename Array::memory_space, decltype(std::declval<Array&>().stride(0))>;
template <class Array>
using RankFunction = decltype(std::declval<Array&>().rank());
/// The flag is Eigen's DirectAccessBit. Expressions such as a + b have no memory, and lack it.
template <class Array>
using EigenMembers = std::enable_if_t<std::is_pointer_v<decltype(std::declval<Array&>().data())> &&
                                          (Array::RowsAtCompileTime >= -1) && (Array::Flags & 0x40U) != 0,
                                      typename Array::Scalar>;
/// Only a Matrix or an Array has this, and not a Map, a Ref or a block.
template <class Array>
using EigenOwnerMembers = typename Array::MapType;

template <class Array>
inline constexpr bool kIsKokkosView = kHas<Array, KokkosMembers>;

template <class Array>
inline constexpr bool kIsStrided =
    kIsKokkosView<Array> || kHas<Array, MdspanMembers> || kHas<Array, EigenMembers>;

template <class Mdspan, std::size_t... Axis>
StridedArray<typename Mdspan::element_type> strided_mdspan(const Mdspan& array,
                                                           std::index_sequence<Axis...> /*axes*/) {
  static_assert(
      Mdspan::is_always_strided() && std::is_reference_v<typename Mdspan::reference>,
      "Assay takes an mdspan whose layout has strides, and whose accessor gives elements as they are");
  const auto first = array.empty() ? 0 : array.mapping()((static_cast<void>(Axis), 0)...);
  return {array.data_handle() + first, Axes{array.extent(Axis)...}, Axes{array.stride(Axis)...}};
}

/// The axes are those of the array's own indices, whatever its order in memory. An Eigen vector has one.
template <class Array>
auto strided(Array& array) {
  if constexpr (kIsKokkosView<Array>) {
    StridedArray<std::remove_pointer_t<decltype(array.data())>> found{array.data()};
    unsigned rank = 0;
    if constexpr (kHas<Array, RankFunction>) {
      rank = static_cast<unsigned>(array.rank());
    } else {
      rank = Array::rank;
    }
    for (unsigned axis = 0; axis < rank; ++axis) {
      found.shape.push_back(array.extent(axis));
      found.strides.push_back(array.stride(axis));
    }
    return found;
  } else if constexpr (kHas<Array, MdspanMembers>) {
    return strided_mdspan(array, std::make_index_sequence<Array::rank()>());
  } else {
    using Found = StridedArray<std::remove_pointer_t<decltype(array.data())>>;
    if constexpr (Array::IsVectorAtCompileTime != 0) {
      return Found{array.data(), {array.size()}, {array.innerStride()}};
    } else {
      return Found{array.data(), {array.rows(), array.cols()}, {array.rowStride(), array.colStride()}};
    }
  }
}

/// It is constant if the array's elements are.
template <class Array>
using StridedElement = typename decltype(strided(std::declval<Array&>()))::element_type;

}  // namespace assay::detail
