#pragma once

#include <assay/report.hpp>
#include <functional>
#include <vector>

#include "engine/weak_passes.hpp"

// Passing a comparison's entries on as they are made, so that its memory does not grow with their number.

namespace assay {

/// Takes each entry of a report once, in order.
using EntrySink = std::function<void(ArrayReport&&)>;

/// Hands finished entries to a sink, and keeps what the report's verdict and warnings need to know of them.
class EntryStream {
 public:
  /// Only the first `pictures` entries that have pictures keep them.
  EntryStream(EntrySink sink, unsigned pictures) : sink_(std::move(sink)), pictures_left_(pictures) {}

  /// For the checks of a run that overwrote them with the golden's, so that none inherits an earlier one's
  /// errors.
  void expect_independent_checks() { are_checks_independent_ = true; }

  /// Leaves `entries` empty.
  void pass_on(std::vector<ArrayReport>& entries);

  /// These are about the entries so far.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] Verdict verdict() const { return verdict_; }
  [[nodiscard]] const WeakPasses& weak_passes() const { return weak_passes_; }
  /// Whether one was an array with a shape, or an error.
  [[nodiscard]] bool has_arrays() const { return has_arrays_; }
  /// Whether one was anything but a group: also a file of bytes, a link or a named datatype.
  [[nodiscard]] bool has_other_than_groups() const { return has_other_than_groups_; }

 private:
  EntrySink sink_;
  unsigned pictures_left_;
  std::uint64_t count_ = 0;
  Verdict verdict_ = Verdict::Same;
  WeakPasses weak_passes_;
  bool are_checks_independent_ = false;
  bool may_inherit_errors_ = false;
  bool has_arrays_ = false;
  bool has_other_than_groups_ = false;
};

}  // namespace assay
