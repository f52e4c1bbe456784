#pragma once

// What names one checked array, in a run and in its golden alike.

#include <assay/check_role.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::capture {

/// Unset before the first step.
using StepNumber = std::optional<std::int64_t>;

struct CheckKey {
  StepNumber step = std::nullopt;
  /// The call of the innermost scope, such as "advect#2/flux". Empty outside any scope.
  std::string scope = {};
  CheckRole role = CheckRole::Check;
  /// As the program gave it. Slashes make groups.
  std::string name = {};
  /// Counts the checks of one name in a call or a step, from 1.
  std::uint64_t repeat = 1;

  /// Within the scope's call, such as "inputs/rho#2".
  [[nodiscard]] std::string name_in_scope() const;
  /// Within the step, such as "advect/inputs/rho#2".
  [[nodiscard]] std::string field() const;
  [[nodiscard]] std::string path() const;
  /// The part of the name after its last slash, by which one field is known in all scopes.
  [[nodiscard]] std::string_view last_name() const;
};

/// "/step_40/rho", or "/rho" before any step.
[[nodiscard]] std::string path_of(StepNumber step, std::string_view field);
/// The step that a group at the root stands for. Unset if it is no step's.
[[nodiscard]] StepNumber step_named(std::string_view name);
/// "rho#2" for the second, and "rho" for the first.
[[nodiscard]] std::string with_repeat(std::string_view name, std::uint64_t repeat);
/// The reverse.
[[nodiscard]] std::pair<std::string_view, std::uint64_t> split_repeat(std::string_view name);
/// "a/b", or just the second if the first is empty.
[[nodiscard]] std::string joined(std::string_view group, std::string_view name);
/// Whether the path is the group's own, or leads through it.
[[nodiscard]] bool lies_in(std::string_view path, std::string_view group);

[[nodiscard]] std::string mask_path(const std::string& path);
/// Of the boundary ghosts of an array on one face, edge or corner, such as "low0" or "low0_high1".
[[nodiscard]] std::string ghosts_path(const std::string& path, std::string_view face);

}  // namespace assay::capture
