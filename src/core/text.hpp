#pragma once

// Small functions on strings: natural order, paths, safe printing of users' text, and numbers in messages.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// Orders runs of digits by their value: "step_9" comes before "step_10". Only equal strings tie.
[[nodiscard]] bool natural_less(std::string_view first, std::string_view second);

/// Empty if it is not set.
[[nodiscard]] std::string_view environment_variable(const char* name);

/// Without spaces and tabs at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Changes only the letters of ASCII.
[[nodiscard]] std::string lower_case(std::string_view text);

/// The parts between slashes, without empty ones and ".".
[[nodiscard]] std::vector<std::string> path_components(std::string_view path);

/// Throws if `code` is past the last code point.
void append_utf8(std::string& text, std::uint32_t code);

/// Valid UTF-8, with each byte that was not written as \xNN.
[[nodiscard]] std::string valid_utf8(std::string_view text);

/// Valid UTF-8 that cannot steer a terminal or break XML: control characters become escapes too.
[[nodiscard]] std::string printable(std::string_view text);

/// As `printable`, with the middle cut out if it would be longer than `max_bytes`.
[[nodiscard]] std::string printable(std::string_view text, std::size_t max_bytes);

/// "1,234,567"
[[nodiscard]] std::string with_commas(std::uint64_t count);

/// "1 array", "1,024 arrays"
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

/// "512 B", "1.6 GiB"
[[nodiscard]] std::string size_text(std::uint64_t bytes);

}  // namespace assay
