#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

// The codecs behind HDF5's filters. They call no libhdf5, so any thread may run them at any time.
namespace assay::hdf5 {

using Bytes = std::span<const std::byte>;

/// Returns the decoded size, or nothing if `output` is too small. Throws on damaged input.
using Decompress = std::optional<std::size_t> (*)(Bytes input, std::span<std::byte> output);

std::optional<std::size_t> decompress_zlib(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_zstd(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_blosc(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_lzf(Bytes input, std::span<std::byte> output);

[[nodiscard]] std::string compress_zlib(Bytes input, int level);

/// Returns the data without the Fletcher-32 checksum that ends it. Throws if that does not match.
Bytes verify_fletcher32(Bytes input);

}  // namespace assay::hdf5
