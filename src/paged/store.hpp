#pragma once

// The interface between a paged array's cache and the backing store that holds all its other pages.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace assay::paged {

/// How an array is cut into pages. A page has a power of two of elements, whatever their size.
struct Geometry {
  std::size_t size = 0;
  std::size_t element_bytes = 1;
  unsigned page_shift = 0;
  /// How many pages the cache holds.
  std::size_t frames = 1;

  [[nodiscard]] std::size_t page_size() const { return std::size_t{1} << page_shift; }
  [[nodiscard]] std::size_t page_bytes() const { return element_bytes << page_shift; }
  [[nodiscard]] std::size_t pages() const { return (size + page_size() - 1) >> page_shift; }
  [[nodiscard]] std::size_t size_bytes() const { return size * element_bytes; }
};

/// `page_bytes` may be 0, for a size that suits. Throws if the cache cannot hold a page.
[[nodiscard]] Geometry make_geometry(std::size_t size, std::size_t element_bytes, std::size_t cache_bytes,
                                     std::size_t page_bytes);

/// Some whole elements of one page.
struct PageRange {
  std::size_t page;
  /// Within the page.
  std::size_t offset_bytes;
  std::size_t size_bytes;
};

/// Bytes pass through buffers of the store's own, in order, in one or more pieces.
using ConsumeBytes = std::function<void(std::span<const std::byte>)>;
using ProduceBytes = std::function<void(std::span<std::byte>)>;

/// Threads call it at once, for different pages. Every failure throws.
class PageSource {
 public:
  virtual ~PageSource() = default;

  virtual void read(const PageRange& run, const ConsumeBytes& take) = 0;
  [[nodiscard]] virtual std::string location() const = 0;
};

/// What is looked for in each element.
struct SearchPattern {
  std::size_t offset_bytes;
  std::span<const std::byte> bytes;
  std::size_t most;
};

/// Holds the pages that are not in the cache. It starts as zeros.
class Store : public PageSource {
 public:
  /// After a failure, the run's bytes may be anything.
  virtual void write(const PageRange& run, const ProduceBytes& give) = 0;

  /// Whether `find` can look for so many bytes where the pages are.
  [[nodiscard]] virtual bool can_find(std::size_t /*sought_bytes*/) { return false; }
  /// The lowest indices, in order.
  [[nodiscard]] virtual std::vector<std::size_t> find(const SearchPattern& /*sought*/) { return {}; }
};

}  // namespace assay::paged
