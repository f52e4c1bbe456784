#pragma once

// The page table behind `PagedArray`. It is in a header so that a cache hit is inlined, and is not for users.

#include <array>
#include <assay/export.hpp>
#include <assay/paged/options.hpp>
#include <assay/view.hpp>
#include <atomic>
#include <cstring>
#include <future>
#include <memory>
#include <optional>
#include <utility>

namespace assay::paged {
class Cache;
}

namespace assay::detail {

/// A page's entry in the table. All zeros is a page that was never touched.
struct PageEntry {
  /// In the cache, used since the clock last passed it, and not latched: an access needs no help.
  static constexpr std::uint64_t kReady = 1;
  static constexpr std::uint64_t kCached = 2;
  /// A thread is copying to or from its frame. Only that thread may change the state.
  static constexpr std::uint64_t kLatched = 4;
  /// Likewise, for as long as a transfer takes. If it is also ready, it may still be read.
  static constexpr std::uint64_t kInTransit = 8;
  static constexpr std::uint64_t kDirty = 16;
  /// The store has been given some of it.
  static constexpr std::uint64_t kStored = 32;
  /// Added whenever the frame's bytes change, or stop being this page's. The bits between stay 0.
  static constexpr std::uint64_t kNextVersion = 1 << 16;

  std::atomic<std::uint64_t> state;
  /// The address of its last frame, less the page's offset in the array. Frames last as long as the table,
  /// so a stale one is safe to read.
  std::atomic<std::uintptr_t> origin;
};

/// One thread's count, on a cache line of its own.
struct alignas(64) HitCounter {
  std::atomic<std::uint64_t> hits;

  void add() { hits.store(hits.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }
};

/// The offset in bytes of this thread's counter, plus `kReady`; or 0 until it has one. So one test of a state
/// against it asks both whether the page is ready and whether the thread is. Unlike thread_local, __thread
/// needs no call.
extern ASSAY_API __thread std::size_t thread_key;

inline HitCounter& counter_for(std::size_t key, HitCounter* counters) {
  return *reinterpret_cast<HitCounter*>(reinterpret_cast<char*>(counters) + (key - PageEntry::kReady));
}

/// The widest integer that tiles an element.
template <std::size_t Size>
using WordOf =
    std::conditional_t<Size % 8 == 0, std::uint64_t,
                       std::conditional_t<Size % 4 == 0, std::uint32_t,
                                          std::conditional_t<Size % 2 == 0, std::uint16_t, std::uint8_t>>>;

/// A paged array of untyped elements. Positions and counts are in elements. Copies share the elements.
class ASSAY_API Pages {
 public:
  explicit Pages(std::shared_ptr<paged::Cache> cache);
  Pages(std::size_t size, std::size_t element_bytes, const PagedOptions& options);
  /// `type` is unset for an element that is no number. `missing` is null or one element.
  Pages(const std::string& dataset, std::optional<ElementType> type, std::size_t element_bytes,
        const void* missing, const PagedOptions& options);
  Pages(const Pages&) = default;
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(const Pages&) = default;
  Pages& operator=(Pages&& other) noexcept {
    size_ = std::exchange(other.size_, 0);
    page_shift_ = other.page_shift_;
    table_ = other.table_;
    counters_ = other.counters_;
    cache_ = std::exchange(other.cache_, nullptr);
    return *this;
  }
  ~Pages() = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t page_size() const { return std::size_t{1} << page_shift_; }

  /// Reads without a lock, and then makes sure that the page has not changed (Leis et al., "Virtual-Memory
  /// Assisted Buffer Management", 2023). If not, it returns false and `element` holds rubbish.
  template <std::size_t Size>
  [[gnu::always_inline]] bool try_get(std::size_t index, void* element) const {
    using Word = WordOf<Size>;
    const std::size_t key = thread_key;
    if (unlikely(index >= size_)) return false;
    const PageEntry& entry = table_[index >> page_shift_];
    const std::uint64_t state = entry.state.load(std::memory_order_acquire);
    if (unlikely((state & key) == 0)) return false;
    const Word* words = words_of<Size>(entry, index);
    std::array<Word, Size / sizeof(Word)> copy;
    for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = __atomic_load_n(words + i, __ATOMIC_ACQUIRE);
    if (unlikely(entry.state.load(std::memory_order_relaxed) != state)) return false;
    std::memcpy(element, &copy, Size);
    counter_for(key, counters_).add();
    return true;
  }

  /// The latch keeps the page from being saved or evicted under the write.
  template <std::size_t Size>
  [[gnu::always_inline]] bool try_set(std::size_t index, const void* element) const {
    using Word = WordOf<Size>;
    const std::size_t key = thread_key;
    if (unlikely(index >= size_)) return false;
    PageEntry& entry = table_[index >> page_shift_];
    std::uint64_t state = entry.state.load(std::memory_order_relaxed);
    if (unlikely((state & (key | PageEntry::kInTransit)) != PageEntry::kReady) ||
        unlikely(!entry.state.compare_exchange_strong(
            state, state ^ (PageEntry::kReady | PageEntry::kLatched), std::memory_order_acquire)))
      return false;
    Word* words = words_of<Size>(entry, index);
    for (std::size_t i = 0; i < Size / sizeof(Word); ++i) {
      Word word;
      std::memcpy(&word, static_cast<const char*>(element) + i * sizeof word, sizeof word);
      __atomic_store_n(words + i, word, __ATOMIC_RELEASE);
    }
    entry.state.store((state | PageEntry::kDirty) + PageEntry::kNextVersion, std::memory_order_release);
    counter_for(key, counters_).add();
    return true;
  }

  void read(std::size_t first, std::size_t count, void* to) const;
  void write(std::size_t first, std::size_t count, const void* from) const;
  void read_uncached(std::size_t first, std::size_t count, void* to) const;
  void write_uncached(std::size_t first, std::size_t count, const void* from) const;
  /// The elements, or a copy of them. Dropping the result unpins them, after it has written a writable copy
  /// back, which cannot fail.
  [[nodiscard]] std::shared_ptr<void> pin(std::size_t first, std::size_t count, bool writable) const;
  [[nodiscard]] std::future<void> prefetch(std::size_t first, std::size_t count) const;
  void flush() const;
  [[nodiscard]] std::vector<std::size_t> find(std::size_t offset_bytes, const void* sought,
                                              std::size_t sought_bytes, std::size_t most) const;
  [[nodiscard]] PagedStatistics statistics() const;
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const;
  [[nodiscard]] std::string location() const;

 private:
  [[gnu::always_inline]] static bool unlikely(bool condition) { return __builtin_expect(condition, false); }

  template <std::size_t Size>
  [[gnu::always_inline]] static WordOf<Size>* words_of(const PageEntry& entry, std::size_t index) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the origin by itself points outside the frame.
    return reinterpret_cast<WordOf<Size>*>(entry.origin.load(std::memory_order_acquire) + index * Size);
  }

  /// Throws if it has been moved from.
  [[nodiscard]] paged::Cache& cache() const;

  std::size_t size_ = 0;
  unsigned page_shift_ = 0;
  PageEntry* table_ = nullptr;
  HitCounter* counters_ = nullptr;
  std::shared_ptr<paged::Cache> cache_;
};

}  // namespace assay::detail
