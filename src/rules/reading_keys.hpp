#pragma once

#include <toml++/toml.h>

#include "rules/equivalence.hpp"
#include "rules/reading.hpp"

// Parsing the TOML values of the keys that reading.hpp and equivalence.hpp describe.

namespace assay {

inline constexpr std::array<std::string_view, 6> kRawKeys{"type",  "shape",  "byte_order",
                                                          "order", "offset", "records"};
inline constexpr std::array<std::string_view, 4> kFileKeys{"merge", "table", "mesh", "mesh_tolerance"};

/// Throws unless it is from 0 up to a half, where a point could match either end of an edge.
void validate_mesh_tolerance(double tolerance);
inline constexpr std::array<std::string_view, 5> kLayoutKeys{"transpose", "flip", "crop", "key", "pair"};

/// Sets what one of these keys stands for. Throws on a bad value.
void set_from_toml(Reading& reading, std::string_view key, const toml::node& value);

/// These take the values of `up_to` and `fit`, and throw on bad ones.
[[nodiscard]] std::optional<UpTo> up_to_in(const toml::node& value);
[[nodiscard]] bool fit_is_shared(const toml::node& value);

}  // namespace assay
