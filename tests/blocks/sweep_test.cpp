#include "blocks/sweep.hpp"

#include <assay/error.hpp>
#include <atomic>

#include "core/chunked_reader.hpp"
#include "property.hpp"

namespace assay {
namespace {

/// Each element is its own flat index. Counts the chunks that it loads.
class CountingArray : public Array {
 public:
  CountingArray(const Shape& shape, const Shape& chunk, StorageOrder order = StorageOrder::RowMajor)
      : Array(
            {.type = number_type(integer_format(false, 8)), .shape = shape, .order = order, .chunk = chunk}) {
  }

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    if (info().chunk.empty()) return std::make_unique<FlatReader>(*this);
    return std::make_unique<ChunkReader>(*this);
  }

  [[nodiscard]] double loads_per_chunk() const {
    return info().chunk.empty()
               ? 1
               : static_cast<double>(loads_) /
                     static_cast<double>(Grid::aligned(whole(info().shape), info().chunk).size());
  }

  /// The elements of `box`, which may reach outside the array.
  const std::byte* fill(const Box& box, std::vector<std::uint64_t>& values) const {
    values.resize(element_count(box.extent));
    StridedPair(box.extent, row_major_strides(info().shape, 1), row_major_strides(box.extent, 1), 1)
        .for_each_run([&, first = flat_index(box.start, info().shape)](std::int64_t from, std::int64_t to,
                                                                       std::uint64_t count) {
          for (std::uint64_t i = 0; i < count; ++i)
            values[static_cast<std::uint64_t>(to) + i] = first + static_cast<std::uint64_t>(from) + i;
        });
    return reinterpret_cast<const std::byte*>(values.data());
  }

 private:
  struct FlatReader : Reader {
    explicit FlatReader(const CountingArray& owner) : array(owner) {}
    const std::byte* read(const Box& box) override { return array.fill(box, values); }
    const CountingArray& array;
    std::vector<std::uint64_t> values;
  };

  struct ChunkReader : ChunkedReader {
    explicit ChunkReader(const CountingArray& owner) : ChunkedReader(owner.info()), array(owner) {}
    Chunk load(const Shape& start) override {
      ++array.loads_;
      return {array.fill({start, array.info().chunk}, values)};
    }
    const CountingArray& array;
    std::vector<std::uint64_t> values;
  };

  mutable std::atomic<std::uint64_t> loads_ = 0;
};

/// Whether each element came exactly once, with the right value on both sides.
bool sweeps_right(const CountingArray& reference, const CountingArray& candidate, unsigned threads,
                  std::uint64_t memory_bytes) {
  std::vector<std::uint8_t> visits(reference.info().count());
  std::atomic<bool> right = true;
  ThreadPool workers(threads);
  sweep({&reference, &candidate}, whole(reference.info().shape), {workers, memory_bytes},
        [&](const BlockPair& block) {
          std::vector<std::uint64_t> wanted;
          const std::byte* bytes = reference.fill(block.box, wanted);
          for (const std::byte* side : block.data) {
            if (std::memcmp(side, bytes, wanted.size() * 8) != 0) right = false;
          }
          for (const std::uint64_t index : wanted) ++visits[index];
        });
  return right && std::all_of(visits.begin(), visits.end(), [](std::uint8_t count) { return count == 1; });
}

TEST(Sweep, VisitsEachElementOnceWhateverTheLayoutsThreadsAndMemory) {
  check_property([] {
    const auto rank = pick<std::size_t>(0, 4);
    const std::uint64_t longest = std::array{1U, 200000U, 500U, 70U, 24U}[rank];
    Shape shape(rank);
    for (std::uint64_t& length : shape) length = pick<std::uint64_t>(1, longest);
    const auto random_side = [&] {
      Shape chunk(pick(0, 3) == 0 ? 0 : rank);
      for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
        chunk[axis] = pick_from<std::uint64_t>(
            {divide_up(shape[axis], 24), pick<std::uint64_t>(divide_up(shape[axis], 8), shape[axis] + 2),
             shape[axis]});
      }
      return std::make_unique<CountingArray>(
          shape, chunk, chunk.empty() ? static_cast<StorageOrder>(pick(0, 2)) : StorageOrder::RowMajor);
    };
    const auto reference = random_side();
    const auto candidate = random_side();
    RC_ASSERT(sweeps_right(*reference, *candidate, pick(1U, 4U),
                           pick_from<std::uint64_t>({1, 1 << 20, 4 << 20, 256 << 20})));
    RC_ASSERT(reference->loads_per_chunk() <= 2.0);
    RC_ASSERT(candidate->loads_per_chunk() <= 2.0);
  });
}

TEST(Sweep, DecodesCrossedChunksOnceWhenATileFits) {
  const CountingArray planes({64, 128, 128}, {4, 32, 32});
  const CountingArray pencils({64, 128, 128}, {64, 8, 8});
  EXPECT_TRUE(sweeps_right(planes, pencils, 3, 64 << 20));
  EXPECT_EQ(planes.loads_per_chunk(), 1);
  EXPECT_EQ(pencils.loads_per_chunk(), 1);
}

TEST(Sweep, DecodesRowsAgainstColumnsOnceEvenIfNoTileFits) {
  const CountingArray rows({1200, 1200}, {1, 1200});
  const CountingArray columns({1200, 1200}, {1200, 1});
  ASSERT_TRUE(make_plan({&rows.info(), &columns.info()}, 2, 2 << 20, false).spill.has_value());
  EXPECT_TRUE(sweeps_right(rows, columns, 2, 2 << 20));
  EXPECT_EQ(rows.loads_per_chunk(), 1);
  EXPECT_EQ(columns.loads_per_chunk(), 1);
}

TEST(Plan, StaysWithinItsMemoryForHugeArraysAndManyThreads) {
  check_property([] {
    const auto side = [] {
      Shape chunk(3);
      for (std::uint64_t& length : chunk) length = pick_from<std::uint64_t>({1, 7, 32, 100});
      return ArrayInfo{.type = number_type(kF64),
                       .shape = {50000, 60000, 70000},
                       .chunk = pick(0, 3) == 0 ? Shape() : chunk};
    };
    const ArrayInfo reference = side();
    const ArrayInfo candidate = side();
    const std::uint64_t memory_bytes = 200 << 20;
    const Plan plan =
        make_plan({&reference, &candidate}, pick_from<unsigned>({1, 8, 256}), memory_bytes, false);
    RC_ASSERT(plan.threads * plan.bytes_per_thread + (plan.staging ? byte_count(plan.staging->tile, 8) : 0) <=
              memory_bytes);
  });
}

TEST(ThreadPool, ATaskThatWasStartedMayRunAJobOnTheSamePool) {
  for (const unsigned count : {1U, 2U, 5U}) {
    ThreadPool pool(count);
    std::atomic<std::uint64_t> sum = 0;
    const auto add_a_hundred_numbers = [&](std::uint64_t /*task*/, unsigned /*worker*/) {
      pool.run(100, count, [&](std::uint64_t task, unsigned /*worker*/) { sum += task; });
    };
    pool.start(7, add_a_hundred_numbers).get();
    EXPECT_EQ(sum, 7 * 4950);
  }
}

TEST(ThreadPool, AStartedJobGivesItsErrorToItsResultAndEndsWithThePool) {
  std::future<void> endless;
  {
    ThreadPool pool(3);
    const auto fail_from_five = [](std::uint64_t task, unsigned /*worker*/) {
      if (task >= 5) throw std::out_of_range("five");
    };
    EXPECT_THROW(pool.start(50, fail_from_five).get(), std::out_of_range);
    endless = pool.start(UINT64_MAX, [](std::uint64_t /*task*/, unsigned /*worker*/) {});
  }
  EXPECT_NO_THROW(endless.get());
}

TEST(ThreadPool, ThrowsTheLowestFailingTasksErrorAndStaysUsable) {
  ThreadPool workers(4);
  for (int round = 0; round < 50; ++round) {
    try {
      workers.run(1000, 4, [](std::uint64_t task, unsigned /*worker*/) {
        if (task >= 17) throw Error(std::to_string(task));
      });
      FAIL() << "nothing was thrown";
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "17");
    }
  }
}

}  // namespace
}  // namespace assay
