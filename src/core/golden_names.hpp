#pragma once

#include <algorithm>
#include <string_view>

#include "core/source.hpp"

// What names in a golden mean.
namespace assay::golden {

/// A golden's own attributes that start with this say what made it, and are not compared.
inline constexpr std::string_view kAttributePrefix = "_Assay";
/// Written last of all, so that only a finished golden has it.
inline constexpr const char* kFormatAttribute = "_AssayFormat";
inline constexpr std::string_view kStepPrefix = "step_";
inline constexpr std::string_view kMaskSuffix = "#mask";

[[nodiscard]] inline bool is_golden(Source& root) {
  const std::vector<std::string> names = root.attribute_names();
  return std::find(names.begin(), names.end(), kFormatAttribute) != names.end();
}

/// The name that the program gave: "rho" for "rho#2" and for "rho#2#mask".
[[nodiscard]] inline std::string_view given_name(std::string_view name) {
  if (name.ends_with(kMaskSuffix)) name.remove_suffix(kMaskSuffix.size());
  const std::size_t mark = name.find_last_not_of("0123456789");
  return mark != std::string_view::npos && name[mark] == '#' && mark + 1 < name.size() ? name.substr(0, mark)
                                                                                       : name;
}

}  // namespace assay::golden
