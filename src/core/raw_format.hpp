#pragma once

// Parses, checks and combines a user's descriptions of raw binary files, which come from flags and rules.

#include <assay/raw_format.hpp>
#include <string_view>

#include "core/array.hpp"

namespace assay {

/// Sets the member that the rule key "type", "shape", "byte_order", "order" or "records" stands for.
/// Throws on bad text, and says what is allowed.
void set_from_text(RawFormat& format, std::string_view key, const std::string& text);

void validate(const RawFormat& format);

/// Replaces the members that `stronger` sets.
void override_with(RawFormat& format, const RawFormat& stronger);

[[nodiscard]] bool has_settings(const RawFormat& format);

/// The array that `size_bytes` make, after the offset. Throws unless it uses them all.
[[nodiscard]] ArrayInfo raw_array_info(const RawFormat& format, std::uint64_t size_bytes, bool big_endian);

}  // namespace assay
