#include <hdf5.h>

#include <assay/store.hpp>
#include <complex>

#include "random_blocks.hpp"
#include "team.hpp"

namespace {

using assay::Store;
using assay::Strategy;
using blocks::Dice;
using blocks::Index;
using blocks::Region;
using team::Team;

template <class T>
T value_at(std::int64_t index) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(index % 30'000 + 1);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(index + 1);
  } else {
    return {static_cast<typename T::value_type>(index + 1), static_cast<typename T::value_type>(-index)};
  }
}

Strategy random_strategy(Dice& dice, [[maybe_unused]] int ranks) {
  const auto strategy = dice.one_in(2) ? Strategy::Auto : static_cast<Strategy>(dice(1, 2));
#ifndef H5_HAVE_PARALLEL
  if (strategy == Strategy::Collective && ranks > 1) return Strategy::Independent;
#endif
  return strategy;
}

template <class T>
void write_regions(Dice& dice, const Team& ranks, const assay::Dataset& dataset, const Index& shape,
                   const std::vector<Region>& regions) {
  std::vector<blocks::Local<T>> own = blocks::deal(dice, shape, regions, ranks.rank, ranks.size, T(-7));
  std::vector<assay::Block<const T>> given;
  for (blocks::Local<T>& local : own) {
    local.for_each(/*with_copies=*/false, [](T& cell, std::int64_t index) { cell = value_at<T>(index); });
    given.push_back({local.memory.data(), local.layout});
  }
  dataset.write(given);
}

/// Two tilings at once, so that the blocks overlap.
template <class T>
void expect_values(Dice& dice, const Team& ranks, const assay::Dataset& dataset, const Index& shape) {
  std::vector<Region> regions = blocks::random_tiling(dice, shape);
  for (const Region& region : blocks::random_tiling(dice, shape)) {
    if (dice.one_in(2)) regions.push_back(region);
  }
  std::vector<blocks::Local<T>> own = blocks::deal(dice, shape, regions, ranks.rank, ranks.size, T(-9));
  std::vector<blocks::Local<T>> expected = own;
  std::vector<assay::Block<T>> wanted;
  wanted.reserve(own.size());
  for (blocks::Local<T>& local : own) wanted.push_back({local.memory.data(), local.layout});
  dataset.read(wanted);
  for (std::size_t i = 0; i < own.size(); ++i) {
    expected[i].for_each(/*with_copies=*/true,
                         [](T& cell, std::int64_t index) { cell = value_at<T>(index); });
    EXPECT_TRUE(own[i].memory == expected[i].memory);
  }
}

/// `Stored` is the file's type, and the other two are the writers' and the readers'.
template <class Stored, class Written, class Read>
void check_case(unsigned seed) {
  SCOPED_TRACE(seed);
  Dice dice(seed);
  const Index shape = blocks::random_shape(dice);
  const int writers = dice.one_in(2) ? team::world().size : dice(1, team::world().size);
  const int readers = dice.one_in(2) ? team::world().size : dice(1, team::world().size);
  const std::string path = team::scratch("data.h5");

  team::on_first(writers, [&, dice](const Team& ranks) mutable {
    assay::DatasetOptions options;
    if (dice.one_in(3)) {
      for (const std::int64_t length : shape) options.chunk.push_back(length / dice(1, 3) + dice(1, 2));
    }
    options.gzip_level = dice.one_in(4) ? 1 : 0;
    const Store file = Store::create(path, {ranks.ranks, random_strategy(dice, ranks.size)});
    const assay::Dataset dataset = file.create_dataset<Stored>("x", shape, options);
    // In two calls, so that the second must keep what the first wrote.
    const std::vector<Region> regions = blocks::random_tiling(dice, shape);
    const auto middle = regions.begin() + (dice.one_in(2) ? 0 : dice(0, static_cast<int>(regions.size())));
    write_regions<Written>(dice, ranks, dataset, shape, {regions.begin(), middle});
    write_regions<Written>(dice, ranks, dataset, shape, {middle, regions.end()});
    if (dice.one_in(3)) expect_values<Read>(dice, ranks, dataset, shape);
    file.close();
  });
  team::on_first(readers, [&, dice](const Team& ranks) mutable {
    const Store file =
        Store::open(path, Store::Access::ReadOnly, {ranks.ranks, random_strategy(dice, ranks.size)});
    expect_values<Read>(dice, ranks, file.open_dataset("x", shape), shape);
  });
  team::on_root([&] {
    const std::vector<Stored> values = Store::open(path).open_dataset("x").read_all<Stored>().values;
    std::vector<Stored> expected;
    expected.reserve(static_cast<std::size_t>(blocks::volume(shape)));
    for (std::int64_t index = 0; index < blocks::volume(shape); ++index)
      expected.push_back(value_at<Stored>(index));
    EXPECT_TRUE(values == expected);
  });
}

TEST(Decompositions, AnyRanksReadWhatAnyOthersWrote) {
  const char* wish = std::getenv("ASSAY_TEST_CASES");
  const auto cases = static_cast<unsigned>(wish != nullptr ? std::atoi(wish) : 24);
  for (unsigned i = 0, seed = 100'000 * static_cast<unsigned>(team::world().size); i < cases; ++i) {
    check_case<double, double, double>(seed++);
    if (i % 4 == 0) check_case<float, double, double>(seed++);
    if (i % 4 == 1) check_case<std::int16_t, std::int16_t, std::int64_t>(seed++);
    if (i % 4 == 2) check_case<std::complex<double>, std::complex<double>, std::complex<float>>(seed++);
  }
}

TEST(Decompositions, ShortRunsCrossManyWindows) {
  const Team& world = team::world();
  const std::int64_t rows = 200'001;
  const std::int64_t width = std::int64_t{3} * world.size;
  const assay::Layout columns{.offset = {0, 3 * world.rank}, .extent = {rows, 3}};
  std::vector<double> values;
  values.reserve(static_cast<std::size_t>(3 * rows));
  for (std::int64_t i = 0; i < 3 * rows; ++i)
    values.push_back(value_at<double>(i / 3 * width + 3 * world.rank + i % 3));
  const Store file = Store::create(team::scratch("data.h5"), {world.ranks});
  const assay::Dataset dataset = file.create_dataset<double>("x", {rows, width});
  dataset.write(values.data(), columns);

  std::vector<double> expected(static_cast<std::size_t>(rows * width));
  std::iota(expected.begin(), expected.end(), 1.0);
  EXPECT_TRUE(dataset.read_all<double>().values == expected);
  std::vector<double> again(values.size());
  dataset.read(again.data(), columns);
  EXPECT_TRUE(again == values);
  file.close();
}

}  // namespace
