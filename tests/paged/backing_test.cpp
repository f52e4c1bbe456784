#include "paged/backing.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>

#include "paged/distribution.hpp"
#include "paged/stores.hpp"

namespace assay::paged {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

auto fails_with(const std::string& words) { return testing::ThrowsMessage<Error>(HasSubstr(words)); }

std::vector<std::string> names_for(Backing backing, const std::vector<device::RuntimeDevices>& found) {
  std::vector<std::string> names;
  for (const device::DevicePtr& device : devices_for(backing, found))
    names.push_back(device->description().name);
  return names;
}

TEST(Backing, CountsACardOnceAndTheProcessorOnlyWhenAsked) {
  const device::RuntimeDevices opencl{
      "OpenCL", {mock_card("OpenCL", "cpu", 1 << 20, false), mock_card("OpenCL", "again")}};
  const std::vector<device::RuntimeDevices> both = {{"CUDA", {mock_card("CUDA", "card")}}, opencl};
  EXPECT_THAT(names_for(Backing::Automatic, both), ElementsAre("card"));
  EXPECT_THAT(names_for(Backing::AllDevices, both), ElementsAre("card", "cpu"));
  EXPECT_THAT(names_for(Backing::Gpus, {{"CUDA"}, opencl}), ElementsAre("again"));
  EXPECT_THAT(names_for(Backing::File, both), ElementsAre());
}

TEST(Backing, FallsBackToAFileOnlyIfItIsAutomatic) {
  const Geometry geometry = geometry_of<int>(1000, 16, 2);
  const std::vector<device::RuntimeDevices> none = {{"CUDA", {}, "no driver"}};
  const std::vector<device::RuntimeDevices> small = {{"CUDA", {mock_card("CUDA", "small", 1000)}}};
  EXPECT_EQ(make_store(geometry, {}, {{"HIP", {mock_card("HIP", "large")}}})->location(),
            "63 pages on large (HIP)");
  EXPECT_THAT(make_store(geometry, {}, none)->location(), HasSubstr("a file"));
  EXPECT_THAT(make_store(geometry, {}, small)->location(), HasSubstr("a file"));
  EXPECT_THAT([&] { return make_store(geometry, {.backing = Backing::Gpus}, none); },
              fails_with("CUDA: no driver"));
  EXPECT_THAT([&] { return make_store(geometry, {.backing = Backing::Gpus}, small); },
              fails_with("small has no room"));
}

TEST(Backing, TheDefaultIsTheCardsIfThereAreAny) {
  const bool has_card = !paging_devices(Backing::Gpus).empty();
  EXPECT_THAT(PagedArray<int>(1 << 20).location(), HasSubstr(has_card ? " pages on " : "a file in "));
}

TEST(Backing, SpreadsPagesAsAsked) {
  const auto shares = [](const PagedOptions& options) {
    const auto first = mock_card("CUDA", "a", 16 << 20);
    const auto second = mock_card("CUDA", "b", 48 << 20);
    static_cast<void>(make_store(geometry_of<char>(400, 1, 1), options, {{"CUDA", {first, second}}}));
    return std::vector<std::size_t>{first->allocated_bytes % 4096,
                                    second->allocated_bytes % 4096};  // Less what was timed.
  };
  EXPECT_THAT(shares({}), ElementsAre(200, 200));
  EXPECT_THAT(shares({.spread = Spread::ByMemory}), ElementsAre(100, 300));
  EXPECT_THAT(shares({.weights = {7, 1}}), ElementsAre(350, 50));
  EXPECT_THAT(shares({.weights = {0, 1}}), ElementsAre(0, 400));
  const std::vector<std::size_t> measured = shares({.spread = Spread::ByBandwidth});
  EXPECT_EQ(measured[0] + measured[1], 400U);
  EXPECT_THAT([&] { shares({.weights = {1}}); }, fails_with("1 weights for 2 devices"));
  EXPECT_THAT([&] { shares({.weights = {0, 0}}); }, fails_with("above 0"));
  EXPECT_THAT([&] { shares({.weights = {1, NAN}}); }, fails_with("cannot be nan"));
}

TEST(Backing, GivesEachPageItsOwnPlace) {
  const PageDistribution distribution({1, 0, 2.5, 0.01});
  std::vector<std::size_t> dealt(4);
  for (std::size_t page = 0; page < 6000; ++page) {
    const PageDistribution::DeviceSlot place = distribution.slot_of(page);
    ASSERT_EQ(distribution.share(place.device, page), place.slot);
    ASSERT_EQ(place.slot, dealt[place.device]++);
    ASSERT_EQ(distribution.page_at(place), page);
  }
}

TEST(Backing, UsesAsManyAllocationsAsACardNeeds) {
  const Geometry geometry = geometry_of<std::size_t>(1000, 8, 1);
  auto array = array_on<std::size_t>(
      geometry, make_store(geometry, {.backing = Backing::Gpus}, {{"CUDA", {mock_card("CUDA", "a", 8000)}}}));
  for (std::size_t i = 0; i < 1000; ++i) array.set(i, i);
  for (std::size_t i = 0; i < 1000; ++i) ASSERT_EQ(array.get(i), i);
}

TEST(Backing, ADiskThatFillsUpLosesNothing) {
  PagedArray<int> array(4096, {.cache_bytes = 2048, .page_bytes = 1024, .backing = Backing::File});
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{5000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::size_t written = 0;
  std::string error;
  try {
    for (; written < array.size(); ++written) array.set(written, 1);
  } catch (const Error& failure) {
    error = failure.what();
  }
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(error, HasSubstr("File too large"));
  EXPECT_EQ(written, 6U * 256);
  EXPECT_EQ(std::count(array.begin(), array.end(), 1), written);
}

TEST(Backing, BadUseNamesItsCause) {
  const PagedOptions file{.backing = Backing::File};
  EXPECT_THAT([] { PagedArray<int>(99, {.cache_bytes = 3}); }, fails_with("cannot hold a page of 4"));
  EXPECT_THAT([&] { PagedArray<int>(SIZE_MAX, file); }, fails_with("cannot have"));
  EXPECT_THAT([] { PagedArray<int>(1, {.backing = Backing::File, .folder = "/no/such"}); },
              fails_with("/no/such"));
  PagedArray<int> array(10, file);
  int value = 0;
  EXPECT_THAT([&] { return array.get(10); }, fails_with("index 10 is outside a paged array of 10"));
  EXPECT_THAT([&] { array.read(2, SIZE_MAX, &value); }, fails_with("reach outside"));
  EXPECT_THAT([&] { array.write(0, 1, nullptr); }, fails_with("null"));
  EXPECT_THAT([&] { array.prefetch(5, 6); }, fails_with("reach outside"));
  const PagedArray<int> moved = std::move(array);
  EXPECT_THAT([&] { return array.get(0); }, fails_with("moved from"));  // NOLINT(bugprone-use-after-move)
}

TEST(Backing, TheTableOfAHugeArrayStaysSmall) {
  for (const std::size_t cache_bytes : {std::size_t{2} << 20, std::size_t{1} << 30, std::size_t{1} << 40}) {
    const Geometry geometry = make_geometry(10 * cache_bytes / 12, 12, cache_bytes, 0);
    EXPECT_LE(geometry.pages() * sizeof(detail::PageEntry), 9U << 20);
    EXPECT_LE(geometry.frames * geometry.page_bytes(), cache_bytes);
    EXPECT_GE(geometry.frames, 256U);
  }
}

}  // namespace
}  // namespace assay::paged
