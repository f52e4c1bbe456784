#pragma once

#include <assay/report.hpp>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/source.hpp"
#include "diff/pairing.hpp"

// Reading a golden as the run that made it: in which order its arrays were checked, and in which step and
// scope. With that, `assay diff` reports on two goldens as `assay verify` does on a program.
// In each pair of sources here, a side that lacks the object is null.

namespace assay {

/// Puts the children of a golden's group in the order of recording, where a side keeps that order. Names that
/// it lacks follow.
void sort_as_recorded(const Pair<Source*>& groups, std::vector<PairedName>& children);

/// Whether both roots are goldens, and one keeps the order of recording. Without that order no failure can be
/// called the first.
[[nodiscard]] bool are_recorded_runs(const Pair<Source*>& roots);

/// Set if a root is that of a candidate whose arrays were overwritten from its golden as it ran.
[[nodiscard]] std::optional<RunMode> overwriting_mode(const Pair<Source*>& roots);

/// What a path in a golden says about the checks at or below it. It is made anew for each step down.
class RecordedCheck {
 public:
  /// That of a child, which is `objects`.
  [[nodiscard]] RecordedCheck below(const std::string& name, const Pair<Source*>& objects,
                                    bool is_scope) const;
  [[nodiscard]] const Origin& origin() const { return origin_; }

 private:
  void enter_scope(const Pair<Source*>& calls);

  Origin origin_ = {};
  /// The names of the innermost scope's outputs, each between two line ends.
  std::shared_ptr<const std::string> outputs_;
};

/// The reference's latest array of each field, by the field's last name. Findings test causes against it.
class LatestChecks {
 public:
  /// Takes every check in the order of recording, and returns the array of the field's previous one. Null
  /// stands for a check that was not opened.
  ArrayPtr exchange(const RecordedCheck& check, ArrayPtr reference);

 private:
  std::unordered_map<std::string, ArrayPtr> arrays_;
};

}  // namespace assay
