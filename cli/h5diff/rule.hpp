#pragma once

#include <assay/limits.hpp>

#include "compare/type_pairing.hpp"
#include "options.hpp"

// h5diff's test of whether two numbers differ, and the limits of Assay that come closest to it.

namespace assay::cli::h5diff {

/// h5diff's rule for two numbers, between two of Assay's. `strict` fails every pair that h5diff should, and
/// `loose` only such pairs. They disagree on few: NaNs with different bits, ratios that round to either side
/// of -p, and errors between the epsilons of a compound's members.
struct Bracket {
  Limits strict;
  Limits loose;
};

[[nodiscard]] Bracket bracket_for(const Options& options, const TypePairing& pairing);

/// The rule itself, for one pair of a field that takes limits.
[[nodiscard]] bool numbers_differ(const Options& options, const Field& field, const std::byte* first,
                                  const std::byte* second);

/// The value of a number. Integers of up to 64 bits are exact.
[[nodiscard]] long double real_in(const DataType& type, const std::byte* element);

}  // namespace assay::cli::h5diff
