#pragma once

#include <assay/check_role.hpp>
#include <assay/export.hpp>
#include <assay/layout.hpp>
#include <assay/limits.hpp>
#include <assay/view.hpp>
#include <atomic>
#include <string>
#include <string_view>

// Records arrays, or verifies them against a golden, as ASSAY_MODE says. Any thread may call these, and none
// throws: whatever goes wrong fails the run. Defining ASSAY_DISABLE leaves nothing of them, and nothing to
// link.
namespace assay {

/// The name of a check or a scope. Made from any string, it also notes the source line of the call.
class CheckName {
 public:
  constexpr CheckName(const char* text, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : text_(text), size_(std::string_view::npos), file_(file), line_(line) {}
  constexpr CheckName(std::string_view text, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : text_(text.data()), size_(text.size()), file_(file), line_(line) {}
  CheckName(const std::string& text, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : CheckName(std::string_view(text), file, line) {}

  [[nodiscard]] constexpr std::string_view text() const {
    if (text_ == nullptr) return {};
    return size_ == std::string_view::npos ? std::string_view(text_) : std::string_view(text_, size_);
  }
  /// May be null.
  [[nodiscard]] constexpr const char* file() const { return file_; }
  [[nodiscard]] constexpr int line() const { return line_; }

 private:
  const char* text_;
  std::size_t size_;
  const char* file_;
  int line_;
};

namespace detail {

/// For a pointer, whose length nobody knows.
inline constexpr std::size_t kUnknownCount = SIZE_MAX;
inline constexpr Limits kNoLimits;

/// False once it is known that checks have nothing to do.
extern ASSAY_API std::atomic<bool> may_be_on;

ASSAY_API void step(std::int64_t number) noexcept;
ASSAY_API int finish() noexcept;
/// `count` is the number of elements at `data`. Without a layout, `shape` is the whole array's.
ASSAY_API void check(const CheckName& name, const void* data, std::size_t count, ElementType type,
                     const Axes& shape, const Layout* layout, const Limits& limits,
                     const DeviceAccess& access, CheckRole role = CheckRole::Check) noexcept;
ASSAY_API void check(const CheckName& name, const View& view, const Limits& limits, Stream stream,
                     CheckRole role = CheckRole::Check) noexcept;

/// For an array that knows its own shape and strides. At most one of `shape` and `layout` is given.
ASSAY_API void check(const CheckName& name, const StridedArray<const void>& array, ElementType type,
                     const Axes* shape, const Layout* layout, const Limits& limits, Stream stream,
                     CheckRole role) noexcept;

template <class T, class = void>
inline constexpr bool kIsRange = false;
template <class T>
inline constexpr bool kIsRange<T, std::void_t<decltype(std::data(std::declval<const T&>())),
                                              decltype(std::size(std::declval<const T&>()))>> = true;

template <class Values>
constexpr auto* first_of(const Values& values) {
  static_assert(kIsRange<Values> || std::is_pointer_v<Values>,
                "a check with a shape or layout takes a pointer or a contiguous range");
  if constexpr (kIsRange<Values>) {
    return std::data(values);
  } else {
    return values;
  }
}

template <class T>
constexpr const T* first_of(const ClBuffer<T>& buffer) {
  return buffer.handle();
}

template <class Values>
constexpr DeviceAccess access_to(const Values& /*values*/) {
  return {};
}

template <class T>
constexpr DeviceAccess access_to(const ClBuffer<T>& buffer) {
  return buffer.access();
}

template <class Values>
constexpr std::size_t count_of([[maybe_unused]] const Values& values) {
  if constexpr (kIsRange<Values>) {
    return static_cast<std::size_t>(std::size(values));
  } else {
    return kUnknownCount;
  }
}

/// Calling it refuses all but numbers, even under ASSAY_DISABLE.
template <class Values>
constexpr ElementType type_of_elements() {
  if constexpr (kIsStrided<Values>) {
    return element_type_of<std::remove_cv_t<StridedElement<const Values>>>();
  } else {
    return element_type_of<
        std::remove_cv_t<std::remove_pointer_t<decltype(first_of(std::declval<const Values&>()))>>>();
  }
}

/// Takes anything that has elements, with a shape, a layout, or neither if it knows its own shape.
template <class Values>
void check_elements(const CheckName& name, const Values& values, const Axes* shape, const Layout* layout,
                    const Limits& limits, Stream stream, CheckRole role = CheckRole::Check) noexcept {
  constexpr ElementType kType = type_of_elements<Values>();
  if constexpr (kIsStrided<Values>) {
    const auto array = strided(values);
    check(name, {array.data, array.shape, array.strides}, kType, shape, layout, limits, stream, role);
  } else {
    const Axes own = shape != nullptr ? *shape : layout != nullptr ? Axes() : Axes{count_of(values)};
    check(name, first_of(values), count_of(values), kType, own, layout, limits, access_to(values).on(stream),
          role);
  }
}

template <class Values, class Lengths>
void check_shaped(const CheckName& name, const Values& values, const Lengths& lengths, const Limits& limits,
                  Stream stream, CheckRole role = CheckRole::Check) noexcept {
  const Axes shape = lengths;
  check_elements(name, values, &shape, nullptr, limits, stream, role);
}

}  // namespace detail

// The namespace keeps apart the checks of files that were compiled with and without ASSAY_DISABLE.
#ifdef ASSAY_DISABLE
#define ASSAY_DETAIL_CHECKS checks_disabled
#define ASSAY_DETAIL_IF_ON(...) \
  if constexpr (false) __VA_ARGS__
#else
#define ASSAY_DETAIL_CHECKS checks_enabled
#define ASSAY_DETAIL_IF_ON(...) \
  if (__builtin_expect(detail::may_be_on.load(std::memory_order_relaxed), false)) __VA_ARGS__
#endif

inline namespace ASSAY_DETAIL_CHECKS {

/// Ends the previous step and starts this one. Numbers must increase. Collective under a communicator.
inline void step(Axes::Entry number) noexcept { ASSAY_DETAIL_IF_ON(detail::step(number)); }

/// Checks a number, a contiguous range, an mdspan, a Kokkos::View or a dense type of Eigen's. A tolerance
/// from flags or rules overrides `limits`.
template <class Values>
void check(CheckName name, const Values& values, const Limits& limits = detail::kNoLimits,
           [[maybe_unused]] Stream stream = {}) noexcept {
  static_assert(!std::is_pointer_v<Values>,
                "a pointer needs a shape or a layout, as in check(name, data, {ny, nx})");
  if constexpr (std::is_same_v<Values, View> || std::is_same_v<Values, WritableView>) {
    ASSAY_DETAIL_IF_ON(detail::check(CheckName(name), values, limits, stream));
  } else if constexpr (detail::kIsStrided<Values> || detail::kIsRange<Values>) {
    static_cast<void>(detail::type_of_elements<Values>());
    ASSAY_DETAIL_IF_ON(detail::check_elements(CheckName(name), values, nullptr, nullptr, limits, stream));
  } else {
    constexpr ElementType kType = element_type_of<std::remove_cv_t<Values>>();
    // A copy would not do: OpenMP or OpenACC may have mapped the number, and they know it by its address.
    ASSAY_DETAIL_IF_ON(detail::check(CheckName(name), const_cast<const std::remove_cv_t<Values>*>(&values), 1,
                                     kType, {}, nullptr, limits, DeviceAccess().on(stream)));
  }
}

/// Checks a whole array in C order, from a host or device pointer, a `ClBuffer` or a contiguous range.
template <class Values>
void check(const CheckName& name, const Values& values, std::initializer_list<Axes::Entry> shape,
           const Limits& limits = detail::kNoLimits, Stream stream = {}) noexcept {
  static_cast<void>(detail::type_of_elements<Values>());
  ASSAY_DETAIL_IF_ON(detail::check_shaped(CheckName(name), values, shape, limits, stream));
}

/// Likewise, with the shape in a container.
template <class Values, class Lengths, std::enable_if_t<std::is_convertible_v<const Lengths&, Axes>, int> = 0>
void check(CheckName name, const Values& values, const Lengths& shape,
           const Limits& limits = detail::kNoLimits, Stream stream = {}) noexcept {
  static_cast<void>(detail::type_of_elements<Values>());
  ASSAY_DETAIL_IF_ON(detail::check_shaped(CheckName(name), values, shape, limits, stream));
}

/// Checks one block of the array of this name and step. Its blocks, from all ranks, must own each cell once.
/// Taking the name as an rvalue makes this form win where GCC also reads {.extent = {4}} as a shape.
template <class Values>
void check(CheckName&& name, const Values& values, const Layout& layout,
           const Limits& limits = detail::kNoLimits, Stream stream = {}) noexcept {
  static_cast<void>(detail::type_of_elements<Values>());
  ASSAY_DETAIL_IF_ON(detail::check_elements(CheckName(name), values, nullptr, &layout, limits, stream));
}

/// Checks a block of a type that C++ has no name for, such as `ElementType::F16`.
inline void check(CheckName name, const void* data, ElementType type, const Layout& layout,
                  const Limits& limits = detail::kNoLimits, Stream stream = {}) noexcept {
  ASSAY_DETAIL_IF_ON(detail::check(CheckName(name), data, detail::kUnknownCount, type, {}, &layout, limits,
                                   DeviceAccess().on(stream)));
}

/// Ends the last step and writes the reports. Returns 0 if all is well, 1 if arrays differ, and 2 on an
/// error. Collective, and may be repeated. If the program does not call it, MPI_Finalize or exit does.
inline int finish() noexcept {
#ifdef ASSAY_DISABLE
  return 0;
#else
  return detail::finish();
#endif
}

}  // namespace ASSAY_DETAIL_CHECKS
}  // namespace assay
