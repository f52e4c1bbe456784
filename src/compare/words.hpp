#pragma once

#include <cstddef>
#include <cstdint>

// Vectorised passes over dense words, whatever they stand for.
namespace assay::simd {

/// Copies words of 2, 4, 8 or 16 bytes, and reverses the bytes of each.
void reverse_words(const std::byte* from, std::size_t size_bytes, std::size_t word_bytes, std::byte* to);

/// For aligned words of 1, 2, 4 or 8 bytes.
[[nodiscard]] bool has_word(const std::byte* words, std::size_t count, std::size_t word_bytes,
                            std::uint64_t word);

/// For aligned floats or doubles.
[[nodiscard]] bool has_nan(const std::byte* words, std::size_t count, std::size_t word_bytes);

}  // namespace assay::simd
