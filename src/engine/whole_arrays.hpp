#pragma once

// Feeds an `ArrayComparison` two arrays that can be read whole, as those in files and in `assay::compare`
// can.

#include "engine/array_comparison.hpp"
#include "engine/entries.hpp"

namespace assay {

/// Whether either must be unpacked, checked or sorted as a whole.
[[nodiscard]] bool needs_preparing(const Pair<const Array*>& arrays);

/// Whether either was read from a fingerprint.
[[nodiscard]] bool has_fingerprint(const Pair<const Array*>& arrays);

/// Whether several ranks can each compare a part of them.
[[nodiscard]] bool is_divisible(const Pair<const Array*>& arrays);

/// Compares the shapes, types and values of two arrays, and adds what it finds to `entry`.
/// A failure to read them goes there too. Returns the bytes of the reference that were compared.
/// Each rank reads a part, and all get the result. Several ranks need arrays that are divisible.
std::uint64_t compare_arrays(const Pair<const Array*>& arrays, const Policy& policy, const Context& context,
                             ArrayReport& entry, const HeatMapSlot& slot = {},
                             const ArrayComparison::DescribeFailure& describe_failure = {});

/// What two arrays that take a factor add to that of their group. Unset if their values cannot be paired.
/// Throws if they cannot be read. The ranks are as above.
[[nodiscard]] std::optional<Overlap> measure_overlap(const Pair<const Array*>& arrays,
                                                     const Context& context);

}  // namespace assay
