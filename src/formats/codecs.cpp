#include "formats/codecs.hpp"

#include <blosc.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>
#include <utility>

#include "core/fail.hpp"
#include "core/number.hpp"
#include "core/on_demand.hpp"

namespace assay {
namespace {

std::size_t octet(std::byte byte) { return std::to_integer<std::size_t>(byte); }

/// Over big-endian 16-bit words; an odd last byte is the high half of one. Both sums are modulo 65535.
std::pair<std::uint64_t, std::uint64_t> fletcher_sums(Bytes data) {
  constexpr std::uint64_t kModulus = 0xFFFF;
  constexpr std::size_t kLanes = 16;
  constexpr std::size_t kRowBytes = 2 * kLanes;
  constexpr std::size_t kMaxRows = 256;  // Keeps a lane's sum of sums within 32 bits.
  std::uint64_t sum = 0;
  std::uint64_t sum_of_sums = 0;
  while (data.size() >= kRowBytes) {
    const std::size_t rows = std::min(data.size() / kRowBytes, kMaxRows);
    std::array<std::uint32_t, kLanes> sums{};
    std::array<std::uint32_t, kLanes> sums_of_sums{};
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const auto word = load<std::uint16_t>(data.data() + row * kRowBytes + 2 * lane);
        sums[lane] += static_cast<std::uint16_t>(word << 8 | word >> 8);
        sums_of_sums[lane] += sums[lane];
      }
    }
    sum_of_sums += sum * rows * kLanes;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      sum += sums[lane];
      sum_of_sums += kLanes * sums_of_sums[lane] - lane * sums[lane];
    }
    sum %= kModulus;
    sum_of_sums %= kModulus;
    data = data.subspan(rows * kRowBytes);
  }
  for (std::size_t i = 0; i < data.size(); i += 2) {
    sum += octet(data[i]) << 8 | (i + 1 < data.size() ? octet(data[i + 1]) : 0);
    sum_of_sums += sum;
  }
  return {sum % kModulus, sum_of_sums % kModulus};
}

/// Eight bytes at a time.
std::uint32_t crc32c_of(Bytes data) {
  constexpr std::uint32_t kPolynomial = 0x82F63B78;
  static const auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, 8> all{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t crc = byte;
      for (std::array<std::uint32_t, 256>& table : all) {
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? kPolynomial : 0);
        table[byte] = crc;
      }
    }
    return all;
  }();
  std::uint32_t crc = UINT32_MAX;
  for (; data.size() >= 8; data = data.subspan(8)) {
    const std::uint64_t word = load<std::uint64_t>(data.data()) ^ std::exchange(crc, 0);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) crc ^= tables[7 - i][word >> 8 * i & 0xFF];
  }
  for (const std::byte byte : data) crc = crc >> 8 ^ tables[0][(crc ^ octet(byte)) & 0xFF];
  return ~crc;
}

std::optional<std::size_t> inflate_with(decltype(&libdeflate_zlib_decompress) inflate, Bytes input,
                                        std::span<std::byte> output) {
  thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
      decoder(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decoder) throw std::bad_alloc();
  std::size_t size = 0;
  const libdeflate_result result =
      inflate(decoder.get(), input.data(), input.size(), output.data(), output.size(), &size);
  if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
  if (result != LIBDEFLATE_SUCCESS) fail("its gzip data is damaged or fails its checksum");
  return size;
}

}  // namespace

std::optional<std::size_t> decompress_zlib(Bytes input, std::span<std::byte> output) {
  return inflate_with(libdeflate_zlib_decompress, input, output);
}

std::optional<std::size_t> decompress_gzip(Bytes input, std::span<std::byte> output) {
  return inflate_with(libdeflate_gzip_decompress, input, output);
}

std::optional<std::size_t> decompress_lz4(Bytes input, std::span<std::byte> output) {
  const int size = input.size() > INT_MAX
                       ? -1
                       : ASSAY_ON_DEMAND(LZ4, LZ4_decompress_safe)(
                             reinterpret_cast<const char*>(input.data()),
                             reinterpret_cast<char*>(output.data()), static_cast<int>(input.size()),
                             static_cast<int>(std::min<std::size_t>(output.size(), INT_MAX)));
  if (size < 0) fail("its lz4 data is damaged");
  return size;
}

std::optional<std::size_t> decompress_xz(Bytes input, std::span<std::byte> output) {
  std::uint64_t memory_bytes = 256 << 20;
  std::size_t read = 0;
  std::size_t size = 0;
  const lzma_ret result = ASSAY_ON_DEMAND(LZMA, lzma_stream_buffer_decode)(
      &memory_bytes, 0, nullptr, reinterpret_cast<const std::uint8_t*>(input.data()), &read, input.size(),
      reinterpret_cast<std::uint8_t*>(output.data()), &size, output.size());
  if (result == LZMA_BUF_ERROR) return std::nullopt;
  if (result != LZMA_OK) fail("its lzma data is damaged, or is not in the .xz format");
  return size;
}

std::optional<std::size_t> decompress_zstd(Bytes input, std::span<std::byte> output) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decoder(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!decoder) throw std::bad_alloc();
  const std::size_t size =
      ZSTD_decompressDCtx(decoder.get(), output.data(), output.size(), input.data(), input.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
  if (ZSTD_isError(size) != 0) fail("its zstd data is damaged: {}", ZSTD_getErrorName(size));
  return size;
}

bool is_whole_zstd(Bytes input) {
  return ZSTD_findFrameCompressedSize(input.data(), input.size()) == input.size();
}

bool is_whole_blosc(Bytes input) {
  constexpr std::size_t kStoredSizeOffset = 12;
  return input.size() >= BLOSC_MIN_HEADER_LENGTH &&
         load<std::uint32_t>(input.data() + kStoredSizeOffset) == input.size();
}

std::optional<std::size_t> decompress_blosc(Bytes input, std::span<std::byte> output) {
  std::size_t size = 0;
  std::size_t stored = 0;
  std::size_t block = 0;
  if (input.size() >= BLOSC_MIN_HEADER_LENGTH)
    ASSAY_ON_DEMAND(BLOSC, blosc_cbuffer_sizes)(input.data(), &size, &stored, &block);
  if (stored > input.size() ||
      ASSAY_ON_DEMAND(BLOSC, blosc_cbuffer_validate)(input.data(), stored, &size) != 0)
    fail("its blosc header is damaged");
  if (size > output.size()) return std::nullopt;
  const int decoded = ASSAY_ON_DEMAND(BLOSC, blosc_decompress_ctx)(input.data(), output.data(), size,
                                                                   /*numinternalthreads=*/1);
  if (decoded < 0 || static_cast<std::size_t>(decoded) != size)
    fail("its blosc data is damaged, or needs a codec that libblosc lacks");
  return size;
}

std::optional<std::size_t> decompress_lzf(Bytes input, std::span<std::byte> output) {
  // A control byte below 32 precedes that many literals plus one. Any other holds 3 bits of a match's
  // length less 2, where 7 adds the next byte, and the top 5 bits of its distance less 1.
  constexpr std::size_t kStep = 32;
  const std::byte* in = input.data();
  const std::byte* const in_end = in + input.size();
  std::byte* out = output.data();
  std::byte* const out_end = out + output.size();
  const auto left = [](const std::byte* from, const std::byte* end) {
    return static_cast<std::size_t>(end - from);
  };
  while (in < in_end) {
    const std::size_t control = octet(*in++);
    if (control < 32) {
      const std::size_t length = control + 1;
      if (length > left(in, in_end)) fail("its lzf data is damaged: it ends inside a literal");
      if (length > left(out, out_end)) return std::nullopt;
      if (left(in, in_end) >= kStep && left(out, out_end) >= kStep) {
        std::memcpy(out, in, kStep);
      } else {
        std::memcpy(out, in, length);
      }
      in += length;
      out += length;
      continue;
    }
    std::size_t length = (control >> 5) + 2;
    if (left(in, in_end) < (length == 9 ? 2U : 1U)) fail("its lzf data is damaged: it ends inside a match");
    if (length == 9) length += octet(*in++);
    const std::size_t distance = ((control & 31) << 8) + octet(*in++) + 1;
    if (distance > left(output.data(), out)) fail("its lzf data is damaged: a match starts before the data");
    if (length > left(out, out_end)) return std::nullopt;
    const std::byte* match = out - distance;
    if (distance >= 8 && left(out, out_end) >= length + 8) {
      for (std::size_t i = 0; i < length; i += 8) std::memcpy(out + i, match + i, 8);
    } else {
      for (std::size_t i = 0; i < length; ++i) out[i] = match[i];
    }
    out += length;
  }
  return left(output.data(), out);
}

std::string compress_zlib(Bytes input, int level) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string output(libdeflate_zlib_compress_bound(compressor.get(), input.size()), '\0');
  output.resize(
      libdeflate_zlib_compress(compressor.get(), input.data(), input.size(), output.data(), output.size()));
  return output;
}

Bytes verify_crc32c(Bytes input) {
  if (input.size() < 4) fail("it is too short to hold its crc32c checksum");
  const Bytes data = input.first(input.size() - 4);
  if (crc32c_of(data) != load<std::uint32_t>(input.data() + data.size()))
    fail("its crc32c checksum does not match");
  return data;
}

Bytes verify_fletcher32(Bytes input) {
  if (input.size() < 4) fail("it is too short to hold its Fletcher-32 checksum");
  const Bytes data = input.first(input.size() - 4);
  const auto [sum, sum_of_sums] = fletcher_sums(data);
  const auto low = load<std::uint16_t>(input.data() + data.size());
  const auto high = load<std::uint16_t>(input.data() + data.size() + 2);
  const auto matches = [sum = sum, sum_of_sums = sum_of_sums](unsigned first, unsigned second) {
    return first % 0xFFFF == sum && second % 0xFFFF == sum_of_sums;
  };
  // HDF5 before 1.6.3 stored each half with its bytes swapped.
  if (!matches(low, high) && !matches(__builtin_bswap16(low), __builtin_bswap16(high))) {
    fail("its Fletcher-32 checksum does not match");
  }
  return data;
}

}  // namespace assay
