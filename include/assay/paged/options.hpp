#pragma once

// The settings of a `PagedArray`, and the statistics that it keeps.

#include <assay/export.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace assay {

/// Where the pages go that are not in the cache.
enum class Backing {
  /// The graphics cards, if there are any and they have room; else a file.
  Automatic,
  /// A temporary file, which has no name.
  File,
  Gpus,
  /// The graphics cards, and any OpenCL device that is the host's own processor.
  AllDevices,
};

/// What share of the pages each device gets.
enum class Spread { Equally, ByMemory, ByBandwidth };

/// The size of a paged array's cache, and where its other pages go.
struct PagedOptions {
  /// The RAM that the pages may take.
  std::size_t cache_bytes = std::size_t{64} << 20;
  /// Rounded down to a power of two of elements. 0 picks a size that suits the cache and the array.
  std::size_t page_bytes = 0;
  Backing backing = Backing::Automatic;
  Spread spread = Spread::Equally;
  /// In place of `spread`: one for each of `paging_devices(backing)`. 0 leaves a device out.
  std::vector<double> weights = {};
  /// For the file. Empty means the temporary folder.
  std::string folder = {};
};

/// The names of the devices that this choice offers.
[[nodiscard]] ASSAY_API std::vector<std::string> paging_devices(Backing backing = Backing::Automatic);

/// Counts since the array was made.
struct PagedStatistics {
  /// One for each `get` and `set`, and for each page that a bulk access or a span touches.
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  /// From and to the store or the dataset.
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;

  /// 0 before any access.
  [[nodiscard]] double hit_ratio() const {
    return hits == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(hits + misses);
  }
};

}  // namespace assay
