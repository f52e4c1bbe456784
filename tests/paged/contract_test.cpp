// What a paged array promises, on each backing store.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "paged/backing.hpp"
#include "paged/stores.hpp"

namespace assay::paged {
namespace {

/// 12 bytes, whose parts agree unless it is torn.
struct Record {
  std::uint32_t id = 0;
  std::uint32_t twice = 0;
  std::uint32_t thrice = 0;

  static Record of(std::size_t number) {
    const auto id = static_cast<std::uint32_t>(number);
    return {id, 2 * id, 3 * id};
  }
  bool operator==(const Record&) const = default;
};

using Indices = std::vector<std::size_t>;

template <class Work>
void on_threads(std::size_t count, Work work) {
  std::vector<std::future<void>> results;
  results.reserve(count);
  for (std::size_t thread = 0; thread < count; ++thread)
    results.push_back(std::async(std::launch::async, work, thread));
  for (std::future<void>& result : results) result.get();
}

/// Repeats an operation until the store lets it through. Any other error is passed on.
template <class Work>
auto persist(Work work) {
  for (;;) {
    try {
      return work();
    } catch (const Error& error) {
      if (!std::string_view(error.what()).starts_with("the store")) throw;
    }
  }
}

class EveryStore : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cards") {
      found_ = {{"CUDA", {mock_card("CUDA", "a", 16 << 20), mock_card("CUDA", "b", 48 << 20)}},
                {"HIP", {mock_card("HIP", "c", 32 << 20)}}};
    } else if (GetParam() == "devices") {
      found_ = device::find_devices();
      if (devices_for(Backing::AllDevices, found_).empty()) GTEST_SKIP() << "this machine has no device";
      // Twice, so that pages are spread even if there is one.
      for (device::RuntimeDevices& runtime : found_) {
        const std::vector<device::DevicePtr> once = runtime.devices;
        runtime.devices.insert(runtime.devices.end(), once.begin(), once.end());
      }
    }
  }

  template <class T>
  PagedArray<T> make(std::size_t size, std::size_t page_size, std::size_t frames) {
    const Geometry geometry = geometry_of<T>(size, page_size, frames);
    const PagedOptions options{.backing = found_.empty() ? Backing::File : Backing::AllDevices,
                               .spread = Spread::ByMemory};
    return array_on<T>(geometry,
                       std::make_unique<FaultyStore>(make_store(geometry, options, found_), faults_));
  }

  PagedArray<int> counting(std::size_t size, std::size_t page_size, std::size_t frames) {
    PagedArray<int> array = make<int>(size, page_size, frames);
    std::iota(array.begin(), array.end(), 0);
    return array;
  }

  static std::vector<int> counted(std::size_t size) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  /// Threads change stretches of their own, which share pages, and read everywhere.
  void run_against_model(std::size_t threads, std::size_t frames, int steps) {
    constexpr std::size_t kStretch = 53;
    PagedArray<Record> array = make<Record>(threads * kStretch, 16, frames);
    std::vector<Record> model(array.size());
    on_threads(threads, [&](std::size_t thread) {
      std::mt19937_64 random(thread);
      for (int step = 0; step < steps && !HasFailure(); ++step) {
        const std::size_t within = random() % kStretch;
        const std::size_t count = random() % (std::min(kStretch - within, 16 * frames) + 1);
        random_step(array, model, thread * kStretch + within, count, random);
      }
    });
    faults_->period = 0;
    EXPECT_EQ(values_of(array), model);
    EXPECT_TRUE(std::equal(model.begin(), model.end(), std::as_const(array).begin()));
  }

  std::shared_ptr<Faults> faults_ = std::make_shared<Faults>();

 private:
  static void random_step(PagedArray<Record>& array, std::vector<Record>& model, std::size_t first,
                          std::size_t count, std::mt19937_64& random) {
    Record* const own = &model[first];
    const auto change = [&](std::size_t length) {
      std::generate_n(own, length, [&] { return Record::of(random()); });
    };
    std::vector<Record> seen(own, own + count);
    switch (random() % 12) {
      case 0:
        std::ranges::fill(seen, Record::of(1));
        persist([&] { array.read(first, count, seen.data()); });
        break;
      case 1:
        std::ranges::fill(seen, Record::of(1));
        persist([&] { array.read_uncached(first, count, seen.data()); });
        break;
      case 2: change(count); return persist([&] { array.write(first, count, own); });
      case 3: change(count); return persist([&] { array.write_uncached(first, count, own); });
      case 4: std::ranges::copy(persist([&] { return array.pin(first, count); }), seen.begin()); break;
      case 5: {
        const PinnedSpan<Record> span = persist([&] { return array.pin_to_write(first, count); });
        EXPECT_TRUE(std::ranges::equal(span, seen));
        change(count);
        std::copy_n(own, count, span.begin());
        return;
      }
      case 6: array.prefetch(random() % array.size(), 1); return;
      case 7: return persist([&] { array.flush(); });
      case 8: {
        const Record any = persist([&, index = random() % array.size()] { return array.get(index); });
        // Another thread's uncached write may have failed, and not been repeated yet.
        EXPECT_TRUE(any == Record::of(any.id) || any.id == 0xa5a5a5a5);
        return;
      }
      case 9: EXPECT_EQ(persist([&] { return array.get(first); }), *own); return;
      default: change(1); return persist([&] { array.set(first, *own); });
    }
    EXPECT_TRUE(std::equal(seen.begin(), seen.end(), own));
  }

  std::vector<device::RuntimeDevices> found_;
};

INSTANTIATE_TEST_SUITE_P(Paged, EveryStore, testing::Values("file", "cards", "devices"),
                         [](const auto& store) { return store.param; });

TEST(PagedElements, TakeCompoundAssignments) {
  PagedArray<int> counts(3, {.backing = Backing::File});
  counts[0] = 7, counts[1] = 2, counts[2] = 0;
  ((counts[0] += 5) *= counts[1]) -= 3;
  (((counts[0] /= 2) %= 7) <<= 3) >>= 1;
  ((counts[0] |= 3) &= 14) ^= 5;
  EXPECT_EQ(counts.get(0), 11);
  EXPECT_EQ(counts[2]++, 0);
  EXPECT_EQ(int{++counts[2]}, 2);
  EXPECT_EQ(counts[2]--, 2);
  EXPECT_EQ(int{--counts[2]}, 0);

  PagedArray<std::complex<float>> waves(2, {.backing = Backing::File});
  waves[0] = {1, 2}, waves[1] = {0, 1};
  (waves[0] *= waves[1]) += 4.0F;
  EXPECT_EQ(waves.get(0), std::complex<float>(2, 1));
}

TEST_P(EveryStore, AgreesWithAVectorOnOneThread) { run_against_model(1, 2, 2000); }
TEST_P(EveryStore, AgreesWithAVectorOnSeveralThreads) { run_against_model(4, 6, 700); }
TEST_P(EveryStore, AgreesWithAVectorWithMoreThreadsThanPages) { run_against_model(12, 1, 150); }

TEST_P(EveryStore, AgreesWithAVectorWhileTheStoreKeepsFailing) {
  faults_->period = 11;
  run_against_model(4, 3, 700);
  EXPECT_GT(faults_->transfers, 500U);
}

TEST_P(EveryStore, LosesNoUpdateAndTearsNoElementWhilePagesComeAndGo) {
  constexpr std::size_t kWriters = 3;
  constexpr std::size_t kUpdates = 20000;
  PagedArray<Record> array = make<Record>(64, 4, 2);
  std::atomic<std::size_t> writing = kWriters;
  on_threads(kWriters + 2, [&](std::size_t thread) {
    if (thread < kWriters) {
      for (std::size_t i = 0; i < kUpdates; ++i) array.set(thread, Record::of(array.get(thread).id + 1));
      --writing;
    }
    for (std::size_t i = 0; thread >= kWriters && writing > 0; ++i) {
      const Record shared = array.get(i % kWriters);
      ASSERT_EQ(shared, Record::of(shared.id));
      if (thread > kWriters) {
        ASSERT_EQ(array.get(4 + 4 * i % 60), Record());
      }
    }
  });
  for (std::size_t thread = 0; thread < kWriters; ++thread)
    EXPECT_EQ(array.get(thread), Record::of(kUpdates));
}

TEST_P(EveryStore, StartsAsZerosWithoutReadingTheStore) {
  PagedArray<int> array = counting(64, 16, 2);
  const PagedArray<int> fresh = make<int>(1001, 16, 2);
  EXPECT_EQ(std::count(fresh.begin(), fresh.end(), 0), 1001);
  EXPECT_EQ(fresh.statistics().bytes_read + fresh.statistics().bytes_written, 0U);

  array = make<int>(40, 16, 1);
  const int seven = 7;
  array.write_uncached(20, 1, &seven);
  array.set(0, 1);
  EXPECT_EQ(std::accumulate(array.begin(), array.end(), 0), 8);
}

TEST_P(EveryStore, HoldsAnySizeOfArrayElementAndPage) {
  using Odd = std::array<std::uint8_t, 7>;
  for (const auto& [size, page_size] :
       {std::pair(0U, 8U), {1U, 8U}, {8U, 8U}, {9U, 8U}, {23U, 1U}, {140001U, 1U << 17}}) {
    PagedArray<Odd> array = make<Odd>(size, page_size, 1);
    std::vector<Odd> model(size);
    for (std::size_t i = 0; i < size; ++i) {
      model[i] = {std::uint8_t(i), 1, std::uint8_t(i >> 8), 2, 3, 4, std::uint8_t(i >> 16)};
      if (size < 100) array[i] = model[i];
    }
    if (size >= 100) array.write(0, size, model.data());
    array.flush();
    EXPECT_TRUE(values_of(array) == model) << size;
    EXPECT_THROW(static_cast<void>(array.get(size)), Error);
    EXPECT_THROW(array.set(size, {}), Error);
  }
}

TEST_P(EveryStore, WritesBackOnlyDirtyPagesAndCountsEachAccess) {
  PagedArray<int> array = make<int>(64, 16, 2);
  for (std::size_t i = 0; i < 20; ++i) array.set(i, 1);
  array.flush();
  array.flush();
  EXPECT_EQ(std::accumulate(array.begin(), array.end(), 0), 20);
  EXPECT_EQ(array.get(0), 1);
  const PagedStatistics counts = array.statistics();
  EXPECT_EQ(counts.misses, 5U);
  EXPECT_EQ(counts.hits, 80U);
  EXPECT_EQ(counts.bytes_written, 128U);
  EXPECT_EQ(counts.bytes_read, 64U);
  EXPECT_DOUBLE_EQ(counts.hit_ratio(), 80.0 / 85);
}

TEST_P(EveryStore, KeepsAPageThatIsUsedOften) {
  const PagedArray<int> array = counting(1600, 16, 4);
  const std::uint64_t before = array.statistics().misses;
  for (std::size_t page = 1; page < 90; ++page) EXPECT_EQ(array.get(0) + array.get(16 * page), 16 * page);
  EXPECT_LE(array.statistics().misses - before, 89U + 2);
}

TEST_P(EveryStore, UncachedAccessLeavesTheCacheAlone) {
  PagedArray<int> array = make<int>(100, 16, 1);
  array.set(50, -1);
  array.write_uncached(0, 100, counted(100).data());
  EXPECT_EQ(values_of(array), counted(100));
  EXPECT_EQ(array.get(50), 50);
  EXPECT_EQ(array.statistics().misses, 1U);
}

TEST_P(EveryStore, PrefetchesWithSeveralTransfersInFlight) {
  PagedArray<int> array = make<int>(160, 16, 4);
  array.write_uncached(0, 160, counted(160).data());
  std::atomic<int> reads = 0;
  faults_->on_read = [&] {
    for (++reads; reads < 2;) std::this_thread::yield();
  };
  array.prefetch(17, 143).get();
  EXPECT_EQ(reads, 4);
  EXPECT_EQ(array.get(16) + array.get(79), 95);
  EXPECT_EQ(array.statistics().misses, 0U);
}

TEST_P(EveryStore, MorePinnedSpansThanPagesAllWork) {
  PagedArray<int> array = counting(200, 16, 2);
  std::vector<PinnedSpan<const int>> spans;
  for (std::size_t first = 0; first < 100; first += 10) spans.push_back(array.pin(first, 10));
  {
    const PinnedSpan<int> span = array.pin_to_write(110, 30);
    std::ranges::fill(span, -1);
    EXPECT_EQ(array.get(199) + array.get(150), 349);
    faults_->period = 1;
  }
  EXPECT_EQ(array.get(110) + array.get(139) + array.get(140), 138);
  faults_->period = 0;
  EXPECT_THROW(static_cast<void>(array.pin(0, 33)), Error);
  array = make<int>(1, 1, 1);
  for (std::size_t i = 0; i < 100; ++i) EXPECT_EQ(spans[i / 10][i % 10], i);
}

TEST_P(EveryStore, AFullStoreThrowsAndLosesNoDirtyPage) {
  PagedArray<int> array = counting(100, 16, 3);
  faults_->writes_fail = true;
  EXPECT_THROW(static_cast<void>(array.get(0)), Error);
  EXPECT_THROW(array.set(0, -1), Error);
  EXPECT_THROW(array.flush(), Error);
  EXPECT_THROW(array.prefetch(0, 48).get(), Error);
  EXPECT_THROW(static_cast<void>(array.pin_to_write(50, 40)), Error);
  EXPECT_EQ(values_of(array), counted(100));
  faults_->writes_fail = false;
  EXPECT_TRUE(std::ranges::equal(std::as_const(array), counted(100)));
  EXPECT_EQ(values_of(array), counted(100));

  array.set(0, 1);
  faults_->writes_fail = true;
  array.prefetch(16, 84);  // Still under way as the array ends.
}

TEST_P(EveryStore, AFailedReadThrowsAndLeavesNoRubbish) {
  PagedArray<int> array = counting(100, 16, 1);
  faults_->reads_fail = true;
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THROW(static_cast<void>(array.get(0)), Error);
    EXPECT_THROW(array.set(1, -1), Error);
    EXPECT_THROW(values_of(array), Error);
  }
  faults_->reads_fail = false;
  EXPECT_TRUE(std::ranges::equal(std::as_const(array), counted(100)));
}

TEST_P(EveryStore, FindsByMemberInStoredDirtyAndUntouchedPages) {
  PagedArray<Record> array = make<Record>(1003, 8, 2);
  const Indices places = {3, 8, 500, 501, 777, 1002};
  array.set(4, {14, 0, 14});
  for (const std::size_t place : places) array.set(place, Record::of(7));
  EXPECT_EQ(array.find(&Record::twice, 14), places);
  EXPECT_EQ(array.find(Record::of(7), 3), (Indices{3, 8, 500}));
  EXPECT_EQ(array.find(&Record::thrice, 14), Indices{4});
  EXPECT_EQ(array.find(&Record::id, 7, 0), Indices());
  EXPECT_EQ(array.find(&Record::id, 0).size(), 1003U - 7);
  array.set(1002, {});
  EXPECT_EQ(array.find(&Record::id, 7).back(), 777U);
}

TEST_P(EveryStore, ItsIteratorsServeTheStandardAlgorithms) {
  static_assert(std::random_access_iterator<PagedArray<int>::const_iterator>);
  PagedArray<int> array = counting(150, 16, 3);
  std::shuffle(array.begin(), array.end(), std::mt19937(1));
  EXPECT_NE(values_of(array), counted(150));
  std::sort(array.begin(), array.end());
  EXPECT_EQ(values_of(array), counted(150));
  array[0] = array[149];
  EXPECT_EQ(array.get(0), 149);
}

}  // namespace
}  // namespace assay::paged
