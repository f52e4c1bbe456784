#pragma once

// An array that can be larger than memory. It keeps some pages in a cache, and the rest on graphics cards or
// in a file.

#include <array>
#include <assay/paged/iterator.hpp>
#include <assay/paged/pages.hpp>
#include <new>

namespace assay {
namespace detail {

template <class T>
inline constexpr bool kIsNumber = std::is_arithmetic_v<T>;
template <class T>
inline constexpr bool kIsNumber<std::complex<T>> = true;

/// Keeps a parameter out of template argument deduction.
template <class T>
using Exactly = std::enable_if_t<true, T>;

/// Room for an element, which may have no default constructor.
template <class T>
struct Slot {
  alignas(T) std::array<unsigned char, sizeof(T)> bytes;

  [[nodiscard]] const T& value() const { return *std::launder(reinterpret_cast<const T*>(bytes.data())); }
};

}  // namespace detail

/// Elements side by side in memory, whose pages stay in the cache while it lasts. It may outlive the array.
template <class T>
class PinnedSpan {
 public:
  PinnedSpan(std::shared_ptr<void> pin, std::size_t size) : pin_(std::move(pin)), size_(size) {}
  PinnedSpan(PinnedSpan&&) noexcept = default;
  PinnedSpan& operator=(PinnedSpan&&) noexcept = default;

  [[nodiscard]] T* data() const { return static_cast<T*>(pin_.get()); }
  [[nodiscard]] std::size_t size() const { return pin_ ? size_ : 0; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  std::shared_ptr<void> pin_;
  std::size_t size_;
};

/// An array on graphics cards or in a file, behind a cache in RAM. Elements start as zero bytes.
/// Any thread may call any member, and no element is ever seen half written.
/// A position outside the array, or a store that fails, throws `Error`; earlier writes are never lost.
template <class T>
class PagedArray {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && !std::is_array_v<T>,
                "a paged array holds trivially copyable values; for T[N], use std::array");

 public:
  using value_type = T;
  using reference = detail::PagedReference<PagedArray>;
  using iterator = detail::PagedIterator<PagedArray>;
  using const_iterator = detail::PagedIterator<const PagedArray>;

  explicit PagedArray(std::size_t size, const PagedOptions& options = {})
      : pages_(size, sizeof(T), options) {}
  explicit PagedArray(detail::Pages pages) : pages_(std::move(pages)) {}
  PagedArray(PagedArray&&) noexcept = default;
  PagedArray& operator=(PagedArray&&) noexcept = default;

  /// Starts with the values of "FILE" or "FILE:/path", in C order, and reads them as they are needed.
  /// Changes never reach that file. Cells with no value read as `missing`; without it, reading one throws.
  [[nodiscard]] static PagedArray open(const std::string& dataset, const PagedOptions& options = {},
                                       const std::optional<T>& missing = std::nullopt) {
    std::optional<ElementType> type;
    if constexpr (detail::kIsNumber<T>) type = element_type_of<T>();
    return PagedArray(detail::Pages(dataset, type, sizeof(T), missing ? &*missing : nullptr, options));
  }

  [[nodiscard]] std::size_t size() const { return pages_.size(); }
  /// In elements. The last page may have fewer.
  [[nodiscard]] std::size_t page_size() const { return pages_.page_size(); }
  /// The dataset's, if it was opened from one, and else one axis.
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return pages_.shape(); }
  /// Where the pages are, in words.
  [[nodiscard]] std::string location() const { return pages_.location(); }
  [[nodiscard]] PagedStatistics statistics() const { return pages_.statistics(); }

  [[nodiscard, gnu::always_inline]] T get(std::size_t index) const {
    detail::Slot<T> slot;
    return pages_.try_get<sizeof(T)>(index, &slot) ? slot.value() : get_slowly(index);
  }
  [[gnu::always_inline]] void set(std::size_t index, const T& value) {
    if (!pages_.try_set<sizeof(T)>(index, std::addressof(value))) set_slowly(index, value);
  }
  T operator[](std::size_t index) const { return get(index); }
  reference operator[](std::size_t index) { return {*this, index}; }

  [[nodiscard]] iterator begin() { return {*this, 0}; }
  [[nodiscard]] iterator end() { return {*this, size()}; }
  [[nodiscard]] const_iterator begin() const { return {*this, 0}; }
  [[nodiscard]] const_iterator end() const { return {*this, size()}; }

  /// After a write that throws, its own elements may hold anything.
  void read(std::size_t first, std::size_t count, T* to) const { pages_.read(first, count, to); }
  void write(std::size_t first, std::size_t count, const T* from) { pages_.write(first, count, from); }
  /// The same values, but pages that are not in the cache stay out of it.
  void read_uncached(std::size_t first, std::size_t count, T* to) const {
    pages_.read_uncached(first, count, to);
  }
  void write_uncached(std::size_t first, std::size_t count, const T* from) {
    pages_.write_uncached(first, count, from);
  }

  /// Nothing may write these elements while the span lasts. Within one page, they are not copied.
  [[nodiscard]] PinnedSpan<const T> pin(std::size_t first, std::size_t count) const {
    return {pages_.pin(first, count, /*writable=*/false), count};
  }
  /// A copy, which replaces all these elements when the span ends. That cannot fail.
  [[nodiscard]] PinnedSpan<T> pin_to_write(std::size_t first, std::size_t count) {
    return {pages_.pin(first, count, /*writable=*/true), count};
  }

  /// Starts to load as much of a range as the cache holds. The result may be dropped, errors and all.
  std::future<void> prefetch(std::size_t first, std::size_t count) const {
    return pages_.prefetch(first, count);
  }
  /// Writes the changed pages to the store. They stay in the cache.
  void flush() { pages_.flush(); }

  /// The lowest indices, at most `most`, at which the member has the bytes of `value`. Devices search their
  /// own pages.
  template <class Member, class Owner>
  [[nodiscard]] std::vector<std::size_t> find(Member Owner::*member, const detail::Exactly<Member>& value,
                                              std::size_t most = SIZE_MAX) const {
    const detail::Slot<T> slot{};
    const auto* place = reinterpret_cast<const unsigned char*>(std::addressof(slot.value().*member));
    return find_at(static_cast<std::size_t>(place - slot.bytes.data()), value, most);
  }
  /// Likewise, for a whole element.
  [[nodiscard]] std::vector<std::size_t> find(const T& value, std::size_t most = SIZE_MAX) const {
    return find_at(0, value, most);
  }

  /// For Assay's own use.
  [[nodiscard]] const detail::Pages& pages() const { return pages_; }

 private:
  [[gnu::noinline, gnu::cold]] T get_slowly(std::size_t index) const {
    detail::Slot<T> slot;
    pages_.read(index, 1, &slot);
    return slot.value();
  }
  [[gnu::noinline, gnu::cold]] void set_slowly(std::size_t index, T value) {
    pages_.write(index, 1, std::addressof(value));
  }

  template <class Value>
  std::vector<std::size_t> find_at(std::size_t offset_bytes, const Value& value, std::size_t most) const {
    static_assert(std::has_unique_object_representations_v<Value> || std::is_same_v<Value, float> ||
                      std::is_same_v<Value, double>,
                  "find compares bytes, so it takes a float, a double, or a type without padding or floats");
    return pages_.find(offset_bytes, std::addressof(value), sizeof value, most);
  }

  detail::Pages pages_;
};

}  // namespace assay
