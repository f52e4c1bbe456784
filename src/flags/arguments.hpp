#pragma once

#include <cstdint>
#include <string>

// Strict parsers for flags' values: the whole text must be the number. They throw, naming the flag.
namespace assay {

[[nodiscard]] double parse_limit(const std::string& flag, const std::string& text);
[[nodiscard]] std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t least,
                                        std::uint64_t most);
/// Bytes, or with K, M, G or T, each 1024 of the one before: "64M", "1.5GiB".
[[nodiscard]] std::uint64_t parse_size(const std::string& flag, const std::string& text);

}  // namespace assay
