#include "rules/rules_file.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "rules/glob.hpp"

namespace assay {
namespace {

using Keys = std::vector<std::string_view>;

constexpr std::size_t kMaxFileBytes = 1 << 20;
/// Each dot in a key nests a table, and toml++ recurses over them.
constexpr std::ptrdiff_t kMaxDotsInLine = 4096;

const Keys& setting_keys() {
  static const Keys keys{"atol",   "rtol",       "scaled",     "ulp",
                         "rel_l2", "bits",       "forbid_nan", "allow_type_change",
                         "ignore", "ignore_attr"};
  return keys;
}

std::size_t edit_distance(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == second[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

bool contains(const Keys& keys, std::string_view key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

class Parser {
 public:
  explicit Parser(const std::string& path) : path_(path) {}

  [[nodiscard]] RuleTables file(const toml::table& root, const std::string& profile) const {
    RuleTables tables;
    add_tables(root, {"default", "rule", "profile"}, tables);
    Keys profiles;
    if (const toml::node* node = root.get("profile")) {
      for (const auto& [name, content] : table(*node, "profile", "[profile.NAME.default]")) {
        RuleTables unused;
        add_tables(table(content, "a profile", "[profile.NAME.default]"), {"default", "rule"},
                   !profile.empty() && name.str() == profile ? tables : unused);
        profiles.push_back(name.str());
      }
    }
    if (!profile.empty() && !contains(profiles, profile)) {
      fail_in(path_, "has no profile \"{}\"; it has {}", profile,
              profiles.empty() ? "none" : fmt::format("{}", fmt::join(profiles, ", ")));
    }
    return tables;
  }

 private:
  template <class Located>
  [[nodiscard]] std::string where(const Located& item) const {
    return fmt::format("{}:{}", path_, item.source().begin.line);
  }

  [[nodiscard]] const toml::table& table(const toml::node& node, std::string_view what,
                                         std::string_view header) const {
    if (!node.is_table()) fail_in(where(node), "{} must be a table, written as {}", what, header);
    return *node.as_table();
  }

  void check_keys(const toml::table& table, const Keys& known) const {
    for (const auto& entry : table) {
      const std::string_view key = entry.first.str();
      if (contains(known, key)) continue;
      if (contains(setting_keys(), key))
        fail_in(where(entry.first), "\"{}\" belongs under a default table or a [[rule]]", key);
      if (key == "match") fail_in(where(entry.first), "\"match\" belongs under a [[rule]]");
      const auto nearest =
          std::min_element(known.begin(), known.end(), [&](std::string_view first, std::string_view second) {
            return edit_distance(key, first) < edit_distance(key, second);
          });
      fail_in(where(entry.first), R"(unknown key "{}"; did you mean "{}"?)", printable(key, 80), *nearest);
    }
  }

  void add_tables(const toml::table& parent, const Keys& known, RuleTables& tables) const {
    check_keys(parent, known);
    if (const toml::node* node = parent.get("default")) {
      const toml::table& defaults = table(*node, "default", "[default]");
      check_keys(defaults, setting_keys());
      tables.defaults.push_back(settings(defaults));
    }
    if (const toml::node* node = parent.get("rule")) {
      if (!node->is_array()) fail_in(where(*node), "each rule starts with [[rule]], in double brackets");
      for (const toml::node& item : *node->as_array())
        tables.rules.push_back(rule(table(item, "a rule", "[[rule]]")));
    }
  }

  [[nodiscard]] Rule rule(const toml::table& table) const {
    Keys known = setting_keys();
    known.emplace_back("match");
    check_keys(table, known);
    Rule result{globs(table, "match"), settings(table), where(table)};
    if (result.match.empty()) fail_in(result.origin, "the rule needs match = \"GLOB\"");
    return result;
  }

  [[nodiscard]] Settings settings(const toml::table& table) const {
    const std::optional<bool> bits = flag(table, "bits");
    const Limits limits{.atol = number(table, "atol"),
                        .rtol = number(table, "rtol"),
                        .scaled = number(table, "scaled"),
                        .ulp = count(table, "ulp"),
                        .rel_l2 = number(table, "rel_l2"),
                        .bits = bits.value_or(false)};
    blaming(where(table), [&] { validate(limits); });
    return {sets_a_limit(limits) || bits ? std::optional(limits) : std::nullopt, flag(table, "forbid_nan"),
            flag(table, "allow_type_change"), flag(table, "ignore"), globs(table, "ignore_attr")};
  }

  [[nodiscard]] std::optional<double> number(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (!node->is_number()) fail_in(where(*node), "{} must be a number, such as 1e-9, without quotes", key);
    const double value = node->is_integer() ? static_cast<double>(node->as_integer()->get())
                                            : node->as_floating_point()->get();
    blaming(where(*node), [&] { validate_limit(key, value); });
    return value;
  }

  [[nodiscard]] std::optional<std::uint64_t> count(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    const std::optional<std::int64_t> value = node->is_number() ? node->value<std::int64_t>() : std::nullopt;
    if (!value || *value < 0)
      fail_in(where(*node), "{} must be a whole number, not negative and without quotes", key);
    return static_cast<std::uint64_t>(*value);
  }

  [[nodiscard]] std::optional<bool> flag(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (!node->is_boolean()) fail_in(where(*node), "{} must be true or false", key);
    return node->as_boolean()->get();
  }

  [[nodiscard]] std::vector<std::string> globs(const toml::table& table, std::string_view key) const {
    std::vector<std::string> patterns;
    const auto add = [&](const toml::node& item) {
      if (!item.is_string()) fail_in(where(item), "{} must be a glob in quotes, or a list of them", key);
      patterns.push_back(blaming(where(item), [&] { return Glob(item.as_string()->get()).pattern(); }));
    };
    const toml::node* node = table.get(key);
    if (node != nullptr && node->is_array()) {
      std::for_each(node->as_array()->begin(), node->as_array()->end(), add);
    } else if (node != nullptr) {
      add(*node);
    }
    return patterns;
  }

  const std::string& path_;
};

}  // namespace

RuleTables parse_rules(std::string_view text, const std::string& path, const std::string& profile) {
  std::ptrdiff_t dots = 0;
  for (const char letter : text) {
    dots = letter == '\n' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > kMaxDotsInLine)
      fail_in(path, "has a line with more dots than the limit of {}", kMaxDotsInLine);
  }
  try {
    return Parser(path).file(toml::parse(text), profile);
  } catch (const toml::parse_error& error) {
    fail_in(fmt::format("{}:{}", path, error.source().begin.line), "not valid TOML in UTF-8: {}",
            error.description());
  }
}

RuleTables read_rules(const std::string& path, const std::string& profile) {
  // A stream, so that rules can come from a pipe.
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxFileBytes + 1, '\0');
  if (file) file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file && !file.eof()) fail_with_errno(path);
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > kMaxFileBytes)
    fail_in(path, "is larger than the limit of {} for rules", size_text(kMaxFileBytes));
  return parse_rules(text, path, profile);
}

}  // namespace assay
