#pragma once

#include <assay/diff.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/equivalence.hpp"
#include "rules/reading.hpp"

// Parsing a TOML rules file into tables. rules.hpp applies them to the objects of a tree.

namespace assay {

/// How the cells of two arrays are matched. The last two go by names and coordinates.
enum class Alignment : std::uint8_t { ByIndex, Whole, Overlap };

/// From "all", "units" or "none". Throws on anything else.
[[nodiscard]] Attributes parse_attrs(std::string_view text);
[[nodiscard]] std::string_view name_of(Attributes attrs);

/// The keys of one table. What is unset is inherited.
struct Settings {
  /// Set if the table has any limit; only the limits in it count, not its two switches.
  std::optional<Limits> limits;
  std::optional<bool> forbid_nan;
  std::optional<bool> allow_type_change;
  std::optional<bool> ignore;
  std::vector<std::string> ignore_attr;
  /// For the reference and the candidate.
  std::array<Reading, 2> readings = {};
  std::optional<Equivalence> equivalence = std::nullopt;
  std::optional<Outliers> outliers = std::nullopt;
  std::optional<Alignment> alignment = std::nullopt;
  std::optional<Attributes> attrs = std::nullopt;
  std::vector<std::string> ignore_lines = {};
};

struct Rule {
  std::vector<std::string> match;
  Settings settings;
  /// Such as "rules.toml:7".
  std::string origin;
  /// What the candidate calls the object that `match` names, if not the same.
  std::string rename = {};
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
