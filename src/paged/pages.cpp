#include <algorithm>
#include <assay/paged/pages.hpp>

#include "core/fail.hpp"
#include "paged/backing.hpp"
#include "paged/cache.hpp"

namespace assay::detail {
namespace {

using paged::Cache;
using paged::Geometry;
using paged::PageRange;

void check_range(const Geometry& geometry, std::size_t first, std::size_t count) {
  if (first <= geometry.size && count <= geometry.size - first) return;
  if (count == 1) fail("index {} is outside a paged array of {} elements", first, geometry.size);
  fail("{} elements from index {} reach outside a paged array of {}", count, first, geometry.size);
}

/// Calls `visit(run, bytes_before_it)` for each page of a range.
template <class Visit>
void for_each_run(const Geometry& geometry, std::size_t first, std::size_t count, Visit visit) {
  check_range(geometry, first, count);
  for (std::size_t done = 0; done < count;) {
    const std::size_t within = (first + done) & (geometry.page_size() - 1);
    const std::size_t length = std::min(count - done, geometry.page_size() - within);
    visit(PageRange{(first + done) >> geometry.page_shift, within * geometry.element_bytes,
                    length * geometry.element_bytes},
          done * geometry.element_bytes);
    done += length;
  }
}

template <auto Member, class Byte>
void copy_runs(Cache& cache, std::size_t first, std::size_t count, Byte* bytes) {
  if (bytes == nullptr && count > 0) fail("the pointer is null, for {} elements of a paged array", count);
  for_each_run(cache.geometry(), first, count,
               [&](const PageRange& run, std::size_t before) { (cache.*Member)(run, bytes + before); });
}

std::size_t pages_of(const Geometry& geometry, std::size_t first, std::size_t count) {
  check_range(geometry, first, count);
  return count == 0 ? 0 : ((first + count - 1) >> geometry.page_shift) - (first >> geometry.page_shift) + 1;
}

/// What a `PinnedSpan` owns.
class Pin {
 public:
  Pin(std::shared_ptr<Cache> cache, std::size_t first, std::size_t count)
      : cache_(std::move(cache)), first_(first), count_(count) {}
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): its pages are in the cache, so the write needs no store.
  ~Pin() {
    if (writes_back_) copy_runs<&Cache::write>(*cache_, first_, count_, copy_);
    for (std::size_t i = 0; i < pinned_; ++i) cache_->unpin((first_ >> cache_->geometry().page_shift) + i);
    ::operator delete(copy_, alignment());
  }

  /// Apart from the constructor, so that the destructor runs if it fails halfway.
  const std::byte* take(bool writable) {
    const Geometry& geometry = cache_->geometry();
    const std::size_t pages = pages_of(geometry, first_, count_);
    if (count_ > geometry.frames * geometry.page_size())
      fail("a span of {} elements is larger than the cache, which holds {}; use read and write", count_,
           geometry.frames * geometry.page_size());
    const std::byte* data = nullptr;
    for_each_run(geometry, first_, count_, [&](const PageRange& run, std::size_t /*before*/) {
      data = cache_->pin(run.page) + run.offset_bytes;
      ++pinned_;
    });
    if (!writable && pages == 1) return data;
    copy_ = static_cast<std::byte*>(::operator new(count_* geometry.element_bytes, alignment()));
    copy_runs<&Cache::read_uncached>(*cache_, first_, count_, copy_);
    writes_back_ = writable;
    return copy_;
  }

 private:
  /// No type is aligned to more than the lowest bit of its size.
  [[nodiscard]] std::align_val_t alignment() const {
    const std::size_t size = cache_->geometry().element_bytes;
    return std::align_val_t{size & -size};
  }

  std::shared_ptr<Cache> cache_;
  std::size_t first_;
  std::size_t count_;
  std::size_t pinned_ = 0;
  std::byte* copy_ = nullptr;
  bool writes_back_ = false;
};

std::shared_ptr<Cache> make_cache(std::size_t size, std::size_t element_bytes, const PagedOptions& options) {
  const Geometry geometry =
      paged::make_geometry(size, element_bytes, options.cache_bytes, options.page_bytes);
  return std::make_shared<Cache>(geometry, Shape{size}, paged::make_store(geometry, options));
}

}  // namespace

Pages::Pages(std::shared_ptr<Cache> cache)
    : size_(cache->geometry().size),
      page_shift_(cache->geometry().page_shift),
      table_(cache->table()),
      counters_(cache->counters()),
      cache_(std::move(cache)) {}

Pages::Pages(std::size_t size, std::size_t element_bytes, const PagedOptions& options)
    : Pages(make_cache(size, element_bytes, options)) {}

Cache& Pages::cache() const {
  if (!cache_) fail("this paged array has been moved from");
  return *cache_;
}

void Pages::read(std::size_t first, std::size_t count, void* to) const {
  copy_runs<&Cache::read>(cache(), first, count, static_cast<std::byte*>(to));
}

void Pages::write(std::size_t first, std::size_t count, const void* from) const {
  copy_runs<&Cache::write>(cache(), first, count, static_cast<const std::byte*>(from));
}

void Pages::read_uncached(std::size_t first, std::size_t count, void* to) const {
  copy_runs<&Cache::read_uncached>(cache(), first, count, static_cast<std::byte*>(to));
}

void Pages::write_uncached(std::size_t first, std::size_t count, const void* from) const {
  copy_runs<&Cache::write_uncached>(cache(), first, count, static_cast<const std::byte*>(from));
}

std::shared_ptr<void> Pages::pin(std::size_t first, std::size_t count, bool writable) const {
  check_range(cache().geometry(), first, count);
  const auto pin = std::make_shared<Pin>(cache_, first, count);
  return {pin, const_cast<std::byte*>(pin->take(writable))};
}

std::future<void> Pages::prefetch(std::size_t first, std::size_t count) const {
  return cache().prefetch(first >> page_shift_, pages_of(cache().geometry(), first, count));
}

void Pages::flush() const { cache().flush(); }

std::vector<std::size_t> Pages::find(std::size_t offset_bytes, const void* sought, std::size_t sought_bytes,
                                     std::size_t most) const {
  return cache().find({offset_bytes, {static_cast<const std::byte*>(sought), sought_bytes}, most});
}

PagedStatistics Pages::statistics() const { return cache().statistics(); }

const std::vector<std::uint64_t>& Pages::shape() const { return cache().shape(); }

std::string Pages::location() const { return cache().location(); }

}  // namespace assay::detail
