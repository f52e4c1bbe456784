#pragma once

#include <assay/diff.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/source.hpp"
#include "rules/glob_set.hpp"
#include "rules/rules_file.hpp"

// Which objects are compared, under which limits, and how each is read.

namespace assay {

/// What one member of a compound is judged by.
struct MemberPolicy {
  /// Such as "position.x".
  std::string name;
  Limits limits;
  bool from_rule = false;
  bool is_ignored = false;
};

/// What one object is judged by.
struct Policy {
  Limits limits;
  /// Whether a [[rule]] set them, which lets more than `atol` loosen integers.
  bool from_rule = false;
  Equivalence equivalence = {};
  Alignment alignment = Alignment::ByIndex;
  /// Empty unless a glob reaches into the array's compound type.
  std::vector<MemberPolicy> members = {};
  /// As in `EngineOptions`.
  bool lists_passing_members = false;

  [[nodiscard]] MemberPolicy of_member(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> ignored_members() const;
};

/// Reads the rules file, if the options name one.
[[nodiscard]] RuleTables tables_for(const DiffOptions& options);

/// What the flags and the rules file say about each object, as a tree is walked.
class Rules {
 public:
  using Cursor = GlobSet::Cursor;

  /// Reads the rules file, if any. Throws on bad rules, limits or globs.
  explicit Rules(const DiffOptions& options);
  Rules(const DiffOptions& options, RuleTables tables);

  /// These two note which globs have matched. `in_folder` says that the step is to an entry of a folder.
  [[nodiscard]] Cursor root();
  [[nodiscard]] Cursor enter(const Cursor& cursor, const Step& step, bool in_folder = false);

  /// These two note nothing.
  [[nodiscard]] Cursor at_root() const { return root_; }
  [[nodiscard]] Cursor after(const Cursor& cursor, const Step& step) const {
    return globs_.after(cursor, step);
  }
  [[nodiscard]] bool has_globs() const { return globs_.size() > 0; }

  [[nodiscard]] bool selects(const Cursor& cursor) const { return is_wanted(cursor) && !is_ignored(cursor); }
  [[nodiscard]] bool may_select_below(const Cursor& cursor) const;
  /// Whether it is ignored with all that is below it.
  [[nodiscard]] bool rules_out(const Cursor& cursor) const;
  [[nodiscard]] bool ignores_attribute(const Cursor& cursor, const std::string& name) const;
  /// `given` holds unless a flag or rule says otherwise.
  [[nodiscard]] Policy policy(const Cursor& cursor, const Limits& given = {}) const;

  [[nodiscard]] bool may_reach_members(const Cursor& array) const;
  /// For the members of an array, as `member_names` lists them. It notes which globs have matched.
  [[nodiscard]] std::vector<MemberPolicy> enter_members(const Cursor& array,
                                                        const std::vector<std::string>& names);
  /// Whether the limits here come from a rule that names this very file. One for a folder, or for "*", names
  /// no file.
  [[nodiscard]] bool gives_limits_by_name(const Cursor& cursor) const;
  [[nodiscard]] std::vector<std::string> ignored_lines(const Cursor& cursor) const;

  /// `route` leads from a root to an array that shares a factor. Returns the position in it of the group
  /// whose arrays do so: the nearest that the rule matches, or the array's own if it matches the array.
  [[nodiscard]] std::size_t sharing_group(const Equivalence& equivalence,
                                          std::span<const Cursor> route) const;
  /// An --only or a rule that asks something of one half of the pair at `step`, and so would be lost on it.
  [[nodiscard]] std::optional<std::string> half_picked(const Cursor& parent, const Step& step) const;
  /// Every value that `pair` has on one side.
  [[nodiscard]] std::vector<Suffixes> pair_suffixes(std::size_t side) const;

  /// Whether anything is read or laid out other than as it is stored.
  [[nodiscard]] bool changes_reading() const;
  [[nodiscard]] Reading reading(const Cursor& cursor, std::size_t side) const;
  /// Likewise, whether a rule gives this very file a type.
  [[nodiscard]] bool gives_type_by_name(const Cursor& cursor, std::size_t side) const;
  /// Those that start at a group or folder, from the strongest to the weakest.
  [[nodiscard]] std::vector<Rename> renames(Source& group, const Cursor& cursor, bool is_root_of_file) const;

  /// What a glob has matched. The greater one wins. `OnlyFromStep` is nothing, though it would have matched
  /// from a step of a golden.
  enum class Use { None, OnlyFromStep, File, Object };

  /// For a walk that several processes share: what this one has matched, and adding what another has.
  [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }
  void add_uses(const std::vector<Use>& uses);

  /// Whether there is an --only, and each of them has matched only files without groups, by their names.
  [[nodiscard]] bool only_names_files() const;
  /// Messages about the globs that have matched nothing so far.
  [[nodiscard]] std::vector<std::string> unmatched_only() const;
  [[nodiscard]] std::vector<std::string> unused() const;

 private:
  using Globs = GlobSet::Numbers;

  struct Layer {
    /// None for a default, which applies everywhere.
    Globs match;
    Settings settings;
    Globs ignore_attr;
    std::string origin;
    std::string rename;
  };

  void add_layer(Rule rule);
  [[nodiscard]] static bool any_covers(const Globs& globs, const Cursor& cursor);
  /// Those that apply, from the weakest to the strongest.
  [[nodiscard]] std::vector<const Layer*> layers_at(const Cursor& cursor) const;
  [[nodiscard]] static bool applies(const Layer& layer, const Cursor& cursor);
  [[nodiscard]] bool names_object(const Layer& layer, const Cursor& cursor) const;
  /// Unset if the glob has matched. Otherwise the end of a message that says so.
  [[nodiscard]] std::optional<std::string> unmatched(std::size_t glob) const;
  [[nodiscard]] bool is_wanted(const Cursor& cursor) const;
  [[nodiscard]] bool is_ignored(const Cursor& cursor) const;

  GlobSet globs_;
  Cursor root_;
  std::vector<Use> uses_;
  Globs only_;
  Globs ignore_;
  /// From the weakest to the strongest.
  std::vector<Layer> layers_;
  /// Positions in `layers_`: of those that apply everywhere, and of the one that each glob is the `match` of.
  std::vector<std::size_t> defaults_;
  std::unordered_map<std::size_t, std::size_t> layer_of_glob_;
  bool may_take_back_ignore_ = false;
};

}  // namespace assay
