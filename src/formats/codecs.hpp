#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

// The codecs that HDF5, VTK and Zarr files use. Any thread may run them at any time.
namespace assay {

using Bytes = std::span<const std::byte>;

/// Returns the decoded size, or nothing if `output` is too small. Throws on damaged input.
using Decompress = std::optional<std::size_t> (*)(Bytes input, std::span<std::byte> output);

std::optional<std::size_t> decompress_zlib(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_gzip(Bytes input, std::span<std::byte> output);
/// One bare block. An output that is too small cannot be told from damage.
std::optional<std::size_t> decompress_lz4(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_xz(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_zstd(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_blosc(Bytes input, std::span<std::byte> output);
std::optional<std::size_t> decompress_lzf(Bytes input, std::span<std::byte> output);

/// Whether the input is just one complete frame, as far as its headers tell.
[[nodiscard]] bool is_whole_zstd(Bytes input);
[[nodiscard]] bool is_whole_blosc(Bytes input);

[[nodiscard]] std::string compress_zlib(Bytes input, int level);

/// Returns the data without the Fletcher-32 checksum that ends it. Throws if that does not match.
Bytes verify_fletcher32(Bytes input);
/// Likewise for a CRC-32C.
Bytes verify_crc32c(Bytes input);

}  // namespace assay
