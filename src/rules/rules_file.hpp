#pragma once

#include <assay/limits.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// The keys of one table. What is unset is inherited.
struct Settings {
  /// Set if the table has any limit; only the limits in it count, not its two switches.
  std::optional<Limits> limits;
  std::optional<bool> forbid_nan;
  std::optional<bool> allow_type_change;
  std::optional<bool> ignore;
  std::vector<std::string> ignore_attr;
};

struct Rule {
  std::vector<std::string> match;
  Settings settings;
  /// Such as "rules.toml:7".
  std::string origin;
};

/// Both lists go from the weakest to the strongest.
struct RuleTables {
  std::vector<Settings> defaults;
  std::vector<Rule> rules;
};

/// The tables that apply under `profile`, which may be empty. Every profile is checked, used or not.
[[nodiscard]] RuleTables parse_rules(std::string_view text, const std::string& path,
                                     const std::string& profile);

[[nodiscard]] RuleTables read_rules(const std::string& path, const std::string& profile);

}  // namespace assay
