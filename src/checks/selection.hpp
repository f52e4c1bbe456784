#pragma once

#include <assay/diff.hpp>
#include <string>
#include <vector>

#include "golden/golden.hpp"
#include "rules/rules.hpp"

namespace assay::capture {

/// Some step numbers, from text such as "0:100:10,250,300:".
class StepList {
 public:
  /// No text means every step.
  explicit StepList(const std::string& text);

  [[nodiscard]] bool is_all() const { return ranges_.empty(); }
  [[nodiscard]] bool contains(std::int64_t step) const;

 private:
  struct Range {
    std::int64_t first;
    std::int64_t last;
    std::uint64_t every;
  };

  std::vector<Range> ranges_;
};

/// Which arrays of a run count, and under what limits. Arrays before the first step are in every list of
/// steps.
class Selection {
 public:
  Selection(Rules rules, StepList steps) : rules_(std::move(rules)), steps_(std::move(steps)) {}

  /// Unset for an array that is selected away. `given` are the check's own limits.
  [[nodiscard]] std::optional<Policy> policy(StepNumber step, const std::string& field,
                                             const Limits& given = {});

  /// Whether a rule would have it read as half of a complex array.
  [[nodiscard]] bool is_paired(StepNumber step, const std::string& field) const;

  [[nodiscard]] Reading reading(StepNumber step, const std::string& field, std::size_t side) const;

  /// Adds the errors and warnings about what has matched nothing.
  void report_unused(Report& report) const;

 private:
  Rules rules_;
  StepList steps_;
  bool any_step_ = false;
};

}  // namespace assay::capture
