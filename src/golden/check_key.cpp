#include "golden/check_key.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/golden_names.hpp"

namespace assay::capture {

std::string CheckKey::name_in_scope() const {
  return joined(role == CheckRole::Input ? golden::kInputsGroup : "", with_repeat(name, repeat));
}

std::string CheckKey::field() const { return joined(scope, name_in_scope()); }

std::string CheckKey::path() const { return path_of(step, field()); }

std::string_view CheckKey::last_name() const { return std::string_view(name).substr(name.rfind('/') + 1); }

std::string path_of(StepNumber step, std::string_view field) {
  return step ? fmt::format("/{}{}/{}", golden::kStepPrefix, *step, field) : fmt::format("/{}", field);
}

StepNumber step_named(std::string_view name) {
  if (!golden::is_step_name(name)) return std::nullopt;
  name.remove_prefix(golden::kStepPrefix.size());
  std::int64_t step = 0;
  std::from_chars(name.data(), name.data() + name.size(), step);
  return std::to_string(step) == name ? StepNumber(step) : std::nullopt;
}

std::string with_repeat(std::string_view name, std::uint64_t repeat) {
  return repeat == 1 ? std::string(name) : fmt::format("{}#{}", name, repeat);
}

std::pair<std::string_view, std::uint64_t> split_repeat(std::string_view name) {
  const std::size_t mark = name.rfind('#');
  if (mark == std::string_view::npos) return {name, 1};
  const std::string_view digits = name.substr(mark + 1);
  std::uint64_t repeat = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), repeat);
  if (repeat < 2 || std::to_string(repeat) != digits) return {name, 1};
  return {name.substr(0, mark), repeat};
}

std::string joined(std::string_view group, std::string_view name) {
  return group.empty() ? std::string(name) : std::string(group).append("/").append(name);
}

bool lies_in(std::string_view path, std::string_view group) {
  return path.starts_with(group) && (path.size() == group.size() || path[group.size()] == '/');
}

std::string mask_path(const std::string& path) { return path + std::string(golden::kMaskSuffix); }

std::string ghosts_path(const std::string& path, std::string_view face) {
  return fmt::format("{}{}/{}", golden::kGhostsPath, path, face);
}

}  // namespace assay::capture
