#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Names that hold a step's number, and globs that match given names and no others.
namespace assay::calibrate {

/// A name, cut around its step: "/step_" "40" "/rho".
struct StepInName {
  std::string before;
  std::string digits;
  std::string after;
};

/// Finds the first number that follows a word such as "step" or "iter".
[[nodiscard]] std::optional<StepInName> find_step(const std::string& name);

/// For boundary ghosts in a golden, the name of the array that they surround. Unset for any other name.
[[nodiscard]] std::optional<std::string> owner_of_ghosts(const std::string& name);

/// A glob in valid UTF-8 in which no part of `text` is a wildcard.
[[nodiscard]] std::string literal_glob(const std::string& text);

/// Globs for the numbers in `steps`, which ascend and are padded with zeros to `width`. None matches a number
/// outside their range, and each matches at least one of them, so that none is reported as unused.
[[nodiscard]] std::vector<std::string> number_globs(const std::vector<std::uint64_t>& steps,
                                                    std::size_t width);

}  // namespace assay::calibrate
