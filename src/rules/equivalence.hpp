#pragma once

#include <assay/report.hpp>
#include <cstddef>
#include <optional>

// The `up_to` and `fit` keys of a rule, which accept an answer with another sign, phase or factor.

namespace assay {

/// What a candidate may be multiplied by and still be the same answer.
struct Equivalence {
  /// Unset if by nothing.
  std::optional<UpTo> up_to = std::nullopt;
  /// Whether the arrays of a group must all carry one factor.
  bool shared = false;
  /// Tells the rule that says so from the others.
  std::size_t rule = 0;
  /// The shared factor, once it has been found.
  std::optional<Fit> fit = std::nullopt;
};

}  // namespace assay
