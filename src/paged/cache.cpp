#include "paged/cache.hpp"

#include <algorithm>

#include "paged/frame_memory.hpp"

namespace assay::paged {
namespace {

using detail::PageEntry;
constexpr std::uint64_t kReady = PageEntry::kReady;
constexpr std::uint64_t kCached = PageEntry::kCached;
constexpr std::uint64_t kLatched = PageEntry::kLatched;
constexpr std::uint64_t kInTransit = PageEntry::kInTransit;
constexpr std::uint64_t kDirty = PageEntry::kDirty;
constexpr std::uint64_t kStored = PageEntry::kStored;
constexpr std::uint64_t kNextVersion = PageEntry::kNextVersion;

/// A latch is held for one copy, so it is worth waiting for, unless its holder has lost the processor.
constexpr unsigned kSpinsBeforeYielding = 200;

}  // namespace

/// Owns a page, and gives it up in `state`, whether by return or by exception.
class Cache::PageOwnership {
 public:
  PageOwnership(Cache& cache, std::size_t held_page, std::uint64_t held_state)
      : page(held_page), state(held_state), cache_(cache) {}
  PageOwnership(const PageOwnership&) = delete;
  PageOwnership& operator=(const PageOwnership&) = delete;
  ~PageOwnership() {
    cache_.table()[page].state.store(state & ~(kLatched | kInTransit), std::memory_order_release);
    if ((state & kInTransit) != 0) cache_.wake_waiters();
  }

  [[nodiscard]] bool is(std::uint64_t flag) const { return (state & flag) != 0; }
  void note_change() { state = (state | kDirty) + kNextVersion; }

  const std::size_t page;
  std::uint64_t state;

 private:
  Cache& cache_;
};

Cache::Cache(const Geometry& geometry, Shape shape, std::unique_ptr<Store> store,
             std::unique_ptr<PageSource> initial)
    : geometry_(geometry),
      shape_(std::move(shape)),
      store_(std::move(store)),
      initial_(std::move(initial)),
      table_memory_(map_zeros(byte_count({geometry.pages()}, sizeof(PageEntry)))),
      frame_memory_{map_zeros(geometry.frames * geometry.page_bytes())} {
  frames_.reserve(geometry.frames);
  for (std::size_t i = 0; i < geometry.frames; ++i)
    frames_.push_back({frame_memory_[0].get() + i * geometry.page_bytes()});
}

PagedStatistics Cache::statistics() const { return {hits_.total(), misses_, bytes_read_, bytes_written_}; }

std::string Cache::location() const {
  return initial_ ? initial_->location() + ", with changes in " + store_->location() : store_->location();
}

PageRange Cache::whole(std::size_t page) const {
  const std::size_t page_bytes = geometry_.page_bytes();
  return {page, 0, std::min(page_bytes, geometry_.size_bytes() - page * page_bytes)};
}

std::byte* Cache::frame_of(std::size_t page) const {
  const std::uintptr_t origin = table()[page].origin.load(std::memory_order_relaxed);
  return reinterpret_cast<std::byte*>(origin + page * geometry_.page_bytes());  // NOLINT(*-int-to-ptr)
}

std::uint64_t Cache::acquire(std::size_t page, bool latch) {
  std::atomic<std::uint64_t>& entry = table()[page].state;
  for (unsigned spins = 0;; ++spins) {
    std::uint64_t state = entry.load(std::memory_order_relaxed);
    if ((state & kInTransit) != 0) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return (entry.load(std::memory_order_relaxed) & kInTransit) == 0; });
    } else if ((state & kLatched) != 0) {
      if (spins > kSpinsBeforeYielding) std::this_thread::yield();
    } else if (latch && (state & kCached) != 0) {
      if (entry.compare_exchange_weak(state, (state & ~kReady) | kLatched, std::memory_order_acquire))
        return state | kLatched;
    } else if (entry.compare_exchange_weak(state, state | kInTransit, std::memory_order_acquire)) {
      return state | kInTransit;
    }
  }
}

void Cache::wake_waiters() {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
}

void Cache::fetch(const PageRange& run, std::uint64_t state, const ConsumeBytes& take) {
  ((state & kStored) != 0 ? *store_ : *initial_).read(run, take);
  bytes_read_.fetch_add(run.size_bytes, std::memory_order_relaxed);
}

void Cache::put(const PageRange& run, const std::byte* from) {
  store_->write(run, [&](std::span<std::byte> piece) {
    std::memcpy(piece.data(), from, piece.size());
    from += piece.size();
  });
  bytes_written_.fetch_add(run.size_bytes, std::memory_order_relaxed);
}

/// A page is clean only once the store has all of it.
void Cache::save(PageOwnership& hold) {
  if (!hold.is(kDirty)) return;
  put(whole(hold.page), frame_of(hold.page));
  hold.state = (hold.state & ~kDirty) | kStored;
}

std::size_t Cache::claim_frame(std::unique_lock<std::mutex>& lock) {
  for (;;) {
    if (pins_.size() >= frames_.size()) {
      frame_memory_.push_back(map_zeros(geometry_.page_bytes()));
      frames_.push_back({frame_memory_.back().get()});
      clock_hand_ = frames_.size() - 1;
    }
    bool worth_retrying = false;
    for (std::size_t step = 0; step < 2 * frames_.size(); ++step) {
      const std::size_t number = std::exchange(clock_hand_, (clock_hand_ + 1) % frames_.size());
      Frame& frame = frames_[number];
      if (frame.is_claimed || pins_.contains(frame.page)) continue;
      if (frame.page != kNoPage) {
        std::atomic<std::uint64_t>& entry = table()[frame.page].state;
        std::uint64_t state = entry.load(std::memory_order_relaxed);
        if ((state & kInTransit) != 0) continue;
        worth_retrying = true;
        if ((state & kLatched) != 0) continue;
        // A page that was used gets a second chance, but no third, so that hits cannot starve a miss.
        const bool spare = (state & kReady) != 0 && step < frames_.size();
        const std::uint64_t next = (state & ~kReady) | (spare ? 0 : kInTransit);
        if (!entry.compare_exchange_strong(state, next, std::memory_order_acquire) || spare) continue;
      }
      frame.is_claimed = true;
      return number;
    }
    if (worth_retrying) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    } else {
      changed_.wait(lock);
    }
  }
}

void Cache::release_frame(std::size_t number, std::size_t page) {
  const std::scoped_lock lock(mutex_);
  frames_[number].page = page;
  frames_[number].is_claimed = false;
  changed_.notify_all();
}

std::pair<std::size_t, std::byte*> Cache::take_frame() {
  std::unique_lock lock(mutex_);
  const std::size_t number = claim_frame(lock);
  const Frame frame = frames_[number];
  lock.unlock();
  if (frame.page == kNoPage) return {number, frame.data};
  PageOwnership victim(*this, frame.page, table()[frame.page].state.load(std::memory_order_relaxed));
  try {
    save(victim);
  } catch (...) {
    release_frame(number, frame.page);
    throw;
  }
  victim.state = (victim.state & ~kCached) + kNextVersion;
  return {number, frame.data};
}

void Cache::bring_in(PageOwnership& hold, Purpose purpose) {
  if (hold.is(kCached)) {
    if (purpose != Purpose::Prefetch) hits_.add();
    hold.state |= kReady;
    return;
  }
  if (purpose != Purpose::Prefetch) misses_.fetch_add(1, std::memory_order_relaxed);
  const auto [number, data] = take_frame();
  const PageRange run = whole(hold.page);
  try {
    if (purpose != Purpose::Replace && (hold.is(kStored) || initial_)) {
      fetch(run, hold.state, [to = data](std::span<const std::byte> piece) mutable {
        store_in_frame(to, piece.data(), piece.size());
        to += piece.size();
      });
    } else if (purpose != Purpose::Replace) {
      store_in_frame(data, nullptr, run.size_bytes);
    }
  } catch (...) {
    release_frame(number, kNoPage);
    throw;
  }
  table()[hold.page].origin.store(reinterpret_cast<std::uintptr_t>(data) - hold.page * geometry_.page_bytes(),
                                  std::memory_order_release);
  hold.state |= kCached | kReady;
  release_frame(number, hold.page);
}

void Cache::read(const PageRange& run, std::byte* to) {
  PageOwnership hold(*this, run.page, acquire(run.page, /*latch=*/true));
  bring_in(hold, Purpose::Access);
  std::memcpy(to, frame_of(run.page) + run.offset_bytes, run.size_bytes);
}

void Cache::write(const PageRange& run, const std::byte* from) {
  PageOwnership hold(*this, run.page, acquire(run.page, /*latch=*/true));
  bring_in(hold, run.size_bytes == whole(run.page).size_bytes ? Purpose::Replace : Purpose::Access);
  store_in_frame(frame_of(run.page) + run.offset_bytes, from, run.size_bytes);
  hold.note_change();
}

void Cache::read_uncached(const PageRange& run, std::byte* to) {
  const PageOwnership hold(*this, run.page, acquire(run.page, /*latch=*/true));
  if (hold.is(kCached)) {
    std::memcpy(to, frame_of(run.page) + run.offset_bytes, run.size_bytes);
  } else if (hold.is(kStored) || initial_) {
    fetch(run, hold.state, [&](std::span<const std::byte> piece) {
      std::memcpy(to, piece.data(), piece.size());
      to += piece.size();
    });
  } else {
    std::memset(to, 0, run.size_bytes);
  }
}

void Cache::write_uncached(const PageRange& run, const std::byte* from) {
  PageOwnership hold(*this, run.page, acquire(run.page, /*latch=*/true));
  if (hold.is(kCached)) {
    store_in_frame(frame_of(run.page) + run.offset_bytes, from, run.size_bytes);
    return hold.note_change();
  }
  if (const PageRange all = whole(run.page);
      !hold.is(kStored) && initial_ && run.size_bytes < all.size_bytes) {
    std::vector<std::byte> page;
    fetch(all, hold.state,
          [&](std::span<const std::byte> piece) { page.insert(page.end(), piece.begin(), piece.end()); });
    put(all, page.data());
  }
  // After a failure the store may hold a part of the run, and a search there must agree with a read.
  if (!initial_) hold.state |= kStored;
  put(run, from);
  hold.state |= kStored;
}

const std::byte* Cache::pin(std::size_t page) {
  PageOwnership hold(*this, page, acquire(page, /*latch=*/true));
  bring_in(hold, Purpose::Access);
  const std::scoped_lock lock(mutex_);
  ++pins_[page];
  changed_.notify_all();  // A miss that waits for this frame may now have to add one.
  return frame_of(page);
}

void Cache::unpin(std::size_t page) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = pins_.find(page); --entry->second == 0) pins_.erase(entry);
  changed_.notify_all();
}

std::future<void> Cache::prefetch(std::size_t first_page, std::size_t pages) {
  return transfers_.start(
      std::min(pages, geometry_.frames), [this, first_page](std::uint64_t number, unsigned /*worker*/) {
        PageOwnership hold(*this, first_page + number, acquire(first_page + number, /*latch=*/true));
        bring_in(hold, Purpose::Prefetch);
      });
}

void Cache::flush() {
  std::vector<std::size_t> dirty;
  {
    const std::scoped_lock lock(mutex_);
    for (const Frame& frame : frames_) {
      if (frame.page != kNoPage && (table()[frame.page].state.load(std::memory_order_acquire) & kDirty) != 0)
        dirty.push_back(frame.page);
    }
  }
  std::sort(dirty.begin(), dirty.end());
  // A page that cannot be saved must not keep the others from the store.
  std::vector<std::exception_ptr> errors(kTransfersInFlight);
  transfers_.run(dirty.size(), kTransfersInFlight, [&](std::uint64_t number, unsigned worker) {
    try {
      PageOwnership hold(*this, dirty[number], acquire(dirty[number], /*latch=*/false));
      save(hold);
    } catch (...) {
      if (!errors[worker]) errors[worker] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

std::vector<std::size_t> Cache::find(const SearchPattern& sought) {
  if (!initial_ && store_->can_find(sought.bytes.size())) {
    flush();
    return store_->find(sought);
  }
  std::vector<std::size_t> found;
  std::vector<std::byte> bytes(geometry_.page_bytes());
  for (std::size_t page = 0; page < geometry_.pages() && found.size() < sought.most; ++page) {
    const PageRange run = whole(page);
    read_uncached(run, bytes.data());
    std::size_t index = page << geometry_.page_shift;
    for (std::size_t at = sought.offset_bytes; at < run.size_bytes; at += geometry_.element_bytes, ++index) {
      if (bytes[at] == sought.bytes[0] && found.size() < sought.most &&
          std::memcmp(&bytes[at], sought.bytes.data(), sought.bytes.size()) == 0)
        found.push_back(index);
    }
  }
  return found;
}

}  // namespace assay::paged
