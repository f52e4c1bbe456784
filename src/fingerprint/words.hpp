#pragma once

#include <string>
#include <string_view>

#include "fingerprint/fingerprint.hpp"

// The words of one line of a fingerprint file. What cannot be read throws `Error`.
namespace assay::fingerprint {

/// Any bytes, as a word without spaces or slashes.
[[nodiscard]] std::string escaped(std::string_view text);
[[nodiscard]] std::string unescaped(std::string_view word);

/// The shortest decimal that reads back, times a power of two if no normal double holds the number.
[[nodiscard]] std::string text_of(Scaled number);

/// Takes the text up to the next `separator`, and that, off the front.
std::string_view take_word(std::string_view& words, char separator = ' ');

[[nodiscard]] std::string words_of(const Fingerprint& fingerprint);
[[nodiscard]] Fingerprint fingerprint_in(std::string_view words);

}  // namespace assay::fingerprint
