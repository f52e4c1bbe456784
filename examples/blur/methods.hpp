#pragma once

// Two ways to blur a paged image with a 5x5 Gaussian. Pixels outside the image count as 0.

#include <assay/paged.hpp>
#include <cmath>
#include <future>
#include <vector>

namespace blur {

using Image = assay::PagedArray<float>;
using Shape = std::array<std::size_t, 2>;

inline constexpr int kRadius = 2;
inline constexpr int kSide = 2 * kRadius + 1;
inline constexpr std::size_t kTileSide = 128;
/// For each pixel, 25 reads and a write.
inline constexpr int kAccessesPerPixel = kSide * kSide + 1;

/// A Gaussian of sigma 1, whose weights add up to 1.
class Kernel {
 public:
  Kernel() {
    float sum = 0;
    for (int dy = -kRadius; dy <= kRadius; ++dy) {
      for (int dx = -kRadius; dx <= kRadius; ++dx)
        sum += weights_[position(dy, dx)] = std::exp(-static_cast<float>(dy * dy + dx * dx) / 2);
    }
    for (float& weight : weights_) weight /= sum;
  }

  /// The weighted sum of `pixel(dy, dx)`.
  template <class Pixel>
  [[gnu::always_inline]] float operator()(Pixel pixel) const {
    float sum = 0;
#pragma GCC unroll 5
    for (int dy = -kRadius; dy <= kRadius; ++dy) {
      float row = 0;
#pragma GCC unroll 5
      for (int dx = -kRadius; dx <= kRadius; ++dx) row += weights_[position(dy, dx)] * pixel(dy, dx);
      sum += row;
    }
    return sum;
  }

 private:
  static std::size_t position(int dy, int dx) {
    return static_cast<std::size_t>(dy + kRadius) * kSide + static_cast<std::size_t>(dx + kRadius);
  }

  std::array<float, kSide * kSide> weights_{};
};

/// Calls `work(thread)` on each thread, and passes errors on.
template <class Work>
void in_parallel(std::size_t threads, Work work) {
  std::vector<std::future<void>> results;
  for (std::size_t thread = 0; thread < threads; ++thread)
    results.push_back(std::async(std::launch::async, work, thread));
  for (std::future<void>& result : results) result.get();
}

/// With `get` and `set`, on any array that has them.
template <class Array>
void by_pixels(const Array& in, Array& out, Shape shape, std::size_t threads, bool flat_bounds_bug = false) {
  in_parallel(threads, [&](std::size_t thread) {
    const auto blur_pixel = [&in, &out, kernel = Kernel(), height = shape[0], width = shape[1],
                             flat_bounds_bug](std::size_t y, std::size_t x) {
      // Coordinates below 0 wrap round to large ones.
      const auto step = [](std::size_t from, int by) { return from + static_cast<std::size_t>(by); };
      if (std::min(y, x) >= kRadius && y + kRadius < height && x + kRadius < width) {
        return out.set(y * width + x,
                       kernel([&](int dy, int dx) { return in.get(step(y, dy) * width + step(x, dx)); }));
      }
      out.set(y * width + x, kernel([&](int dy, int dx) {
                const std::size_t index = step(y, dy) * width + step(x, dx);
                // The bug: left of a row lies the end of the row above, whose index is in range too.
                const bool inside =
                    flat_bounds_bug ? index < height * width : step(y, dy) < height && step(x, dx) < width;
                return inside ? in.get(index) : 0;
              }));
    };
    assay::for_each_in_z_order(shape, blur_pixel, thread, threads);
  });
}

/// Blurs a row of `count` pixels from `centre` on, in an image whose rows are `stride` apart.
inline void blur_row(const Kernel& kernel, const float* centre, std::ptrdiff_t stride, std::size_t count,
                     float* __restrict out) {
  for (std::size_t x = 0; x < count; ++x)
    out[x] = kernel([&](int dy, int dx) { return (centre + x)[dy * stride + dx]; });
}

/// What a tile holds if only the four sides of its halo are fetched.
inline void drop_corners(assay::Tile<float, 2>& tile) {
  for (int dy = 0; dy < kRadius; ++dy) {
    for (int dx = 0; dx < kRadius; ++dx) {
      const int below = static_cast<int>(tile.extent()[0]) + dy;
      const int right = static_cast<int>(tile.extent()[1]) + dx;
      tile(-1 - dy, -1 - dx) = tile(-1 - dy, right) = tile(below, -1 - dx) = tile(below, right) = 0;
    }
  }
}

inline void by_tiles(const Image& in, Image& out, Shape shape, std::size_t threads,
                     bool halo_corners_bug = false) {
  in_parallel(threads, [&](std::size_t thread) {
    const Kernel kernel;
    assay::Tile<float, 2> from(shape, {kTileSide, kTileSide}, kRadius);
    assay::Tile<float, 2> to(shape, {kTileSide, kTileSide});
    for (std::size_t number = from.count() * thread / threads; number < from.count() * (thread + 1) / threads;
         ++number) {
      from.read(in, number);
      if (halo_corners_bug) drop_corners(from);
      to.move_to(number);
      for (std::size_t y = 0; y < to.extent()[0]; ++y)
        blur_row(kernel, &from(y, 0), &from(1, 0) - &from(0, 0), to.extent()[1], &to(y, 0));
      to.write(out);
    }
  });
}

}  // namespace blur
