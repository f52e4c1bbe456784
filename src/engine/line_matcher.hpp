#pragma once

// Compares two lines of free text word by word, and their numbers under the limits.

#include "compare/summary.hpp"
#include "formats/text/lines.hpp"
#include "formats/text/numbers.hpp"
#include "rules/rules.hpp"

#include <assay/report.hpp>

#include "compare/tolerance.hpp"

namespace assay {

class LineMatcher {
 public:
  /// Each number is an array of its own, so `scaled` and `rel_l2` are relative to it. None is an outlier.
  explicit LineMatcher(const Policy& policy);

  [[nodiscard]] bool are_same(const text::Line& reference, const text::Line& candidate) const;
  /// Whether they differ in their numbers at most.
  [[nodiscard]] static bool have_same_words(const text::Line& reference, const text::Line& candidate);

  /// As `are_same`. If they are, it counts their errors.
  bool add_if_same(const text::Line& reference, const text::Line& candidate);
  /// Counts the errors of two lines that stand for each other, and describes how they first differ.
  LineDifference add_changed(const text::Line& reference, const text::Line& candidate);
  /// Unset if no number has differed at all.
  [[nodiscard]] std::optional<Errors> errors();
  /// Whether two integers have failed that the limits would have excused as floats.
  [[nodiscard]] bool was_strict_on_integers() const { return was_strict_on_integers_; }

 private:
  /// All of them must pass.
  struct Tests {
    std::vector<Tolerance> tolerances;
    std::vector<rule::ElementTest> for_doubles;
  };

  [[nodiscard]] static Tests tests_for(const Limits& limits);
  [[nodiscard]] static bool pass(const Tests& tests, const text::Word& reference,
                                 const text::Word& candidate);
  [[nodiscard]] bool match(const text::Word& reference, const text::Word& candidate) const;
  void keep(const text::Word& reference, const text::Word& candidate);
  void summarize_kept();

  Tests reals_;
  Tests integers_;
  bool forbids_nan_;
  bool was_strict_on_integers_ = false;
  /// The numbers that differ wait here for the kernel.
  std::array<std::vector<double>, 2> kept_;
  Summary summary_;
};

/// A line for a report. A long one is cut down to the part around `focus`.
[[nodiscard]] TextLine shown_line(const text::Line& line, std::size_t focus = 0);

}  // namespace assay
