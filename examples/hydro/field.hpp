#pragma once

// One rank's part of a 2-D field, with two layers of ghost cells. Indices count from the rank's first cell,
// so ghosts on the low sides have negative indices.

#include <array>
#include <cstddef>
#include <vector>

namespace hydro {

enum Axis : unsigned { X, Y };
inline constexpr std::array kAxes{X, Y};
inline constexpr int kGhosts = 2;

struct Index {
  int x = 0;
  int y = 0;

  int& operator[](Axis axis) { return axis == X ? x : y; }
  int operator[](Axis axis) const { return axis == X ? x : y; }
  Index operator+(Index other) const { return {x + other.x, y + other.y}; }
  Index operator-(Index other) const { return {x - other.x, y - other.y}; }
  bool operator==(const Index&) const = default;
};

/// One cell further along the axis.
inline Index unit(Axis axis) { return axis == X ? Index{1, 0} : Index{0, 1}; }

/// The indices from 0 up to `extent`, row by row, for a range-based loop.
struct Indices {
  struct Iterator {
    Index at;
    int width;

    Index operator*() const { return at; }
    void operator++() { at = at.x + 1 < width ? Index{at.x + 1, at.y} : Index{0, at.y + 1}; }
    bool operator==(const Iterator&) const = default;
  };

  Index extent;

  Iterator begin() const { return {{0, extent.x > 0 ? 0 : extent.y}, extent.x}; }
  Iterator end() const { return {{0, extent.y}, extent.x}; }
};

class Field {
 public:
  /// `stagger` is 0 for values at the centres of cells, and `unit(axis)` for values on the faces across that
  /// axis. Face i is the low face of cell i.
  explicit Field(Index cells, Index stagger = {})
      : extent_(cells + stagger),
        stagger_(stagger),
        values_(static_cast<std::size_t>(extent_.x + 2 * kGhosts) *
                static_cast<std::size_t>(extent_.y + 2 * kGhosts)) {}

  double& operator[](Index at) { return values_[position(at)]; }
  double operator[](Index at) const { return values_[position(at)]; }

  /// Without ghosts.
  Index extent() const { return extent_; }
  Indices indices() const { return {extent_}; }
  Index stagger() const { return stagger_; }

  /// With ghosts. These two members make a field a contiguous range, which is all that Assay needs.
  double* data() { return values_.data(); }
  const double* data() const { return values_.data(); }
  std::size_t size() const { return values_.size(); }

 private:
  std::size_t position(Index at) const {
    return static_cast<std::size_t>(std::ptrdiff_t{at.y + kGhosts} * (extent_.x + 2 * kGhosts) + at.x +
                                    kGhosts);
  }

  Index extent_;
  Index stagger_;
  std::vector<double> values_;
};

}  // namespace hydro
