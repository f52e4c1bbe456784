#pragma once

#include <algorithm>
#include <assay/layout.hpp>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

// Random decompositions, worked out without any of the library's code. One seed gives all ranks the same.
namespace blocks {

using Index = std::vector<std::int64_t>;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  /// Uniform over [low, high].
  int operator()(int low, int high) {
    return low + static_cast<int>(engine_() % static_cast<unsigned>(high - low + 1));
  }
  bool one_in(int count) { return (*this)(1, count) == 1; }

 private:
  std::mt19937 engine_;
};

inline std::int64_t volume(const Index& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

struct Region {
  Index start;
  Index extent;
};

/// Up to four axes, and now and then a few million bytes.
inline Index random_shape(Dice& dice) {
  Index shape(static_cast<std::size_t>(dice(0, 4)));
  for (std::int64_t& length : shape) length = dice(1, 9);
  if (!shape.empty() && dice.one_in(4))
    shape[static_cast<std::size_t>(dice(1, static_cast<int>(shape.size())) - 1)] *= 300'000 / volume(shape);
  return shape;
}

/// Regions that tile the shape. Some are empty.
inline std::vector<Region> random_tiling(Dice& dice, const Index& shape) {
  std::vector<Region> regions{{Index(shape.size(), 0), shape}};
  for (int cuts = shape.empty() ? 0 : dice(0, 9); cuts > 0; --cuts) {
    Region& low = regions[static_cast<std::size_t>(dice(1, static_cast<int>(regions.size())) - 1)];
    const auto axis = static_cast<std::size_t>(dice(1, static_cast<int>(shape.size())) - 1);
    Region high = low;
    low.extent[axis] = dice(0, static_cast<int>(low.extent[axis]));
    high.start[axis] += low.extent[axis];
    high.extent[axis] -= low.extent[axis];
    regions.push_back(high);
  }
  return regions;
}

/// A region in memory, with random ghosts, shared layers, order, padding and element stride.
template <class T>
class Local {
 public:
  Local(Dice& dice, const Index& shape, const Region& region, T padding)
      : shape_(shape), owned_(region), held_(region) {
    const std::size_t rank = shape.size();
    const bool plain = dice.one_in(3);
    layout.order = plain ? assay::Order::C : static_cast<assay::Order>(dice(0, 2));
    Index high(rank);
    Index shared(rank);
    low_.resize(rank);
    for (std::size_t axis = 0; axis < rank && !plain; ++axis) {
      low_[axis] = dice(0, 2);
      high[axis] = dice(0, 1);
      shared[axis] = dice(0, 1);
      // A shared layer at the very end would be this block's own.
      if (region.start[axis] + region.extent[axis] + shared[axis] >= shape[axis]) shared[axis] = 0;
      held_.extent[axis] += shared[axis];
    }
    const bool padded = !plain && dice.one_in(3);
    const std::int64_t step = plain ? 1 : dice(1, 2);
    std::int64_t size = 1;
    std::int64_t dense_size = 1;
    strides_.resize(rank);
    mask_strides_.resize(rank);
    for (std::size_t i = 0; i < rank; ++i) {
      const std::size_t axis = layout.order == assay::Order::ColumnMajor ? i : rank - 1 - i;
      strides_[axis] = size;
      mask_strides_[axis] = dense_size;
      dense_size *= low_[axis] + held_.extent[axis] + high[axis];
      size *= low_[axis] + held_.extent[axis] + high[axis] + (padded ? 1 : 0);
    }
    const auto listed = [&](Index values) {
      if (layout.order == assay::Order::Fortran) std::reverse(values.begin(), values.end());
      return assay::Axes(values);
    };
    layout.global = listed(shape);
    layout.offset = listed(held_.start);
    layout.extent = listed(held_.extent);
    layout.ghosts_low = listed(low_);
    layout.ghosts_high = listed(high);
    layout.shared_high = listed(shared);
    if (padded) layout.strides = listed(strides_);
    if (step > 1) layout.element_stride_bytes = step * static_cast<std::int64_t>(sizeof(T));
    for (std::int64_t& stride : strides_) stride *= step;
    memory.assign(static_cast<std::size_t>(size * step), padding);
  }

  /// Calls `visit(element, global_index)` for the owned cells, or also for the shared copies.
  void for_each(bool with_copies, const std::function<void(T&, std::int64_t)>& visit) {
    walk(with_copies ? held_ : owned_, strides_,
         [&](std::size_t place, std::int64_t global) { visit(memory[place], global); });
  }

  /// Dense, with the same ghosts and order.
  std::vector<std::int16_t> mask(const std::function<bool(std::int64_t)>& is_set) const {
    std::vector<std::int16_t> flags(memory.size());
    walk(held_, mask_strides_,
         [&](std::size_t place, std::int64_t global) { flags[place] = is_set(global) ? 256 : 0; });
    return flags;
  }

  assay::Layout layout;
  std::vector<T> memory;

 private:
  void walk(const Region& region, const Index& strides,
            const std::function<void(std::size_t, std::int64_t)>& visit) const {
    for (std::int64_t position = 0; position < volume(region.extent); ++position) {
      std::int64_t rest = position;
      std::int64_t place = 0;
      std::int64_t global = 0;
      std::int64_t global_stride = 1;
      for (std::size_t axis = shape_.size(); axis-- > 0;) {
        const std::int64_t coordinate = rest % region.extent[axis];
        rest /= region.extent[axis];
        place += (low_[axis] + coordinate) * strides[axis];
        global += (region.start[axis] + coordinate) * global_stride;
        global_stride *= shape_[axis];
      }
      visit(static_cast<std::size_t>(place), global);
    }
  }

  Index shape_;
  Region owned_;
  Region held_;
  Index low_;
  Index strides_;
  Index mask_strides_;
};

/// This rank's part of some regions that go to random ranks.
template <class T>
std::vector<Local<T>> deal(Dice& dice, const Index& shape, const std::vector<Region>& regions, int rank,
                           int ranks, T padding) {
  std::vector<Local<T>> own;
  for (const Region& region : regions) {
    Dice for_block(static_cast<unsigned>(dice(0, 1 << 30)));
    if (dice(0, ranks - 1) == rank) own.emplace_back(for_block, shape, region, padding);
  }
  return own;
}

}  // namespace blocks
