// Writes into strided parts of a program's arrays, on the host and on a device.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "card.hpp"
#include "device/resident_array.hpp"

namespace assay {
namespace {

using Values = std::vector<std::int32_t>;
constexpr std::int64_t kSize = sizeof(std::int32_t);

/// Some cells of a flat array. Places are in elements.
struct Section {
  Shape extent;
  Strides strides;
  std::int64_t first = 0;
  std::size_t array_size = 1;
};

/// Its axes lie in any order and direction, with or without gaps.
Section random_section(const Shape& extent, std::mt19937& random) {
  Section section{extent, Strides(extent.size())};
  std::vector<std::size_t> fastest_first(extent.size());
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  std::shuffle(fastest_first.begin(), fastest_first.end(), random);
  section.array_size = 1 + random() % 2;
  for (const std::size_t axis : fastest_first) {
    const auto stride = static_cast<std::int64_t>(section.array_size);
    section.strides[axis] = random() % 3 == 0 ? -stride : stride;
    if (section.strides[axis] < 0) section.first += stride * static_cast<std::int64_t>(extent[axis] - 1);
    section.array_size *= extent[axis] + random() % 2;
  }
  return section;
}

Values written_cell_by_cell(const Section& section, const Values& dense) {
  Values array(section.array_size, -1);
  for (std::size_t i = 0; i < dense.size(); ++i) {
    std::int64_t place = section.first;
    for (std::size_t axis = section.extent.size(), rest = i; axis-- > 0; rest /= section.extent[axis])
      place += static_cast<std::int64_t>(rest % section.extent[axis]) * section.strides[axis];
    array.at(static_cast<std::size_t>(place)) = dense[i];
  }
  return array;
}

template <class Pointer>
Values after_writing(const Pointer& array, const Section& section, const Values& dense, void* stream) {
  auto* data = const_cast<std::int32_t*>(detail::first_of(array));
  const DeviceAccess access = detail::access_to(array).on(stream);
  Strides strides = section.strides;
  for (std::int64_t& stride : strides) stride *= kSize;
  device::write_resident(data, section.first * kSize, section.extent, strides, kSize, access,
                         reinterpret_cast<const std::byte*>(dense.data()));
  const Shape shape{section.array_size};
  const ArrayPtr all =
      device::resident_array({data_type_of(ElementType::I32), shape}, data, 0, {kSize}, access);
  Values values(section.array_size);
  std::memcpy(values.data(), all->reader(0)->read(whole(shape)), values.size() * kSize);
  return values;
}

TEST(WriteResident, ChangesEachCellOfASectionAndNothingElse) {
  Card card;
  std::mt19937 random(5);
  std::vector<Shape> extents{{}, {300'000}, {3, 140'000}, {70, 50, 41}};
  while (extents.size() < 100) {
    Shape& extent = extents.emplace_back(1 + random() % 4);
    for (std::uint64_t& length : extent) length = 1 + random() % 6;
  }
  for (const Shape& extent : extents) {
    const Section section = random_section(extent, random);
    Values dense(element_count(extent));
    std::iota(dense.begin(), dense.end(), 0);
    const Values wanted = written_cell_by_cell(section, dense);
    Values host(section.array_size, -1);
    // The card has only queued its filling, which must not overtake the write.
    ASSERT_TRUE(after_writing(card.put(host), section, dense, card.stream) == wanted);
    ASSERT_TRUE(after_writing(host.data(), section, dense, nullptr) == wanted);
  }
}

}  // namespace
}  // namespace assay
