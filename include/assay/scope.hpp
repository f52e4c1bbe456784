#pragma once

// Tests a program one kernel at a time. A `Scope` names one call of a kernel, and `input` and `output` are
// checks that Assay may overwrite with the golden's values, under `assay verify --resync` and `assay replay`.
// As with checks, nothing here throws, and defining ASSAY_DISABLE leaves nothing to link.

#include <assay/check.hpp>

namespace assay {

template <class T>
class PagedArray;

namespace detail {

ASSAY_API void scope_begin(const CheckName& name) noexcept;
ASSAY_API void scope_end() noexcept;
ASSAY_API bool replay_next(std::string_view path) noexcept;
ASSAY_API Axes recorded_shape(std::string_view path, Order order) noexcept;
ASSAY_API ElementType recorded_type(std::string_view path) noexcept;

template <class Values>
using Plain = std::remove_cv_t<std::remove_reference_t<Values>>;

template <class Values>
inline constexpr bool kIsPaged = false;
template <class T>
inline constexpr bool kIsPaged<PagedArray<T>> = true;

template <class Values>
inline constexpr bool kIsClBuffer = false;
template <class T>
inline constexpr bool kIsClBuffer<ClBuffer<T>> = true;

template <class Pointer>
inline constexpr bool kPointsToConstant = std::is_const_v<std::remove_pointer_t<Pointer>>;

/// Whether the program would see a write to an argument of this type, as a forwarding reference deduces it.
template <class Values>
constexpr bool is_writable() {
  using Type = Plain<Values>;
  if constexpr (std::is_pointer_v<Type>) {
    return !kPointsToConstant<Type>;
  } else if constexpr (std::is_base_of_v<View, Type>) {
    return std::is_same_v<Type, WritableView>;
  } else if constexpr (kIsStrided<Type>) {
    return !std::is_const_v<StridedElement<std::remove_reference_t<Values>>> &&
           (std::is_lvalue_reference_v<Values> || !kHas<Type, EigenOwnerMembers>);
  } else if constexpr (kIsRange<Type>) {
    // A temporary counts as constant. That refuses a vector, which owns its elements, and allows a span.
    using Range = std::conditional_t<std::is_lvalue_reference_v<Values>, Values, const Type&>;
    return !kPointsToConstant<decltype(std::data(std::declval<Range>()))>;
  } else if constexpr (kIsClBuffer<Type>) {
    return !std::is_const_v<typename Type::value_type>;
  } else {
    return std::is_lvalue_reference_v<Values> && !std::is_const_v<std::remove_reference_t<Values>>;
  }
}

template <class Values>
constexpr void require_writable() {
  static_assert(
      is_writable<Values>(),
      "Assay may overwrite an input or an output, so it cannot be constant or temporary; use check() "
      "for such data, or a WritableView in place of a View");
}

}  // namespace detail

inline namespace ASSAY_DETAIL_CHECKS {

/// Names one call of a kernel, from here to the end of the block. Checks inside it take its name as part of
/// their paths. Scopes nest, belong to the process and not to a thread, and are never collective.
class Scope {
 public:
  [[nodiscard]] explicit Scope(CheckName name) noexcept {
    ASSAY_DETAIL_IF_ON(detail::scope_begin(CheckName(name)));
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { ASSAY_DETAIL_IF_ON(detail::scope_end()); }
};

/// The type of `input` and `output`, which have the forms of `check` and differ only in their role.
template <CheckRole Role>
struct WritableCheck {
  /// A number, a contiguous range, an mdspan, a Kokkos::View, a dense type of Eigen's, a `WritableView` or a
  /// `PagedArray`.
  template <class Values>
  void operator()(CheckName name, Values&& values, const Limits& limits = detail::kNoLimits,
                  [[maybe_unused]] Stream stream = {}) const noexcept {
    using Type = detail::Plain<Values>;
    static_assert(!std::is_pointer_v<Type>,
                  "a pointer needs a shape or a layout, as in input(name, data, {ny, nx})");
    detail::require_writable<Values>();
    if constexpr (std::is_base_of_v<View, Type>) {
      ASSAY_DETAIL_IF_ON(detail::check(CheckName(name), values, limits, stream, Role));
    } else if constexpr (detail::kIsPaged<Type>) {
      ASSAY_DETAIL_IF_ON(check_whole(name, values, values.shape(), limits, stream));
    } else if constexpr (detail::kIsStrided<Type> || detail::kIsRange<Type>) {
      static_cast<void>(detail::type_of_elements<Type>());
      ASSAY_DETAIL_IF_ON(
          detail::check_elements(CheckName(name), values, nullptr, nullptr, limits, stream, Role));
    } else {
      constexpr ElementType kType = element_type_of<Type>();
      ASSAY_DETAIL_IF_ON(detail::check(CheckName(name), const_cast<const Type*>(&values), 1, kType, {},
                                       nullptr, limits, DeviceAccess().on(stream), Role));
    }
  }

  /// A whole array in C order, from a host or device pointer, a `ClBuffer`, a contiguous range or a
  /// `PagedArray`.
  template <class Values>
  void operator()(const CheckName& name, Values&& values, std::initializer_list<Axes::Entry> shape,
                  const Limits& limits = detail::kNoLimits, Stream stream = {}) const noexcept {
    detail::require_writable<Values>();
    check_whole(name, values, shape, limits, stream);
  }

  /// Likewise, with the shape in a container.
  template <class Values, class Lengths,
            std::enable_if_t<std::is_convertible_v<const Lengths&, Axes>, int> = 0>
  void operator()(CheckName name, Values&& values, const Lengths& shape,
                  const Limits& limits = detail::kNoLimits, Stream stream = {}) const noexcept {
    detail::require_writable<Values>();
    check_whole(name, values, shape, limits, stream);
  }

  /// One block of a distributed array. The name is an rvalue for the same reason as in `check`.
  template <class Values>
  void operator()(CheckName&& name, Values&& values, const Layout& layout,
                  const Limits& limits = detail::kNoLimits, Stream stream = {}) const noexcept {
    detail::require_writable<Values>();
    static_cast<void>(detail::type_of_elements<detail::Plain<Values>>());
    ASSAY_DETAIL_IF_ON(
        detail::check_elements(CheckName(name), values, nullptr, &layout, limits, stream, Role));
  }

  /// A block of a type that C++ has no name for, such as `ElementType::F16`.
  template <class T>
  void operator()(CheckName name, T* data, ElementType type, const Layout& layout,
                  const Limits& limits = detail::kNoLimits, Stream stream = {}) const noexcept {
    detail::require_writable<T*>();
    ASSAY_DETAIL_IF_ON(detail::check(CheckName(name), data, detail::kUnknownCount, type, {}, &layout, limits,
                                     DeviceAccess().on(stream), Role));
  }

 private:
  template <class Values, class Lengths>
  static void check_whole(CheckName name, const Values& values, const Lengths& shape, const Limits& limits,
                          [[maybe_unused]] Stream stream) noexcept {
    if constexpr (detail::kIsPaged<Values>) {
      constexpr ElementType kType = element_type_of<typename Values::value_type>();
      // Argument-dependent lookup finds this function in <assay/paged/check.hpp>.
      ASSAY_DETAIL_IF_ON(check_in_shape(CheckName(name), values.pages(), kType, shape, limits, Role));
    } else {
      static_cast<void>(detail::type_of_elements<Values>());
      ASSAY_DETAIL_IF_ON(detail::check_shaped(CheckName(name), values, shape, limits, stream, Role));
    }
  }
};

/// Checks data that the kernel is about to read. `assay replay` loads the golden's values into it.
inline constexpr WritableCheck<CheckRole::Input> input;
/// Checks data that the kernel has written.
inline constexpr WritableCheck<CheckRole::Output> output;

#ifdef ASSAY_DISABLE
[[nodiscard]] inline bool replay_next(std::string_view /*path*/) noexcept { return false; }
[[nodiscard]] inline Axes recorded_shape(std::string_view /*path*/, Order /*order*/ = Order::C) noexcept {
  return {};
}
[[nodiscard]] inline ElementType recorded_type(std::string_view /*path*/) noexcept {
  return ElementType::F64;
}
#else
/// Moves to the next recorded call of the scope and sets the step, or returns false after the last call.
/// Collective. Outside `assay replay` it returns false and fails the run.
[[nodiscard]] inline bool replay_next(std::string_view path) noexcept { return detail::replay_next(path); }

/// The global shape of an array of the current call, such as "accelerate/inputs/pressure", or of the first
/// call before `replay_next`. The axes are listed as a layout of this order lists them. If there is no such
/// array, the run fails and the shape is empty.
[[nodiscard]] inline Axes recorded_shape(std::string_view path, Order order = Order::C) noexcept {
  return detail::recorded_shape(path, order);
}

/// The type of that array's elements. If there is no such array, or `ElementType` has no name for its type,
/// the run fails and the result is `F64`.
[[nodiscard]] inline ElementType recorded_type(std::string_view path) noexcept {
  return detail::recorded_type(path);
}
#endif

}  // namespace ASSAY_DETAIL_CHECKS
}  // namespace assay
