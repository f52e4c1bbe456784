// Times the blurs of examples/blur on paged arrays and on their peers, for paging.py.
//   paged_bench blur|memory file|devices|automatic ROUNDS

#include <chrono>
#include <cstdio>
#include <iostream>
#include <mutex>
#include <random>

#include "../examples/blur/methods.hpp"

#include "peak_memory.hpp"

namespace {

constexpr std::size_t kSide = 4096;
constexpr blur::Shape kShape = {kSide, kSide};
constexpr std::size_t kPixels = kSide * kSide;
constexpr std::size_t kThreads = 2;

struct Plain {
  std::vector<float> values = std::vector<float>(kPixels);

  [[nodiscard]] float get(std::size_t index) const { return values[index]; }
  void set(std::size_t index, float value) { values[index] = value; }
};

/// VirtualMultiArray's design: pages are dealt to channels, and each access locks its channel, looks the page
/// up and marks it as used. It has the paged array's pages, cache size and store.
class Locking {
 public:
  explicit Locking(const assay::PagedOptions& options)
      : store_(kPixels, options), page_size_(store_.page_size()), frame_of_page_(kPixels / page_size_) {
    for (Channel& channel : channels_)
      channel.frames.resize(options.cache_bytes / sizeof(float) / page_size_ / channels_.size());
  }

  [[nodiscard]] float get(std::size_t index) const {
    const std::size_t page = index / page_size_;
    const std::scoped_lock lock(channels_[page % channels_.size()].mutex);
    return frame_of(page).values[index % page_size_];
  }

  void set(std::size_t index, float value) {
    const std::size_t page = index / page_size_;
    const std::scoped_lock lock(channels_[page % channels_.size()].mutex);
    Frame& frame = frame_of(page);
    frame.values[index % page_size_] = value;
    frame.is_dirty = true;
  }

 private:
  struct Frame {
    std::vector<float> values;
    std::size_t page = 0;
    bool is_dirty = false;
    bool was_used = false;
  };
  struct alignas(64) Channel {
    std::mutex mutex;
    std::vector<Frame> frames;
    std::size_t hand = 0;
  };

  Frame& frame_of(std::size_t page) const {
    if (frame_of_page_[page] == nullptr) load(page);
    frame_of_page_[page]->was_used = true;
    return *frame_of_page_[page];
  }

  void load(std::size_t page) const {
    Channel& channel = channels_[page % channels_.size()];
    Frame* frame = nullptr;
    do {
      frame = &channel.frames[channel.hand++ % channel.frames.size()];
    } while (std::exchange(frame->was_used, false));
    if (std::exchange(frame->is_dirty, false))
      store_.write_uncached(frame->page * page_size_, page_size_, frame->values.data());
    if (!frame->values.empty()) frame_of_page_[frame->page] = nullptr;
    frame->values.resize(page_size_);
    store_.read_uncached(page * page_size_, page_size_, frame->values.data());
    frame->page = page;
    frame_of_page_[page] = frame;
  }

  mutable blur::Image store_;
  std::size_t page_size_;
  mutable std::vector<Frame*> frame_of_page_;
  mutable std::array<Channel, 16> channels_;
};

/// The tiled blur's loop, straight on a plain image that has a border of zeros, with no copies.
class PlainTiles {
 public:
  explicit PlainTiles(const Plain& image) {
    for (std::size_t y = 0; y < kSide; ++y)
      std::copy_n(&image.values[y * kSide], kSide, &in_[position(y, 0)]);
  }

  void blur(Plain& out) const {
    constexpr std::size_t kAcross = kSide / blur::kTileSide;
    blur::in_parallel(kThreads, [&](std::size_t thread) {
      const blur::Kernel kernel;
      for (std::size_t tile = kAcross * kAcross * thread / kThreads;
           tile < kAcross * kAcross * (thread + 1) / kThreads; ++tile) {
        const std::size_t x = tile % kAcross * blur::kTileSide;
        for (std::size_t row = 0, y = tile / kAcross * blur::kTileSide; row < blur::kTileSide; ++row, ++y)
          blur::blur_row(kernel, &in_[position(y, x)], kStride, blur::kTileSide, &out.values[y * kSide + x]);
      }
    });
  }

 private:
  static constexpr std::size_t kStride = kSide + 2 * blur::kRadius;

  static std::size_t position(std::size_t y, std::size_t x) {
    return (y + blur::kRadius) * kStride + x + blur::kRadius;
  }

  std::vector<float> in_ = std::vector<float>(kStride * kStride);
};

/// Prints the name and the nanoseconds per access, if the result is right. It then spoils the result, so that
/// the next contender cannot pass on it.
template <class Array, class Work>
void race(const char* name, Array& result, const Plain& expected, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  for (std::size_t i = 0; i < kPixels; ++i) {
    if (result.get(i) != expected.get(i)) throw std::runtime_error(std::string(name) + " gave a wrong pixel");
    result.set(i, -1);
  }
  std::cout << name << ' ' << taken.count() / kPixels / blur::kAccessesPerPixel << std::endl;
}

void race_blurs(assay::Backing backing, int rounds) {
  const assay::PagedOptions options{.cache_bytes = kPixels * sizeof(float) / 2, .backing = backing};
  Plain plain;
  std::minstd_rand random(1);
  for (float& value : plain.values) value = static_cast<float>(random() % 256);
  blur::Image paged(kPixels, options);
  paged.write(0, kPixels, plain.values.data());
  Locking locking(options);
  for (std::size_t i = 0; i < kPixels; ++i) locking.set(i, plain.get(i));
  const PlainTiles plain_tiles(plain);
  Plain expected;
  blur::by_pixels(plain, expected, kShape, kThreads);

  Plain plain_out;
  blur::Image paged_out(kPixels, options);
  Locking locking_out(options);
  for (int round = 0; round < rounds; ++round) {
    race("plain", plain_out, expected, [&] { blur::by_pixels(plain, plain_out, kShape, kThreads); });
    race("paged", paged_out, expected, [&] { blur::by_pixels(paged, paged_out, kShape, kThreads); });
    race("locking", locking_out, expected, [&] { blur::by_pixels(locking, locking_out, kShape, kThreads); });
    race("plain_tiles", plain_out, expected, [&] { plain_tiles.blur(plain_out); });
    race("paged_tiles", paged_out, expected, [&] { blur::by_tiles(paged, paged_out, kShape, kThreads); });
  }
}

/// Prints the whole process's peak memory beyond the cache, after it has written and read ten times as much.
void measure_memory(assay::Backing backing) {
  constexpr std::size_t kCacheBytes = 64 << 20;
  assay::PagedArray<std::size_t> array(10 * kCacheBytes / sizeof(std::size_t),
                                       {.cache_bytes = kCacheBytes, .backing = backing});
  const auto sweep = [&](auto visit) {
    blur::in_parallel(kThreads, [&](std::size_t thread) {
      for (std::size_t i = array.size() * thread / kThreads; i < array.size() * (thread + 1) / kThreads; ++i)
        visit(i);
    });
  };
  sweep([&](std::size_t i) { array.set(i, i); });
  array.flush();
  sweep([&](std::size_t i) {
    if (array.get(i) != i) throw std::runtime_error("an element was lost");
  });
  std::cout << "extra_mib " << peak_mib() - (kCacheBytes >> 20) << '\n';
}

}  // namespace

int main(int count, char** words) try {
  if (count != 4) throw std::runtime_error("usage: paged_bench blur|memory file|devices|automatic ROUNDS");
  const std::string where = words[2];
  const assay::Backing backing = where == "file"      ? assay::Backing::File
                                 : where == "devices" ? assay::Backing::AllDevices
                                                      : assay::Backing::Automatic;
  if (words[1] == std::string("memory")) {
    measure_memory(backing);
  } else {
    race_blurs(backing, std::stoi(words[3]));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
