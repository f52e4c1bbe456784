#pragma once

// The page cache of a paged array. It handles misses, pins and prefetches, and evicts with the clock
// algorithm. Hits are served inline, by <assay/paged/pages.hpp>.

#include <assay/paged/pages.hpp>
#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include "blocks/thread_pool.hpp"
#include "core/shape.hpp"
#include "paged/hit_counters.hpp"
#include "paged/store.hpp"

namespace assay::paged {

/// The pages of one array that are in memory, and all that a hit does not need. Any thread may use it.
///
/// A thread owns a page while it has it latched or in transit; `detail::PageEntry` has the states. It owns at
/// most the page that it wants and the one that it evicts, and never waits for the second. So every wait is
/// for a copy or a transfer that needs nothing more, and there is no deadlock.
class Cache {
 public:
  /// Pages that were never stored come from `initial`, or are zeros if that is null.
  Cache(const Geometry& geometry, Shape shape, std::unique_ptr<Store> store,
        std::unique_ptr<PageSource> initial = nullptr);

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] detail::PageEntry* table() const {
    return reinterpret_cast<detail::PageEntry*>(table_memory_.get());
  }
  [[nodiscard]] detail::HitCounter* counters() { return hits_.data(); }
  [[nodiscard]] PagedStatistics statistics() const;
  [[nodiscard]] std::string location() const;

  void read(const PageRange& run, std::byte* to);
  void write(const PageRange& run, const std::byte* from);
  void read_uncached(const PageRange& run, std::byte* to);
  void write_uncached(const PageRange& run, const std::byte* from);

  /// Returns the page's frame. If all frames are pinned, the cache gains one. Writing a pinned page cannot
  /// fail.
  const std::byte* pin(std::size_t page);
  void unpin(std::size_t page);

  std::future<void> prefetch(std::size_t first_page, std::size_t pages);
  void flush();
  [[nodiscard]] std::vector<std::size_t> find(const SearchPattern& sought);

 private:
  static constexpr unsigned kTransfersInFlight = 4;

  static constexpr std::size_t kNoPage = SIZE_MAX;

  struct Frame {
    std::byte* data;
    std::size_t page = kNoPage;
    /// By a thread that is emptying or filling it.
    bool is_claimed = false;
  };

  class PageOwnership;
  /// Why a page is wanted. A prefetch is no access, and a page that will be replaced need not be read.
  enum class Purpose { Access, Replace, Prefetch };

  [[nodiscard]] PageRange whole(std::size_t page) const;
  [[nodiscard]] std::byte* frame_of(std::size_t page) const;

  /// Waits until it owns the page: latched if it is cached and `latch`, and else in transit.
  [[nodiscard]] std::uint64_t acquire(std::size_t page, bool latch);
  void wake_waiters();
  void bring_in(PageOwnership& hold, Purpose purpose);
  void fetch(const PageRange& run, std::uint64_t state, const ConsumeBytes& take);
  void put(const PageRange& run, const std::byte* from);
  void save(PageOwnership& hold);

  /// Claims a frame, and empties it.
  [[nodiscard]] std::pair<std::size_t, std::byte*> take_frame();
  /// Turns the clock to a frame that is empty, or whose page it has put in transit.
  [[nodiscard]] std::size_t claim_frame(std::unique_lock<std::mutex>& lock);
  void release_frame(std::size_t number, std::size_t page);

  Geometry geometry_;
  Shape shape_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<PageSource> initial_;
  std::shared_ptr<std::byte> table_memory_;

  HitCounters hits_;
  std::atomic<std::uint64_t> misses_ = 0;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::atomic<std::uint64_t> bytes_written_ = 0;

  /// Guards the members below. It is never held during a transfer.
  std::mutex mutex_;
  /// A transit, a claim or a pin has ended.
  std::condition_variable changed_;
  std::vector<std::shared_ptr<std::byte>> frame_memory_;
  std::vector<Frame> frames_;
  std::size_t clock_hand_ = 0;
  std::unordered_map<std::size_t, std::size_t> pins_;

  /// Last, so that its threads end first.
  ThreadPool transfers_{kTransfersInFlight};
};

}  // namespace assay::paged
