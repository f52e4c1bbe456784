#pragma once

#include <toml++/toml.h>

#include "rules/reading.hpp"

namespace assay {

inline constexpr std::array<std::string_view, 6> kRawKeys{"type",  "shape",  "byte_order",
                                                          "order", "offset", "records"};
inline constexpr std::array<std::string_view, 3> kLayoutKeys{"transpose", "crop", "key"};

/// Sets what one of these keys stands for. Throws on a bad value.
void set_from_toml(Reading& reading, std::string_view key, const toml::node& value);

}  // namespace assay
