#include "paged/hit_counters.hpp"

namespace assay {

__thread std::size_t detail::thread_key = 0;

namespace paged {
namespace {

constexpr std::size_t kShared = HitCounters::kCount - 1;

std::array<std::atomic<bool>, HitCounters::kCount> taken{};

void use_counter(std::size_t number) {
  static_assert(sizeof(detail::HitCounter) > detail::PageEntry::kStored &&
                sizeof(HitCounters) <= detail::PageEntry::kNextVersion);
  detail::thread_key = number * sizeof(detail::HitCounter) + detail::PageEntry::kReady;
}

/// Holds a number until its thread ends.
class Lease {
 public:
  Lease() {
    while (number_ < kShared && taken[number_].exchange(true, std::memory_order_acquire)) ++number_;
    use_counter(number_);
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    use_counter(kShared);  // Other destructors may still use arrays.
    taken[number_].store(false, std::memory_order_release);
  }

 private:
  std::size_t number_ = 0;
};

}  // namespace

void HitCounters::add() {
  if (detail::thread_key == 0) {
    thread_local const Lease lease;
  }
  detail::counter_for(detail::thread_key, data()).add();
}

std::uint64_t HitCounters::total() const {
  std::uint64_t sum = 0;
  for (const detail::HitCounter& counter : counters_) sum += counter.hits.load(std::memory_order_relaxed);
  return sum;
}

}  // namespace paged
}  // namespace assay
