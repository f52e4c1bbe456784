#pragma once

#include <algorithm>
#include <string_view>

#include "core/source.hpp"

// What names in a golden mean.
namespace assay::golden {

/// In a golden, attributes that start with this are Assay's own, and are not compared.
inline constexpr std::string_view kAttributePrefix = "_Assay";
/// Written last of all, so that only a finished golden has it.
inline constexpr const char* kFormatAttribute = "_AssayFormat";
/// Marks a group as one call of a scope. Its text is "file:line", or empty.
inline constexpr const char* kScopeAttribute = "_AssayScope";
/// On such a group: the names of the call's outputs, one on each line.
inline constexpr const char* kOutputsAttribute = "_AssayOutputs";
/// On the root of a candidate whose arrays were overwritten from its golden: "resync" or "replay".
inline constexpr const char* kModeAttribute = "_AssayMode";

/// The group in a scope's call that holds its inputs.
inline constexpr const char* kInputsGroup = "inputs";
/// The group at the root that is Assay's own.
inline constexpr const char* kReservedGroup = "_Assay";
/// Below this, each array that has boundary ghosts has a group at its own path, whose children hold them.
inline constexpr std::string_view kGhostsPath = "/_Assay/ghosts";
inline constexpr std::string_view kStepPrefix = "step_";
inline constexpr std::string_view kMaskSuffix = "#mask";
/// A comparison of files shows the boundary ghosts of "rho" beside it, as the group "rho#ghosts".
inline constexpr std::string_view kGhostsSuffix = "#ghosts";

[[nodiscard]] inline bool has_attribute(Source& object, std::string_view name) {
  const std::vector<std::string> names = object.attribute_names();
  return std::find(names.begin(), names.end(), name) != names.end();
}

[[nodiscard]] inline bool is_golden(Source& root) { return has_attribute(root, kFormatAttribute); }

[[nodiscard]] inline bool is_scope(Source& object) {
  return object.has_children() && has_attribute(object, kScopeAttribute);
}

/// Such as "step_40" or "step_-1".
[[nodiscard]] inline bool is_step_name(std::string_view name) {
  if (!name.starts_with(kStepPrefix)) return false;
  name.remove_prefix(kStepPrefix.size());
  if (name.starts_with('-')) name.remove_prefix(1);
  return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The name that the program gave: "rho" for "rho#2", "rho#2#mask" and "rho#2#ghosts".
[[nodiscard]] inline std::string_view given_name(std::string_view name) {
  if (name.ends_with(kGhostsSuffix)) name.remove_suffix(kGhostsSuffix.size());
  if (name.ends_with(kMaskSuffix)) name.remove_suffix(kMaskSuffix.size());
  const std::size_t mark = name.find_last_not_of("0123456789");
  return mark != std::string_view::npos && name[mark] == '#' && mark + 1 < name.size() ? name.substr(0, mark)
                                                                                       : name;
}

/// A path with the given name of each component: "/advect/flux" for "/advect#2/flux#3".
[[nodiscard]] inline std::string without_repeats(std::string_view path) {
  std::string result;
  for (std::size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/')) {
    result.append(given_name(path.substr(0, slash))) += '/';
    path.remove_prefix(slash + 1);
  }
  return result.append(given_name(path));
}

}  // namespace assay::golden
