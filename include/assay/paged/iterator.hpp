#pragma once

// The iterators and element references of a `PagedArray`.

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace assay::detail {

/// Stands for an element: reading it is a `get`, and assigning to it a `set`.
template <class Array>
class PagedReference {
 public:
  using Value = typename Array::value_type;

  PagedReference(Array& array, std::size_t index) : array_(&array), index_(index) {}
  PagedReference(const PagedReference&) = default;
  ~PagedReference() = default;

  operator Value() const { return array_->get(index_); }

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): ranges assign
  // through a const proxy.
  const PagedReference& operator=(const Value& value) const {
    array_->set(index_, value);
    return *this;
  }
  const PagedReference& operator=(const PagedReference& other) const { return *this = Value(other); }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  // Each of these is a `get` and then a `set`, so threads that update one element need a lock of their own.
#define ASSAY_DETAIL_COMPOUND(operation)                                   \
  template <class Operand>                                                 \
  const PagedReference& operator operation(const Operand& operand) const { \
    Value value = *this;                                                   \
    value operation unwrapped(operand);                                    \
    return *this = value;                                                  \
  }
  ASSAY_DETAIL_COMPOUND(+=)
  ASSAY_DETAIL_COMPOUND(-=)
  ASSAY_DETAIL_COMPOUND(*=)
  ASSAY_DETAIL_COMPOUND(/=)
  ASSAY_DETAIL_COMPOUND(%=)
  ASSAY_DETAIL_COMPOUND(&=)
  ASSAY_DETAIL_COMPOUND(|=)
  ASSAY_DETAIL_COMPOUND(^=)
  ASSAY_DETAIL_COMPOUND(<<=)
  ASSAY_DETAIL_COMPOUND(>>=)
#undef ASSAY_DETAIL_COMPOUND

  const PagedReference& operator++() const { return *this += Value(1); }
  const PagedReference& operator--() const { return *this -= Value(1); }
  Value operator++(int) const {
    Value value = *this;
    const Value before = value++;
    *this = value;
    return before;
  }
  Value operator--(int) const {
    Value value = *this;
    const Value before = value--;
    *this = value;
    return before;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): a store can fail.
  friend void swap(PagedReference first, PagedReference second) {
    const Value value = first;
    first = second;
    second = value;
  }

 private:
  /// The operators of std::complex are templates, which would not convert another element's proxy.
  template <class Other>
  static typename Other::value_type unwrapped(const PagedReference<Other>& element) {
    return element;
  }
  template <class Operand>
  static Operand unwrapped(const Operand& operand) {
    return operand;
  }

  Array* array_;
  std::size_t index_;
};

/// Yields values if `Array` is const, and else proxies.
template <class Array>
class PagedIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = typename Array::value_type;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = std::conditional_t<std::is_const_v<Array>, value_type, PagedReference<Array>>;

  PagedIterator() = default;
  PagedIterator(Array& array, std::size_t index) : array_(&array), index_(index) {}
  template <class Other, std::enable_if_t<std::is_same_v<const Other, Array>, int> = 0>
  PagedIterator(const PagedIterator<Other>& other) : array_(other.array_), index_(other.index_) {}

  reference operator*() const { return (*array_)[index_]; }
  reference operator[](difference_type steps) const { return *(*this + steps); }

  PagedIterator& operator+=(difference_type steps) {
    index_ += static_cast<std::size_t>(steps);
    return *this;
  }
  PagedIterator& operator-=(difference_type steps) { return *this += -steps; }
  PagedIterator& operator++() { return *this += 1; }
  PagedIterator& operator--() { return *this -= 1; }
  PagedIterator operator++(int) { return ++*this - 1; }
  PagedIterator operator--(int) { return --*this + 1; }

  friend PagedIterator operator+(PagedIterator at, difference_type steps) { return at += steps; }
  friend PagedIterator operator+(difference_type steps, PagedIterator at) { return at += steps; }
  friend PagedIterator operator-(PagedIterator at, difference_type steps) { return at -= steps; }
  friend difference_type operator-(PagedIterator left, PagedIterator right) {
    return static_cast<difference_type>(left.index_ - right.index_);
  }
  friend bool operator==(PagedIterator left, PagedIterator right) { return left.index_ == right.index_; }
  friend bool operator!=(PagedIterator left, PagedIterator right) { return left.index_ != right.index_; }
  friend bool operator<(PagedIterator left, PagedIterator right) { return left.index_ < right.index_; }
  friend bool operator>(PagedIterator left, PagedIterator right) { return left.index_ > right.index_; }
  friend bool operator<=(PagedIterator left, PagedIterator right) { return left.index_ <= right.index_; }
  friend bool operator>=(PagedIterator left, PagedIterator right) { return left.index_ >= right.index_; }

 private:
  template <class>
  friend class PagedIterator;

  Array* array_ = nullptr;
  std::size_t index_ = 0;
};

}  // namespace assay::detail
