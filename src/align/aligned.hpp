#pragma once

#include "align/paired.hpp"
#include "formats/open.hpp"
#include "rules/rules.hpp"

// Opening one side of a comparison as a view that applies the rules, so that the comparison need not know
// them.

namespace assay {

/// Opens one side of a comparison as the rules would have it: raw files given their types, text parsed,
/// folders merged, objects renamed, and arrays paired, transposed, flipped, cropped and put in the order of
/// their ids. A golden shows its ghosts beside their arrays. Side 0 is the reference. `reported` is the path
/// that rules match for the object that the input picks. They must outlive it. A fingerprint holds text as
/// bytes, so it is made without `reads_text`.
[[nodiscard]] std::shared_ptr<Source> open_aligned(const InputPath& input, const Rules& rules,
                                                   std::size_t side, const std::vector<std::string>& reported,
                                                   bool reads_text = true);

/// Null unless it is a complex array that `open_aligned` made of two real ones.
[[nodiscard]] const Halves* halves_of(const Source& source);

/// Throws if the rules would move, drop or join the cells of an array that is, or is to become, a
/// fingerprint.
void refuse_for_fingerprint(const Reading& reading, const Shape& shape, bool is_pair);

}  // namespace assay
