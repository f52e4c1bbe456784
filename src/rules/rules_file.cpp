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
#include "core/limit_keys.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "rules/glob.hpp"
#include "rules/reading_keys.hpp"
#include "rules/rename_pattern.hpp"

namespace assay {
namespace {

using Keys = std::vector<std::string_view>;

constexpr std::size_t kMaxFileBytes = 1 << 20;
/// Each dot in a key nests a table, and toml++ recurses over them.
constexpr std::ptrdiff_t kMaxDotsInLine = 4096;

constexpr std::array<std::string_view, 2> kSides{"reference", "candidate"};

Keys reading_keys(bool in_rule) {
  Keys keys(kRawKeys.begin(), kRawKeys.end());
  keys.insert(keys.end(), kFileKeys.begin(), kFileKeys.end());
  if (in_rule) keys.insert(keys.end(), kLayoutKeys.begin(), kLayoutKeys.end());
  return keys;
}

Keys setting_keys(bool in_rule) {
  Keys keys;
  const Limits none;
  for_each_limit(none, [&](std::string_view key, const auto& /*limit*/) { keys.push_back(key); });
  keys.insert(keys.end(), {"bits", "forbid_nan", "allow_type_change", "outliers", "ignore", "ignore_attr",
                           "attrs", "ignore_lines", "align", "overlap", kSides[0], kSides[1]});
  for (const std::string_view key : reading_keys(in_rule)) keys.push_back(key);
  if (in_rule) keys.insert(keys.end(), {"match", "rename", "up_to", "fit"});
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
      if (contains(setting_keys(/*in_rule=*/false), key))
        fail_in(where(entry.first), "\"{}\" belongs under a default table or a [[rule]]", key);
      if (contains(setting_keys(/*in_rule=*/true), key))
        fail_in(where(entry.first), "\"{}\" belongs under a [[rule]]", key);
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
      tables.defaults.push_back(settings(defaults, /*in_rule=*/false));
    }
    if (const toml::node* node = parent.get("rule")) {
      if (!node->is_array()) fail_in(where(*node), "each rule starts with [[rule]], in double brackets");
      for (const toml::node& item : *node->as_array())
        tables.rules.push_back(rule(table(item, "a rule", "[[rule]]")));
    }
  }

  [[nodiscard]] Rule rule(const toml::table& table) const {
    Rule result{globs(table, "match"), settings(table, /*in_rule=*/true), where(table)};
    if (result.match.empty()) fail_in(result.origin, "the rule needs match = \"GLOB\"");
    if (const toml::node* node = table.get("rename")) {
      result.rename = node->value_or("");
      if (path_components(result.rename).empty())
        fail_in(where(*node), "rename must be a name or a path, in quotes");
      for (const std::string& match : result.match)
        with_file_in_errors(where(*node), [&] { return RenamePattern(match, result.rename); });
    }
    return result;
  }

  /// A key is for both sides, and one in a side's own table overrides it. To transpose or flip both would do
  /// nothing.
  [[nodiscard]] Reading reading(const toml::table& settings, std::size_t side, bool in_rule) const {
    const Keys keys = reading_keys(in_rule);
    Reading result;
    const auto take = [&](const toml::table& from, bool turns) {
      for (const std::string_view key : keys) {
        const toml::node* node = (key != "transpose" && key != "flip") || turns ? from.get(key) : nullptr;
        if (node != nullptr) with_file_in_errors(where(*node), [&] { set_from_toml(result, key, *node); });
      }
    };
    take(settings, side == 1);
    if (const toml::node* node = settings.get(kSides[side])) {
      const toml::table& own = table(*node, kSides[side], fmt::format("{}.KEY = VALUE", kSides[side]));
      check_keys(own, keys);
      take(own, true);
    }
    return result;
  }

  [[nodiscard]] Settings settings(const toml::table& table, bool in_rule) const {
    check_keys(table, setting_keys(in_rule));
    const std::optional<bool> bits = flag(table, "bits");
    Limits limits{.bits = bits.value_or(false)};
    for_each_limit(limits, [&]<class Number>(std::string_view key, std::optional<Number>& limit) {
      if constexpr (std::is_integral_v<Number>) {
        limit = count(table, key);
      } else {
        limit = number(table, key);
      }
    });
    with_file_in_errors(where(table), [&] { validate(limits); });
    return {sets_a_limit(limits) || bits ? std::optional(limits) : std::nullopt,
            flag(table, "forbid_nan"),
            flag(table, "allow_type_change"),
            flag(table, "ignore"),
            globs(table, "ignore_attr"),
            {reading(table, 0, in_rule), reading(table, 1, in_rule)},
            equivalence(table, limits),
            outliers(table),
            alignment(table),
            attrs(table),
            texts(table, "ignore_lines", "regular expression",
                  [](const std::string& text) { return Regex(text); })};
  }

  [[nodiscard]] std::optional<Outliers> outliers(const toml::table& table) const {
    const toml::node* node = table.get("outliers");
    if (node == nullptr) return std::nullopt;
    if (!node->is_string()) return Outliers{count(table, "outliers").value()};
    return with_file_in_errors(where(*node), [&] { return parse_outliers(node->as_string()->get()); });
  }

  [[nodiscard]] std::optional<Alignment> alignment(const toml::table& table) const {
    const std::optional<bool> align = flag(table, "align");
    const std::optional<bool> overlap = flag(table, "overlap");
    if (overlap == true && align == false)
      fail_in(where(table), "overlap aligns the axes, so it cannot go with align = false");
    if (!align && !overlap) return std::nullopt;
    return overlap == true ? Alignment::Overlap : align == true ? Alignment::Whole : Alignment::ByIndex;
  }

  [[nodiscard]] std::optional<Attributes> attrs(const toml::table& table) const {
    const toml::node* node = table.get("attrs");
    if (node == nullptr) return std::nullopt;
    return with_file_in_errors(where(*node), [&] { return parse_attrs(node->value_or(std::string_view())); });
  }

  [[nodiscard]] std::optional<Equivalence> equivalence(const toml::table& table, const Limits& limits) const {
    const toml::node* up_to = table.get("up_to");
    const toml::node* fit = table.get("fit");
    Equivalence result;
    if (up_to != nullptr) result.up_to = with_file_in_errors(where(*up_to), [&] { return up_to_in(*up_to); });
    if (fit != nullptr) result.shared = with_file_in_errors(where(*fit), [&] { return fit_is_shared(*fit); });
    if (fit != nullptr && !result.up_to)
      fail_in(where(*fit), R"(fit needs up_to = "sign", "phase" or "factor" in the same rule)");
    if (result.up_to && limits.bits)
      fail_in(where(table), "bits asks for equal bits, so it cannot go with up_to");
    return up_to != nullptr ? std::optional(result) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> number(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (!node->is_number()) fail_in(where(*node), "{} must be a number, such as 1e-9, without quotes", key);
    const double value = node->is_integer() ? static_cast<double>(node->as_integer()->get())
                                            : node->as_floating_point()->get();
    with_file_in_errors(where(*node), [&] { validate_limit(key, value); });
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
    return texts(table, key, "glob", [](const std::string& text) { return Glob(text); });
  }

  /// One text or a list of them. `parse` throws on a bad one.
  template <class Parse>
  [[nodiscard]] std::vector<std::string> texts(const toml::table& table, std::string_view key,
                                               std::string_view noun, Parse parse) const {
    std::vector<std::string> patterns;
    const auto add = [&](const toml::node& item) {
      if (!item.is_string()) fail_in(where(item), "{} must be a {} in quotes, or a list of them", key, noun);
      with_file_in_errors(where(item), [&] { return parse(patterns.emplace_back(item.as_string()->get())); });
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

Attributes parse_attrs(std::string_view text) {
  for (const Attributes attrs : {Attributes::All, Attributes::Units, Attributes::None}) {
    if (text == name_of(attrs)) return attrs;
  }
  fail(R"(attrs must be "all", "units" or "none")");
}

std::string_view name_of(Attributes attrs) {
  return std::array{"all", "units", "none"}.at(static_cast<std::size_t>(attrs));
}

RuleTables parse_rules(std::string_view text, const std::string& path, const std::string& profile) {
  if (text.size() > kMaxFileBytes)
    fail_in(path, "is larger than the limit of {} for rules", size_text(kMaxFileBytes));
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
  return parse_rules(text, path, profile);
}

}  // namespace assay
