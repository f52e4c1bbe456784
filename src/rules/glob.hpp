#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// The patterns that --only, --ignore and rules pick objects by.

namespace assay {

/// One step down a tree of folders, files, groups and arrays.
struct Step {
  const std::string& name;
  bool has_children = false;
  /// A file of arrays within a folder.
  bool is_file = false;
  /// There, a pattern for "rho" also matches its repeats and its mask.
  bool in_golden = false;
  /// The two arrays that are read as this one, if any. A pattern that matches both matches it.
  std::span<const std::string> halves = {};
  /// A golden's group for one call of a scope. A pattern that starts with its name is tried from each step.
  bool is_scope = false;
};

/// A pattern as in .gitignore, matched one step at a time while a tree is walked.
///
/// "**" can match in several ways at once, so a state keeps the set of all positions that the pattern may
/// have reached, as an automaton does. Nothing is tried twice, and a step costs one test for each position.
///
/// Within a folder, a pattern can match a file's path, a path inside any file, or both, as "FILE:/path".
/// In a golden, a pattern that covers an array also covers its boundary ghosts.
class Glob {
 public:
  /// How far the pattern has got along a path. Equal states match alike from there on.
  struct State {
    /// Bit n is set if the first n components of the pattern can match the path so far.
    std::uint64_t positions = 0;
    /// Whether it matched this object or one above it.
    bool covers = false;
    /// As `positions`, had the pattern been tried from a step of a golden. It serves only for a hint.
    std::uint64_t positions_from_step = 0;
    /// Whether the object is a step of a golden.
    bool at_step = false;
    /// Whether it is the group of an array's boundary ghosts, or lies in it.
    bool among_ghosts = false;

    auto operator<=>(const State&) const = default;
  };

  /// Throws on an empty or negated pattern.
  explicit Glob(std::string pattern);

  [[nodiscard]] const std::string& pattern() const { return pattern_; }
  [[nodiscard]] const std::vector<std::string>& components() const { return components_; }
  /// Whether a component matches only the name that it spells.
  [[nodiscard]] static bool is_plain_name(const std::string& component);
  [[nodiscard]] State at_root() const;
  [[nodiscard]] State after(State state, const Step& step) const;

  /// Whether the pattern ends at this very object.
  [[nodiscard]] bool ends_at(State state) const { return (state.positions >> components_.size() & 1) != 0; }
  /// Whether it would, were it tried from each step of a golden.
  [[nodiscard]] bool would_end_from_step(State state) const { return ends_at({state.positions_from_step}); }
  [[nodiscard]] bool may_match_below(State state) const;
  /// Whether the pattern has matched an array up to its last component, which may then name a member.
  [[nodiscard]] bool may_reach_members(State array) const;
  /// The state at a member such as "position.x", which a pattern for "position" covers too.
  [[nodiscard]] State at_member(State array, const std::string& member) const;
  /// Whether its last component matches every name.
  [[nodiscard]] bool takes_any_name() const { return components_.empty() || components_.back() == "*"; }

 private:
  [[nodiscard]] std::uint64_t advanced(std::uint64_t from, const Step& step) const;
  [[nodiscard]] std::uint64_t skipping_wildcards(std::uint64_t positions) const;

  std::string pattern_;
  std::vector<std::string> components_;
  bool only_with_children_ = false;
  bool names_a_file_ = false;
  /// Such as "a/b": it has a slash, but does not start with one.
  bool is_relative_path_ = false;
  bool starts_with_literal_ = false;
};

}  // namespace assay
