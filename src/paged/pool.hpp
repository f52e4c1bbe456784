#pragma once

// Shares a few transfer buffers among all the threads that use a paged array.

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace assay::paged {

/// Limits the transfers in flight, and with them the memory of their buffers, whatever the number of threads.
class TransferLimiter {
 public:
  static constexpr std::size_t kMaxTransfers = 8;

  void lock() {
    std::unique_lock lock(mutex_);
    transfer_ended_.wait(lock, [&] { return in_flight_ < kMaxTransfers; });
    ++in_flight_;
  }

  void unlock() {
    const std::scoped_lock lock(mutex_);
    --in_flight_;
    transfer_ended_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable transfer_ended_;
  std::size_t in_flight_ = 0;
};

/// Lends out a few things that are slow to make. A borrower must not wait for a second one.
template <class Thing>
class Pool {
 public:
  Pool() { idle_.reserve(TransferLimiter::kMaxTransfers); }

  template <class Make>
  [[nodiscard]] auto borrow(Make make) {
    std::unique_lock inside(limiter_);
    std::unique_ptr<Thing> thing;
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      thing = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!thing) thing = make();
    auto give_back = [this, inside = std::move(inside)](Thing* used) {
      const std::scoped_lock lock(mutex_);
      idle_.emplace_back(used);
    };
    return std::unique_ptr<Thing, decltype(give_back)>(thing.release(), std::move(give_back));
  }

 private:
  TransferLimiter limiter_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Thing>> idle_;
};

}  // namespace assay::paged
