#include "rules/rules.hpp"

#include <gtest/gtest.h>

#include <assay/error.hpp>

#include "core/text.hpp"

namespace assay {
namespace {

/// A component that ends in ':' is a file of arrays, and a path that ends in '/' is a group.
Rules::Cursor walk_to(Rules& rules, const std::string& path) {
  Rules::Cursor cursor = rules.root();
  const std::vector<std::string> components = path_components(path);
  for (const std::string& component : components) {
    const bool file = component.ends_with(':');
    const std::string name = component.substr(0, component.size() - (file ? 1 : 0));
    cursor = rules.enter(cursor, {name, &component != &components.back() || path.ends_with('/'), file});
  }
  return cursor;
}

bool covers(const std::string& glob, const std::string& path) {
  Rules rules({.only = {glob}});
  return rules.selects(walk_to(rules, path));
}

Policy policy_for(const std::string& toml, const std::string& path, const DiffOptions& options = {}) {
  Rules rules(options, parse_rules(toml, "rules.toml", options.profile));
  return rules.policy(walk_to(rules, path));
}

std::string error_in(const std::string& toml, const std::string& profile = "") {
  try {
    static_cast<void>(parse_rules(toml, "rules.toml", profile));
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Glob, MatchesAsGitignoreDoes) {
  const std::vector<std::tuple<std::string, std::string, bool>> cases{
      {"x", "/a/b/x", true},     {"x", "/a/x/y", true},
      {"x", "/a/xy", false},     {"/x", "/a/x", false},
      {"a/x", "/a/x", true},     {"a/x", "/b/a/x", false},
      {"/a/*", "/a/b/c", true},  {"/*/c", "/a/b/c", false},
      {"/a/**/c", "/a/c", true}, {"/a/**/c", "/a/b/b/c", true},
      {"/a/**", "/a/", false},   {"/a/**", "/a/b", true},
      {"x/", "/x", false},       {"x/", "/a/x/y", true},
      {"v[0-9]?", "/v1b", true}, {"v[!0-9]", "/v1", false},
      {R"(a\*)", "/ab", false},  {"*", "/", true},
      {"/", "/a", true},         {"*", "/.hidden", true},
      {"x.r", "/x_r", false},
  };
  for (const auto& [glob, path, wanted] : cases)
    EXPECT_EQ(covers(glob, path), wanted) << glob << " on " << path;
}

TEST(Glob, MatchesFilesAndWhatIsInsideThem) {
  EXPECT_TRUE(covers("/fields/vel*", "run/a.h5:/fields/velocity"));
  EXPECT_TRUE(covers("*.h5", "run/a.h5:/x"));
  EXPECT_TRUE(covers("run/a.h5:/x", "run/a.h5:/x"));
  EXPECT_TRUE(covers("**/*.h5:/x", "run/a.h5:/x"));
  EXPECT_FALSE(covers("a.h5:/x", "b.h5:/x"));
  EXPECT_FALSE(covers("a.h5:/x", "a.h5:/g/x"));
}

TEST(Rules, MatchAttributesByTheirOwnNameOrWholePath) {
  Rules rules({.ignore_attr = {"time", "/g/x/units"}});
  EXPECT_TRUE(rules.ignores_attribute(walk_to(rules, "/g/x"), "time"));
  EXPECT_FALSE(rules.ignores_attribute(walk_to(rules, "/time"), "units"));
  EXPECT_TRUE(rules.ignores_attribute(walk_to(rules, "/g/x"), "units"));
  EXPECT_FALSE(rules.ignores_attribute(walk_to(rules, "/g/y"), "units"));
}

constexpr const char* kLayers = R"(
[default]
rtol = 1e-3
atol = 1
forbid_nan = true
[[rule]]
match = ["a*", "b"]
scaled = 1e-9
[[rule]]
match = "ab"
ulp = 2
forbid_nan = false
[[rule]]
match = "c"
allow_type_change = true
[profile.gpu.default]
rtol = 1e-2
[[profile.gpu.rule]]
match = "b"
atol = 5
)";

TEST(Rules, ReplaceAllInheritedLimitsAndMergeOtherKeys) {
  const Policy policy = policy_for(kLayers, "/a");
  EXPECT_TRUE(policy.from_rule && policy.limits.scaled == 1e-9 && !policy.limits.rtol &&
              !policy.limits.atol && policy.limits.forbid_nan);
  const Limits later = policy_for(kLayers, "/ab").limits;
  EXPECT_TRUE(later.ulp == 2U && !later.scaled && !later.forbid_nan);
  const Policy no_limit_set = policy_for(kLayers, "/c");
  EXPECT_TRUE(!no_limit_set.from_rule && no_limit_set.limits.rtol == 1e-3 &&
              no_limit_set.limits.allow_type_change);
}

TEST(Rules, PutProfilesOverDefaultsFlagsOverProfilesAndRulesOverFlags) {
  const Limits profile = policy_for(kLayers, "/x", {.profile = "gpu"}).limits;
  EXPECT_TRUE(profile.rtol == 1e-2 && !profile.atol && profile.forbid_nan);
  const DiffOptions flags{.limits = {.atol = 0}, .profile = "gpu"};
  EXPECT_FALSE(policy_for(kLayers, "/x", flags).limits.rtol);
  EXPECT_EQ(policy_for(kLayers, "/a", flags).limits.scaled, 1e-9);
  EXPECT_EQ(policy_for(kLayers, "/b", flags).limits.atol, 5);
}

TEST(RulesFile, AcceptsAByteOrderMarkAndWindowsLineEnds) {
  EXPECT_EQ(policy_for("\xEF\xBB\xBF[default]\r\nrtol = 0.5\r\n", "/x").limits.rtol, 0.5);
}

TEST(RulesFile, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[default]\nrtoll = 1", R"(rules.toml:2: unknown key "rtoll"; did you mean "rtol"?)"},
      {"[[rules]]\nmatch = 'x'", R"(rules.toml:1: unknown key "rules"; did you mean "rule"?)"},
      {"[profile.other.default]\nrel-l2 = 1",
       R"(rules.toml:2: unknown key "rel-l2"; did you mean "rel_l2"?)"},
      {"rtol = 1", R"(rules.toml:1: "rtol" belongs under)"},
      {"[rule]\nmatch = 'x'", "rules.toml:1: each rule starts with [[rule]]"},
      {"\n[[rule]]\nrtol = 1", "rules.toml:2: the rule needs match"},
      {"[default]\nrtol = '1'", "rules.toml:2: rtol must be a number"},
      {"[default]\natol = nan", "rules.toml:2: atol must be a finite number"},
      {"[default]\natol = -1", "rules.toml:2: atol must be a finite number"},
      {"[default]\nulp = 1.5", "rules.toml:2: ulp must be a whole number"},
      {"[default]\nbits = true\nulp = 1", "rules.toml:1: bits asks for equal bits"},
      {"[default]\nignore = ['x']", "rules.toml:2: ignore must be true or false"},
      {"[[rule]]\nmatch = '!x'", "rules.toml:2: the glob \"!x\" cannot be negated"},
      {"[default\n", "rules.toml:1: not valid TOML"},
      {std::string(5000, '.'), "rules.toml: has a line with more dots than the limit"},
  };
  for (const auto& [toml, start] : cases) EXPECT_EQ(error_in(toml).substr(0, start.size()), start);
  EXPECT_EQ(error_in(kLayers, "cpu"), R"(rules.toml: has no profile "cpu"; it has gpu)");
}

}  // namespace
}  // namespace assay
