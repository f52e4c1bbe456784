#pragma once

#include <assay/report.hpp>
#include <string_view>

#include "core/data_type.hpp"

// Turns one stored element into a `Value` for a report.
namespace assay {

/// An element of a number, complex, boolean, bitfield or enum type.
[[nodiscard]] Value numeric_value(const DataType& type, const std::byte* element);

/// Likewise, through the type's coding: unpacked, or the word for a fill value or a hole.
[[nodiscard]] Value decoded_value(const DataType& type, const std::byte* element);

/// Spells out two floats of different formats whose shortest texts are alike though their values are not.
void tell_apart(Value& first, Value& second);

/// Long text is cut down to the part around `first_difference`.
[[nodiscard]] Value text_value(std::string_view text, std::size_t first_difference);

/// In hexadecimal, cut likewise.
[[nodiscard]] Value bytes_value(std::string_view bytes, std::size_t first_difference);

}  // namespace assay
