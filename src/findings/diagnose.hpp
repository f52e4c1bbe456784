#pragma once

#include "findings/context.hpp"
#include "findings/evidence.hpp"

// The last step of explaining a failure: turns the merged evidence into the findings of a report. It reads
// only a few cells of the reference, and makes no collective call.
namespace assay::findings {

struct Diagnosis {
  std::vector<Finding> findings = {};
  /// A next step that belongs to no finding, such as the limit that passes small errors. May be empty.
  std::string hint = {};
  /// The index of the first mismatch in C order, for `ArrayReport::first_mismatch`.
  std::optional<Shape> first_mismatch = std::nullopt;
};

/// The claims that the evidence bears out, and the cause if it proves one.
[[nodiscard]] Diagnosis diagnose(Evidence evidence, const FailureContext& context);

}  // namespace assay::findings
