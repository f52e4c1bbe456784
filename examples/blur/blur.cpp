// Renders a Mandelbrot set into a paged array, blurs it in two ways, and checks one against the other.
// The exit status is 0 if they agree, 1 if they differ, and 2 on an error.

#include <assay/assay.hpp>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iostream>

#include "methods.hpp"

namespace {

using blur::Image;
using blur::Shape;

constexpr const char* kUsage = R"(usage: blur [OPTION]...
  --width N, --height N   of the image; 2048 by 2048
  --cache-mib N           for each of the three images; half an image by default
  --threads N             2
  --backing WHERE         automatic, file, gpus or devices; the last includes OpenCL on the processor
  --output FILE           blur.ppm
  --bug-flat-bounds       the Z-order blur tests the flat index, so it wraps at the left and right edges
  --bug-halo-corners      the tiled blur skips the corners of its halos)";

struct Settings {
  Shape shape = {2048, 2048};
  std::size_t threads = 2;
  assay::PagedOptions options = {.cache_bytes = 0};
  std::string output = "blur.ppm";
  bool flat_bounds_bug = false;
  bool halo_corners_bug = false;
};

std::size_t number_in(const std::string& text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number == 0)
    throw std::runtime_error("'" + text + "' is not a positive number");
  return number;
}

assay::Backing backing_in(const std::string& text) {
  if (text == "automatic") return assay::Backing::Automatic;
  if (text == "file") return assay::Backing::File;
  if (text == "gpus") return assay::Backing::Gpus;
  if (text == "devices") return assay::Backing::AllDevices;
  throw std::runtime_error("there is no backing '" + text + "'\n" + kUsage);
}

Settings parse(const std::vector<std::string>& words) {
  Settings settings;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& flag = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw std::runtime_error(flag + " needs a value");
      return words[i];
    };
    if (flag == "--height") {
      settings.shape[0] = number_in(value());
    } else if (flag == "--width") {
      settings.shape[1] = number_in(value());
    } else if (flag == "--cache-mib") {
      settings.options.cache_bytes = number_in(value()) << 20;
    } else if (flag == "--threads") {
      settings.threads = number_in(value());
    } else if (flag == "--backing") {
      settings.options.backing = backing_in(value());
    } else if (flag == "--output") {
      settings.output = value();
    } else if (flag == "--bug-flat-bounds") {
      settings.flat_bounds_bug = true;
    } else if (flag == "--bug-halo-corners") {
      settings.halo_corners_bug = true;
    } else {
      throw std::runtime_error("there is no option '" + flag + "'\n" + kUsage);
    }
  }
  if (settings.options.cache_bytes == 0)
    settings.options.cache_bytes = (settings.shape[0] * settings.shape[1] + 1) / 2 * sizeof(float);
  return settings;
}

/// From 0 to 1, by how long the point takes to escape. It is never 0, so a missing pixel always shows.
float mandelbrot(double real, double imaginary) {
  constexpr int kMaxSteps = 128;
  double x = 0;
  double y = 0;
  int steps = 0;
  for (; steps < kMaxSteps && x * x + y * y <= 4; ++steps)
    y = 2 * std::exchange(x, x * x - y * y + real) * y + imaginary;
  return static_cast<float>(steps) / kMaxSteps;
}

void render(Image& image, Shape shape, std::size_t threads) {
  const auto share = [](std::size_t at, std::size_t length) {
    return static_cast<double>(at) / static_cast<double>(length);
  };
  blur::in_parallel(threads, [&](std::size_t thread) {
    std::vector<float> row(shape[1]);
    for (std::size_t y = thread; y < shape[0]; y += threads) {
      for (std::size_t x = 0; x < shape[1]; ++x)
        row[x] = mandelbrot(2.8 * share(x, shape[1]) - 2.1, 2.8 * share(y, shape[0]) - 1.4);
      image.write(y * shape[1], row.size(), row.data());
    }
  });
}

template <class Method>
void timed(const char* name, const Image& in, const Image& out, Method method) {
  const assay::PagedStatistics before = in.statistics();
  const auto start = std::chrono::steady_clock::now();
  method();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const assay::PagedStatistics after = in.statistics();
  assay::PagedStatistics both = out.statistics();
  both.hits += after.hits - before.hits;
  both.misses += after.misses - before.misses;
  both.bytes_read += after.bytes_read - before.bytes_read;
  both.bytes_written += after.bytes_written - before.bytes_written;
  const double accesses = static_cast<double>(in.size()) * blur::kAccessesPerPixel;
  std::printf(
      "%-8s %.3f s, %.2f ns per access, %.1f GB/s of accesses, %.2f GB/s to and from the store, hit ratio "
      "%.4f%%\n",
      name, seconds, 1e9 * seconds / accesses, 1e-9 * accesses * sizeof(float) / seconds,
      1e-9 * static_cast<double>(both.bytes_read + both.bytes_written) / seconds, 100 * both.hit_ratio());
}

void write_ppm(const std::string& path, const Image& image, Shape shape) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << shape[1] << ' ' << shape[0] << "\n255\n";
  for (const float value : image) {
    const float light = std::sqrt(std::min(value, 1.0F));
    for (const float channel : {light, light * light, 4 * light * (1 - light)})
      file.put(static_cast<char>(std::lround(255 * channel)));
  }
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}

/// `assay::compare` takes arrays in memory, so large images go a band of rows at a time.
int verify(const Image& reference, const Image& candidate, Shape shape) {
  constexpr std::size_t kBandPixels = 4 << 20;
  const std::size_t band =
      std::max<std::size_t>(kBandPixels / shape[1] / blur::kTileSide, 1) * blur::kTileSide;
  std::vector<float> first;
  std::vector<float> second;
  int status = 0;
  for (std::size_t y = 0; y < shape[0]; y += band) {
    const std::size_t rows = std::min(band, shape[0] - y);
    first.resize(rows * shape[1]);
    second.resize(rows * shape[1]);
    reference.read_uncached(y * shape[1], first.size(), first.data());
    candidate.read_uncached(y * shape[1], second.size(), second.data());
    // A compiler may fuse a multiply and an add in one method and not in the other.
    const assay::Report report =
        assay::compare({first.data(), {rows, shape[1]}}, {second.data(), {rows, shape[1]}}, {.rtol = 1e-6});
    std::cout << "tiles against Z-order, rows " << y << " to " << y + rows - 1 << ":\n" << report;
    status = std::max(status, report.exit_status());
  }
  return status;
}

}  // namespace

int main(int count, char** words) try {
  const Settings settings = parse({words + 1, words + count});
  const Shape shape = settings.shape;
  Image image(shape[0] * shape[1], settings.options);
  Image by_pixels(image.size(), settings.options);
  Image by_tiles(image.size(), settings.options);
  std::cout << shape[1] << " x " << shape[0] << " pixels: " << image.location() << '\n';

  render(image, shape, settings.threads);
  timed("Z-order", image, by_pixels,
        [&] { blur::by_pixels(image, by_pixels, shape, settings.threads, settings.flat_bounds_bug); });
  timed("tiles", image, by_tiles,
        [&] { blur::by_tiles(image, by_tiles, shape, settings.threads, settings.halo_corners_bug); });
  write_ppm(settings.output, by_tiles, shape);

  // These act only under `assay record` and `assay verify`.
  assay::check("z_order", by_pixels, shape);
  assay::check("tiles", by_tiles, shape);
  return verify(by_pixels, by_tiles, shape);
} catch (const std::exception& error) {
  std::cerr << "blur: " << error.what() << '\n';
  return 2;
}
