#pragma once

// Applies the flags and the rules to the checks of a run: which of them count, and under what limits.

#include <array>
#include <string>
#include <vector>

#include "checks/step_list.hpp"
#include "golden/check_key.hpp"
#include "rules/rules.hpp"

namespace assay::capture {

/// Two real arrays that a rule has read as one complex array.
struct PairedKeys {
  CheckKey whole;
  /// The real part, then the imaginary one.
  std::array<CheckKey, 2> halves;
};

class Selection {
 public:
  /// A recording stores the halves of pairs as they are, so only a verification `reads_pairs`.
  Selection(Rules rules, StepList steps, bool reads_pairs = false);

  /// The checks before the first step are in every list of steps.
  [[nodiscard]] bool selects(StepNumber step) const { return !step || steps_.contains(*step); }
  /// Unset for an array that is selected away. `given` are the check's own limits. Half of a pair has the
  /// pair's policy. Side 0 is the golden, and side 1 the program.
  [[nodiscard]] std::optional<Policy> policy(const CheckKey& key, const Limits& given = {},
                                             std::size_t side = 1);
  /// The path of the group whose arrays share a factor with this one.
  [[nodiscard]] std::string sharing_group(const CheckKey& key, const Equivalence& equivalence) const;

  /// Unset unless that side has `key` read as half of a complex array.
  [[nodiscard]] std::optional<PairedKeys> pair_with_half(const CheckKey& key, std::size_t side) const;
  /// Every pair that the golden may hold in place of `whole`.
  [[nodiscard]] std::vector<PairedKeys> recorded_pairs_for(const CheckKey& whole) const;
  /// Throws if a flag or a rule asks something of this check as half of a pair that it cannot have.
  void check_pairing(const CheckKey& key) const;

  /// Adds the errors and warnings about what has matched nothing.
  void report_unused(Report& report) const;

 private:
  struct KnownGroup {
    Rules::Cursor parent;
    std::string name;
    bool is_scope;
    Rules::Cursor cursor;
  };

  /// As `Rules::enter`, but it remembers the latest groups, which the next checks lie in too.
  [[nodiscard]] Rules::Cursor enter(const Rules::Cursor& from, const Step& step);
  /// The cursors from the root down to the array. `take` takes each step.
  template <class Enter>
  [[nodiscard]] std::vector<Rules::Cursor> route(const CheckKey& key, const PairedKeys* pair,
                                                 Enter take) const;
  [[nodiscard]] std::vector<Rules::Cursor> route(const CheckKey& key, const PairedKeys* pair = nullptr) const;
  [[nodiscard]] bool is_read_as_pair(const PairedKeys& pair, const Suffixes& suffixes,
                                     std::size_t side) const;
  [[nodiscard]] std::optional<std::string> half_picked(const PairedKeys& pair) const;

  Rules rules_;
  StepList steps_;
  std::array<std::vector<Suffixes>, 2> suffixes_;
  bool any_step_ = false;
  /// The latest comes first.
  std::vector<KnownGroup> known_groups_;
};

/// What is said of half of a pair that has no partner.
[[nodiscard]] std::string lone_half_text(const CheckKey& key);

}  // namespace assay::capture
