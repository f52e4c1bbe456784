#pragma once

#include <assay/report.hpp>

#include "blocks/sweep.hpp"
#include "compare/overlap.hpp"
#include "core/ranks.hpp"
#include "diff/gallery.hpp"
#include "engine/entries.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Whether either must be unpacked, checked or sorted as a whole.
[[nodiscard]] bool needs_preparing(const Pair<const Array*>& arrays);

/// Whether several ranks can each compare a part of them.
[[nodiscard]] bool is_divisible(const Pair<const Array*>& arrays);

/// What a failure gets besides its verdict.
struct Extras {
  bool findings = false;
  GalleryPlace pictures = {};
};

/// Compares the shapes, types and values of two arrays, and adds what it finds to `entry`.
/// A failure to read them goes there too. Returns the bytes of the reference that were compared.
/// Each of `ranks` reads a part, and all get the result. Several ranks need arrays that are divisible.
std::uint64_t compare_arrays(const Pair<const Array*>& arrays, const Policy& policy,
                             const Resources& resources, ArrayReport& entry,
                             const Ranks& ranks = *single_process(), const Extras& extras = {});

/// What two arrays that take a factor add to that of their group. Unset if their values cannot be paired.
/// Throws if they cannot be read. The ranks are as above.
[[nodiscard]] std::optional<Overlap> measure_overlap(const Pair<const Array*>& arrays,
                                                     const Resources& resources, const Ranks& ranks);

}  // namespace assay
