#include "formats/hdf5/chunk_index.hpp"

#include <algorithm>

namespace assay::hdf5 {
namespace {

using Numbers = std::vector<std::uint64_t>;

constexpr std::string_view kReadIndex = "read the index of chunks";
/// Looking up every cell of a grid takes a few microseconds each.
constexpr std::uint64_t kMaxProbes = std::uint64_t{1} << 26;

/// Keeps the table of locations to a few MiB.
constexpr std::uint64_t kMaxLocations = 1 << 18;

class ChunkLister {
 public:
  ChunkLister(hid_t dataset, hid_t space, const Shape& shape, const Shape& chunk, const Grid& grid,
              std::uint64_t count)
      : dataset_(dataset), space_(space), shape_(shape), chunk_(chunk), grid_(grid), count_(count) {}

  [[nodiscard]] Numbers list() const {
    if (count_ == 0) return {};
    for (const bool misnumbered : {false, true}) {
      if (probing_is_cheaper()) break;
      Numbers numbers = as_library_lists_them(misnumbered);
      std::sort(numbers.begin(), numbers.end());
      numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
      if (numbers.size() == count_) return numbers;
    }
    Numbers numbers;
    for (std::uint64_t number = 0;
         number < std::min(grid_.size(), kMaxProbes + 4 * count_) && numbers.size() < count_; ++number) {
      if (exists(number)) numbers.push_back(number);
    }
    if (numbers.size() != count_)
      fail("its index lists {} chunks, of which libhdf5 can find only {}", count_, numbers.size());
    return numbers;
  }

 private:
  [[nodiscard]] bool exists(std::uint64_t number) const {
    hsize_t size = 0;
    return H5Dget_chunk_storage_size(dataset_, to_dims(grid_[number].start).data(), &size) >= 0 && size > 0;
  }

  /// With one unlimited axis, chunks are indexed with that axis slowest. Many versions of libhdf5 forget
  /// this when they list them, and count through the axes in their usual order.
  [[nodiscard]] Shape renumbered(const Shape& listed) const {
    Dims most(shape_.size());
    check(H5Sget_simple_extent_dims(space_, nullptr, most.data()), kReadIndex);
    if (std::count(most.begin(), most.end(), H5S_UNLIMITED) != 1) return listed;
    const auto unlimited =
        static_cast<std::size_t>(std::find(most.begin(), most.end(), H5S_UNLIMITED) - most.begin());
    const auto cells = [&](std::size_t axis) {
      return std::max<std::uint64_t>(divide_up(most[axis], chunk_[axis]), 1);
    };
    std::uint64_t position = listed[unlimited] / chunk_[unlimited];
    for (std::size_t axis = unlimited + 1; axis < listed.size(); ++axis)
      position = position * cells(axis) + listed[axis] / chunk_[axis];
    Shape start(listed.size());
    for (std::size_t axis = listed.size(); axis-- > 0;) {
      if (axis == unlimited) continue;
      start[axis] = position % cells(axis) * chunk_[axis];
      position /= cells(axis);
    }
    start[unlimited] = position * chunk_[unlimited];
    return start;
  }

  /// Adds the chunk at `start`, if there really is one.
  bool add(const hsize_t* start, bool misnumbered, Numbers& numbers) const {
    const Shape listed(start, start + shape_.size());
    const Shape coordinates = misnumbered ? renumbered(listed) : listed;
    if (!std::equal(coordinates.begin(), coordinates.end(), shape_.begin(), std::less())) return false;
    const std::uint64_t number = grid_.number_of_cell_at(coordinates);
    if (!exists(number)) return false;
    numbers.push_back(number);
    return true;
  }

#if H5_VERSION_GE(1, 14, 0)
  [[nodiscard]] bool probing_is_cheaper() const { return grid_.size() / 2 <= count_; }

  [[nodiscard]] Numbers as_library_lists_them(bool misnumbered) const {
    Numbers numbers;
    auto take = [&](const hsize_t* start) { return add(start, misnumbered, numbers); };
    const auto visit = [](const hsize_t* start, unsigned, haddr_t, hsize_t, void* data) -> int {
      return (*static_cast<decltype(take)*>(data))(start) ? H5_ITER_CONT : H5_ITER_STOP;
    };
    check(H5Dchunk_iter(dataset_, H5P_DEFAULT, visit, &take), kReadIndex);
    return numbers;
  }
#else
  /// Asking for the nth chunk walks past the n before it, each about a hundredth the cost of a probe.
  [[nodiscard]] bool probing_is_cheaper() const {
    return grid_.size() / 2 <= count_ ||
           (grid_.size() <= kMaxProbes && grid_.size() / count_ <= count_ / 1000);
  }

  /// Asks only for the first chunk of each run of neighbours, and probes for the rest.
  [[nodiscard]] Numbers as_library_lists_them(bool misnumbered) const {
    Numbers numbers;
    Dims start(shape_.size());
    while (numbers.size() < count_) {
      check(H5Dget_chunk_info(dataset_, space_, numbers.size(), start.data(), nullptr, nullptr, nullptr),
            kReadIndex);
      if (!add(start.data(), misnumbered, numbers)) break;
      while (!misnumbered && numbers.back() + 1 < grid_.size() && exists(numbers.back() + 1))
        numbers.push_back(numbers.back() + 1);
    }
    return numbers;
  }
#endif

  hid_t dataset_;
  hid_t space_;
  const Shape& shape_;
  const Shape& chunk_;
  const Grid& grid_;
  std::uint64_t count_;
};

}  // namespace

ChunkIndex::ChunkIndex(const Object& dataset, const Shape& shape, const Shape& chunk)
    : grid_(Grid::aligned(whole(shape), chunk)) {
  if (grid_.size() == 0) return;
  const LongWork listing;
  const Handle space(H5Dget_space(dataset.id), kReadIndex);
  hsize_t count = 0;
  check(H5Dget_num_chunks(dataset.id, space, &count), kReadIndex);
  count_ = count;
  if (read_tree(dataset, shape, chunk, count) || count >= grid_.size()) return;
  written_ = ChunkLister(dataset.id, space, shape, chunk, grid_, count).list();
}

bool ChunkIndex::read_tree(const Object& dataset, const Shape& shape, const Shape& chunk,
                           std::uint64_t count) {
  const bool has_holes = count < grid_.size();
  const bool keep_locations = count <= kMaxLocations;
  if (!dataset.container->has_plain_addresses() || count == 0 || (!has_holes && !keep_locations))
    return false;
  Numbers numbers;
  std::vector<ChunkLocation> locations;
  const auto add = [&](const Shape& start, const ChunkLocation& location) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (start[axis] >= shape[axis] || start[axis] % chunk[axis] != 0) return false;
    }
    if (!dataset.container->holds(location.address, location.size_bytes)) return false;
    const std::uint64_t number = grid_.number_of_cell_at(start);
    if (numbers.size() == count || (!numbers.empty() && number <= numbers.back())) return false;
    numbers.push_back(number);
    if (keep_locations) locations.push_back(location);
    return true;
  };
  if (!walk_chunk_tree(*dataset.container->file(), dataset.address, shape.size(), add) ||
      numbers.size() != count)
    return false;
  if (has_holes) written_ = std::move(numbers);
  locations_ = std::move(locations);
  return true;
}

const ChunkLocation* ChunkIndex::location_of(const Shape& start) const {
  if (locations_.empty()) return nullptr;
  const std::uint64_t number = grid_.number_of_cell_at(start);
  if (!written_) return &locations_[number];
  return &locations_[static_cast<std::size_t>(std::lower_bound(written_->begin(), written_->end(), number) -
                                              written_->begin())];
}

bool ChunkIndex::has(const Shape& start) const {
  return !written_ || std::binary_search(written_->begin(), written_->end(), grid_.number_of_cell_at(start));
}

std::optional<Shape> ChunkIndex::first_hole() const {
  if (!written_) return std::nullopt;
  std::uint64_t number = 0;
  while (number < written_->size() && (*written_)[number] == number) ++number;
  return grid_[number].start;
}

}  // namespace assay::hdf5
